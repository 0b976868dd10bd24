"""Fetching rows by number from buckets and rejects, all of which ascend by that number."""

import csv
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, TypeVar

import msgspec

from valet_docs.readers.valet import parquet
from valet_docs.readers.valet.blocks import Part
from valet_docs.readers.valet.documents import PROVENANCE, Record, Reject, number
from valet_docs.readers.valet.folder import RunFolder

Row = dict[str, Any]
TextRow = dict[str, str | None]
T = TypeVar("T")
# Searches a part for ascending row numbers. Gives those found, and the last number it passed.
Finder = Callable[[Part, list[int], Iterator[bytes]], tuple[dict[int, T], int]]


class _Numbered(Record, kw_only=True):
    global_row: int


_NUMBERED = msgspec.json.Decoder(_Numbered)
# An original value keeps its written digits, which may be why it was rejected.
_REJECT = msgspec.json.Decoder(Reject, float_hook=str)
# As Go writes them to CSV, and as pyarrow spells them.
_NOT_FINITE = {"nan": "NaN", "+inf": "Infinity", "inf": "Infinity", "-inf": "-Infinity"}


def fetch_rows(folder: RunFolder, wanted: set[int], types: dict[str, str]) -> dict[int, Row]:
    """The user's cells of each wanted row that a sound part holds."""
    found = _fetch(folder, "error", wanted, _find_in_bucket)
    found |= _fetch(folder, "warn", wanted - found.keys(), _find_in_bucket)
    return {
        at: {
            name: _cell(text, types.get(name, ""))
            for name, text in row.items()
            if not name.startswith(PROVENANCE)
        }
        for at, row in found.items()
    }


def fetch_rejects(folder: RunFolder, wanted: Iterable[int]) -> dict[int, Reject]:
    return _fetch(folder, "rejects", wanted, _find_rejects)


def _fetch(folder: RunFolder, kind: str, numbers: Iterable[int], find: Finder[T]) -> dict[int, T]:
    wanted = sorted(numbers)
    found: dict[int, T] = {}
    for part in folder.of_kind(kind):
        if wanted and (searched := folder.scan(part, partial(find, part, wanted))):
            rows, last = searched
            found |= rows
            wanted = wanted[bisect_right(wanted, last) :]
    return found


def _cell(text: str | None, arrow_type: str) -> Any:
    if text is None:
        return None
    if arrow_type == "bool":
        return {"true": True, "false": False}.get(text, text)
    if not arrow_type.startswith(("int", "uint", "float")):
        return text
    return _NOT_FINITE.get(text.lower()) or number(text)


def _find_in_bucket(
    part: Part, wanted: list[int], blocks: Iterator[bytes]
) -> tuple[dict[int, TextRow], int]:
    if part.format == "parquet":
        return parquet.find_rows(part, wanted, blocks)
    # A cell can be far longer than the csv module expects.
    csv.field_size_limit(max(csv.field_size_limit(), min(part.size, 2**31 - 1)))
    names: list[str] = []
    found: dict[int, TextRow] = {}
    last = 0
    for block in blocks:
        start = 0
        if not names:
            start = _find_unquoted(block, b"\n", 0) + 1
            names = _split(block[:start])
        if start == len(block):
            continue
        passed, last = last, int(block[block.rfind(b",") + 1 :])
        for at in wanted[bisect_right(wanted, passed) : bisect_right(wanted, last)]:
            ending = b",%d\n" % at
            if (end := _find_unquoted(block, ending, start)) >= 0:
                record = block[_record_start(block, end) : end]
                found[at] = dict(zip(names[:-1], map(_unescape, _split(record)), strict=True))
                start = end + len(ending)
    return found, last


def _find_unquoted(block: bytes, needle: bytes, start: int) -> int:
    """Where `needle` next occurs outside a quoted cell. `start` must begin a record."""
    quotes = 0
    at = block.find(needle, start)
    while at >= 0 and (quotes := quotes + block.count(b'"', start, at)) % 2:
        start, at = at, block.find(needle, at + 1)
    return at


def _record_start(block: bytes, end: int) -> int:
    quotes = 0
    while True:
        line_break = block.rfind(b"\n", 0, end)
        quotes += block.count(b'"', line_break + 1, end)
        if line_break < 0 or quotes % 2 == 0:
            return line_break + 1
        end = line_break


def _split(record: bytes) -> list[str]:
    try:
        return next(csv.reader([record.decode(errors="replace")]))
    except csv.Error as error:
        raise ValueError("malformed CSV record") from error


def _unescape(text: str) -> str | None:
    return None if text == "\\N" else text.replace("\\\\", "\\")


def _find_rejects(
    _: Part, wanted: list[int], blocks: Iterator[bytes]
) -> tuple[dict[int, Reject], int]:
    found = {}
    last = 0
    for block in blocks:
        passed, last = last, _NUMBERED.decode(block[block.rfind(b"\n", 0, -1) + 1 :]).global_row
        if here := set(wanted[bisect_right(wanted, passed) : bisect_right(wanted, last)]):
            for line in block.splitlines():
                if (at := _NUMBERED.decode(line).global_row) in here:
                    found[at] = _REJECT.decode(line)
    return found, last
