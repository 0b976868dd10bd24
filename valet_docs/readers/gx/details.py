"""A failed check's raw payload, holding no row that its sample does not."""

from typing import Any

from valet_docs.model import SAMPLE_LIMIT, Assertion, Check
from valet_docs.readers.fields import Json, kept, mapping, sequence, text
from valet_docs.readers.gx.evidence import DISTINCT_KINDS, cells_of, hashable

_VALUE_LISTS = ("partial_unexpected_list", "unexpected_list")
_INDEX_LISTS = ("partial_unexpected_index_list", "unexpected_index_list")
# Their lists are of column names and statistics, not of rows.
_UNCAPPED_KINDS = ("columns_match", "quantiles")


def read_details(check: Check, assertion: Assertion, kwargs: Json, result: Json) -> Json:
    limit = None if assertion.kind in _UNCAPPED_KINDS else SAMPLE_LIMIT
    payload = kept(result, limit)
    if assertion.kind in DISTINCT_KINDS:
        if check.observed is None and payload.get("observed_value"):
            del payload["observed_value"]
            mapping(payload.get("details")).pop("value_counts", None)
    else:
        _keep_to_sample(payload, result, check, assertion.columns)
    details = {"kwargs": kept(kwargs), "result": payload}
    return details | {"exception": check.error} if check.error else details


def _keep_to_sample(payload: Json, result: Json, check: Check, columns: tuple[str, ...]) -> None:
    """Cutting each list is not enough, since GX's lists are not all in the same order."""
    if not isinstance(payload.get("unexpected_rows"), list | None):
        del payload["unexpected_rows"]  # a printed data frame, which cannot be cut
    pandas_query = text(payload.get("unexpected_index_query")).startswith("df.")
    if pandas_query and (check.failed_count is None or check.failed_count > SAMPLE_LIMIT):
        del payload["unexpected_index_query"]  # it lists every failing row's label

    shown = _shown_values(check, columns)

    def is_shown(value: Any) -> bool:
        return hashable(cells_of(value, columns)) in shown

    def is_shown_row(entry: Any) -> bool:
        if not isinstance(entry, dict) or not all(name in entry for name in columns):
            return True  # a label, or index columns alone
        return hashable([entry[name] for name in columns]) in shown

    for keys, keep in ((_VALUE_LISTS, is_shown), (_INDEX_LISTS, is_shown_row)):
        for key in keys:
            if shown and isinstance(payload.get(key), list):
                payload[key] = list(filter(keep, payload[key]))
    if "partial_unexpected_counts" in payload:
        tallies = map(mapping, sequence(result["partial_unexpected_counts"]))
        in_sample = (entry for entry in tallies if "value" in entry and is_shown(entry["value"]))
        payload["partial_unexpected_counts"] = kept(list(in_sample), SAMPLE_LIMIT)


def _shown_values(check: Check, columns: tuple[str, ...]) -> set[Any]:
    """The checked columns' values in each row of the sample."""
    if not check.samples:
        return set()
    sample = check.samples[0]
    if sample.kind == "values":
        return {hashable(row.cells) for row in sample.rows}
    if not columns or not set(columns) <= set(sample.columns):
        return set()
    places = [sample.columns.index(name) for name in columns]
    return {hashable([row.cells[place] for place in places]) for row in sample.rows}
