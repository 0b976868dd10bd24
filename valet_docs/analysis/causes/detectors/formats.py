"""The same values, spelled another way."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from valet_docs.analysis.causes import phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.checks import allowed_values
from valet_docs.analysis.causes.values import folded, instant, is_masked, listed, median, shape

_SETS = ("in_set", "pair_in_set", "distinct_in_set", "distinct_equals", "most_common")
_PATTERNS = ("matches", "not_matches", "length", "date_format", "parses_as", "json_schema")
_DATE = (
    r"(?i)\s*(\d{1,4}[-/. ](\d{1,2}|[a-z]{3,9})[-/., ]+\d{2,4}"
    r"|[a-z]{3,9}\.? \d{1,2},? \d{4}|(19|20)\d\d[01]\d[0-3]\d)(\D|$)"
)

# How strong a sign is, and what it says of the values.
Sign = tuple[float, str]


def format_changed(case: Case) -> Iterator[Finding]:
    """Failing values differ from good ones in case, spacing or layout."""
    for symptom in case.judged:
        if not symptom.columns or symptom.stray or not _is_sudden(case, symptom):
            continue
        values = [value for value in symptom.offenders if value is not None]
        sign = _respelled(symptom, values) or _reshaped(case, symptom, values)
        if not sign:
            continue
        column = phrases.subject(symptom)
        yield Finding(
            "format_changed",
            sign[0],
            [symptom, *case.neighbours(symptom)],
            f"The format of {column} seems to have changed: {sign[1]}.",
            phrases.account(case, symptom, "They now look like", values),
            f"Find what changed in how {column} is exported, or normalise it when loading.",
        )


def _is_sudden(case: Case, symptom: Symptom) -> bool:
    if symptom.share is None:
        return True
    usual = case.usual(symptom.check)[-3:]
    return not usual or symptom.share > 2 * median(usual)


def _mostly(values: list[Any], matching: int) -> bool:
    return matching >= 0.8 * len(values) > 0


def _respelled(symptom: Symptom, values: list[Any]) -> Sign | None:
    """Values that can be seen to be good ones in another spelling."""
    texts = [value for value in values if isinstance(value, str) and value.strip()]
    padded = _mostly(values, sum(text != text.strip() for text in texts))
    if padded and symptom.kind in (*_SETS, *_PATTERNS, "references"):
        return 0.9, "values have spaces around them"
    if symptom.kind in _SETS and values:
        allowed = set(map(folded, allowed_values(symptom.claim.params)))
        if _mostly(values, sum(folded(value) in allowed for value in values)):
            return 0.875, "the usual values come in another case or spacing"
    elif symptom.kind in ("compare", "all_equal"):
        rows = [listed(row) for row in values]
        alike = sum(len(set(map(folded, row))) == 1 < len(set(map(str, row))) for row in rows)
        if _mostly(values, alike):
            return 0.86, "the values differ only in case or spacing"
    elif symptom.kind in (*_PATTERNS, "ingest", "of_type") and _mostly(
        values, sum(bool(re.match(_DATE, text[:40])) for text in texts)
    ):
        widespread = (symptom.share or 0) > 0.25
        return 0.905 if widespread else 0.8, "dates are written another way"
    return None


def _reshaped(case: Case, symptom: Symptom, values: list[Any]) -> Sign | None:
    """Failures too uniform or too many to be separate mistakes."""
    check, share = symptom.check, symptom.share
    if symptom.kind in (*_PATTERNS, "references"):
        shapes = Counter(shape(str(value)) for value in values)
        varied = len(set(map(str, values))) > 2
        if varied and _mostly(values, max(shapes.values())) and symptom.kind != "references":
            strength = 0.86 if (share or 0) > 0.25 else 0.7
            return strength, "the failing values all have one other pattern"
        if share is None:
            return 0.5, "values no longer fit the expected pattern"
        if share > 0.25:
            return 0.75 if share > 0.5 else 0.47, f"{phrases.share(share)} of values no longer fit"
    elif symptom.kind == "in_set" and not values and (share or 0) > 0.25:
        several = check.spread is None or (check.spread.distinct or 2) > 1
        if several and (check.spread or (share or 0) >= 0.6):
            return 0.81, "many values fell outside the known set at once"
    elif symptom.metric in ("min", "max") and isinstance(check.observed, str):
        past = case.past(check)
        was, now = past[-1][1].observed if past else None, check.observed
        if instant(was) and not instant(now) and not is_masked(now) and re.match(_DATE, now[:40]):
            return 0.85, "dates are written another way"
    elif symptom.kind == "distinct_contains":
        wanted = len(listed(symptom.claim.params.get("values")))
        absent = [sample.total or len(sample.rows) for sample in check.samples]
        if wanted > 1 and wanted in absent and case.result.row_count != 0:
            return 0.6, "none of the usual values is there"
    return None
