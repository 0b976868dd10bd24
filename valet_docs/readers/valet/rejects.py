"""Putting a rejected record's original values back into its row.

Masks work by column name, while originals are keyed by the names in the source, before any
rename. So a value goes under a column only when it surely belongs there.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from valet_docs.model import SampleRow
from valet_docs.readers.valet.documents import Issue, Reject
from valet_docs.readers.valet.rows import Row

MOST_UNPARSED = 200


def restore(row: Row, reject: Reject, place: str) -> SampleRow:
    states = {
        cell.column: cell.state
        for cell in reject.states or ()
        if cell.state in ("invalid", "missing") and cell.column in row
    }
    cells = dict(row)
    if isinstance(reject.raw, dict):
        originals = dict(_leaves(reject.raw))
        unparsed = []
        for name, value in originals.items():
            if name not in row:
                unparsed.append({name: value})
            elif states.get(name) == "invalid" and not _was_renamed(name, originals, row):
                cells[name] = value
    else:
        unparsed = [value for _, value in islice(_leaves(reject.raw or []), MOST_UNPARSED)]
    return SampleRow(
        cells=list(cells.values()),
        place=place,
        states=states,
        reason="; ".join(dict.fromkeys(map(_explain, reject.diagnostics or ()))),
        unparsed=unparsed[:MOST_UNPARSED],
    )


def _explain(issue: Issue) -> str:
    reason = issue.reason or issue.code
    return f"{issue.column}: {reason}" if issue.column else reason


def _leaves(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Every plain value with its dotted path, so that a nested name can be masked too."""
    if not isinstance(value, dict | list):
        yield path, value
    elif not value and path:
        yield path, str(value)
    else:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(inner, f"{path}.{key}" if path else str(key))


def _was_renamed(name: str, originals: dict[str, Any], row: Row) -> bool:
    """Whether the source's `name` turns up in another column, having given its name away."""
    text = str(originals[name])
    return any(
        cell is not None and str(cell) == text and str(originals.get(other)) != text
        for other, cell in row.items()
    )
