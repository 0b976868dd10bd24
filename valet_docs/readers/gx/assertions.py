"""GX's expectation types in the vocabulary of `kinds.py`."""

from typing import Any, NamedTuple

from valet_docs.model import Assertion
from valet_docs.readers.fields import Json, mapping, sequence, text


class _Type(NamedTuple):
    kind: str
    taken: dict[str, str] = {}  # our parameter -> GX's keyword
    fixed: Json = {}  # parameters that the type implies, and defaults that GX leaves out


_BOUNDS = {
    "min": "min_value",
    "max": "max_value",
    "strict_min": "strict_min",
    "strict_max": "strict_max",
}
_EXACTLY = {"min": "value", "max": "value"}
_SET = {"values": "value_set"}
_REGEX, _LIKE = {"syntax": "regex"}, {"syntax": "like"}
_ANY = {"match": "any"}


def _metric(name: str, taken: dict[str, str] = _BOUNDS) -> _Type:
    return _Type("metric", taken, {"metric": name})


def _distribution(test: str, keyword: str, **defaults: float) -> _Type:
    return _Type("distribution", {"threshold": keyword}, {"test": test, **defaults})


# By name, in lower case and without "expect_".
_TYPES = {
    "column_values_to_be_null": _Type("null"),
    "column_values_to_not_be_null": _Type("not_null"),
    "column_values_to_be_unique": _Type("unique"),
    "column_values_to_be_json_parseable": _Type("parses_as", {}, {"format": "json"}),
    "column_values_to_be_dateutil_parseable": _Type("parses_as", {}, {"format": "date"}),
    "column_values_to_be_between": _Type("between", _BOUNDS),
    "column_value_lengths_to_be_between": _Type("length", _BOUNDS),
    "column_value_lengths_to_equal": _Type("length", _EXACTLY),
    "column_values_to_be_in_set": _Type("in_set", _SET),
    "column_values_to_not_be_in_set": _Type("not_in_set", _SET),
    "column_values_to_be_of_type": _Type("of_type", {"types": "type_"}),
    "column_type_to_be": _Type("of_type", {"types": "type_"}),
    "column_values_to_be_in_type_list": _Type("of_type", {"types": "type_list"}),
    "column_values_to_be_increasing": _Type(
        "ordered", {"strict": "strictly"}, {"direction": "increasing"}
    ),
    "column_values_to_be_decreasing": _Type(
        "ordered", {"strict": "strictly"}, {"direction": "decreasing"}
    ),
    "column_values_to_match_regex": _Type("matches", {"patterns": "regex"}, _REGEX),
    "column_values_to_not_match_regex": _Type("not_matches", {"patterns": "regex"}, _REGEX),
    "column_values_to_match_regex_list": _Type(
        "matches", {"patterns": "regex_list", "match": "match_on"}, _REGEX | _ANY
    ),
    "column_values_to_not_match_regex_list": _Type(
        "not_matches", {"patterns": "regex_list"}, _REGEX
    ),
    "column_values_to_match_like_pattern": _Type("matches", {"patterns": "like_pattern"}, _LIKE),
    "column_values_to_not_match_like_pattern": _Type(
        "not_matches", {"patterns": "like_pattern"}, _LIKE
    ),
    "column_values_to_match_like_pattern_list": _Type(
        "matches", {"patterns": "like_pattern_list", "match": "match_on"}, _LIKE | _ANY
    ),
    "column_values_to_not_match_like_pattern_list": _Type(
        "not_matches", {"patterns": "like_pattern_list"}, _LIKE
    ),
    "column_values_to_match_strftime_format": _Type("date_format", {"formats": "strftime_format"}),
    "column_values_to_match_json_schema": _Type("json_schema", {"schema": "json_schema"}),
    "column_value_z_scores_to_be_less_than": _Type(
        "z_score", {"threshold": "threshold", "double_sided": "double_sided"}
    ),
    "column_values_to_not_be_outliers": _Type(
        "no_outliers",
        {"method": "method", "multiplier": "multiplier"},
        {"method": "iqr", "multiplier": 1.5},
    ),
    "column_min_to_be_between": _metric("min"),
    "column_max_to_be_between": _metric("max"),
    "column_mean_to_be_between": _metric("mean"),
    "column_median_to_be_between": _metric("median"),
    "column_stdev_to_be_between": _metric("stdev"),
    "column_sum_to_be_between": _metric("sum"),
    "column_unique_value_count_to_be_between": _metric("distinct_count"),
    "column_proportion_of_unique_values_to_be_between": _metric("distinct_share"),
    "column_proportion_of_non_null_values_to_be_between": _metric("non_null_share"),
    "column_distinct_values_to_be_in_set": _Type("distinct_in_set", _SET),
    "column_distinct_values_to_contain_set": _Type("distinct_contains", _SET),
    "column_distinct_values_to_equal_set": _Type("distinct_equals", _SET),
    "column_most_common_value_to_be_in_set": _Type(
        "most_common", _SET | {"ties_okay": "ties_okay"}
    ),
    "column_quantile_values_to_be_between": _Type(
        "quantiles", {"quantiles": "quantiles", "ranges": "value_ranges"}
    ),
    "column_kl_divergence_to_be_less_than": _distribution("kl_divergence", "threshold"),
    "column_chisquare_test_p_value_to_be_greater_than": _distribution(
        "chi_square", "p", threshold=0.05
    ),
    "column_bootstrapped_ks_test_p_value_to_be_greater_than": _distribution(
        "ks", "p", threshold=0.05
    ),
    "column_parameterized_distribution_ks_test_p_value_to_be_greater_than": _distribution(
        "ks", "p_value", threshold=0.05
    ),
    "column_pair_cramers_phi_value_to_be_less_than": _distribution(
        "cramers_phi", "threshold", threshold=0.1
    ),
    "column_to_exist": _Type("columns_exist", {"position": "column_index"}),
    "column_pair_values_to_be_equal": _Type("compare", {}, {"operator": "=="}),
    "column_pair_values_a_to_be_greater_than_b": _Type("compare", {}, {"operator": ">"}),
    "column_pair_values_to_be_in_set": _Type("pair_in_set", {"values": "value_pairs_set"}),
    "compound_columns_to_be_unique": _Type("unique"),
    "select_column_values_to_be_unique_within_record": _Type("all_different"),
    "multicolumn_values_to_be_unique": _Type("all_different"),
    "multicolumn_values_to_be_equal": _Type("all_equal"),
    "multicolumn_sum_to_equal": _Type("row_sum", {"total": "sum_total"}),
    "table_row_count_to_be_between": _metric("row_count"),
    "table_row_count_to_equal": _metric("row_count", _EXACTLY),
    "table_column_count_to_be_between": _metric("column_count"),
    "table_column_count_to_equal": _metric("column_count", _EXACTLY),
    "table_row_count_to_equal_other_table": _Type(
        "row_count_matches", {"table": "other_table_name"}
    ),
    "table_columns_to_match_ordered_list": _Type(
        "columns_match", {"names": "column_list"}, {"ordered": True, "exact": True}
    ),
    "table_columns_to_match_set": _Type(
        "columns_match",
        {"names": "column_set", "exact": "exact_match"},
        {"ordered": False, "exact": True},
    ),
    "query_results_to_match_comparison": _Type(
        "query_comparison",
        {
            "sql": "base_query",
            "other_sql": "comparison_query",
            "other_source": "comparison_data_source_name",
        },
    ),
    "unexpected_rows_expectation": _Type("query", {"sql": "unexpected_rows_query"}),
}
_LISTS = {"values", "types", "patterns", "formats", "names", "quantiles", "ranges"}
_COLUMN_KEYS = ("column", "column_A", "column_B", "column_list")
# Keywords that every type takes, which the rule holds elsewhere or not at all.
_COMMON_KEYS = {
    *_COLUMN_KEYS,
    *("mostly", "row_condition", "condition_parser", "description", "notes", "severity"),
    *("result_format", "catch_exceptions", "include_config", "auto", "meta"),
}


