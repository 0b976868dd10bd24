"""Suites of checks, drawn at random and fitted to healthy tables as their author would."""

import statistics
from dataclasses import dataclass, field, replace
from datetime import timedelta
from itertools import product

from tests.benchmarks.incidents.tables import GROUPS

STATISTICS = {
    "mean": statistics.fmean,
    "median": statistics.median,
    "stdev": statistics.stdev,
    "sum": sum,
    "min": min,
    "max": max,
    "quantile": lambda values: statistics.quantiles(values, n=4, method="inclusive")[2],
    "unique_value_count": lambda values: len(set(values)),
    "proportion_of_unique_values": lambda values: len(set(values)) / len(values),
}
# What valet can express.
VALET_TESTS = {
    *("rows", "mean", "sum", "max", "filled", "not_null", "unique", "compound_unique", "in_set"),
    *("regex", "length", "between", "strftime", "at_least", "fresh_rows"),
}


@dataclass(frozen=True)
class Spec:
    """One check, before it is spelled for a producer."""

    test: str
    columns: tuple[str, ...] = ()
    params: dict = field(default_factory=dict)

    def with_params(self, **params):
        return replace(self, params={**self.params, **params})

    def at(self, time):
        """Freshness bounds follow the run's time."""
        if "hours" not in self.params:
            return self
        bound = (time - timedelta(hours=self.params["hours"])).isoformat()
        return replace(self, params={"min_value": bound})


def measure(spec, rows):
    """The figure that a bounded check observes."""
    if spec.test == "rows":
        return len(rows)
    values = [row[spec.columns[0]] for row in rows if row[spec.columns[0]] is not None]
    if spec.test in ("filled", "not_null"):
        return len(values) / len(rows) if rows else None
    if spec.test == "capped":
        return sum(value <= spec.params["max_value"] for value in values) / len(values)
    return STATISTICS[spec.test](values) if values else None


def draw(design, tables, producer, rng):
    """One to three checks for each role."""

    def on(role, test, **params):
        return Spec(test, tuple(design[name] for name in role.split()), params)

    def fitted(role, test, margin):
        spec = on(role, test)
        seen = [measure(spec, rows) for rows in tables]
        low, high = min(seen) * (1 - margin), max(seen) * (1 + margin)
        if test == "rows":
            return spec.with_params(min_value=int(low), max_value=int(high))
        return spec.with_params(min_value=float(f"{low:.4g}"), max_value=float(f"{high:.4g}"))

    labels, filled = list(design.labels), round(1 - 2 * design.blanks - 0.04, 3)
    amounts = sorted(row[design["amount"]] for rows in tables for row in rows)
    top, high = amounts[-1], amounts[int(len(amounts) * 0.96)]
    weights = [1 / (place + 1) for place in range(len(labels))]
    mix = {"values": labels, "weights": [weight / sum(weights) for weight in weights]}
    width = len(design.prefix) + 7
    pools = [
        (rng.random() < 0.9, [fitted("", "rows", rng.uniform(0.15, 0.3))]),
        (rng.randint(0, 1), [
            on("", "columns", column_set=list(tables[0][0])),
            on("", "ordered_columns", column_list=list(tables[0][0])),
            on("", "column_count", value=len(tables[0][0])),
        ]),
        (1, [
            on("key", "unique"),
            on("key group", "compound_unique"),
            on("key", "proportion_of_unique_values", min_value=0.99),
            on("key", "increasing"),
        ]),
        (rng.randint(0, 1), [
            on("group", "unique_value_count", min_value=5, max_value=len(GROUPS)),
            on("group", "distinct_contain_set", value_set=list(GROUPS[:3])),
        ]),
        (rng.randint(1, 2), [
            on("label", "in_set", value_set=labels),
            on("label", "distinct_in_set", value_set=labels),
            on("label", "distinct_equal_set", value_set=labels),
            on("label", "unique_value_count", min_value=2, max_value=len(labels)),
            on("label group", "pair_in_set", value_pairs_set=list(product(labels, GROUPS))),
        ]),
        (rng.randint(0, 1), [
            on("label", "most_common", value_set=labels[:2]),
            on("label", "kl_divergence", partition_object=mix, threshold=0.08),
            on("label", "distinct_contain_set", value_set=labels),
        ]),
        (rng.randint(1, 2), [
            on("code", "regex", regex=rf"^{design.prefix}-\d{{6}}$"),
            on("code", "regex_list", regex_list=[f"^{design.prefix}-", r"\d$"], match_on="all"),
            on("code", "length", value=width),
            on("code", "length_between", min_value=width - 1, max_value=width),
            on("code", "not_regex", regex=r"[^A-Z0-9-]"),
        ]),
        (1, [fitted("amount", test, 0.2) for test in ("mean", "median", "quantile", "sum")]),
        (rng.randint(0, 2), [
            fitted("amount", "stdev", 0.4),
            fitted("amount", "max", 0.6),
            fitted("amount", "min", 0.6),
            on("amount", "capped", max_value=high, mostly=0.88),
            on("amount", "not_null"),
            on("amount", "between", min_value=0, max_value=float(f"{top * 2:.2g}")),
            on("amount", "z_score", threshold=14, double_sided=True),
            on("amount", "of_type", type_="float64"),
            on("ceiling amount", "at_least"),
        ]),
        (1, [
            *[on("score", "between", min_value=0, max_value=design.top_score)] * 3,
            on("score rest", "row_sum", sum_total=design.top_score),
        ]),
        (rng.randint(0, 1), [on("score", "max", max_value=design.top_score)]),
        (1, [on("note", "not_null", mostly=filled), on("note", "filled", min_value=filled)]),
        (1, [
            on("day", "strftime", strftime_format="%Y-%m-%d"),
            on("day", "regex", regex=r"^\d{4}-"),
            on("day", "length", value=10),
        ]),
        (1, [on("stamp", "fresh", hours=3), on("stamp", "fresh_rows", hours=26)]),
    ]  # fmt: skip
    suite = []
    for count, pool in pools:
        if producer == "valet":
            pool = [s for s in pool if s.test in VALET_TESTS and "mostly" not in s.params]
        suite += rng.sample(pool, min(int(count), len(pool)))
    return suite
