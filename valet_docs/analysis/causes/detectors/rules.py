"""Failures that come from the rule rather than the data."""

from collections.abc import Iterator
from typing import Any

from valet_docs import wording
from valet_docs.analysis.causes import edits
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import allowed_values, claim, offending_values, readings
from valet_docs.analysis.causes.phrases import failure, subject
from valet_docs.analysis.causes.values import position
from valet_docs.model import Assertion, Rule
from valet_docs.views import Evidence

_NEXT_STEP = "Ask whoever changed the rule whether it is meant; then revert it or fix the data."


def rule_changed(case: Case) -> Iterator[Finding]:
    """A failing check was added or tightened in the run in which it began to fail."""
    described = [place for place, run in enumerate(case.before) if run.checks]
    if not described:
        return
    place = described[-1]
    link = case.before[place].id
    for symptom in case.symptoms:
        if symptom.kind == "ingest":
            continue
        old = symptom.trace[place]
        finding = _edited(case, symptom, old.rule, link) if old else _added(case, symptom, link)
        if finding:
            # A check that cannot run says nothing about how strict it is.
            yield finding._replace(strength=0.6) if symptom.raised else finding


def edited_terms(case: Case, symptom: Symptom, old: Rule) -> set[edits.Term]:
    rule = symptom.check.rule
    changed = edits.differences(old, rule)
    return changed and changed - edits.moving(
        case.history.earlier, symptom.trace, case.result, rule
    )


def _added(case: Case, symptom: Symptom, link: str) -> Finding | None:
    if case.past(symptom.check):
        return None
    # An older check that gave way at the same moment shows that the data moved as well.
    data_moved = any(
        other is not symptom and other.trace[case.start - 1]
        for column in symptom.columns
        for other in case.by_column[column][:10]
    )
    return Finding(
        "rule_changed",
        0.55 if data_moved else 0.93,
        [symptom],
        f"A check on {subject(symptom)} was added, and the data has never met it.",
        [failure(symptom), Evidence("The run before it was added had no such check.", link)],
        _NEXT_STEP,
    )


def _edited(case: Case, symptom: Symptom, old: Rule, link: str) -> Finding | None:
    changed = edited_terms(case, symptom, old)
    if not changed:
        return None
    passes = _would_pass(symptom, old, {name for _, name in changed})
    if passes is False:
        return None
    before, after = wording.sentence(old), wording.sentence(symptom.check.rule)
    evidence = [failure(symptom)]
    if before != after:
        evidence.insert(0, Evidence(f"“{before}” became “{after}”.", link))
    if passes:
        evidence.append(Evidence("What this run found would have met the earlier rule."))
        summary = f"A check on {subject(symptom)} was tightened; the data meets the earlier rule."
    else:
        summary = f"A check on {subject(symptom)} was edited, and has failed since."
    return Finding(
        "rule_changed", 0.98 if passes else 0.915, [symptom], summary, evidence, _NEXT_STEP
    )


def _would_pass(symptom: Symptom, old: Rule, changed: set[str]) -> bool | None:
    """Whether this run's data meets the old rule. None when the result does not tell."""
    check, before = symptom.check, claim(old)
    if changed & {"condition", "kind", "quantiles"} or len(old.assertions) > 1:
        return None
    if symptom.metric or symptom.kind == "distribution" or changed == {"mostly"}:
        found = readings(check, old).values()
        if found:
            return not any(r.side and r.value not in (r.low, r.high) for r in found)
    values = [check.observed] if symptom.metric else offending_values(check)
    verdicts = [_allows(before, value) for value in values]
    if verdicts and None not in verdicts:
        refused = verdicts.count(False) / len(verdicts)
        return refused * (symptom.share or 1) <= 1 - (old.mostly or 1)
    return False if _only_loosened(old, check.rule, changed) else None


def _allows(assertion: Assertion, value: Any) -> bool | None:
    if assertion.kind in ("in_set", "distinct_in_set", "most_common", "pair_in_set"):
        return value in allowed_values(assertion.params)
    if assertion.kind == "not_in_set":
        return value not in allowed_values(assertion.params)
    if assertion.kind not in ("between", "length", "metric"):
        return None
    found = len(str(value)) if assertion.kind == "length" else position(value)
    if found is None:
        return None
    low, high = (position(assertion.params.get(end)) for end in ("min", "max"))
    return (low is None or found >= low) and (high is None or found <= high)


def _only_loosened(old: Rule, new: Rule, changed: set[str]) -> bool:
    before, after = claim(old).params, claim(new).params

    def loosened(name: str) -> bool:
        if name == "mostly":
            return (new.mostly or 1) < (old.mostly or 1)
        if name == "values" and claim(new).kind in ("in_set", "distinct_in_set", "most_common"):
            return set(map(str, allowed_values(before))) < set(map(str, allowed_values(after)))
        if name not in ("min", "max"):
            return False
        was, now = position(before.get(name)), position(after.get(name))
        if was is None or now is None:
            return after.get(name) is None
        return now < was if name == "min" else now > was

    return all(map(loosened, changed))
