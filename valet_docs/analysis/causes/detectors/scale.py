"""Numbers that all moved by one factor."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from valet_docs import wording
from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import figure, metric
from valet_docs.analysis.causes.detectors.blanks import blank_jump
from valet_docs.analysis.causes.values import listed, median, noise, number
from valet_docs.model import Check, Result
from valet_docs.views import Evidence

# Powers of ten, then time, bytes, length and weight.
_FACTORS = (10, 100, 1e3, 1e4, 1e6, 1e9, 60, 3600, 24, 86_400, 1024, 2**20, 12, 2.54, 3.281, 2.205)
# Those that speak for the whole column come first; one bad row can move the others.
_METRICS = ("median", "quantiles", "mean", "sum", "stdev", "max", "min")
_CENTRAL = 4


class Shift(NamedTuple):
    """A statistic against its usual value."""

    metric: str
    usual: float
    now: float
    ratio: float
    wobble: float  # the usual noise, as a share of the usual value
    runs: int

    @property
    def size(self) -> float:
        return max(self.ratio, 1 / self.ratio)

    @property
    def robust(self) -> bool:
        """Whether a few wild rows could not have brought it about."""
        shrank = self.metric in _METRICS[:_CENTRAL] and self.ratio < 0.2
        return shrank or self.metric in ("median", "quantiles")


def scale_changed(case: Case) -> Iterator[Finding]:
    """A column's statistics leapt together, or most of its values left their range one way."""
    for column, symptoms in case.by_column.items():
        numeric = [symptom for symptom in symptoms if _feels_scale(symptom)]
        if not numeric:
            continue
        shift = _shift(case, column)
        if any(symptom.stray for symptom in symptoms) and not (shift and shift.robust):
            continue
        if shift is None:
            yield from _without_statistics(case, column, numeric)
        elif shift.size > max(1.4, 1 + 6 * shift.wobble):
            yield from _from_statistics(case, column, numeric, shift)


def _feels_scale(symptom: Symptom) -> bool:
    return not symptom.raised and (
        symptom.metric in _METRICS
        or symptom.kind in ("between", "compare", "row_sum", "all_equal", "distribution")
    )


def _shift(case: Case, column: str) -> Shift | None:
    """The move of the column's most telling statistic, whether or not its check failed."""
    checks = [check for check in case.checks_on(column) if metric(check.rule) in _METRICS]
    for check in sorted(checks, key=lambda check: _METRICS.index(metric(check.rule))):
        name = metric(check.rule)
        if name == "sum" and blank_jump(case, column):
            continue  # it is the total of fewer values
        index = len(listed(check.observed)) // 2
        now = _per_row(case.result, check, name, index)
        past = [_per_row(run, old, name, index) for run, old in case.past(check)[-14:]]
        values = [value for value in past if value is not None]
        if not now or not values or not (usual := median(values)) or not 1e-15 < now / usual < 1e15:
            continue
        wobble = noise(values) / abs(usual)
        if name == "sum":
            total = figure(check) or 0
            return Shift(name, total * usual / now, total, now / usual, wobble, len(values))
        return Shift(name, usual, now, now / usual, wobble, len(values))
    return None


def _per_row(run: Result, check: Check, name: str, index: int) -> float | None:
    """A statistic; for a sum, the part of it that more or fewer rows do not explain."""
    value = figure(check, index)
    return value / run.row_count if value and name == "sum" and run.row_count else value


def _from_statistics(
    case: Case, column: str, symptoms: list[Symptom], shift: Shift
) -> Iterator[Finding]:
    factor = _unit(shift.size, shift.wobble)
    central = shift.metric in _METRICS[:_CENTRAL]
    widespread = any((symptom.share or 0) > 0.25 for symptom in symptoms)
    if factor >= 10:
        strength = 0.9 if central or widespread else 0.7
    elif central or widespread:
        strength = 0.75 if shift.size > 5 else 0.64 if factor else 0.54
    elif shift.size > 30:
        strength = 0.5
    else:
        return
    if not widespread and any(s.kind == "between" and s.share is not None for s in symptoms):
        # Only some rows are out of range: they may have dragged the statistic along.
        strength = strength if shift.robust else min(strength, 0.5)
    summary, evidence = _summary(column, symptoms, shift), _evidence(case, symptoms[0], shift)
    yield Finding("scale_changed", strength, symptoms, summary, evidence, _next_step(column))


