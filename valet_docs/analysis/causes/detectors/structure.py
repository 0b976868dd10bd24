"""Failures of the table's layout, of reading it, and of running a check at all."""

import re
from collections.abc import Iterator

from valet_docs import wording
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.changes import ColumnChanges, column_changes
from valet_docs.analysis.causes.checks import allowed_values, offending_values
from valet_docs.analysis.causes.detectors.rules import edited_terms
from valet_docs.analysis.causes.phrases import failure, some, subject, usual_failures
from valet_docs.analysis.causes.values import number
from valet_docs.kinds import SCHEMA_KINDS
from valet_docs.model import MASKED
from valet_docs.views import Evidence

# How data frame libraries and databases say that a column is absent, or of the wrong type.
_ABSENT = (
    r"(?i)column\b.{0,200}\b(does not exist|not found|cannot be (resolved|found))"
    r"|(no such|unknown|invalid|unresolved|missing)[ _]column|invalid identifier"
    r"|unrecognized name|cannot resolve|not in index|name '.{1,200}' is not defined"
)
_MISTYPED = (
    r"(?i)dtype|not supported between|unsupported operand|could not convert|cannot convert"
    r"|must be of type|of the same type|accessor with|invalid comparison|can only concatenate"
    r"|can't multiply sequence|has no len|expected string|must be (str|real number)|non-numeric"
    r"|operator does not exist|function .{1,80} does not exist|type mismatch|invalid input syntax"
    r"|no matching signature|conversion failed|ufunc|not (a )?numeric|cannot be cast"
)
_EXHAUSTED = r"(?i)memory|allocate|timed? ?out|connection|errno|permission|denied|locked|quota"
_SCHEMA_STEP = "Ask the owner of the source about the change; then restore it or update the checks."


def schema_changed(case: Case) -> Iterator[Finding]:
    """A column was dropped, renamed, added or retyped."""
    described = [run for run in case.before if run.columns]
    diff = column_changes(described[-1] if described else case.result, case.result)
    absent, retyped = dict.fromkeys(diff.dropped), dict.fromkeys(diff.retyped)
    signs: dict[Symptom, float] = {}
    for symptom in case.symptoms:
        if _is_absent(case, symptom):
            signs[symptom] = 0.92
            if len(symptom.columns) == 1:
                absent[symptom.columns[0]] = None
        elif strength := _mistyped(case, symptom):
            signs[symptom] = strength
            if len(symptom.columns) == 1:
                retyped[symptom.columns[0]] = None
        elif _is_about_layout(symptom):
            signs[symptom] = 0.92
    for column in (*absent, *retyped):
        for symptom in case.by_column.get(column, ()):
            signs.setdefault(symptom, 0.88 if column in absent or column in diff.retyped else 0)
    if not signs:
        return
    first = max(signs, key=signs.__getitem__)
    evidence = [Evidence(text, described[-1].id) for text in diff.sentences()]
    evidence += [failure(first), *(Evidence(text) for text in first.check.findings[:2])]
    evidence += _error(first)
    summary = _layout_summary(list(absent), list(retyped), diff)
    yield Finding("schema_changed", signs[first], list(signs), summary, evidence, _SCHEMA_STEP)


def _layout_summary(absent: list[str], retyped: list[str], diff: ColumnChanges) -> str:
    if len(diff.dropped) == len(diff.added) == 1:
        return f"Column {diff.dropped[0]} seems to have been renamed to {diff.added[0]}."
    for names, one, many in (
        (absent, "is missing: it was dropped or renamed", "are missing: dropped or renamed"),
        (retyped, "seems to have changed type", "seem to have changed type"),
        (diff.added, "was added to the table", "were added to the table"),
    ):
        if names:
            return f"Columns {some(names)} {many}." if names[1:] else f"Column {names[0]} {one}."
    return "The table's columns are not the ones that the checks expect."


