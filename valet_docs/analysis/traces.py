"""A run reduced to what later runs need to know of it, and its compact stored form."""

from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from valet_docs.model import Check, CheckStatus, Input, Result, Rule, Status
from valet_docs.views import Compact

_CHECK_RANK = {"not_evaluated": 0, "pass": 1, "warn": 2, "error": 3, "fail": 4}
_INPUTS_KEPT = 50

# A place in the list of rules, the status, the three counts, and the observed value.
_Reading = tuple[int, CheckStatus, int | None, int | None, int | None, Any]


class _Trace(Compact):
    id: str
    status: Status
    run_time: str
    row_count: int | None
    columns: int  # a place in the list of layouts
    inputs: tuple[Input, ...]
    readings: list[_Reading]


class _Traces(Compact):
    rules: list[Rule]
    layouts: list[dict[str, str]]
    runs: dict[str, _Trace]


def share_rules(result: Result, seen: dict[bytes, Rule]) -> Result:
    """Make a freshly loaded result's rules the objects seen before, which are quick to work with.

    They are matched by encoding, since Python holds a bound of 1 equal to one of true.
    """
    for check in result.checks:
        check.rule = seen.setdefault(msgspec.json.encode(check.rule), check.rule)
    return result


def trace(result: Result) -> Result:
    checks = [
        Check(
            c.rule, c.status, c.failed_count, c.evaluated_count, c.missing_count, "rows", c.observed
        )
        for c in result.checks
    ]
    return _result(result, result.columns, checks)


def combine(traces: list[Result]) -> Result:
    """One trace for a run of several batches: each check as it went in its worst batch.

    The outcome is the same in any order or grouping, so a batch can be added to a stored trace.
    """
    if len(traces) == 1:
        return traces[0]
    checks: dict[str, Check] = {}
    for check in (check for trace in traces for check in trace.checks):
        held = checks.setdefault(check.rule.id, check)
        if held != check and _badness(check) > _badness(held):
            checks[check.rule.id] = check
    first = min(traces, key=lambda trace: trace.id)
    return replace(first, checks=[checks[check_id] for check_id in sorted(checks)])


def _badness(check: Check) -> tuple[int, int, bytes]:
    return _CHECK_RANK[check.status], check.failed_count or 0, msgspec.json.encode(check)


def _result(run: Result | _Trace, columns: dict[str, str], checks: list[Check]) -> Result:
    return Result(
        run.id,
        run.status,
        run.run_time,
        rule_group="",
        suite="",
        asset="",
        checks=checks,
        row_count=run.row_count,
        columns=columns,
        inputs=run.inputs[:_INPUTS_KEPT],
    )


def encode(traces: dict[str, Result]) -> Raw:
    stored = _Traces([], [], {})
    places: dict[str, int] = {}
    for run, trace in traces.items():
        readings: list[_Reading] = []
        for check in trace.checks:
            rule = check.rule
            place = places.get(rule.id)
            if place is None or (stored.rules[place] is not rule and stored.rules[place] != rule):
                place = places[rule.id] = len(stored.rules)
                stored.rules.append(rule)
            counts = check.failed_count, check.evaluated_count, check.missing_count
            readings.append((place, check.status, *counts, check.observed))
        if not stored.layouts or list(stored.layouts[-1].items()) != list(trace.columns.items()):
            stored.layouts.append(trace.columns)
        layout = len(stored.layouts) - 1
        stored.runs[run] = _Trace(
            trace.id, trace.status, trace.run_time, trace.row_count, layout, trace.inputs, readings
        )
    return Raw(msgspec.json.encode(stored))


def decode(encoded: bytes) -> dict[str, Result]:
    if not encoded:
        return {}
    stored = msgspec.json.decode(encoded, type=_Traces)
    return {
        run: _result(
            trace,
            stored.layouts[trace.columns],
            [
                Check(stored.rules[place], status, failed, evaluated, missing, observed=observed)
                for place, status, failed, evaluated, missing, observed in trace.readings
            ],
        )
        for run, trace in stored.runs.items()
    }
