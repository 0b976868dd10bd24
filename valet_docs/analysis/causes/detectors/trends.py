"""Failures with no event behind them: a slow creep, or a bound inside ordinary noise."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from valet_docs import wording
from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import (
    ADDITIVE_METRICS,
    Reading,
    figure,
    metric,
)
from valet_docs.analysis.causes.seasons import adjusted
from valet_docs.analysis.causes.values import median, noise, number
from valet_docs.kinds import VALUE_METRICS
from valet_docs.model import Check
from valet_docs.views import Evidence

_DRIFT_STEP = "Decide whether the trend is real: move the bound if it is, or find what drives it."
_FLAKY_STEP = "Widen the bound or add a tolerance, so that the check fails only when it matters."
# Student's t of a slope that is worth a mention, and of one that chance all but never gives.
_FAINT, _CLEAR = 2.8, 4.2


def gradual_drift(case: Case) -> Iterator[Finding]:
    """A figure moved towards its bound over many runs, in steps small beside the whole move."""
    for symptom in case.judged:
        if case.start >= 4 and (finding := _own_drift(case, symptom) or _carried(case, symptom)):
            yield finding


def _own_drift(case: Case, symptom: Symptom) -> Finding | None:
    if not (breach := symptom.breach):
        return None
    index, reading = breach
    values = _run_up(case, symptom.check, index)
    runs, fit, score = _creep(values, reading.side)
    if not runs or (symptom.stray and not any(values[-3:-1])):
        return None
    # The best fit may reach back into the calm before the creep.
    calm = median(values[-runs:][:3])
    while runs > 6 and (values[1 - runs] - calm) / (values[-1] - calm or 1) < 0.1:
        runs -= 1
    start, middle, end, bound = (
        _figure(symptom, value)
        for value in (values[-runs], values[-runs // 2 - 1], reading.value, _bound(reading))
    )
    text = f"It went from about {start} through {middle} to {end}; the bound is {bound}."
    return Finding(
        "gradual_drift",
        0.5 if score < _CLEAR else 0.925 if fit >= 0.85 else 0.76,
        [symptom, *filter(_feels_drift, case.neighbours(symptom))],
        f"{phrases.measure(symptom)} crept {_way(reading.side)} over about {runs} runs "
        "until it crossed its bound.",
        [Evidence(text, case.link()), symptom.failure],
        _DRIFT_STEP,
    )


def _feels_drift(symptom: Symptom) -> bool:
    """A creep shows in a column's statistics and in its most extreme rows."""
    return not symptom.raised and (
        symptom.metric in (*VALUE_METRICS, "quantiles")
        or symptom.kind in ("between", "distribution")
    )


def _carried(case: Case, symptom: Symptom) -> Finding | None:
    """A column's centre crept, within its own bounds, and carried its extremes over theirs."""
    if not symptom.columns or not _feels_drift(symptom) or not (side := _side(symptom)):
        return None
    for check in case.checks_on(symptom.columns[0]):
        name = metric(check.rule)
        if check.status != "pass" or name not in ("mean", "median") or not figure(check):
            continue
        values = _run_up(case, check, 0)
        runs, fit, _ = _creep(values, side)
        if runs >= 9 and fit >= 0.9:
            column, start, end = symptom.columns[0], values[-runs], values[-1]
            text = (
                f"The {phrases.metric_name(name)} went from about {phrases.about(start)} "
                f"to {phrases.about(end)}."
            )
            summary = f"Values of {column} crept {_way(side)} over about {runs} runs."
            evidence = [Evidence(text, case.link()), symptom.failure]
            return Finding("gradual_drift", 0.7, [symptom], summary, evidence, _DRIFT_STEP)
    return None


def _side(symptom: Symptom) -> int:
    """1 if the failing values are all too high, -1 if all too low, else 0."""
    if symptom.metric:
        breach = symptom.breach
        return breach[1].side if breach else 0
    low, high = (number(symptom.claim.params.get(end)) for end in ("min", "max"))
    values = map(number, symptom.values)
    sides = {Reading(value, low, high).side for value in values if value is not None}
    return sides.pop() if len(sides) == 1 else 0


def _way(side: int) -> str:
    return "up" if side > 0 else "down"


def _bound(reading: Reading) -> float:
    return (reading.high if reading.side > 0 else reading.low) or 0


def _figure(symptom: Symptom, value: float) -> str:
    is_share = symptom.check.observed is None or symptom.metric.endswith("_share")
    if is_share:
        return phrases.share(value)
    is_whole = symptom.metric.endswith("_count") or abs(value) >= 10_000
    return wording.number(round(value) if is_whole else value)


def _run_up(case: Case, check: Check, index: int) -> list[float]:
    """A check's figures up to its first failure, without the weekly rhythm."""
    points = [
        *case.history.figures(check, index),
        (case.result.run_time, figure(check, index) or 0),
    ]
    if case.age:
        points = [point for point in points if point[0] <= case.first.run_time]
    if metric(check.rule) in ADDITIVE_METRICS and len(points) > 1:
        return [*adjusted(points[:-1], points[-1][0])[0], points[-1][1]]
    return [value for _, value in points]


