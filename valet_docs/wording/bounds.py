"""Bounds in words. A bound is always shown exactly."""

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any

from valet_docs.model import MASKED
from valet_docs.wording.figures import exact, hundredfold, is_number
from valet_docs.wording.text import value

Spell = Callable[[Any], str]

_DATE = r"\d{4}-\d\d-\d\d(?:[T ]\d[\d:.]*(?:Z| ?[+-][\d:]+)?)?"
_NUMERAL = r"-?\d+(?:\.\d+)?"
# Columns whose numbers are labels: nobody writes the year 2,026.
_LABEL = r"(?:^|[\W_])(?i:year|yr|id|zip|code|zipcode|postcode)$|[a-z](?:Year|Id|Code)$|^(?i:year)_"

COMPARISONS = {
    ">=": "at least",
    ">": "greater than",
    "<=": "at most",
    "<": "less than",
}
_DATE_COMPARISONS = {">=": "on or after", ">": "after", "<=": "on or before", "<": "before"}


def is_date(v: Any) -> bool:
    return isinstance(v, str) and re.fullmatch(_DATE, v) is not None


def quantity(v: Any, *, grouped: bool = True) -> str:
    if is_number(v):
        return exact(v, grouped=grouped)
    if is_date(v):
        return re.sub(r"(?:Z| ?\+00:?00)$", " UTC", v.replace("T", " "))
    if isinstance(v, str) and (re.fullmatch(_NUMERAL, v) or v == "-Infinity"):
        return v
    return value(v)


def share(v: Any) -> str:
    return exact(hundredfold(v)) + "%" if is_number(v) else value(v)


@lru_cache(maxsize=4096)
def spelling(column: str) -> Spell:
    """How to write the values of a column."""
    return _ungrouped if re.search(_LABEL, column) else quantity


def _ungrouped(v: Any) -> str:
    return quantity(v, grouped=False)


def comparison(operator: str, bound: Any, spell: Spell = quantity) -> str:
    """at least 5, or on or after 2026-01-01."""
    words = _DATE_COMPARISONS if is_date(bound) else COMPARISONS
    return f"{words[operator]} {spell(bound)}"


def bounds(params: Mapping[str, Any], spell: Spell = quantity) -> str:
    """between 1 and 500, or at least 0; empty when there is no bound."""
    low, high = params.get("min"), params.get("max")
    if MASKED in (low, high):
        return "within its bounds (masked)"
    low = None if low == "-Infinity" else low
    high = None if high == "Infinity" else high
    strict_low, strict_high = params.get("strict_min"), params.get("strict_max")
    if low is not None and high is not None and not (strict_low or strict_high):
        if low == high:
            return f"exactly {spell(low)}"
        return f"between {spell(low)} and {spell(high)}"
    sides = ((">" if strict_low else ">=", low), ("<" if strict_high else "<=", high))
    return " and ".join(comparison(sign, end, spell) for sign, end in sides if end is not None)


def counted(params: Mapping[str, Any], noun: str) -> str:
    """between 1 and 5 rows, exactly 1 row, or no rows; empty when there is no bound."""
    span = bounds(params).replace("greater than ", "more than ")
    span = span.replace("less than ", "fewer than ")
    if not span:
        return ""
    if span in ("exactly 0", "at most 0"):
        return f"no {noun}s"
    if not all(params.get(end) is None or is_number(params[end]) for end in ("min", "max")):
        return f"a number of {noun}s that is {span}"
    return f"{span} {noun}" if span.endswith(" 1") and " and " not in span else f"{span} {noun}s"
