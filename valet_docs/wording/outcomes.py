"""How a check went: a few words for its line, and a conclusion for its panel."""

from valet_docs.kinds import AGGREGATE_KINDS, SCHEMA_KINDS
from valet_docs.model import Check
from valet_docs.wording.figures import hundredfold, percentage, plural
from valet_docs.wording.findings import found
from valet_docs.wording.sentences import clause, expectation

_WHOLE_KINDS = AGGREGATE_KINDS | SCHEMA_KINDS | {"of_type", "query", "query_comparison"}
_NOT_RUN = {"error": "could not run", "not_evaluated": "not evaluated"}


def outcome(check: Check) -> str:
    """The few words beside a check's line. Empty for a pass with nothing to add."""
    status = check.status
    if status in _NOT_RUN:
        return _NOT_RUN[status]
    if check.failed_count:
        return _tally(check) + (", within tolerance" if status == "pass" else "")
    if check.samples and (absent := _absent(check)):
        return f"{plural(absent, 'value')} missing"
    if check.evaluated_count is not None and status == "pass":
        if check.evaluated_count == 0:
            return "no rows to check"
        if check.evaluated_count == check.missing_count:
            return "only blank values to check"
    if check.observed is not None and not _counts_rows(check):
        text = found(check, brief=True)
        if text:
            return f"found {text}"
    return "" if status == "pass" else "not met"


def conclusion(check: Check) -> str:
    """The first thing to read about a check: the count that failed, or expected and found."""
    rule = check.rule
    claim = rule.description or clause(rule)
    if check.status in _NOT_RUN:
        verb = "could not run" if check.status == "error" else "was not evaluated"
        return f"This check {verb}: {claim}"
    kind = rule.assertions[0].kind if len(rule.assertions) == 1 else ""
    if failures := _failures(check):
        if kind in _WHOLE_KINDS - {"of_type"} and not rule.description:
            # "4 rows failed: the query returns no rows" would contradict itself.
            claim = f"expected {expectation(rule)}"
        return f"{failures}: {claim}"
    observed = "" if _counts_rows(check) else found(check)
    if kind in _WHOLE_KINDS and (observed or check.status != "pass"):
        joint = "and" if check.status == "pass" else "but"
        seen = f"found {observed}" if observed else "this was not met"
        text = f"Expected {expectation(rule)}, {joint} {seen}"
        return f"{text}: {rule.description}" if rule.description else text
    verdict = _passed(check) if check.status == "pass" else "This check failed"
    return f"{verdict} (found {observed}): {claim}" if observed else f"{verdict}: {claim}"


def _counts_rows(check: Check) -> bool:
    """A query's observed value only repeats its count of failing rows."""
    return check.failed_count is not None and check.observed == check.failed_count


def _tally(check: Check) -> str:
    """3 of 1,200 rows."""
    failed, total = check.failed_count or 0, check.evaluated_count
    if check.unit == "values":
        return plural(failed, "value")
    if total is None or total < failed:
        return plural(failed, "row")
    return f"{failed:,} of {plural(total, 'row')}"


def _absent(check: Check) -> int:
    """How many of the values that a column should hold were not found."""
    if check.unit != "values":
        return 0
    return sum(sample.total or 0 for sample in check.samples if sample.kind == "absent")


def _failures(check: Check) -> str:
    absent = _absent(check)
    missing = f"{plural(absent, 'expected value')} {'is' if absent == 1 else 'are'} missing"
    if not check.failed_count:
        return missing if absent else ""
    text = f"{_tally(check)} failed" + (f" and {missing}" if absent else "")
    failed, mostly = check.failed_count, check.rule.mostly
    if mostly is not None and check.unit == "rows" and check.missing_count:
        judged = (check.evaluated_count or 0) - check.missing_count
        if judged >= failed:
            allowed = round(100 - hundredfold(mostly), 12)
            rate = percentage(round(100 * failed / judged, 12), [allowed])
            text += f" ({rate} of the {plural(judged, 'non-blank row')})"
    return f"{text}, within tolerance" if check.status == "pass" else text


def _passed(check: Check) -> str:
    total, blank = check.evaluated_count, check.missing_count or 0
    if total == 0:
        return "There were no rows to check"
    if total == blank:
        return "There were only blank values to check"
    if total is None or check.failed_count is None or total < blank:
        return "This check passed"
    rows = plural(total - blank, "non-blank row" if blank else "row")
    return f"All {rows} passed" if total - blank > 1 else f"The {rows} passed"