class Creep(NamedTuple):
    runs: int = 0  # none if there is no creep
    fit: float = 0  # correlation with time
    score: float = 0  # Student's t


def _creep(figures: Sequence[float], side: int) -> Creep:
    """Over how many of the last runs the figures crept to one side, and how steadily."""
    values = [side * value for value in figures]
    best = Creep()
    if len(values) < 5:
        return best
    base = median(values[: max(len(values) // 3, 2)])
    move = values[-1] - base
    # A leap leaves the runs before it where they always were.
    if move <= 0 or median(values[-4:-1]) - base < 0.25 * move:
        return best
    for runs in sorted({min(length, len(values)) for length in (6, 9, 13, 20, 31)}):
        window = values[-runs:]
        fit = _correlation(window)
        score = fit * math.sqrt((runs - 2) / max(1 - fit * fit, 1e-9))
        leap = max(b - a for a, b in pairwise(window))
        if score > max(best.score, _FAINT) and leap < 0.75 * (max(window) - min(window)):
            best = Creep(runs, fit, score)
    return best


def _correlation(values: Sequence[float]) -> float:
    """Pearson's correlation of values with their order."""
    count = len(values)
    mean, middle = sum(values) / count, (count - 1) / 2
    spread = sum([(value - mean) ** 2 for value in values]) * count * (count * count - 1) / 12
    together = sum([(place - middle) * value for place, value in enumerate(values)])
    return together / math.sqrt(spread) if spread else 0


def flaky(case: Case) -> Iterator[Finding]:
    """The check fails on and off, and this run's figure is no different from the usual ones."""
    for symptom in case.judged:
        failed, spells = symptom.verdicts, symptom.spells
        if len(failed) < 4 or all(failed):
            continue
        values = []
        if breach := symptom.breach:
            values = [value for _, value in case.history.figures(symptom.check, breach[0])]
            strength = _within_noise(case, symptom, breach[1], values)
        else:
            strength = 0.7 if spells >= 2 else 0
        if strength:
            summary, evidence = _flaky_summary(case, symptom), _record(case, symptom, values)
            yield Finding("flaky", strength, [symptom], summary, evidence, _FLAKY_STEP)


def _record(case: Case, symptom: Symptom, values: list[float]) -> Iterator[Evidence]:
    if symptom.breach:
        reading = symptom.breach[1]
        low, high, now, bound = (
            _figure(symptom, value)
            for value in (min(values), max(values), reading.value, _bound(reading))
        )
        text = f"It has ranged from {low} to {high} and is now {now}; the bound is {bound}."
        yield Evidence(text, case.history.earlier[-1].id)
    failed, runs = sum(symptom.verdicts) or "none", phrases.last_runs(len(symptom.verdicts))
    yield Evidence(f"The check failed in {failed} of {runs}.")


def _flaky_summary(case: Case, symptom: Symptom) -> str:
    measure = phrases.measure(symptom)
    if _is_weekly_dip(case, symptom):
        return f"{measure} is as usual for this day of the week; the bound ignores the weekly dip."
    if not symptom.breach:
        return f"A check on {phrases.subject(symptom)} fails on and off."
    if symptom.spells:
        return f"{measure} is much as usual: its bound is so tight that it fails on and off."
    return f"{measure} is much as usual, but its bound sits inside normal variation."


def _is_weekly_dip(case: Case, symptom: Symptom) -> bool:
    if symptom.metric not in ADDITIVE_METRICS or not symptom.spells:
        return False
    own = case.level(symptom.check)
    return own is not None and own.quiet_day and not own.unusual


def _within_noise(case: Case, symptom: Symptom, reading: Reading, values: list[float]) -> float:
    if len(values) < 4:
        return 0
    centre, spells = median(values), symptom.spells
    # Counts that are mostly zero have no median deviation, yet they do vary.
    wobble = max(noise(values), median([abs(b - a) for a, b in pairwise(values)]))
    nearest = sorted(reading.side * value for value in values)[-2 if spells > 1 else -1]
    beyond = reading.side * reading.value - nearest
    distance = abs(reading.value - centre)
    if symptom.check.observed is None and not reading.high:
        # With no tolerance, stray rows in one earlier run are just another one-off.
        return 0.8 if spells >= 2 and reading.value <= 3 * max(nearest, 0) else 0
    if spells >= 2:
        ordinary = distance <= 4.5 * wobble or beyond <= 1.5 * abs(nearest - reading.side * centre)
        if symptom.metric in ADDITIVE_METRICS and case.volume and case.volume.unusual:
            return 0.55 if ordinary else 0
        return (0.91 if spells > 2 else 0.87) if ordinary else 0
    if _is_weekly_dip(case, symptom):
        return 0.8
    if distance > 3.5 * wobble or any(other.stray for other in case.neighbours(symptom)):
        return 0
    # One row decides an extreme, so its first slip is a one-off.
    return 0.72 if spells else 0 if symptom.metric in ("min", "max") else 0.45
