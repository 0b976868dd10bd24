"""How a check went: a few words for its line, and a conclusion for its panel."""

from valet_docs.kinds import AGGREGATE_KINDS, QUERY_KINDS, SCHEMA_KINDS
from valet_docs.model import Check, Rule
from valet_docs.wording.figures import hundredfold, percentage, plural
from valet_docs.wording.findings import found
from valet_docs.wording.sentences import clause, expectation
from valet_docs.wording.text import continued, is_masked, series

_WHOLE_KINDS = AGGREGATE_KINDS | SCHEMA_KINDS
_NOT_RUN = {"error": "could not run", "not_evaluated": "not evaluated"}
# Labels in `Check.counts` of rows that a pass says nothing about.
_UNJUDGED = {"Trusted unread": "trusted unread", "Unevaluable": "could not be judged"}
_MOST_FINDINGS = 3
_LONGEST_REPEAT = 120  # of a list of columns that the check's sentence has just given


def outcome(check: Check) -> str:
    """The few words beside a check's line. Empty for a pass with nothing to add."""
    status = check.status
    if status == "pass":
        return _passing_outcome(check)
    if status in _NOT_RUN:
        return _NOT_RUN[status]
    kind = _kind(check.rule)
    if kind.startswith("distinct_"):
        other, absent = _differences(check)
        parts = [plural(other, "other value")] if other else []
        parts += [f"{plural(absent, 'value')} missing"] if absent else []
        if parts:
            return ", ".join(parts)
    if check.failed_count:
        return _tally(check)
    if kind in SCHEMA_KINDS:
        return "columns differ"
    return _brief(check) or "not met"


def _passing_outcome(check: Check) -> str:
    if check.failed_count:
        return f"{_tally(check)}, within tolerance"
    if check.counts and check.observed is None and (left := unjudged(check)):
        return left
    total = check.evaluated_count
    if total == 0:
        return "no rows to check"
    if total is not None and total == check.missing_count:
        return "only blank values to check"
    return _brief(check)


def _brief(check: Check) -> str:
    if check.observed is None or _counts_rows(check):
        return ""
    text = found(check, brief=True)
    return text and f"found {text}"


def conclusion(check: Check) -> str:
    """The first thing to read about a check: the count that failed, or expected and found."""
    rule = check.rule
    # "Rule X is met" has nothing to add, and after "failed" it would read as a contradiction.
    claim = rule.description or (clause(rule) if rule.assertions else f"rule {rule.name}")
    if check.status in _NOT_RUN:
        verb = "could not run" if check.status == "error" else "was not evaluated"
        return f"This check {verb}: {claim}"
    kind = _kind(rule)
    is_whole = kind in _WHOLE_KINDS or (kind == "of_type" and check.observed is not None)
    if is_whole and (ending := _ending(check, kind)):
        if kind in SCHEMA_KINDS and check.findings and len(expectation(rule)) > _LONGEST_REPEAT:
            return f"The columns are not as expected: {ending.removeprefix('but ')}"
        lead = f"{rule.description.rstrip('.')}: expected" if rule.description else "Expected"
        return f"{lead} {expectation(rule)}, {ending}"
    # "4 rows failed: the query returns no rows" would contradict itself.
    reads_as_fact = is_whole or kind in QUERY_KINDS or not check.failed_count
    if reads_as_fact and kind not in ("", "custom") and check.status != "pass":
        claim = rule.description or f"expected {expectation(rule)}"
    if check.failed_count:
        return f"{_failures(check)}: {claim}"
    verb = "raised a warning" if check.status == "warn" else "failed"
    verdict = _passed(check) if check.status == "pass" else f"This check {verb}"
    observed = "" if _counts_rows(check) else found(check)
    return f"{verdict} (found {observed}): {claim}" if observed else f"{verdict}: {claim}"


def _kind(rule: Rule) -> str:
    return rule.assertions[0].kind if len(rule.assertions) == 1 else ""


def _ending(check: Check, kind: str) -> str:
    """What follows the expectation of a check on a whole column or table; empty if not known."""
    observed = found(check)
    if check.status == "pass":
        return observed and f"and found {observed}"
    if kind.startswith("distinct_"):
        other, absent = _differences(check)
        lacks = f"{plural(absent, 'listed value')} {'is' if absent == 1 else 'are'} missing"
        if other:
            also = f", and {lacks}" if absent else ""
            return f"but found {plural(other, 'other value')}{also}"
        if absent:
            return f"but {lacks}"
    if 0 < len(check.findings) <= _MOST_FINDINGS and (kind in SCHEMA_KINDS or not observed):
        return f"but {series(map(continued, check.findings))}"
    if observed:
        return f"but found {observed}"
    if is_masked(check.observed):
        return "but found otherwise (masked)"
    return "but no value was recorded" if kind in ("metric", "quantiles") else ""


def _counts_rows(check: Check) -> bool:
    """A query's observed value only repeats its count of failing rows."""
    return check.failed_count is not None and check.observed == check.failed_count


def _differences(check: Check) -> tuple[int, int]:
    """How many of a column's distinct values are not in the list, and the reverse."""
    totals = {sample.kind: sample.total or 0 for sample in check.samples}
    return check.failed_count or totals.get("distinct", 0), totals.get("absent", 0)


def _tally(check: Check) -> str:
    """3 of 1,200 rows."""
    failed, total = check.failed_count or 0, check.evaluated_count
    if check.unit == "values":
        return plural(failed, "value")
    if total is None or total < failed:
        return plural(failed, "row")
    return f"{failed:,} of {plural(total, 'row')}"


def _failures(check: Check) -> str:
    text = f"{_tally(check)} failed"
    failed, mostly = check.failed_count or 0, check.rule.mostly
    if mostly is not None and check.unit == "rows" and check.missing_count:
        # The tolerance is a share of the rows that are not blank.
        judged = (check.evaluated_count or 0) - check.missing_count
        if judged >= failed:
            allowed = round(100 - hundredfold(mostly), 12)
            rate = percentage(round(100 * failed / judged, 12), [allowed])
            text += f" ({rate} of the {plural(judged, 'non-blank row')})"
    return f"{text}, within tolerance" if check.status == "pass" else text


def unjudged(check: Check) -> str:
    """The rows that a pass says nothing about, in words; empty if there are none."""
    return ", ".join(
        f"{plural(count, 'row')} {words}"
        for label, words in _UNJUDGED.items()
        if (count := check.counts.get(label))
    )


def _passed(check: Check) -> str:
    total, blank = check.evaluated_count, check.missing_count or 0
    if left := unjudged(check):
        return f"No row failed ({left})"
    if total == 0:
        return "There were no rows to check"
    if total == blank:
        return "There were only blank values to check"
    if total is None or check.failed_count is None or total < blank:
        return "This check passed"
    rows = plural(total - blank, "non-blank row" if blank else "row")
    return f"All {rows} passed" if total - blank > 1 else f"The {rows} passed"
