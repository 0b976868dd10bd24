"""Reading a part in blocks of whole records, while checking its SHA-256 and record count."""

import io
from collections import deque
from collections.abc import Callable, Iterator
from hashlib import sha256
from typing import IO, Any, NamedTuple

from valet_docs.errors import InputError
from valet_docs.files import Files

BLOCK_BYTES = 1 << 20
WHOLE_BYTES = 4 << 20  # a part up to this size is one block, and so one request to a bucket
_BLOCKS_AHEAD = 8
_REQUEST_BYTES = 16 << 20  # read from a bucket at a time


class Part(NamedTuple):
    path: str  # within the run folder
    size: int
    sha256: str
    records: int
    kind: str
    format: str


def checked_blocks(files: Files, folder: str, part: Part) -> Iterator[bytes]:
    """Raises InputError after the last block if the part is not as recorded."""
    digest = sha256()
    count = -1 if part.format == "csv" else 0  # A header is no record.
    for block in _hashed_blocks(files, f"{folder}/{part.path}", part, digest.update):
        if part.format != "parquet":
            count += _count_records(block, part.format)
        yield block
    if digest.hexdigest() != part.sha256:
        raise InputError("does not match its recorded SHA-256")
    if part.format != "parquet":
        check_count(part, count)


def check_count(part: Part, count: int) -> None:
    if count != part.records:
        raise InputError(f"has a record count of {count:,}, not the {part.records:,} recorded")


def _hashed_blocks(
    files: Files, path: str, part: Part, update: Callable[[bytes], None]
) -> Iterator[bytes]:
    if part.size <= WHOLE_BYTES:
        if data := files.read(path):
            update(data)
            yield data
        return
    from concurrent.futures import Future, ThreadPoolExecutor

    # Hashing releases the interpreter's lock, so it runs beside the search of each block.
    hashing: deque[Future[None]] = deque()
    raw: Any = files.open(path)
    buffer_size = _REQUEST_BYTES if files.remote else io.DEFAULT_BUFFER_SIZE
    with io.BufferedReader(raw, buffer_size) as file, ThreadPoolExecutor(1) as hasher:
        while block := _next_block(file, part.format):
            hashing.append(hasher.submit(update, block))
            yield block
            if len(hashing) > _BLOCKS_AHEAD:
                hashing.popleft().result()


def _next_block(file: IO[bytes], format: str) -> bytes:
    pieces = [file.read(BLOCK_BYTES)]
    if format == "parquet":
        return pieces[0]
    # After an odd number of quotes, a line break is inside a CSV cell.
    quotes = pieces[0].count(b'"') if format == "csv" and b'"' in pieces[0] else 0
    while line := file.readline():
        pieces.append(line)
        quotes += line.count(b'"')
        if format != "csv" or quotes % 2 == 0:
            break
    return b"".join(pieces)


def _count_records(block: bytes, format: str) -> int:
    if format == "csv" and b'"' in block:
        block = b"".join(block.split(b'"')[::2])
    # `replace` finds a byte with memchr, which makes this four times as fast as `count`.
    return len(block) - len(block.replace(b"\n", b"")) + (not block.endswith(b"\n"))
