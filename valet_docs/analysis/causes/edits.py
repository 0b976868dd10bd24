"""How a rule was edited, leaving out bounds that move by themselves."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from valet_docs.analysis.causes.values import instant
from valet_docs.model import Check, Result, Rule

# (assertion's place, parameter); the place is -1 for what belongs to the rule as a whole.
Term = tuple[int, str]

_DAY = 86_400


def terms(rule: Rule) -> dict[Term, Any]:
    """Everything about a rule that decides whether it holds."""
    found: dict[Term, Any] = {(-1, "mostly"): rule.mostly, (-1, "condition"): rule.condition}
    for place, assertion in enumerate(rule.assertions):
        found[place, "kind"] = (assertion.kind, assertion.columns)
        for name, value in assertion.params.items():
            found[place, name] = value
    return found


def differences(old: Rule, new: Rule) -> set[Term]:
    # A copy of a run without definitions says nothing about them.
    if old is new or not old.assertions or not new.assertions or old == new:
        return set()
    before, after = terms(old), terms(new)
    return {term for term in before.keys() | after if before.get(term) != after.get(term)}


def moving(
    runs: Sequence[Result], trace: Sequence[Check | None], now: Result, rule: Rule
) -> set[Term]:
    """The terms that follow the clock or a parameter of the run, such as a freshness bound."""
    dated = [(run, old.rule) for run, old in zip(runs[-5:], trace[-5:], strict=True) if old]
    steps = list(pairwise([*dated, (now, rule)]))
    counts: dict[Term, int] = {}
    found: set[Term] = set()
    for (then, old), (later, new) in reversed(steps):
        for term in differences(old, new) - found:
            counts[term] = counts.get(term, 0) + 1
            before, after = terms(old).get(term), terms(new).get(term)
            if counts[term] >= 3 or _keeps_pace(before, after, then.run_time, later.run_time):
                found.add(term)
    return found


def _keeps_pace(before: Any, after: Any, then: str, later: str) -> bool:
    """Whether a time bound advanced about as far as the clock did, or to the next day."""
    old, new, start, end = map(instant, (before, after, then, later))
    if old is None or new is None or start is None or end is None:
        return False
    return 0 < new - old <= end - start + _DAY
