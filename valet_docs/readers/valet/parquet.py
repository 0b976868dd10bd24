"""Fetching rows from a Parquet bucket, as the text that a CSV bucket would hold."""

from base64 import b64encode
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from typing import Any

from valet_docs.readers.valet.blocks import Part, check_count
from valet_docs.readers.valet.documents import PROVENANCE

_ROW_NUMBER = f"{PROVENANCE}global_row"
_BATCH_BYTES = 8 << 20


def find_rows(
    part: Part, wanted: list[int], blocks: Iterator[bytes]
) -> tuple[dict[int, dict[str, str | None]], int]:
    """The wanted rows that the part holds, and the last row number passed on the way."""
    import pyarrow
    import pyarrow.parquet

    # Parquet is read from its end, so the part is held whole: what is parsed is what was hashed.
    data = bytearray()
    for block in blocks:
        data += block
    found: dict[int, dict[str, str | None]] = {}
    last = 0
    try:
        file = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data), pre_buffer=False)
        check_count(part, file.metadata.num_rows)
        for group in range(file.num_row_groups):
            if not wanted or last >= wanted[-1]:
                break
            # valet writes no statistics, but one column of integers is quick to read.
            numbers = file.read_row_group(group, [_ROW_NUMBER], use_threads=False)[_ROW_NUMBER]
            if len(numbers):
                passed, last = last, int(numbers[-1].as_py())
                here = wanted[bisect_right(wanted, passed) : bisect_right(wanted, last)]
                found |= _read_group(file, group, _positions(numbers, here))
    except (pyarrow.ArrowException, OSError, LookupError, TypeError) as error:
        raise ValueError("not a Parquet bucket") from error
    return found, last


def _positions(numbers: Any, wanted: list[int]) -> dict[int, int]:
    """Position in the row group -> row number, for those of `wanted` that are there."""
    listed = numbers.to_pylist() if wanted else []
    return {at: number for number in wanted if listed[at := bisect_left(listed, number)] == number}


def _read_group(
    file: Any, group: int, positions: dict[int, int]
) -> dict[int, dict[str, str | None]]:
    if not positions:
        return {}
    names = [name for name in file.schema_arrow.names if not name.startswith(PROVENANCE)]
    layout = file.metadata.row_group(group)
    batch_rows = min(max(layout.num_rows * _BATCH_BYTES // (layout.total_byte_size + 1), 1), 4096)
    found = {}
    start = 0
    for batch in file.iter_batches(batch_rows, [group], use_threads=False):
        if here := [at for at in positions if start <= at < start + len(batch)]:
            taken = batch.select(names).take([at - start for at in here])
            columns = [_texts(column) for column in taken.columns]
            for at, *cells in zip(here, *columns, strict=True):
                found[positions[at]] = dict(zip(names, cells, strict=True))
        start += len(batch)
        if len(found) == len(positions):
            break
    return found


def _texts(column: Any) -> list[str | None]:
    import pyarrow

    kind = str(column.type)
    if kind.startswith("timestamp"):
        # Python's datetime cannot hold nanoseconds. Without its zone, a value reads as UTC.
        values = column.view(pyarrow.timestamp(column.type.unit)).cast("string").to_pylist()
        return [value and _instant(value) for value in values]
    if kind.startswith("decimal"):
        return [None if value is None else f"{value:f}" for value in column.to_pylist()]
    if "binary" in kind:
        return [None if v is None else b64encode(v).decode() for v in column.to_pylist()]
    return list(column.cast("string").to_pylist())


def _instant(text: str) -> str:
    whole, _, fraction = text.replace(" ", "T").partition(".")
    return f"{whole}.{fraction}".rstrip("0").rstrip(".") + "Z"
