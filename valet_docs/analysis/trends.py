"""Runs over time, from rows alone: totals, what changed, cadence and events."""

import re
from collections.abc import Iterable, Sequence
from datetime import timedelta
from itertools import groupby, pairwise

from msgspec.structs import replace

from valet_docs import times
from valet_docs.settings import Settings
from valet_docs.views import (
    HISTORY_RUNS,
    Grid,
    GroupState,
    GroupView,
    Onset,
    Point,
    Row,
    Scope,
    SeriesState,
    Tally,
)

# How far back the charts of a rule group and of a check reach.
CHART_RUNS = 60

_RANK = {"pass": 0, "not_evaluated": 1, "fail": 2}
_UNITS = {"m": 60, "h": 3600, "d": 86400, "w": 604800}
_GAPS_TO_OBSERVE = 3


def by_run(rows: Iterable[Row]) -> list[list[Row]]:
    """Rows gathered into runs, oldest first."""
    ordered = sorted(rows, key=lambda row: (row.run, row.id))
    return [list(run) for _, run in groupby(ordered, lambda row: row.run)]


def worst(run: Sequence[Row]) -> Row:
    if len(run) == 1:
        return run[0]
    return max(
        run,
        key=lambda row: (
            _RANK[row.status],
            any(failure.new for failure in row.failures),
            len(row.failures),
            len(row.caveats),
            row.id,
        ),
    )


def brief(row: Row) -> Row:
    """The row without what only lists show, for the caches that hold many copies of it."""
    return replace(row, labels={}, origin=None)


def point(run: Sequence[Row]) -> Point:
    first = worst(run)
    counts = [row.row_count for row in run if row.row_count is not None]
    return Point(
        result_id=first.id,
        run_time=first.run_time,
        status=first.status,
        caveats=any(row.caveats for row in run),
        results=len(run),
        failed_results=sum(row.status == "fail" for row in run),
        checks=sum(row.checks for row in run),
        passed=sum(row.passed for row in run),
        row_count=_rows_in(run) if counts else None,
    )


def _rows_in(run: Sequence[Row]) -> int:
    """Two suites on one batch saw the same rows, which must not count twice."""
    return sum({(row.asset, row.batch): row.row_count for row in run if row.row_count}.values())


def against_previous(row: Row, previous: Sequence[Row]) -> Row:
    """The row with its new failures, and the columns on which they began, marked."""
    if not row.failures:
        return row
    before = [f for earlier in previous for f in earlier.failures if f.letter != "w"]
    ids_before = {failure.id for failure in before}
    columns_before = {column for failure in before for column in failure.columns or ("",)}
    failures = tuple(
        replace(f, new=f.letter != "w" and f.id not in ids_before) for f in row.failures
    )
    began = {column for f in failures if f.new for column in f.columns or ("",)} - columns_before
    return replace(row, failures=failures, onset=tuple(sorted(began)))


def onsets(rows: Iterable[Row]) -> list[Onset]:
    return [
        Onset(
            row.id,
            row.run_time,
            row.scope.environment,
            row.series_id,
            row.scope.rule_group,
            row.suite,
            row.asset,
            row.onset,
        )
        for row in rows
        if row.onset
    ]


def events(rows: Iterable[Row]) -> list[Row]:
    """New failures and recoveries, one at most for each run of a series, oldest first."""
    found = []
    for run in by_run(rows):
        by_series: dict[str, list[Row]] = {}
        for row in run:
            by_series.setdefault(row.series_id, []).append(row)
        verdicts = sorted(map(worst, by_series.values()), key=lambda row: row.id)
        found += [row for row in verdicts if row.change in ("new", "worse", "fixed")]
    return found


def tallies(rows: Iterable[Row]) -> dict[Scope, Tally]:
    counted: dict[Scope, Tally] = {}
    for row in rows:
        tally = counted.get(row.scope) or counted.setdefault(row.scope, Tally())
        if row.status == "pass":
            tally.passed += 1
        elif row.status == "fail":
            tally.failed += 1
        else:
            tally.not_evaluated += 1
    return counted


def add_up(parts: Iterable[tuple[Scope, Tally]]) -> list[tuple[Scope, Tally]]:
    totals: dict[Scope, Tally] = {}
    for scope, part in parts:
        total = totals.get(scope) or totals.setdefault(scope, Tally())
        total.passed += part.passed
        total.failed += part.failed
        total.not_evaluated += part.not_evaluated
    return list(totals.items())


def cadence_seconds(text: str) -> float:
    """Read a cadence such as "15m" or "1d". Raises ValueError."""
    spelled = re.fullmatch(r"(\d{1,5}(?:\.\d+)?) ?([mhdw])", text.strip().lower(), re.ASCII)
    if not spelled or not float(spelled[1]):
        raise ValueError(f'{text!r} is no cadence; write a number and m, h, d or w, as in "6h"')
    return float(spelled[1]) * _UNITS[spelled[2]]


def _series_state(runs: list[list[Row]], declared: str, retired: bool) -> SeriesState:
    latest = point(runs[-1])
    moments = [times.moment(run[0].run_time) for run in runs[-HISTORY_RUNS:]]
    gaps = sorted(s for a, b in pairwise(moments) if (s := (b - a).total_seconds()) >= 60)
    cadence = allowed = None
    if declared:
        cadence = cadence_seconds(declared)
        allowed = cadence * 1.25
    elif len(gaps) >= _GAPS_TO_OBSERVE:
        # A pause that recurs, such as a weekend, is no delay; a single outage is no habit.
        cadence = gaps[len(gaps) // 2]
        allowed = max(cadence * 1.5, gaps[-2] + cadence / 4)
    due = "" if retired or not allowed else times.shift(latest.run_time, timedelta(seconds=allowed))
    return SeriesState(worst(runs[-1]), latest, cadence, due)


def group_view(series: Sequence[tuple[list[Row], Grid]], settings: Settings) -> GroupView:
    """A rule group, from the latest rows and the grid of each of its series."""
    ordered = sorted(series, key=lambda one: (one[1].suite, one[1].asset, one[1].series_id))
    runs = by_run(row for rows, _ in ordered for row in rows)[-CHART_RUNS:]
    rows = [row for run in reversed(runs) for row in reversed(run)]
    # An export without names leaves a group under its suite's; any real name is better.
    named = next((row for row in rows if row.scope.rule_group != row.suite), rows[0])
    scope = replace(rows[0].scope, rule_group=named.scope.rule_group)
    own = settings.for_group(scope.rule_group)
    retired = bool(own.retired)
    points = [point(run) for run in runs]
    states = [_series_state(by_run(rows), own.cadence, retired) for rows, _ in ordered]
    # Every build reads and writes every group's state, so it keeps only what a sparkline draws.
    trend = [replace(p, result_id="", run_time="", row_count=None) for p in points[-HISTORY_RUNS:]]
    state = GroupState(scope, trend, states, retired)
    return GroupView(state, points, [grid for _, grid in ordered], rows)