def read_assertion(name: str, kwargs: Json) -> Assertion:
    known = _TYPES.get(name.lower().removeprefix("expect_"))
    if known is None and "unexpected_rows_query" in kwargs:  # a subclass with a name of its own
        known = _TYPES["unexpected_rows_expectation"]
    if known is None:
        own = {key: _parameter(value) for key, value in kwargs.items() if key not in _COMMON_KEYS}
        return Assertion("custom", _columns(kwargs), own)
    if known.kind == "quantiles":
        kwargs = kwargs | mapping(kwargs.get("quantile_ranges"))
    params = dict(known.fixed)
    for ours, theirs in known.taken.items():
        value = kwargs.get(theirs)
        if value is None or (value is False and ours.startswith("strict")):
            continue
        listed = ours in _LISTS and not isinstance(value, list | dict)
        params[ours] = [value] if listed else _parameter(value)
    if params.get("operator") == ">" and kwargs.get("or_equal"):
        params["operator"] = ">="
    return Assertion(known.kind, () if known.kind == "columns_match" else _columns(kwargs), params)


def _parameter(value: Any) -> Any:
    unresolved = mapping(value).get("$PARAMETER")
    return value if unresolved is None else {"parameter": text(unresolved)}


def _columns(kwargs: Json) -> tuple[str, ...]:
    values = (kwargs.get(key) for key in _COLUMN_KEYS)
    names = (text(name) for value in values for name in sequence(value) or [value])
    return tuple(filter(None, names))
