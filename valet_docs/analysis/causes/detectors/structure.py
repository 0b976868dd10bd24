"""Failures of the table's layout, of reading it, and of running a check at all."""

import re
from collections.abc import Iterator

from valet_docs import wording
from valet_docs.analysis.causes import edits
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.changes import ColumnChanges, column_changes
from valet_docs.analysis.causes.checks import allowed_values, claim, metric
from valet_docs.analysis.causes.phrases import shortened, some, subject, usual_failures
from valet_docs.analysis.causes.values import number
from valet_docs.kinds import SCHEMA_KINDS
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
    r"|no kernel matching|large_string|'str' (object|and)|data type \w+ is invalid|cannot apply"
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
    findings = [text.rstrip(".") + "." for text in first.check.findings[:3]]
    unsaid = (text for text in findings if text[1:-1] not in first.failure.text)
    evidence += [first.failure, *map(Evidence, unsaid), *_error(first)]
    summary = _layout_summary(list(absent), list(retyped), diff) or " ".join(
        ["The table's columns are not the expected ones.", *findings[:1]]
    )
    strength = signs[first]
    proven = strength > 0.9 or (strength > 0.85 and any(s.raised for s in signs))
    yield Finding("schema_changed", strength, list(signs), summary, evidence, _SCHEMA_STEP, proven)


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
    return ""


def _is_absent(case: Case, symptom: Symptom) -> bool:
    if symptom.kind == "columns_exist":
        return "position" not in symptom.claim.params
    if symptom.raised:
        known, error = case.result.columns, symptom.check.error[:1000]
        unknown = [column for column in symptom.columns if known and column not in known]
        if any(column in run.columns for run in case.before[-1:] for column in unknown):
            return True
        says_so = unknown or re.search(_ABSENT, error) or error.strip("'\"") in symptom.columns
        # An edit may have named a column that never existed.
        return bool(says_so) and not _was_edited(case, symptom)
    field = symptom.kind == "present" or symptom.claim.params.get("problem") == "missing_field"
    return field and symptom.share == 1


def _was_edited(case: Case, symptom: Symptom) -> bool:
    """Whether the check was written or changed in the run in which its trouble began."""
    if past := case.past(symptom.check):
        return bool(edits.edited(case.history, symptom.check, past[-1][1].rule))
    return case.is_added(symptom)


def _is_about_layout(symptom: Symptom) -> bool:
    problem = symptom.claim.params.get("problem")
    return not symptom.raised and (
        symptom.kind in SCHEMA_KINDS
        or symptom.metric == "column_count"
        or problem == "schema"
        or (problem == "extra_field" and (symptom.share or 0) > 0.5)
    )


def _kept_its_type(case: Case, column: str) -> bool:
    """Whether another check of this run shows that the column's type is as it was."""
    return any(
        check.status == "pass"
        and (
            claim(check.rule).kind == "of_type"
            or (metric(check.rule) in ("mean", "stdev") and type(check.observed) is float)
        )
        for check in case.checks_on(column)
    )


def _mistyped(case: Case, symptom: Symptom) -> float:
    """How strongly a failure suggests that its column changed type."""
    if symptom.raised:
        error = symptom.check.error[:1000]
        if not re.search(_MISTYPED, error) or re.search(_EXHAUSTED, error):
            return 0
        if _was_edited(case, symptom) or all(_kept_its_type(case, c) for c in symptom.columns):
            return 0
        return 0.84 if case.past(symptom.check) else 0.61
    if symptom.kind == "of_type":
        # Blanks or a division turn whole numbers into floats, and are then the real news.
        floated = "float" in str(symptom.check.observed).lower()
        if floated and any(not other.raised for other in case.neighbours(symptom)):
            return 0.6
        return 0.88 if symptom.share is None or symptom.share > 0.9 else 0
    if symptom.kind in ("in_set", "distinct_in_set", "distinct_equals", "most_common"):
        # The same numbers, but as text, or the other way round.
        values = symptom.offenders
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
    edited = _was_edited(case, first)
    what = wording.plural(len(raised), "check") if raised[1:] else f"A check on {subject(first)}"
    evidence = [first.failure, *_error(first), *usual_failures(case, first)]
    if edited:
        evidence.append(Evidence("It was added or edited in the run in which the error began."))
    yield Finding(
        "engine_error",
        0.6 if all(_mistyped(case, symptom) for symptom in raised) else 0.86,
        raised,
        f"{what} could not run, so the data itself may be fine.",
        evidence,
        "Correct the check's definition, then run it again."
        if edited
        else "Read the error and the job's log, then run the validation again.",
    )


def _error(symptom: Symptom) -> list[Evidence]:
    error = symptom.check.error.strip()
    if not error:
        return []
    return [Evidence(f"The error reads “{shortened(error.splitlines()[0], 200)}”")]


def ingest_errors(case: Case) -> Iterator[Finding]:
    """Rows could not be read as the declared types, or at all."""
    unread = [
        symptom
        for symptom in case.judged
        if (symptom.kind == "ingest" and not _is_about_layout(symptom))
        or symptom.metric.startswith("conversion_error")
    ]
    if not unread:
        return
    unparsed = [s for s in unread if s.claim.params.get("problem") in ("type", "malformed", None)]
    first = max(unparsed or unread, key=lambda symptom: symptom.check.failed_count or 0)
    columns = [column for symptom in unparsed or unread for column in symptom.columns]
    where = f", because of their values in {some(columns)}" if columns else ""
    related = [s for column in dict.fromkeys(columns) for s in case.by_column[column]]
    count = first.check.failed_count if len(unparsed or unread) == 1 else None
    yield Finding(
        "ingest_errors",
        (0.7 if first.stray else 0.9) if unparsed else 0.62,
        list(dict.fromkeys(unread + related)),
        f"{wording.plural(count, 'row') if count else 'Some rows'} could not be read{where}.",
        [first.failure, *usual_failures(case, first)],
        "Look at the rejected rows, then fix the export or the declared types.",
    )
