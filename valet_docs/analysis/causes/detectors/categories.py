"""Values that a column did not have before."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from valet_docs import wording
from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import allowed_values, figure
from valet_docs.analysis.causes.values import is_blank, listed, median
from valet_docs.views import Evidence

_ROW_SETS = ("in_set", "not_in_set", "pair_in_set", "references")
_VALUE_SETS = ("distinct_in_set", "distinct_equals", "most_common")
# Other checks on which one value, over and over, is a new code or a placeholder.
_OTHER_KINDS = ("matches", "not_matches", "length", "between")
_PLACEHOLDERS = ("n/a", "na", "nan", "null", "none", "nil", "tbd")


def new_value(case: Case) -> Iterator[Finding]:
    """One or a few values outside the known set account for the failures."""
    for symptom in case.judged:
        if not symptom.columns or not (strength := _strength(case, symptom)):
            continue
        column, values = _newcomers(symptom)
        extent = f", in {phrases.share(symptom.share)} of rows" if symptom.share else ""
        what = "New values seem" if len(set(map(str, values))) > 1 else "A new value seems"
        yield Finding(
            "new_value",
            strength if case.before else min(strength, 0.7),
            [symptom, *filter(_counts_values, case.neighbours(symptom))],
            f"{what} to have appeared in {column}{extent}.",
            _evidence(case, symptom, values),
            "If the value is legitimate, add it to the check and to whatever reads "
            f"{column}; if not, fix the source.",
        )


def _evidence(case: Case, symptom: Symptom, values: list[Any]) -> Iterator[Evidence]:
    yield symptom.failure
    if values:
        yield Evidence(f"Found there: {phrases.examples(values)}.")
    elif (spread := symptom.check.spread) and spread.distinct:
        seen = wording.plural(spread.seen, "listed failure")
        yield Evidence(f"{wording.plural(spread.distinct, 'value')} among {seen}.")
    yield from phrases.usual_failures(case, symptom)


def _newcomers(symptom: Symptom) -> tuple[str, list[Any]]:
    """The column at fault and its failing values. In a pair, one side may account for them all."""
    values = [value for value in symptom.offenders if not is_blank(value)]
    if symptom.kind == "pair_in_set" and len(symptom.columns) == 2 and values:
        pairs = [pair for pair in allowed_values(symptom.claim.params) if len(listed(pair)) == 2]
        for side, column in enumerate(symptom.columns):
            known = {str(pair[side]) for pair in pairs}
            if not any(str(value[side]) in known for value in values):
                return column, [value[side] for value in values]
    return phrases.subject(symptom), values


def _counts_values(symptom: Symptom) -> bool:
    return not symptom.raised and (
        symptom.kind in (*_VALUE_SETS, "distribution") or symptom.metric.startswith("distinct_")
    )


def _strength(case: Case, symptom: Symptom) -> float:
    if symptom.kind in (*_ROW_SETS, *_OTHER_KINDS):
        return _repeated_value(case, symptom)
    if not _counts_values(symptom):
        return 0
    # What comes and goes is not new.
    if symptom.spells >= 2 or case.has_better_witness(symptom):
        return 0
    check = symptom.check
    if symptom.kind in _VALUE_SETS:
        values = symptom.offenders
        if not values:
            only_absent = check.samples and all(s.kind == "absent" for s in check.samples)
            return 0 if only_absent else 0.55
        if len(values) > 3 or not all(map(_is_label, values)):
            return 0
        # The commonest value may be an old one that grew.
        return 0.55 if symptom.kind == "most_common" else 0.84 if len(values) == 1 else 0.72
    now, usual = figure(check), case.usual(check)
    if symptom.kind == "distribution":
        # A category that the expected distribution lacks makes the divergence infinite.
        return 0.5 if now is None and usual and not case.neighbours(symptom) else 0
    if symptom.metric == "distinct_count" and now and usual and max(usual[-5:]) < now < 100:
        # Each stray row adds a value too, so several more say nothing.
        return 0.7 if now - median(usual) <= 1 else 0
    return 0


def _repeated_value(case: Case, symptom: Symptom) -> float:
    check = symptom.check
    is_set = symptom.kind in _ROW_SETS
    values = _newcomers(symptom)[1]
    counted = symptom.kind != "pair_in_set" or not values
    if counted and check.spread and check.spread.distinct and check.spread.commonest:
        seen, distinct, commonest = check.spread.seen, check.spread.distinct, check.spread.commonest
    elif values:
        counts = Counter(map(str, values))
        seen, distinct, commonest = len(values), len(counts), max(counts.values())
    else:
        return 0.5 if is_set and not symptom.stray and (symptom.share or 0) < 0.6 else 0
    if seen < (6 if symptom.stray else 2) or (not values and symptom.offenders):
        return 0
    usual = case.usual(check)
    if usual and symptom.share is not None and symptom.share < 1.5 * median(usual[-3:]):
        return 0
    if commonest >= 0.75 * seen:
        is_label = symptom.kind != "between" and all(map(_is_label, values))
        return 0.86 if is_set and is_label else 0.62 if is_set or is_label else 0.48
    few = distinct <= 3 and seen >= 3 * distinct and all(map(_is_label, values))
    return (0.8 if (symptom.share or 0) < 0.6 else 0.5) if is_set and few else 0


def _is_label(value: Any) -> bool:
    """Whether a value could be a category, as against debris such as "#REF!"."""
    if not isinstance(value, str):
        return True
    return bool(re.fullmatch(r"\w[\w .:&/+'()-]*", value)) and value.lower() not in _PLACEHOLDERS
