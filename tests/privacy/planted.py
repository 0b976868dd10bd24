"""Inputs with a marker in every place where a producer can write a value of one column."""

from example_site.generate.valet_rules import Rule
from tests.support.gx_documents import gx_check
from tests.support.valet_folders import write_run

VISIBLE = "visible-4417"  # a value of another column


class Markers:
    """Distinct values, remembered by whether they come from the data or from a rule's author."""

    def __init__(self, rng):
        self.rng, self.cells, self.settings = rng, [], []

    def _new(self, made, numeric):
        number = self.rng.randrange(10**11, 10**12)
        # Pages group the digits of a number.
        made += [str(number), f"{number:,}"]
        return number if numeric else self.rng.choice(["zq{}", "Zq {} Xw", "a'{}"]).format(number)

    def cell(self, numeric=False):
        return self._new(self.cells, numeric)

    def setting(self, numeric=False):
        return self._new(self.settings, numeric)


def gx_checks(column, markers):
    cell, setting = markers.cell, markers.setting

    def row():
        return {"id": 1, "note": VISIBLE, column: cell()}

    def on(name, kwargs=(), **result):
        return gx_check(f"expect_column_{name}", {"column": column, **dict(kwargs)}, **result)

    def on_note(kwargs=(), **result):
        name = "expect_column_values_to_be_unique"
        return gx_check(name, {"column": "note", **dict(kwargs)}, **result)

    listed = cell()
    counts = {"element_count": 9, "unexpected_count": 1}
    allowed = setting()
    quoted = "'" + allowed.replace("'", "''") + "'"
    comparison = {"type": "comparison", "column": {"name": column}, "operator": "=="}
    partition = {"values": [setting()], "weights": [1]}
    ranges = {"quantiles": [0.5], "value_ranges": [[setting(True), None]]}
    return [
        on(
            "values_to_be_in_set", {"value_set": [allowed]}, **counts,
            partial_unexpected_list=[listed], unexpected_list=[listed],
            partial_unexpected_counts=[{"value": listed, "count": 1}],
            unexpected_index_query=f"SELECT * FROM t WHERE {column} NOT IN ({quoted})",
        ),
        on("values_to_be_between", {"min_value": setting(True)}, **counts, unexpected_rows=[row()]),
        on("max_to_be_between", {"max_value": setting(True)}, observed_value=cell(True)),
        on("min_to_be_between", success=True, observed_value=cell()),
        on("median_to_be_between", success=True, observed_value=cell(True)),
        on("most_common_value_to_be_in_set", {"value_set": [setting()]}, observed_value=[cell()]),
        on(
            "quantile_values_to_be_between", {"quantile_ranges": ranges},
            observed_value={"quantiles": [0.5], "values": [cell(True)]},
        ),
        on(
            "distinct_values_to_equal_set", {"value_set": [setting()]}, observed_value=[cell()],
            details={"value_counts": [{"value": cell(), "count": 1}]},
        ),
        on("distinct_values_to_contain_set", missing_count=1, partial_missing_list=[setting()]),
        on(
            "kl_divergence_to_be_less_than", {"partition_object": partition}, observed_value=0.4,
            details={"observed_partition": {"values": [cell()]}, "expected_partition": partition},
        ),
        on("mean_to_be_between", error=f"could not convert string to float: {cell()!r}"),
        on("sum_to_be_between", error=f"Could not convert {cell()}{cell()} to numeric"),
        on(
            "values_to_be_odd", {"like": setting()}, observed_value=cell(),
            details={"worst": [cell()], cell(): 1}, extra={"deep": {"er": cell()}},
        ),
        gx_check("expect_column_to_look_right", {"column": "note"}, error=f"bad row {row()}"),
        on_note(**counts, unexpected_rows=[row()], partial_unexpected_list=[VISIBLE]),
        on_note(**counts, unexpected_index_column_names=[column], unexpected_index_list=[row()]),
        on_note(**counts, unexpected_index_list=[{column: [cell()]}]),
        on_note(
            **counts, partial_unexpected_list=[VISIBLE], partial_unexpected_index_list=[cell()],
            unexpected_index_query=f"df.filter(items=[{cell()!r}], axis=0)",
        ),
        on_note(**counts, unexpected_rows=[{"note": "a", "body": {"user": [{column: cell()}]}}]),
        on_note(**counts, unexpected_rows=[{"note": "a", "body": f'{{"{column}": "{cell()}"}}'}]),
        on_note({"row_condition": comparison | {"parameter": setting()}}, success=True),
        on_note({"row_condition": f'{column}=="{setting()}"'}),
        on_note({"row_condition": f'{column}.str.startswith("{setting()}")'}),
        gx_check(
            "expect_column_pair_values_to_be_in_set",
            {"column_A": "note", "column_B": column, "value_pairs_set": [["a", setting()]]},
            **counts, partial_unexpected_list=[[VISIBLE, cell()]],
        ),
        gx_check(
            "expect_compound_columns_to_be_unique", {"column_list": ["note", column]},
            **counts, partial_unexpected_list=[{"note": VISIBLE, column: cell()}],
        ),
        gx_check(
            "unexpected_rows_expectation",
            {"unexpected_rows_query": f"SELECT * FROM {{batch}} WHERE {column} = {quoted}"},
            observed_value=1, details={"unexpected_rows": [row()]},
        ),
        gx_check(
            "unexpected_rows_expectation", {"unexpected_rows_query": "SELECT * FROM {batch}"},
            unexpected_count=1, unexpected_rows=[row()],
            rendered_sql=f'SELECT * FROM t WHERE "{column}" IN ({setting(True)}, {quoted})',
        ),
        gx_check(
            "expect_query_results_to_match_comparison", {"base_query": "SELECT * FROM t"},
            unexpected_count=1, details={"unexpected_rows": [row()], "missing_rows": [row()]},
        ),
    ]  # fmt: skip


def valet_run(parent, column, markers):
    """Rows that fail on the column and beside it, an unreadable one and a malformed one."""
    cell = markers.cell
    fields = {"note": "utf8", column: "utf8", "quantity": "int64"}
    rules = [
        Rule("KNOWN", column, "valid_values", {"values": [markers.setting()]}),
        Rule("POSITIVE", "quantity", "valid_range", {"min": 1}),
    ]
    rows = [[VISIBLE, cell(), "0"], [VISIBLE, cell(), "many"], [cell(), cell()]]
    return write_run(parent, rows, rules, fields)
