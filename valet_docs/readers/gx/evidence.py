"""The failing rows and values that a GX check lists."""

import re
from collections import Counter
from typing import Any, Literal

from valet_docs.kinds import AGGREGATE_KINDS, QUERY_KINDS, ROW_KINDS
from valet_docs.model import SAMPLE_LIMIT, Assertion, Check, Sample, SampleRow, Spread
from valet_docs.readers.fields import Json, count, kept, mapping, sequence, text

DISTINCT_KINDS = frozenset({"distinct_in_set", "distinct_contains", "distinct_equals"})

_SPREAD_LIMIT = 200
_WORD = re.compile(r"\w+")
_KEY_COLUMN = re.compile(r"(?i:^id$|_id$)|[a-z]I[Dd]$")

_Kind = Literal["rows", "values", "distinct", "absent"]
_COMPARED: dict[str, _Kind] = {"unexpected_rows": "rows", "missing_rows": "absent"}


def samples(check: Check, assertion: Assertion, result: Json) -> tuple[Sample, ...]:
    details = mapping(result.get("details"))
    if assertion.kind in DISTINCT_KINDS:
        found = _distinct(assertion, result)
    elif assertion.kind == "query_comparison":
        # Its count is the larger of the two sides, so it is the total of neither.
        found = [
            _from_rows(sequence(details.get(key)), assertion, kind, None)
            for key, kind in _COMPARED.items()
        ]
    else:
        found = [_failing_rows(check, assertion, result)]
    return tuple(sample for sample in found if sample and sample.rows)


def _listed(result: Json, name: str) -> list[Any]:
    """The fuller of GX's two lists, such as `unexpected_list` and `partial_unexpected_list`."""
    return max(sequence(result.get(name)), sequence(result.get(f"partial_{name}")), key=len)


def _failing_rows(check: Check, assertion: Assertion, result: Json) -> Sample | None:
    """The best that was recorded: whole rows, rows by their index columns, values, or labels."""
    total = check.failed_count
    whole = result.get("unexpected_rows") or mapping(result.get("details")).get("unexpected_rows")
    index = _index_rows(_listed(result, "unexpected_index_list"))
    keys = tuple(map(text, sequence(result.get("unexpected_index_column_names"))))
    for rows in (sequence(whole), index):
        if sample := _from_rows(rows, assertion, "rows", total, keys):
            return sample
    values = _listed(result, "unexpected_list")[:SAMPLE_LIMIT]
    labels = [kept(label, SAMPLE_LIMIT) for label in index[:SAMPLE_LIMIT]]
    if not values:
        return Sample([], [SampleRow([], label=label) for label in labels], "rows", total)
    sample = _from_values(values, assertion.columns, "values", total)
    if len(labels) == len(values):
        for row, label in zip(sample.rows, labels, strict=True):
            row.label = label
    return sample


def _index_rows(index: list[Any]) -> list[Any]:
    """Undo the form `[{"id": [1, 2]}]` that `exclude_unexpected_values` gives an index list."""
    columns = mapping(index[0]) if len(index) == 1 else {}
    if not columns or not all(isinstance(values, list) for values in columns.values()):
        return index
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=False)]


def _from_rows(
    rows: list[Any],
    assertion: Assertion,
    kind: _Kind,
    total: int | None,
    keys: tuple[str, ...] = (),
) -> Sample | None:
    shown = rows[:SAMPLE_LIMIT]
    if not shown or not all(row and isinstance(row, dict) for row in shown):
        return None
    columns = _in_order({name for row in shown for name in row}, assertion, keys)
    cells = [_row([row.get(name) for name in columns]) for row in shown]
    return Sample(columns, cells, kind, _total(total, rows))


def _in_order(names: set[str], assertion: Assertion, keys: tuple[str, ...]) -> list[str]:
    """Keys, checked columns, then the rest; or as a query names them.

    The order in the file is no guide: GX's store and PostgreSQL both sort it away.
    """
    words = _WORD.findall(text(assertion.params.get("sql")).lower().partition("from")[0])
    selected = {word: place for place, word in enumerate(words)}

    def rank(name: str) -> tuple[int, int, str]:
        if name.lower() in selected:
            return 0, selected[name.lower()], name
        if name in assertion.columns:
            return 2, assertion.columns.index(name), name
        return (1, 0, name) if name in keys or _KEY_COLUMN.search(name) else (3, 0, name)

    return sorted(names, key=rank)