def _evidence(case: Case, symptom: Symptom, shift: Shift) -> Iterator[Evidence]:
    name = "middle quantile" if shift.metric == "quantiles" else phrases.metric_name(shift.metric)
    same_rows = " for this many rows" if shift.metric == "sum" else ""
    yield Evidence(
        f"The {name} was about {phrases.about(shift.usual)}{same_rows} in "
        f"{phrases.last_runs(shift.runs)} and is now {wording.number(shift.now)}.",
        case.link(),
    )
    yield symptom.failure


def _unit(size: float, wobble: float) -> float:
    """The factor between two units that a move of this size matches, or 0."""
    factor = min(_FACTORS, key=lambda f: abs(math.log(size / f)) + (0.03 if f % 10 else 0))
    return factor if abs(math.log(size / factor)) < min(0.04 + 3 * wobble, 0.6) else 0


def _summary(column: str, symptoms: list[Symptom], shift: Shift) -> str:
    subject, size, wobble = f"Values of {column}", shift.size, shift.wobble
    share = max((s.share or 0 for s in symptoms if s.kind == "between"), default=0)
    if shift.metric in ("mean", "sum") and 0 < share < 0.75 and shift.ratio > 5:
        # Had every value grown that much, more would be out of range: these rows moved the total.
        subject = f"{phrases.share(share)} of {column} values"
        size, wobble = 1 + (shift.ratio - 1) / share, wobble + 0.03
    factor = _unit(size, wobble)
    times = wording.number(factor) if factor else f"about {phrases.about(size)}"
    way = "larger" if shift.ratio > 1 else "smaller"
    return (
        f"{subject} look {times} times {way} than usual{', as if the unit changed' * bool(factor)}."
    )


def _without_statistics(case: Case, column: str, symptoms: list[Symptom]) -> Iterator[Finding]:
    """Judge by the bounds alone: on a first run, or where no check measures the column."""
    for symptom in symptoms:
        if symptom.columns[0] != column or not (strength := _overshoot(case, symptom)):
            continue
        summary = (
            f"Values of {phrases.subject(symptom)} are far from what is expected, "
            "as if the unit changed."
        )
        evidence = phrases.account(case, symptom, "They now look like", symptom.values)
        yield Finding("scale_changed", strength, symptoms, summary, evidence, _next_step(column))
        return


def _overshoot(case: Case, symptom: Symptom) -> float:
    check, params = symptom.check, symptom.claim.params
    low, high = number(params.get("min")), number(params.get("max"))
    if symptom.metric:
        value = figure(check)
        if value is None:
            # Hidden or not recorded: all that is known is that a steady statistic gave way.
            past = case.past(check)
            steady = past and all(old.status == "pass" for _, old in past)
            return 0.4 if steady and symptom.metric in _METRICS[:3] else 0
        far = (high and value > 5 * high > 0) or (low and 0 < 5 * value < low)
        return 0.6 if far and symptom.metric in _METRICS[:_CENTRAL] else 0
    if symptom.kind == "distribution":
        is_numeric = any(metric(c.rule) in _METRICS for c in case.checks_on(symptom.columns[0]))
        return 0.52 if is_numeric and case.usual(check) else 0
    usual = case.usual(check)
    if symptom.share is None or symptom.share < max([0.3, *(2 * s for s in usual[-1:])]):
        return 0
    values = symptom.values
    if symptom.kind != "between":
        rows = [[number(cell) for cell in listed(row)] for row in values]
        sizes = [[abs(cell) for cell in row if cell is not None] for row in rows]
        if list(map(len, rows)) != list(map(len, sizes)):
            return 0
        # Two values of one size are in the same unit.
        alike = [row for row in sizes if len(row) == 2 and max(row) < 2 * min(row)]
        return 0 if symptom.kind == "compare" and 2 * len(alike) > len(sizes) else 0.55
    if low is None and high is None:
        return 0
    found = [v for v in map(number, values) if v is not None]
    if len(found) < len(values):
        return 0
    above = sum(high is not None and value > high for value in found)
    if 0 < above < len(found) and (low or 0) >= 0:
        return 0
    # With nothing to compare with, the bound is as likely to be wrong as the unit.
    return 0.8 if len(set(found)) > 1 and usual else 0.58


def _next_step(column: str) -> str:
    return f"Ask the source whether the unit or the calculation of {column} changed."
