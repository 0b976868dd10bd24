"""Failures that sit together: in one file, one stretch of rows or one group."""

import math
import re
from collections.abc import Iterator
from typing import Any

from valet_docs import wording
from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import claim, figure, metric
from valet_docs.analysis.causes.lineage import NEIGHBOURS
from valet_docs.analysis.causes.values import instant, is_masked, listed
from valet_docs.model import Check, Condition, Spread
from valet_docs.views import Evidence

# Chance must be rarer than this before failures count as sitting together.
_SURPRISE = math.log(20_000)
_IN_ONE_STRETCH = "sit together in one stretch of the table"

# How strong a sign is, where the failures are, and the figures that show it.
Sign = tuple[float, str, str]


def bad_segment(case: Case) -> Iterator[Finding]:
    """The failing rows are concentrated, far beyond what chance would do."""
    for symptom in case.judged:
        # Repeats and disorder come in stretches whatever their cause.
        if symptom.kind in ("unique", "ordered") or (symptom.share or 0) > 0.9:
            continue
        spread = symptom.check.spread
        sign = spread and (_one_input(case, symptom, spread) or _one_stretch(symptom, spread))
        sign = sign or _adjacent_keys(symptom) or _one_group(case, symptom)
        if not sign:
            yield from _unplaced(case, symptom)
            continue
        strength, where, figures = sign
        # Bad rows also drag their column's statistics along.
        dragged = [s for s in case.neighbours(symptom) if s.share is None and not s.raised]
        yield Finding(
            "bad_segment",
            min(strength, 0.78) if (symptom.share or 0) > 0.55 else strength,
            [symptom, *dragged],
            f"{_failing_rows(symptom)} {where}.",
            [Evidence(figures), symptom.failure],
            "Find what produced that part of the data; the rest may be fine.",
        )


def _failing_rows(symptom: Symptom) -> str:
    if not symptom.columns:
        return "The failing rows"
    return f"The rows that fail on {phrases.subject(symptom)}"


def _unplaced(case: Case, symptom: Symptom) -> Iterator[Finding]:
    """Many rows of a clean column failed at once, and the result does not say which."""
    check, usual = symptom.check, case.usual(symptom.check)
    placed = (check.spread and check.spread.span) or any(_rising_keys(symptom))
    many = (check.failed_count or 0) > 20 and 0 < (symptom.share or 0) < 0.4
    if placed or not many or not usual or any(usual):
        return
    yield Finding(
        "bad_segment",
        0.3,
        [symptom],
        f"Too many rows failed on {phrases.subject(symptom)} at once to be one-offs; "
        "one part of the load may be bad.",
        phrases.account(case, symptom),
        "The result does not say where the failing rows are. Query them, and see what they share.",
    )


def _one_input(case: Case, symptom: Symptom, spread: Spread) -> Sign | None:
    inputs = case.result.inputs
    if len(inputs) < 2 or not spread.by_input:
        return None
    name, count = max(spread.by_input.items(), key=lambda item: item[1])
    listed_all = spread.seen >= (symptom.check.failed_count or 0)
    # Producers list the first failures, and those are in the first file in any case.
    if count < 0.9 * spread.seen or (not listed_all and name == inputs[0].name):
        return None
    sizes = [item.size or 1 for item in inputs]
    own = sum(size for item, size in zip(inputs, sizes, strict=True) if item.name == name)
    if (
        not 0 < own < sum(sizes)
        or _surprise(count, spread.seen, own / sum(sizes)) < _SURPRISE / 1.5
    ):
        return None
    figures = f"{_of(count, spread, symptom)} are in {name}, one of {len(inputs):,} inputs."
    return 0.899, f"come from one input file, {name}", figures


def _one_stretch(symptom: Symptom, spread: Spread) -> Sign | None:
    check = symptom.check
    # Positions count every row, so a rule with a condition gives no rate to compare with.
    if not spread.span or spread.seen < 4 or not check.evaluated_count or not check.failed_count:
        return None
    rate, density = check.failed_count / check.evaluated_count, spread.seen / spread.span
    if check.rule.condition is not None or rate >= 1 or density < min(3 * rate, 0.95):
        return None
    # The stretch could have begun at any of the failures, if all of them are listed.
    if _surprise(spread.seen - 1, spread.span - 1, rate) < _SURPRISE:
        return None
    if symptom.stray and density < 0.5:
        return None
    start = "" if spread.first_row is None else f", from row {wording.number(spread.first_row)}"
    figures = (
        f"{_of(spread.seen, spread, symptom)} lie within {wording.plural(spread.span, 'row')}"
        f"{start}; spread evenly they would cover about {phrases.about(spread.seen / rate)}."
    )
    if len(spread.by_row_group) == 1:
        return 0.899, f"sit in one row group ({next(iter(spread.by_row_group))})", figures
    return 0.899, _IN_ONE_STRETCH, figures


def _surprise(hits: int, tries: int, chance: float) -> float:
    """Minus the log of a bound on the probability of so many hits, by Chernoff."""
    if tries <= 0 or not 0 < chance < 1 or hits <= chance * tries:
        return 0
    misses = max(tries - hits, 0)
    surprise = hits * math.log(hits / tries / chance)
    return surprise + (misses * math.log(misses / tries / (1 - chance)) if misses else 0)