def _from_values(
    values: list[Any], columns: tuple[str, ...], kind: _Kind, total: int | None
) -> Sample:
    shown = values[:SAMPLE_LIMIT]
    rows = [cells_of(value, columns) for value in shown]
    if not columns or any(len(cells) != len(columns) for cells in rows):
        columns, rows = (", ".join(columns) or "value",), [[value] for value in shown]
    return Sample(list(columns), list(map(_row, rows)), kind, _total(total, values))


def _row(cells: list[Any]) -> SampleRow:
    return SampleRow([cell if type(cell) is str else kept(cell, SAMPLE_LIMIT) for cell in cells])


def cells_of(value: Any, columns: tuple[str, ...]) -> list[Any]:
    """A listed value as one cell to a column: GX writes a pair as a list, more as an object."""
    if len(columns) > 1:
        if isinstance(value, dict):
            return [value[name] for name in columns if name in value]
        if isinstance(value, list):
            return value
    return [value]


def _total(total: int | None, listed: list[Any]) -> int | None:
    """A count below what is listed cannot be the total."""
    return total if total is not None and total >= min(len(listed), SAMPLE_LIMIT) else None


def _distinct(assertion: Assertion, result: Json) -> list[Sample | None]:
    extra, extra_total = _listed(result, "unexpected_list"), count(result.get("unexpected_count"))
    absent, absent_total = _listed(result, "missing_list"), count(result.get("missing_count"))
    observed, wanted = result.get("observed_value"), assertion.params.get("values")
    if not extra and not absent and isinstance(observed, list) and isinstance(wanted, list):
        # Older versions list every value found, and leave the comparison to the reader.
        if assertion.kind != "distinct_contains":
            extra = _difference(observed, wanted)
        if assertion.kind != "distinct_in_set":
            absent = _difference(wanted, observed)
        extra_total, absent_total = len(extra), len(absent)
    return [
        _from_values(extra, assertion.columns, "distinct", extra_total),
        _from_values(absent, assertion.columns, "absent", absent_total),
    ]


def _difference(values: list[Any], others: list[Any]) -> list[Any]:
    known = set(map(hashable, others))
    return [value for value in values if hashable(value) not in known]


def hashable(value: Any) -> Any:
    kind = type(value)
    if kind is dict:
        return frozenset([(key, hashable(item)) for key, item in value.items()])
    if kind is list:
        return tuple([hashable(v) if type(v) in (dict, list) else v for v in value])
    return value


def what_is_lacking(found: tuple[Sample, ...], assertion: Assertion, result: Json) -> str:
    """Why there is no sample, or no value in it, and the setting that would capture that."""
    if not found:
        return _why_none(assertion, result)
    if assertion.columns and set(assertion.columns).isdisjoint(found[0].columns):
        is_keys_only = found[0].kind == "rows" and "unexpected_rows" not in result
        return "GX left out the failing values. Turn off exclude_unexpected_values." * is_keys_only
    return ""


def _why_none(assertion: Assertion, result: Json) -> str:
    if assertion.kind in QUERY_KINDS:
        return 'GX did not record the rows. Run it with result_format="COMPLETE" to capture them.'
    if assertion.kind in DISTINCT_KINDS:
        return 'GX did not record the values. Run it with result_format="SUMMARY" to capture them.'
    by_row = assertion.kind in ROW_KINDS and "observed_value" not in result
    if not result and (by_row or assertion.kind in AGGREGATE_KINDS):
        return (
            "GX recorded only that this check failed. Run it with "
            'result_format="SUMMARY" and save the full result, not describe(), to see why.'
        )
    if not by_row and "unexpected_count" not in result:
        return ""  # it judges the column or table as a whole, so no row is at fault
    return (
        'GX did not record the failing rows. Run it with result_format="SUMMARY" for their values, '
        "with exclude_unexpected_values off and partial_unexpected_count above 0, and add "
        "include_unexpected_rows for whole rows."
    )


def spread(check: Check, assertion: Assertion, result: Json) -> Spread | None:
    if assertion.kind in DISTINCT_KINDS:
        return None
    values = _listed(result, "unexpected_list")[:_SPREAD_LIMIT]
    labels = _listed(result, "unexpected_index_list")[:_SPREAD_LIMIT]
    if not labels or not all(type(label) is int for label in labels):
        labels = []
    elif check.rule.condition is None and max(labels) >= (check.evaluated_count or 0):
        labels = []  # a frame's own index, which says nothing about position
    seen = len(values) or len(labels)
    if not seen:
        return None
    labels = labels[:seen]
    tally = Counter(map(hashable, values))
    return Spread(
        seen,
        span=max(labels) - min(labels) + 1 if len(labels) == seen else None,
        distinct=len(tally) or None,
        commonest=max(tally.values(), default=None),
    )
