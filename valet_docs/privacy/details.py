"""Masking a producer's payload. A custom check may add any key, so this is an allow-list."""

from typing import Any

from msgspec import Struct

from valet_docs.model import MASKED, SAMPLE_LIMIT
from valet_docs.privacy.cleaning import clean_cell, clean_setting, hidden
from valet_docs.privacy.names import terms
from valet_docs.privacy.policy import Caution, Policy
from valet_docs.privacy.rules import SafeRule
from valet_docs.privacy.sql import without_literals

WITHHELD = "other keys"
_UNLISTED = object()


# At the top level, which the readers fill.
_DEFINITIONS = terms("kwargs definition")
_LABELS = terms("code metric status")
_TALLIES = terms("""
    rule_count ingest_count numerator denominator contributing excluded not_applicable unevaluable
""")
_MESSAGES = terms("exception reason first_issue schema_issues")
# In the producer's result.
_SECTIONS = terms("result details")
_COUNTS = terms("""
    element_count evaluated_count unexpected_count unexpected_percent unexpected_percent_total
    unexpected_percent_nonmissing missing_count missing_percent success_details
""")
_CHECKED_VALUES = terms("""
    partial_unexpected_list unexpected_list partial_unexpected_counts partial_missing_list
    missing_list value_counts observed_partition expected_partition
""")
_ROWS = terms("unexpected_rows missing_rows")
_INDEXES = terms("partial_unexpected_index_list unexpected_index_list")
# The parts of a definition that hold no value of a column.
_PLAIN_SETTINGS = terms("""
    column column_a column_b column_list column_set columns other_column mostly strict_min
    strict_max strictly or_equal ties_okay ignore_row_if condition_parser result_format
    catch_exceptions severity level code type_ type_list metric regex regex_list match_on
""")


class Scope(Struct, frozen=True):
    """What is withheld from one check."""

    policy: Policy
    rule: SafeRule
    caution: Caution
    hides_values: bool  # of the columns that it checks
    hides_observed: bool
    hides_error: bool


def protect_details(details: dict[str, Any], scope: Scope, depth: int = 0) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    withheld = False
    for key, v in details.items():
        known = _reader_entry(key, v, scope) if depth == 0 else _UNLISTED
        if known is _UNLISTED:
            known = _producer_entry(key, v, scope, depth)
        if known is not _UNLISTED:
            kept[key] = known
        elif scope.caution:
            withheld = True  # the key goes too, since it may itself be a row value
        else:
            kept |= scope.policy.mask_keys(clean_setting({key: v}, SAMPLE_LIMIT))
    if withheld:
        kept[WITHHELD] = MASKED
    return kept


def _reader_entry(key: str, v: Any, scope: Scope) -> Any:
    if key in _DEFINITIONS:
        return _definition(clean_setting(v), scope)
    if key in _LABELS or (key in _TALLIES and _is_figures(v)):
        return clean_setting(v)
    if key in _MESSAGES:
        # The check's own error and findings keep whatever part of these is safe.
        return hidden(v) if scope.hides_error else clean_setting(v)
    return _UNLISTED


def _producer_entry(key: str, v: Any, scope: Scope, depth: int) -> Any:
    if key in _SECTIONS and isinstance(v, dict) and depth < len(_SECTIONS):
        return protect_details(v, scope, depth + 1)
    if key in _COUNTS and _is_figures(v):
        return v
    if key == "unexpected_index_column_names" or (
        key == "mismatched" and scope.rule.observes == "layout"
    ):
        return v
    if key == "observed_value":
        return protect_observed(v, scope.rule, scope.policy, scope.hides_observed)
    if key in ("unexpected_index_query", "rendered_sql"):
        return hidden(v) if scope.caution else clean_setting(v)
    if key in _CHECKED_VALUES:
        withhold = scope.hides_values
    elif key in _INDEXES:
        withhold = bool(scope.caution)
    elif key in _ROWS:
        named = isinstance(v, list) and all(isinstance(row, dict) for row in v[:SAMPLE_LIMIT])
        withhold = scope.hides_values or (bool(scope.caution) and not named)
    else:
        return _UNLISTED
    return hidden(v) if withhold else _row_values(v, scope.policy)


def _is_figures(v: Any) -> bool:
    if isinstance(v, list):
        return all(isinstance(item, bool) for item in v)
    return v is None or isinstance(v, int | float)


def _row_values(v: Any, policy: Policy) -> Any:
    return policy.mask_keys(clean_cell(v, SAMPLE_LIMIT))


def _definition(definition: Any, scope: Scope) -> Any:
    if not isinstance(definition, dict):
        return hidden(definition) if scope.rule.holds_values else definition
    return {name: _setting(name, v, scope) for name, v in definition.items()}


def _setting(name: str, v: Any, scope: Scope) -> Any:
    if name.lower() in _PLAIN_SETTINGS:
        return v
    # A batch's id is made from its identifiers.
    if (
        scope.rule.holds_values
        or scope.policy.masks(name)
        or (name == "batch_id" and scope.caution)
    ):
        return hidden(v)
    if isinstance(v, str) and name.endswith("query"):
        return without_literals(v, scope.policy)
    return scope.policy.mask_keys(v)


def protect_observed(observed: Any, rule: SafeRule, policy: Policy, hide: bool) -> Any:
    if hide:
        return hidden(observed)
    if observed is None or isinstance(observed, int | float):
        return observed
    if rule.observes == "layout":
        return observed
    if rule.observes == "quantiles":
        return clean_cell(observed)
    if rule.observes == "count":
        return clean_cell(observed, SAMPLE_LIMIT)
    return _row_values(observed, policy)
