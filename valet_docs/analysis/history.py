"""A result against the runs before it in its series."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from valet_docs import wording
from valet_docs.model import TROUBLE, Check, Result, Rule
from valet_docs.views import (
    ABSENT,
    HISTORY_RUNS,
    LETTERS,
    Change,
    CheckHistory,
    Grid,
    GridLine,
    Point,
    Row,
)

_BAD = "few"
_RECENT_RUNS = 10
# A check is flaky when it has begun to fail this many times within that many runs.
_FLAKY_EPISODES = 3
_FLAKY_RUNS = 15

Label = Literal["", "new", "failing", "fixed", "flaky"]


class Run(Struct):
    """One run of a series, with its batches taken together."""

    trace: Result
    point: Point
    rows: list[Row]


class Window:
    """The last runs of a series, moved forward one run at a time."""

    def __init__(self) -> None:
        self.runs: list[Run] = []
        self._strips: dict[str, str] = {}  # check id -> a letter for each of the runs

    def push(self, run: Run) -> None:
        before, never = self._strips, ABSENT * len(self.runs)
        cut = len(self.runs) == HISTORY_RUNS
        strips = {
            check.rule.id: before.pop(check.rule.id, never)[cut:] + LETTERS[check.status]
            for check in run.trace.checks
        }
        for check_id, strip in before.items():
            if strip[cut:].strip(ABSENT):
                strips[check_id] = strip[cut:] + ABSENT
        self._strips = strips
        self.runs = [*self.runs[cut:], run]

    def histories(self, result: Result, row: Row) -> list[CheckHistory]:
        never = ABSENT * len(self.runs)
        found = []
        for check in result.checks:
            history, began = _judge(self._strips.get(check.rule.id, never) + LETTERS[check.status])
            if history.label == "failing":
                history = history._replace(since=self.runs[began].point.run_time)
            elif history.label == "fixed" and not self._really_fixed(check, row):
                history = history._replace(label="")
            found.append(history)
        return found

    def removed(self, result: Result) -> list[Rule]:
        """Checks that were failing in the run before and are no longer asked."""
        if not self.runs or result.completeness == 0:
            return []
        previous = self.runs[-1].trace.checks
        failing = [check.rule for check in previous if check.status in TROUBLE]
        if not failing:
            return []
        now = {check.rule.id: check.rule for check in result.checks}
        return [
            rule
            for rule in failing
            # An ingest check is listed only when it fails, so its absence is a recovery.
            if not any(assertion.kind == "ingest" for assertion in rule.assertions)
            and (rule.id not in now or _took_over(now[rule.id], previous))
        ]

    def placed(self, row: Row, removed: Sequence[Rule]) -> Row:
        """The row with what changed since the run before, and how long it has been failing."""
        judged = [run for run in self.runs if run.point.status != "not_evaluated"]
        streak = 0
        while streak < len(judged) and judged[-1 - streak].point.status == "fail":
            streak += 1
        change: Change = ""
        if row.status == "fail":
            worse = any(failure.new for failure in row.failures)
            change = "new" if not streak else "worse" if worse else "still"
            since = judged[-streak].point.run_time if streak else row.run_time
            return replace(row, change=change, failing_since=since, failing_runs=streak + 1)
        if row.status == "pass" and streak:
            failures = [failure for last in judged[-1].rows for failure in last.failures]
            decisive = {f.id for f in failures if f.letter != "w"} or {f.id for f in failures}
            gone = decisive and decisive <= {rule.id for rule in removed}
            change = "removed" if gone else "fixed"
        return replace(row, change=change, failing_since="", failing_runs=0)

    def is_bystander(self, row: Row) -> bool:
        """Whether a pass follows a failed run in which only other batches failed."""
        last = self.runs[-1].rows if self.runs else []
        own_failure = any(one.batch == row.batch and one.status == "fail" for one in last)
        return row.change == "fixed" and len(last) > 1 and not own_failure

    def _really_fixed(self, check: Check, row: Row) -> bool:
        last = self.runs[-1]
        if _took_over(check.rule, last.trace.checks):
            return False
        # Among several batches, a pass says nothing about the one that failed.
        return len(last.rows) == 1 or any(
            failure.id == check.rule.id
            for earlier in last.rows
            if earlier.batch == row.batch
            for failure in earlier.failures
        )


def _took_over(rule: Rule, previous: Sequence[Check]) -> bool:
    """Twins are told apart by order, so deleting one hands its id to the other."""
    twins = (check.rule for check in previous if check.rule.name == rule.name)
    same = [twin.id for twin in twins if replace(twin, id=rule.id) == rule]
    return bool(same) and rule.id not in same


@lru_cache(maxsize=8192)
def _judge(strip: str) -> tuple[CheckHistory, int]:
    """A check's label from its letters, and the place at which its failing streak began."""
    recent = strip[-_RECENT_RUNS:]
    if strip[-1] == "n":
        return CheckHistory(recent), 0
    judged = [(place, letter in _BAD) for place, letter in enumerate(strip) if letter != "n"]
    bad = [is_bad for _, is_bad in judged]
    streak = next((back for back, is_bad in enumerate(reversed(bad)) if not is_bad), len(bad))
    lately = [False, *bad[-_FLAKY_RUNS:]]
    episodes = sum(now and not then for then, now in pairwise(lately))
    label: Label = ""
    if episodes >= _FLAKY_EPISODES and streak < _FLAKY_EPISODES and any(bad[-5:]):
        label = "flaky"
    elif streak > 1:
        return CheckHistory(recent, "failing", runs=streak), judged[-streak][0]
    elif streak:
        label = "new"
    elif bad[-2:] == [True, False]:
        label = "fixed"
    return CheckHistory(recent, label), 0


def grid(runs: Sequence[Run], latest: Row) -> Grid:
    """The checks of a series' last runs: those in its newest run, and any that had trouble."""
    runs = runs[-HISTORY_RUNS:]
    letters: dict[str, list[str]] = {}
    rules: dict[str, Rule] = {}
    for place in reversed(range(len(runs))):
        for check in runs[place].trace.checks:
            check_id = check.rule.id
            if check_id not in rules:
                rules[check_id], letters[check_id] = check.rule, [ABSENT] * len(runs)
            letters[check_id][place] = LETTERS[check.status]
    lines = [
        GridLine(check_id, wording.headline(rule), ", ".join(rule.columns), strip)
        for check_id, rule in rules.items()
        if (strip := "".join(letters[check_id]))[-1] != ABSENT or strip.strip("pn" + ABSENT)
    ]
    lines.sort(key=lambda line: (line.letters[-1] not in _BAD, -sum(map(line.letters.count, _BAD))))
    points = [run.point for run in runs]
    return Grid(latest.series_id, latest.suite, latest.asset, points, lines)
