"""Columns that lost their values."""

from collections.abc import Iterator

from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import BLANK_KINDS, claim, failure_share, is_stray
from valet_docs.analysis.causes.values import is_blank, listed, median, number
from valet_docs.kinds import NO_FIGURE
from valet_docs.model import Check, Result
from valet_docs.views import Evidence

_BLANK_METRICS = ("null_", "missing_", "blank_", "non_null_")


def missing_values(case: Case) -> Iterator[Finding]:
    """Far more of a column is blank than before, by the account of any check on it."""
    if case.result.row_count == 0:
        return
    for column, symptoms in case.by_column.items():
        direct = dict.fromkeys(s for s in symptoms if _is_about_blanks(s, column))
        if measured := blank_jump(case, column):
            now, usual, runs = measured
            # Blanks do not make other values wrong, but they do upset totals and types.
            upset = [s for s in symptoms if s in direct or _is_upset_by_blanks(s, now)]
            if not upset:
                continue
            strength = (0.895 if now - usual >= 0.25 else 0.68) if runs else 0.66
            yield _finding(column, now, strength, upset, _measured(case, upset[0], usual, runs))
        elif unmeasured := [s for s in direct if _is_unmeasured(case, s)]:
            first = unmeasured[0]
            strength = 0.55 if first.share is None else 0.87 if first.share >= 0.25 else 0.66
            yield _finding(column, first.share, strength, unmeasured, phrases.account(case, first))
        elif emptied := [s for s in symptoms if _found_nothing(case, s)]:
            yield _finding(column, 1, 0.8, symptoms, phrases.account(case, emptied[0]))


def _measured(case: Case, symptom: Symptom, usual: float, runs: int) -> Iterator[Evidence]:
    yield symptom.failure
    if runs:
        was = f"About {phrases.share(usual)}" if usual else "None"
        yield Evidence(f"{was} of its values were blank in {phrases.last_runs(runs)}.", case.link())


def _finding(
    column: str,
    share: float | None,
    strength: float,
    symptoms: list[Symptom],
    facts: Iterator[Evidence],
) -> Finding:
    extent = f"{phrases.share(share)} of rows" if share else "more rows than allowed"
    extent = "every row" if share == 1 else extent
    return Finding(
        "missing_values",
        strength,
        symptoms,
        f"Values of {column} have gone missing: it is blank in {extent}.",
        facts,
        f"Check the source field, join or mapping that fills {column}.",
    )


def _is_about_blanks(symptom: Symptom, column: str) -> bool:
    if symptom.raised:
        return False
    if symptom.kind in BLANK_KINDS or symptom.metric.startswith(_BLANK_METRICS):
        return True
    if symptom.claim.params.get("problem") in ("null", "missing_field"):
        return True
    values = symptom.values if symptom.kind != "ingest" else []
    if len(symptom.columns) > 1:
        values = [row[symptom.columns.index(column)] for row in values]
    return bool(values) and sum(map(is_blank, values)) >= 0.8 * len(values)


def _found_nothing(case: Case, symptom: Symptom) -> bool:
    """Whether a statistic that always had a value now has none, in a table that has rows."""
    check = symptom.check
    if symptom.raised or not symptom.metric or not case.result.row_count:
        return False
    found = listed(check.observed) or [check.observed]
    nothing = all(value in NO_FIGURE for value in found) or (
        symptom.metric == "distinct_count" and check.observed == 0
    )
    return nothing and any(old.observed for _, old in case.past(check)[-1:])


def _is_upset_by_blanks(symptom: Symptom, blank: float) -> bool:
    if symptom.raised:
        return blank > 0.99
    if symptom.share is None:
        return True
    return len(symptom.columns) > 1 or not symptom.values


def _is_unmeasured(case: Case, symptom: Symptom) -> bool:
    """Whether blanks broke a check that does not count them apart, or gives no counts."""
    if symptom.stray or _blank_share(case.result, symptom.check) is not None:
        return False
    usual = case.usual(symptom.check)
    return symptom.share is None or not usual or _is_jump(symptom.share, usual)


def blank_jump(case: Case, column: str) -> tuple[float, float, int] | None:
    """The column's share of blanks, its usual share and the runs behind that, if it leapt."""
    for check in case.checks_on(column):
        now = _blank_share(case.result, check)
        if not now or (is_stray(check) and claim(check.rule).kind in BLANK_KINDS):
            continue
        past = case.past(check)[-10:]
        usual = [share for run, old in past if (share := _blank_share(run, old)) is not None]
        many = now * (case.result.row_count or 1000) > (5 if now >= 0.05 else 20)
        if usual and many and _is_jump(now, usual):
            return now, median(usual), len(usual)
        if not usual and check.status != "pass" and check.missing_count is None and now >= 0.05:
            return now, 0, 0
    return None


def _is_jump(now: float, usual: list[float]) -> bool:
    was = max(median(usual), median(usual[-3:]))
    return now > min(2 * was + 0.01, was + 0.15)


def _blank_share(run: Result, check: Check) -> float | None:
    assertion = claim(check.rule)
    if len(assertion.columns) != 1:
        return None
    if assertion.kind in BLANK_KINDS:
        return failure_share(check)
    if check.missing_count is not None and check.evaluated_count:
        return check.missing_count / check.evaluated_count
    name, value = str(assertion.params.get("metric")), number(check.observed)
    if value is None or not name.startswith(_BLANK_METRICS):
        return None
    if name.endswith("_count"):
        return value / run.row_count if run.row_count else None
    return 1 - value if name == "non_null_share" else value
