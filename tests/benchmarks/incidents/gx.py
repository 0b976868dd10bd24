"""Have Great Expectations validate a run. Needs an interpreter that has it installed."""

import json
from contextlib import nullcontext
from datetime import UTC, datetime
from unittest import mock

import great_expectations as gx
import pandas as pd
from great_expectations.data_context.types.base import ProgressBarsConfig
from great_expectations.expectations.expectation_configuration import ExpectationConfiguration

TYPES = {
    "rows": "table_row_count_to_be_between",
    "columns": "table_columns_to_match_set",
    "ordered_columns": "table_columns_to_match_ordered_list",
    "column_count": "table_column_count_to_equal",
    "distinct_contain_set": "column_distinct_values_to_contain_set",
    "kl_divergence": "column_kl_divergence_to_be_less_than",
    "regex_list": "column_values_to_match_regex_list",
    "length_between": "column_value_lengths_to_be_between",
    "capped": "column_values_to_be_between",
    "row_sum": "multicolumn_sum_to_equal",
    "unique": "column_values_to_be_unique",
    "compound_unique": "compound_columns_to_be_unique",
    "increasing": "column_values_to_be_increasing",
    "in_set": "column_values_to_be_in_set",
    "distinct_in_set": "column_distinct_values_to_be_in_set",
    "distinct_equal_set": "column_distinct_values_to_equal_set",
    "pair_in_set": "column_pair_values_to_be_in_set",
    "most_common": "column_most_common_value_to_be_in_set",
    "regex": "column_values_to_match_regex",
    "not_regex": "column_values_to_not_match_regex",
    "length": "column_value_lengths_to_equal",
    "quantile": "column_quantile_values_to_be_between",
    "between": "column_values_to_be_between",
    "z_score": "column_value_z_scores_to_be_less_than",
    "of_type": "column_values_to_be_of_type",
    "at_least": "column_pair_values_a_to_be_greater_than_b",
    "not_null": "column_values_to_not_be_null",
    "filled": "column_proportion_of_non_null_values_to_be_between",
    "strftime": "column_values_to_match_strftime_format",
    "fresh": "column_max_to_be_between",
    "fresh_rows": "column_values_to_be_between",
}
FORMATS = (
    {"result_format": "SUMMARY"},
    {"result_format": "COMPLETE", "include_unexpected_rows": True},
    {"result_format": "SUMMARY", "include_unexpected_rows": True},
    {"result_format": "BASIC"},
    {"result_format": "COMPLETE"},
    {"result_format": "SUMMARY", "partial_unexpected_count": 10},
    {"result_format": "SUMMARY", "unexpected_index_column_names": ("key", "group")},
)
FAULTS = (
    ("mean", OSError("Connection reset by peer")),
    ("duplicated", MemoryError()),
    ("isin", RuntimeError("worker 3 was killed")),
    ("max", KeyError("_cache")),
    ("median", TimeoutError("query exceeded 300 s")),
    ("quantile", ValueError("buffer source array is read-only")),
    ("std", OverflowError("int too large to convert")),
    ("nunique", TypeError("'NoneType' object is not callable")),
)


def expectation(spec):
    kwargs = dict(spec.params)
    if spec.test == "quantile":
        low, high = kwargs["min_value"], kwargs["max_value"]
        ranges = [[low / 8, high], [low, high], [low, None]]
        kwargs = {"quantile_ranges": {"quantiles": [0.25, 0.75, 0.95], "value_ranges": ranges}}
    elif spec.test.startswith("fresh"):
        kwargs = {"min_value": datetime.fromisoformat(kwargs["min_value"])}
    if spec.test in ("compound_unique", "row_sum"):
        kwargs["column_list"] = list(spec.columns)
    elif len(spec.columns) == 2:
        kwargs["column_A"], kwargs["column_B"] = spec.columns
    elif spec.columns:
        kwargs["column"] = spec.columns[0]
    name = TYPES.get(spec.test, f"column_{spec.test}_to_be_between")
    return ExpectationConfiguration(f"expect_{name}", kwargs)


class Producer:
    lacks = ("ingest_errors",)

    def __init__(self, design, variant):
        self.design = design
        self.format = dict(FORMATS[variant % len(FORMATS)])
        if roles := self.format.get("unexpected_index_column_names"):
            self.format["unexpected_index_column_names"] = [design[role] for role in roles]
        self.shows_positions = self.format["result_format"] != "BASIC"
        self.shows_rows = "include_unexpected_rows" in self.format or bool(roles)
        context = gx.get_context(mode="ephemeral")
        context.variables.progress_bars = ProgressBarsConfig(globally=False)
        self.source = context.data_sources.add_pandas("lake")
        self.batches = {}

    def validate(self, run):
        """The run's files by name, and its failing checks."""
        if run.asset not in self.batches:
            asset = self.source.add_dataframe_asset(run.asset)
            self.batches[run.asset] = asset.add_batch_definition_whole_dataframe("all")
        frame = pd.DataFrame(run.rows, columns=run.columns)
        for column in run.text_columns:
            frame[column] = frame[column].astype(str)
        specs = [spec.at(run.time) for spec in run.suite]
        for spec in specs:
            if spec.test.startswith("fresh"):
                frame[spec.columns[0]] = pd.to_datetime(frame[spec.columns[0]])
        suite = gx.ExpectationSuite(f"{run.asset}_checks", [expectation(spec) for spec in specs])
        batch = self.batches[run.asset].get_batch({"dataframe": frame})
        detail = self.format if self.design["key"] in run.columns else "SUMMARY"
        with _failing(run.fault):
            document = batch.validate(suite, result_format=detail).to_json_dict()
        time = run.time.replace(tzinfo=UTC).isoformat()
        document["meta"]["run_id"] = {"run_name": None, "run_time": time}
        failing = {
            (config["type"], config["kwargs"].get("column"))
            for check in document["results"]
            if not check["success"] and (config := check["expectation_config"])
        }
        return {f"{run.asset}-{run.time:%Y%m%d}.json": json.dumps(document).encode()}, failing


def _failing(fault):
    if fault is None:
        return nullcontext()
    method, error = FAULTS[fault % len(FAULTS)]
    return mock.patch.object(pd.Series, method, side_effect=error)
