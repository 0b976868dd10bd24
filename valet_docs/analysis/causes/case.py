"""What detectors are given, and what they hand back."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from valet_docs.analysis.causes.checks import (
    claim,
    failure_share,
    figure,
    is_stray,
    metric,
    offending_values,
)
from valet_docs.analysis.causes.seasons import Level, level
from valet_docs.model import TROUBLE, Check, Result
from valet_docs.views import Evidence, Onset

Feeds = Mapping[str, tuple[str, ...]]

_UNJUDGED = ("error", "not_evaluated")
# A detector looks at no more checks of one column than this, which keeps its work linear.
_NEIGHBOURS = 20


class History:
    """A result and the runs before it, with each check traced back through them."""

    def __init__(self, result: Result, earlier: Sequence[Result]) -> None:
        self.result = result
        self.earlier = earlier
        self._places = {check.rule.id: place for place, check in enumerate(result.checks)}
        self._traces: dict[str, list[Check | None]] = {}
        self._indexes: dict[int, dict[object, Check]] = {}
        self._volumes: dict[int, Level | None] = {}

    def trace(self, check: Check) -> list[Check | None]:
        """The check in each earlier run, or None where the run lacks it."""
        key = check.rule.id
        if key not in self._traces:
            place = self._places[key]
            self._traces[key] = [
                run.checks[place]
                if place < len(run.checks) and run.checks[place].rule.id == key
                else self._find(check, run)
                for run in self.earlier
            ]
        return self._traces[key]

    def _find(self, check: Check, run: Result) -> Check | None:
        index = self._indexes.get(id(run))
        if index is None:
            # A rule that was deleted and written again has a new id, but is the same check.
            index = self._indexes[id(run)] = {
                old.rule.id
                if old.rule.id in self._places
                else (old.rule.name, old.rule.columns): old
                for old in run.checks
            }
        return index.get(check.rule.id) or index.get((check.rule.name, check.rule.columns))

    def volume(self, runs: int) -> Level | None:
        """The row count against what the first `runs` runs make usual for the day of the week."""
        if runs not in self._volumes:
            now, earlier = self.result, self.earlier[:runs]
            counts = [(run.run_time, float(run.row_count)) for run in earlier if run.row_count]
            self._volumes[runs] = level(counts, now.run_time, now.row_count)
        return self._volumes[runs]

    @cached_property
    def sampled(self) -> list[Check]:
        """The first of this result's checks that come with samples."""
        return [check for check in self.result.checks if check.samples][:_NEIGHBOURS]

    @cached_property
    def by_column(self) -> dict[str, list[Check]]:
        """This result's checks, passing ones included."""
        found: dict[str, list[Check]] = {}
        for check in self.result.checks:
            for column in check.rule.columns:
                found.setdefault(column, []).append(check)
        return found


class Symptom:
    """A check that did not hold or could not run."""

    def __init__(self, check: Check, trace: list[Check | None]) -> None:
        self.check = check
        self.trace = trace
        self.claim = claim(check.rule)
        self.kind = self.claim.kind
        self.metric = metric(check.rule)
        self.columns = check.rule.columns
        self.share = failure_share(check)
        self.stray = is_stray(check)
        self.raised = check.status == "error"
        self.start = self._start()

    @cached_property
    def verdicts(self) -> list[bool]:
        """For each earlier run in which the check was judged, whether it failed."""
        return [old.status in TROUBLE for old in self.trace if old and old.status not in _UNJUDGED]

    @cached_property
    def spells(self) -> int:
        """How often it has failed and then recovered."""
        return sum(was and not then for was, then in pairwise(self.verdicts))

    def _start(self) -> int:
        """The place among the earlier runs at which the present trouble began."""
        start, later = len(self.trace), self.check
        for place in reversed(range(start)):
            old = self.trace[place]
            if old is not None and old.status == "not_evaluated":
                continue
            if old is None or old.status not in TROUBLE or _escalated(old, later):
                break
            start, later = place, old
        return start


def _escalated(old: Check, new: Check) -> bool:
    """Whether a failing check went on to fail so differently that something new happened."""
    if (old.status == "error") != (new.status == "error"):
        return True
    before, after = figure(old), figure(new)
    if before is None or after is None:
        return False
    if new.observed is None:
        return after > 3 * before + 0.05
    return abs(after) > 5 * abs(before) or abs(before) > 5 * abs(after)


class Case:
    """Failures that began in the same run, and so may share a cause."""

    def __init__(
        self,
        history: History,
        symptoms: list[Symptom],
        onsets: Sequence[Onset],
        feeds: Feeds,
        newest: bool,
    ) -> None:
        self.history = history
        self.result = history.result
        self.symptoms = symptoms
        self.onsets = onsets
        self.feeds = feeds
        self.newest = newest  # no other failure of the result began later
        self.start = symptoms[0].start
        self.age = len(history.earlier) - self.start  # earlier runs that had these failures
        self.before = history.earlier[: self.start]
        self.first = history.earlier[self.start] if self.age else self.result
        # The checks that ran, and so say something about the data.
        self.judged = [symptom for symptom in symptoms if not symptom.raised]
        self.volume = history.volume(self.start)
        self._pasts: dict[str, list[tuple[Result, Check]]] = {}
        self.by_column: dict[str, list[Symptom]] = {}
        for symptom in symptoms:
            for column in symptom.columns:
                self.by_column.setdefault(column, []).append(symptom)

    def past(self, check: Check) -> list[tuple[Result, Check]]:
        """The runs before the trouble in which the check was judged, with how it went."""
        key = check.rule.id
        if key not in self._pasts:
            self._pasts[key] = [
                (run, old)
                for run, old in zip(self.before, self.history.trace(check), strict=False)
                if old is not None and old.status not in _UNJUDGED
            ]
        return self._pasts[key]

    def usual(self, check: Check, index: int = 0) -> list[float]:
        """The check's last figures before the trouble."""
        return [v for _, old in self.past(check)[-10:] if (v := figure(old, index)) is not None]

    def level(self, check: Check) -> Level | None:
        """The check's figure against what was usual for the day of the week."""
        figures = ((run.run_time, figure(old)) for run, old in self.past(check))
        points = [(time, value) for time, value in figures if value is not None]
        return level(points, self.result.run_time, figure(check))

    def neighbours(self, symptom: Symptom) -> list[Symptom]:
        """The case's other failures on the same columns."""
        nearby = (s for c in symptom.columns[:_NEIGHBOURS] for s in self.by_column[c][:_NEIGHBOURS])
        return [other for other in dict.fromkeys(nearby) if other is not symptom]

    def has_better_witness(self, symptom: Symptom) -> bool:
        """Whether another failure on the column counts its rows, or names values as this cannot."""
        is_blind = symptom.kind in ("metric", "distribution")
        return any(
            other.share is not None or (is_blind and offending_values(other.check))
            for other in self.neighbours(symptom)
        )

    def checks_on(self, column: str) -> list[Check]:
        """The result's checks on a column, passing ones included."""
        return self.history.by_column.get(column, [])[:_NEIGHBOURS]

    def link(self) -> str:
        """The id of the last run before the trouble."""
        return self.before[-1].id if self.before else ""


class Finding(NamedTuple):
    """A possible cause. `strength`, from 0 to 1, says how specific to it the signs are."""

    kind: str
    strength: float
    symptoms: Sequence[Symptom]
    summary: str
    evidence: Sequence[Evidence]
    next_step: str
    proven: bool = False  # the evidence leaves no room for another explanation
    circumstantial: bool = False  # it would explain everything, but rests on a coincidence