def _of(count: int, spread: Spread, symptom: Symptom) -> str:
    partial = spread.seen < (symptom.check.failed_count or 0)
    amount = "All" if count == spread.seen else f"{wording.number(count)} of the"
    return f"{amount} {wording.plural(spread.seen, 'listed failure' if partial else 'failure')}"


def _whole_rows(check: Check) -> list[dict[str, Any]]:
    """The sampled failing rows, if they hold more than the checked values."""
    for sample in check.samples:
        if sample.kind == "rows":
            return [dict(zip(sample.columns, row.cells, strict=False)) for row in sample.rows]
    return []


def _adjacent_keys(symptom: Symptom) -> Sign | None:
    """Where positions were not recorded, a serial number in the sampled rows stands in."""
    check, rows = symptom.check, _whole_rows(symptom.check)
    if len(rows) < 6 or not symptom.share or (check.spread and check.spread.span):
        return None
    for column, keys in _rising_keys(symptom):
        span = keys[-1] - keys[0] + 1
        if span <= 2 * len(keys) and _surprise(len(keys) - 1, span - 1, symptom.share) > _SURPRISE:
            ends = f"from {rows[0][column]} to {rows[-1][column]}"
            figures = f"All {len(keys)} sampled rows have {column} {ends}."
            return 0.88, _IN_ONE_STRETCH, figures
    return None


def _rising_keys(symptom: Symptom) -> Iterator[tuple[str, list[int]]]:
    """Other columns that count upwards through the sampled rows."""
    rows = _whole_rows(symptom.check)
    for column in rows[0] if rows else ():
        keys = [key for row in rows if (key := _serial(row.get(column))) is not None]
        if column not in symptom.columns and len(keys) == len(rows) and keys == sorted(set(keys)):
            yield column, keys


def _serial(value: Any) -> int | None:
    """The number of a key such as 7001 or "ORD-7001"."""
    if type(value) is str and (found := re.fullmatch(r"[A-Za-z]*[-_]?([0-9]{1,18})", value)):
        return int(found[1])
    return value if type(value) is int else None


def _one_group(case: Case, symptom: Symptom) -> Sign | None:
    """Every sampled row has the same value in a column that the check does not look at."""
    check, share = symptom.check, symptom.share or 0
    rows = _whole_rows(check)
    if len(rows) < (8 if symptom.stray else 6) or share > 0.55:
        return None
    own = {*symptom.columns, *_conditioned(check.rule.condition)}
    shared = {
        column: _variety(case, symptom, column, value)
        for column, value in rows[0].items()
        # A flag proves little, and the first rows of a table in time order share their date.
        if column not in own
        and type(value) in (str, int)
        and all(row.get(column) == value for row in rows)
        and not is_masked(value)
        and instant(value) is None
    }
    varying = [column for column, variety in shared.items() if variety != 1]
    if not varying:
        return None
    column = max(varying, key=shared.__getitem__)
    variety, where = shared[column], f"share one value of {column}"
    value = phrases.examples([rows[0][column]])
    figures = f"All {len(rows)} sampled rows have {value} in {column}"
    if variety:
        strength = 0.845 if variety > 2 else 0.69
        return strength, where, f"{figures}, which has at least {variety:,} values."
    if symptom.stray or not case.newest:
        return None
    if twin := next((s for s in case.judged[:NEIGHBOURS] if _same_rows(symptom, s)), None):
        return 0.845, where, f"{figures}, and the same rows fail on {phrases.subject(twin)}."
    # It may be the same in every row, but that is less likely where it alone is so and others vary.
    stands_out = len(shared) == 1 and share <= 0.4 and _has_mixed_labels(rows, own)
    unsure = "No check shows whether other rows differ there."
    return 0.69 if stands_out else 0.5, where, f"{figures}. {unsure}"


def _same_rows(one: Symptom, other: Symptom) -> bool:
    """Whether two checks with no column in common failed on the very same rows."""
    return (
        set(one.columns).isdisjoint(other.columns)
        and one is not other
        and one.check.failed_count == other.check.failed_count
        and _whole_rows(one.check) == _whole_rows(other.check)
    )


def _has_mixed_labels(rows: list[dict[str, Any]], own: set[str]) -> bool:
    """Whether some other column of categories takes several values among the rows."""
    labels = (
        {row.get(column) for row in rows if type(row.get(column)) is str}
        for column in rows[0].keys() - own
    )
    return any(1 < len(found) <= len(rows) // 2 for found in labels)


def _conditioned(condition: Condition | None) -> list[str]:
    if condition is None:
        return []
    return [condition.column, *(name for part in condition.parts for name in _conditioned(part))]


def _variety(case: Case, symptom: Symptom, column: str, value: Any) -> int:
    """How many values the column is known to take; 0 if the result does not tell."""
    for check in case.checks_on(column):
        assertion = claim(check.rule)
        if metric(check.rule) == "distinct_count":
            return int(figure(check) or 0)
        if assertion.kind in ("in_set", "distinct_in_set", "distinct_equals", "distinct_contains"):
            return len(listed(assertion.params.get("values")))
    # Other rows that fail on other columns are a sample of the rest of the table.
    ours = _whole_rows(symptom.check)
    others = [
        str(row[column])
        for check in case.history.sampled
        if set(check.rule.columns).isdisjoint(symptom.columns)
        for row in _whole_rows(check)
        if column in row and row not in ours
    ]
    variety = len({str(value), *others})
    return variety if variety > 1 or len(others) >= 6 else 0
