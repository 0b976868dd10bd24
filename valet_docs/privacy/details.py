"""Masking a producer's payload. A custom check may add any key, so this is an allow-list."""

from typing import Any

from msgspec import Struct

from valet_docs.model import MASKED, SAMPLE_LIMIT
from valet_docs.privacy.cleaning import clean_cell, clean_key, clean_setting, clean_text, hidden
from valet_docs.privacy.names import is_credential
from valet_docs.privacy.policy import Caution, Policy
from valet_docs.privacy.rules import SafeRule

WITHHELD = "other keys"


def _keys(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SECTIONS = _keys("result details")
_DEFINITIONS = _keys("kwargs definition")
_MESSAGES = _keys("exception exception_info reason message")
_OBSERVED = _keys("observed_value observed value")
_COUNTS = _keys("""
    element_count evaluated_count unexpected_count unexpected_percent unexpected_percent_total
    unexpected_percent_nonmissing missing_count missing_percent success_details success
    count numerator denominator contributing excluded not_applicable unevaluable failing_rows
    value_rows metadata_claimed_rows
""")
_LAYOUT = _keys("""
    mismatched unexpected_index_column_names code severity status metric origin scope column
""")
_CHECKED_VALUES = _keys("""
    partial_unexpected_list unexpected_list partial_unexpected_counts partial_missing_list
    missing_list value_counts observed_partition expected_partition
""")
_ROWS = _keys("unexpected_rows missing_rows")
_UNTIED = _keys("partial_unexpected_index_list unexpected_index_list")
_QUERIES = _keys("unexpected_index_query rendered_sql")
# The parts of a definition that hold no value of a column.
_PLAIN_SETTINGS = _keys("""
    column column_a column_b column_list column_set columns other_column mostly strict_min
    strict_max strictly or_equal ties_okay ignore_row_if condition_parser result_format
    catch_exceptions severity level code type metric
""")


class Scope(Struct, frozen=True):
    """What is withheld from one check."""

    policy: Policy
    rule: SafeRule
    caution: Caution
    hides_values: bool  # of the columns that it checks
    hides_observed: bool


def protect_details(details: dict[str, Any], scope: Scope, depth: int = 0) -> dict[str, Any]:
    kept: dict[str, Any] = {}
    withheld = False
    for key, v in details.items():
        if key in _SECTIONS and isinstance(v, dict) and depth < 3:
            kept[key] = protect_details(v, scope, depth + 1)
        elif (known := _known(key, v, scope)) is not NotImplemented:
            kept[key] = known
        elif scope.caution:
            withheld = True  # the key goes too, since it may itself be a row value
        else:
            kept[clean_key(key)] = _unknown(key, v, scope.policy)
    if withheld:
        kept[WITHHELD] = MASKED
    return kept


def _known(key: str, v: Any, scope: Scope) -> Any:
    """The safe form of an entry on the allow-list; NotImplemented for any other."""
    if key in _COUNTS and _is_figures(v):
        return v
    if key in _DEFINITIONS:
        return _definition(clean_setting(v), scope)
    if key in _LAYOUT and (isinstance(v, str) or scope.rule.observes == "layout" or "names" in key):
        return clean_setting(v)
    if key in _OBSERVED:
        return protect_observed(v, scope.rule, scope.policy, scope.hides_observed)
    if key in _MESSAGES or key in _QUERIES:
        # The check's own error and queries keep whatever part of these is safe.
        return hidden(v) if scope.caution else clean_setting(v)
    if key in _CHECKED_VALUES:
        return hidden(v) if scope.hides_values else _row_values(v, scope.policy)
    if key in _UNTIED:
        return hidden(v) if scope.caution else _row_values(v, scope.policy)
    if key in _ROWS:
        named = isinstance(v, list) and all(isinstance(row, dict) for row in v[:SAMPLE_LIMIT])
        withhold = scope.hides_values or (scope.caution and not named)
        return hidden(v) if withhold else _row_values(v, scope.policy)
    return NotImplemented


def _is_figures(v: Any) -> bool:
    if isinstance(v, list):
        return all(isinstance(item, bool) for item in v)
    return v is None or isinstance(v, int | float)


def _row_values(v: Any, policy: Policy) -> Any:
    return policy.mask_keys(clean_cell(v, SAMPLE_LIMIT))


def _unknown(key: str, v: Any, policy: Policy) -> Any:
    if is_credential(key) or policy.masks(key):
        return hidden(v)
    if isinstance(v, str):
        return policy.mask_keys(clean_text(v))
    return _row_values(clean_setting(clean_cell(v, SAMPLE_LIMIT)), policy)


def _definition(definition: Any, scope: Scope) -> Any:
    if not isinstance(definition, dict):
        return hidden(definition) if scope.rule.holds_mask else definition
    return {name: _setting(name, v, scope) for name, v in definition.items()}


def _setting(name: str, v: Any, scope: Scope) -> Any:
    if name.lower() in _PLAIN_SETTINGS:
        return v
    # A batch's id is made from its identifiers.
    if scope.rule.holds_mask or scope.policy.masks(name) or (name == "batch_id" and scope.caution):
        return hidden(v)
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