def _is_absent(case: Case, symptom: Symptom) -> bool:
    if symptom.kind == "columns_exist":
        return "position" not in symptom.claim.params
    if symptom.raised:
        known = case.result.columns
        return bool(re.search(_ABSENT, symptom.check.error[:1000])) or (
            bool(known) and any(column not in known for column in symptom.columns)
        )
    field = symptom.kind == "present" or symptom.claim.params.get("problem") == "missing_field"
    return field and symptom.share == 1


def _is_about_layout(symptom: Symptom) -> bool:
    return not symptom.raised and (
        symptom.kind in SCHEMA_KINDS
        or symptom.metric == "column_count"
        or symptom.claim.params.get("problem") in ("schema", "extra_field")
    )


def _mistyped(case: Case, symptom: Symptom) -> float:
    """How strongly a failure suggests that its column changed type."""
    if symptom.raised:
        error = symptom.check.error[:1000]
        past = case.past(symptom.check)
        if not re.search(_MISTYPED, error) or re.search(_EXHAUSTED, error):
            return 0
        if not past:
            return 0.6
        return 0 if edited_terms(case, symptom, past[-1][1].rule) else 0.84
    if symptom.kind == "of_type":
        return 0.88 if symptom.share is None or symptom.share > 0.9 else 0
    if symptom.kind in ("in_set", "distinct_in_set", "distinct_equals", "most_common"):
        # The same numbers, but as text, or the other way round.
        values = offending_values(symptom.check)
        if values and number(values[0]) is not None:
            allowed = {number(v): isinstance(v, str) for v in allowed_values(symptom.claim.params)}
            if all(allowed.get(number(v)) is (not isinstance(v, str)) for v in values):
                return 0.88
    return 0


def engine_error(case: Case) -> Iterator[Finding]:
    """A check raised, and not because its column is absent."""
    raised = [s for s in case.symptoms if s.raised and not _is_absent(case, s)]
    if not raised:
        return
    first = raised[0]
    past = case.past(first.check)
    edited = bool(past and edited_terms(case, first, past[-1][1].rule))
    what = wording.plural(len(raised), "check") if raised[1:] else f"A check on {subject(first)}"
    evidence = [failure(first), *_error(first), *usual_failures(case, first)]
    if edited:
        evidence.append(Evidence("Its definition changed in the run in which the error began."))
    yield Finding(
        "engine_error",
        0.55 if all(_mistyped(case, symptom) for symptom in raised) else 0.86,
        raised,
        f"{what} could not run, so the data itself may be fine.",
        evidence,
        "Correct the check's definition, then run it again."
        if edited
        else "Read the error and the job's log, then run the validation again.",
    )


def _error(symptom: Symptom) -> list[Evidence]:
    error = symptom.check.error.strip()
    if not error or MASKED in error:
        return []
    line = error.splitlines()[0]
    return [Evidence(f"The error: {line[:200]}{'…' if line[200:] else ''}")]


def ingest_errors(case: Case) -> Iterator[Finding]:
    """Rows could not be read as the declared types, or at all."""
    unread = [
        symptom
        for symptom in case.judged
        if (symptom.kind == "ingest" and symptom.claim.params.get("problem") != "schema")
        or symptom.metric.startswith("conversion_error")
    ]
    if not unread:
        return
    unparsed = [s for s in unread if s.claim.params.get("problem") in ("type", "malformed", None)]
    first = max(unparsed or unread, key=lambda symptom: symptom.check.failed_count or 0)
    columns = [column for symptom in unparsed or unread for column in symptom.columns]
    where = f", because of their values in {some(columns)}" if columns else ""
    related = [s for column in dict.fromkeys(columns) for s in case.by_column[column]]
    yield Finding(
        "ingest_errors",
        (0.7 if first.stray else 0.9) if unparsed else 0.62,
        list(dict.fromkeys(unread + related)),
        f"Some rows could not be read{where}.",
        [failure(first), *usual_failures(case, first)],
        "Look at the rejected rows, then fix the export or the declared types.",
    )
