"""Dividing a large local NDJSON file, so that several processes can read it at once."""

from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple

PART_SIZE = 16 * 2**20


class Part(NamedTuple):
    data: bytes  # whole lines
    line: int
    records_before: int
    file_sha256: str


class _Start(NamedTuple):
    offset: int
    line: int
    records_before: int


def how_many(path: str, size: int) -> int:
    """The number of parts in a file; 1 unless it is large and has one object to a line."""
    if size <= PART_SIZE:
        return 1
    try:
        with open(path, "rb") as file:
            first = file.readline(PART_SIZE).strip().removeprefix(b"\xef\xbb\xbf")
    except OSError:
        return 1  # reading it will report why
    return -(-size // PART_SIZE) if first.startswith(b'{"') and first.endswith(b"}") else 1


def load(path: str, version: str, number: int) -> Part:
    starts, digest = _survey(path, version)
    last = len(starts) - 1
    start, end = starts[min(number, last)], starts[min(number + 1, last)]
    with open(path, "rb") as file:
        file.seek(start.offset)
        return Part(file.read(end.offset - start.offset), start.line, start.records_before, digest)


@lru_cache(maxsize=8)
def _survey(path: str, version: str) -> tuple[list[_Start], str]:
    """Where each part starts and the last ends, and the file's hash: one pass in each process."""
    starts: list[_Start] = []
    digest = sha256()
    offset = lines = records = 0
    with open(path, "rb", buffering=2**20) as file:
        for line in file:
            while offset >= len(starts) * PART_SIZE:
                starts.append(_Start(offset, lines + 1, records))
            digest.update(line)
            offset += len(line)
            lines += 1
            records += not line.isspace()
    return [*starts, _Start(offset, lines + 1, records)], digest.hexdigest()
