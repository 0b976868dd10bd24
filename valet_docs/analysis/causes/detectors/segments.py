"""Failures that sit together: in one file, one stretch of rows or one group."""

import math
from collections.abc import Iterator

from valet_docs import wording
from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import claim, figure, metric
from valet_docs.analysis.causes.values import instant, is_masked, listed
from valet_docs.model import Condition, Spread
from valet_docs.views import Evidence

# Chance must be rarer than this before failures count as sitting together.
_SURPRISE = math.log(20_000)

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
        sign = sign or _one_group(case, symptom)
        if not sign:
            continue
        strength, where, figures = sign
        # Bad rows also drag their column's statistics along.
        dragged = [
            other
            for column in symptom.columns
            for other in case.by_column[column][:20]
            if other.share is None and not other.raised
        ]
        yield Finding(
            "bad_segment",
            min(strength, 0.78) if (symptom.share or 0) > 0.55 else strength,
            list(dict.fromkeys([symptom, *dragged])),
            f"The rows that fail on {phrases.subject(symptom)} {where}.",
            [Evidence(figures), phrases.failure(symptom)],
            "Find what produced that part of the data; the rest may be fine.",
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
    return 0.899, "sit together in one stretch of the table", figures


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


def _one_group(case: Case, symptom: Symptom) -> Sign | None:
    """Every sampled row has the same value in a column that the check does not look at."""
    check = symptom.check
    if symptom.stray and (check.failed_count or 0) < 8:
        return None
    own = {*symptom.columns, *_conditioned(check.rule.condition)}
    best: tuple[int, str, object, int] | None = None
    for sample in check.samples:
        rows = [row.cells for row in sample.rows if len(row.cells) == len(sample.columns)]
        if sample.kind != "rows" or len(rows) < 6:
            continue
        for place, column in enumerate(sample.columns):
            value = rows[0][place]
            if column in own or any(row[place] != value for row in rows):
                continue
            # The first rows of a table in time order share their date anyway.
            if value is None or is_masked(value) or instant(value) is not None:
                continue
            variety = _variety(case, column)
            if variety != 1 and (best is None or variety > best[0]):
                best = (variety, column, value, len(rows))
    if best is None:
        return None
    variety, column, shared, count = best
    figures = f"All {count} sampled rows have {wording.value(shared)} in {column}"
    figures += f", which has {variety:,} possible values." if variety else "."
    strength = 0.845 if variety > 2 else 0.72
    return strength if (symptom.share or 0) < 0.3 else 0.57, f"share one value of {column}", figures


def _conditioned(condition: Condition | None) -> list[str]:
    if condition is None:
        return []
    return [condition.column, *(name for part in condition.parts for name in _conditioned(part))]


def _variety(case: Case, column: str) -> int:
    """How many values the column is known to take; 0 if no check tells."""
    for check in case.history.by_column.get(column, ()):
        assertion = claim(check.rule)
        if metric(check.rule) == "distinct_count":
            return int(figure(check) or 0)
        if assertion.kind in ("in_set", "distinct_in_set", "distinct_equals"):
            return len(listed(assertion.params.get("values")))
    return 0
