"""Following each check of a result back through the runs before it."""

from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property

from valet_docs.analysis.causes.checks import figure
from valet_docs.analysis.causes.seasons import Level, Point, level
from valet_docs.model import Check, Result, Rule

# A detector looks at no more checks of one column than this, which keeps its work linear.
NEIGHBOURS = 20


class History:
    """A result and the runs before it, with each check traced back through them."""

    def __init__(self, result: Result, earlier: Sequence[Result]) -> None:
        self.result = result
        self.earlier = earlier
        self._places = {check.rule.id: place for place, check in enumerate(result.checks)}
        self._traces: dict[str, list[Check | None]] = {}
        self._figures: dict[tuple[str, int], list[Point]] = {}
        self._pairings: dict[int, dict[str, Check]] = {}
        self._volumes: dict[int, Level | None] = {}

    def trace(self, check: Check) -> list[Check | None]:
        """The check in each earlier run, or None where the run lacks it."""
        key = check.rule.id
        if key not in self._traces:
            # Nearly always the very same rule is in the same place.
            rule, place = check.rule, self._places[key]
            self._traces[key] = [
                old
                if place < len(run.checks) and (old := run.checks[place]).rule is rule
                else self.counterpart(check, run)
                for run in self.earlier
            ]
        return self._traces[key]

    def figures(self, check: Check, index: int) -> list[Point]:
        """The check's figure in each earlier run that has one."""
        key = check.rule.id, index
        if key not in self._figures:
            self._figures[key] = [
                (run.run_time, value)
                for run, old in zip(self.earlier, self.trace(check), strict=True)
                if old is not None and (value := figure(old, index)) is not None
            ]
        return self._figures[key]

    def counterpart(self, check: Check, run: Result) -> Check | None:
        """The check as it stood in one of the earlier runs."""
        rule = check.rule
        if len(run.checks) == len(self.result.checks):
            # It may be in the same place, at most with a bound that has moved.
            old = run.checks[self._places[rule.id]]
            if old.rule == rule or (old.rule.id == rule.id and self._families[_family(rule)] == 1):
                return old
        if id(run) not in self._pairings:
            self._pairings[id(run)] = _paired(self.result.checks, run.checks)
        return self._pairings[id(run)].get(rule.id)

    @cached_property
    def _families(self) -> Counter[Hashable]:
        return Counter(_family(check.rule) for check in self.result.checks)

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
        return [check for check in self.result.checks if check.samples][:NEIGHBOURS]

    @cached_property
    def by_column(self) -> dict[str, list[Check]]:
        """This result's checks, passing ones included."""
        found: dict[str, list[Check]] = {}
        for check in self.result.checks:
            for column in check.rule.columns:
                found.setdefault(column, []).append(check)
        return found


def _family(rule: Rule) -> Hashable:
    return rule.name, rule.columns


def _definition(rule: Rule) -> Hashable:
    return repr((rule.name, rule.assertions, rule.condition, rule.mostly))


def _paired(now: Sequence[Check], then: Sequence[Check]) -> dict[str, Check]:
    """For the id of each present check, the earlier check that it continues.

    Ids alone would mislead: checks of one type on one column are numbered in order, so adding one
    can take another's id, and a rule that was deleted and written again may have a new id.
    """
    left = {old.rule.id: old for old in then}
    pairs = {
        check.rule.id: left.pop(check.rule.id)
        for check in now
        if (old := left.get(check.rule.id)) and old.rule == check.rule
    }
    keys: list[Callable[[Rule], Hashable]] = [_definition, lambda rule: rule.id, _family]
    for key in keys:
        index = {key(old.rule): old for old in left.values()}
        for check in now if index else ():
            if check.rule.id not in pairs and (old := index.pop(key(check.rule), None)):
                pairs[check.rule.id] = left.pop(old.rule.id)
    return pairs
