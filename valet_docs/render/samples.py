"""A sample of failing rows as the cells of a table, each with the kind of thing it holds."""

from typing import Any, NamedTuple

import msgspec

from valet_docs.model import MASKED, Sample, SampleRow

# Space-separated kinds, such as "checked null", and the text to show.
Cell = tuple[str, str]

_encode = msgspec.json.Encoder().encode


class Table(NamedTuple):
    header: list[Cell]
    rows: list[list[Cell]]


def cell(value: Any) -> Cell:
    """Null, empty, masked and numeric values are told apart, so that each can look different."""
    kind = type(value)
    if kind is str:
        if value == MASKED:
            return "masked", "masked"
        if not value:
            return "blank", "empty"
        # Quotes make stray spaces visible, and those are often the fault.
        return "", value if value == value.strip() else f'"{value}"'
    if value is None:
        return "null", "null"
    if kind is int or kind is float:
        return "num", repr(value)
    return "", _encode(value).decode()


def table(sample: Sample, checked: tuple[str, ...]) -> Table:
    rows = [[*map(cell, row.cells)] for row in sample.rows]
    header = []
    for place, name in enumerate(sample.columns):
        kinds = {cells[place][0] for cells in rows}
        kind = "num" if "num" in kinds and "" not in kinds else ""
        is_checked = name in checked
        header.append((f"checked {kind}".strip() if is_checked else kind, name))
        for row, cells in zip(sample.rows, rows, strict=True):
            if is_checked or row.states:
                cells[place] = _marked(cells[place], is_checked, row.states.get(name, ""))
    for title, at_start, describe in _EXTRAS:
        texts = [describe(row) for row in sample.rows]
        if any(texts):
            place = 0 if at_start else len(header)
            header.insert(place, ("aside", title))
            for cells, text in zip(rows, texts, strict=True):
                cells.insert(place, ("aside", text))
    return Table(header, rows)


def _marked(plain: Cell, is_checked: bool, state: str) -> Cell:
    kind, text = plain
    if state:
        return f"checked {state}", state if kind == "null" else f"{text} ({state})"
    return (f"checked {kind}".strip(), text) if is_checked else plain


def _label(row: SampleRow) -> str:
    return "" if row.label is None else cell(row.label)[1]


def _unparsed(row: SampleRow) -> str:
    return ", ".join(cell(field)[1] for field in row.unparsed) if row.unparsed else ""


# Columns that say something about a row rather than hold its values, and whether each leads.
_EXTRAS = (
    ("Index", True, _label),
    ("Fields as read", False, _unparsed),
    ("Why", False, lambda row: row.reason),
    ("Found at", False, lambda row: row.place),
)
