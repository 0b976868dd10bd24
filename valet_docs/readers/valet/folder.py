"""A run folder, whose files are handed out only once they match the manifest."""

import io
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from hashlib import sha256
from typing import IO, Any, NamedTuple, TypeVar

import msgspec

from valet_docs.errors import InputError
from valet_docs.files import Files
from valet_docs.readers.valet.documents import Manifest, Ref, Summary, Verdict, parse, shaped

MANIFEST = "manifest.json"
MISSING = "is missing"
BLOCK_BYTES = 1 << 20

T = TypeVar("T")


class Part(NamedTuple):
    path: str  # within the folder
    size: int
    sha256: str
    records: int
    kind: str
    format: str


class NotARun(InputError):
    """The folder holds no committed valet run."""


class RunFolder:
    """Opening one raises InputError or OSError. After that, faults collect in `damage`."""

    def __init__(self, files: Files, path: str) -> None:
        self.files = files
        self.path = path.replace(os.sep, "/").rstrip("/") or path or "."
        self.damage: dict[str, str] = {}  # path within the folder -> what is wrong with it
        self._verified: set[str] = set()
        self._sizes = self._list()
        self.manifest, self.manifest_sha256 = self._read_manifest()
        index = self.document(self.manifest.artifacts, lambda data: records(data, Ref))
        self.indexed = index is not None
        self.parts = [self._part(ref) for ref in index or ()]

    @property
    def location(self) -> str:
        """The folder's absolute path or URL, with any byte that is not text made harmless."""
        return self.files.url(self.path).encode(errors="replace").decode()

    def of_kind(self, *kinds: str) -> list[Part]:
        """Parts in the order they were written, which within a kind is the order of rows."""
        return [part for part in self.parts if part.kind in kinds]

    def intact(self, parts: Iterable[Part]) -> bool:
        return self.indexed and not any(part.path in self.damage for part in parts)

    def summary(self) -> Summary | None:
        """The verified summary. Nothing covers the manifest, so the two are compared."""
        summary = self.document(self.manifest.summary, lambda data: shaped(parse(data), Summary))
        if summary is not None and (key := _disagreement(self.manifest, summary)):
            self.damage[MANIFEST] = f"disagrees with the summary about {key}"
        return summary

    def document(self, ref: Ref, decode: Callable[[bytes], T]) -> T | None:
        return self.scan(self._part(ref), lambda blocks: decode(b"".join(blocks)))

    def scan(self, part: Part, consume: Callable[[Iterator[bytes]], T]) -> T | None:
        """What `consume` makes of a part's blocks, or None if the part proves to be damaged.

        Blocks end with a whole record. They are unverified until the last has been read, so
        `consume` must keep nothing but what it returns.
        """
        if part.path in self.damage:
            return None
        blocks = self._checked_blocks(part)
        try:
            try:
                found = consume(blocks)
            except (msgspec.DecodeError, ValueError, RecursionError) as error:
                _drain(blocks)  # A wrong hash is the better explanation.
                raise InputError(f"cannot be read as {part.format}") from error
            _drain(blocks)
        except InputError as error:
            self.damage[part.path] = str(error)
        except OSError as error:
            self.damage[part.path] = unreadable(error)
        else:
            self._verified.add(part.path)
            return found
        return None

    def verify(self, part: Part) -> None:
        """Check a part that was not needed, short of a Parquet footer's row count."""
        if part.path not in self._verified:
            self.scan(part, _drain)

    def _list(self) -> dict[str, int]:
        """The files that may be opened, so that no recorded path or link can reach another."""
        start = len(self.path.lstrip("/"))
        sizes = {}
        for found in self.files.walk(self.path):
            name = found.path.lstrip("/")[start:].lstrip("/")
            if self.files.remote or not _links_outside(found.path, self.path):
                sizes[name] = found.size
        return sizes

    def _read_manifest(self) -> tuple[Manifest, str]:
        if MANIFEST not in self._sizes:
            if self._is_link(MANIFEST):
                raise InputError("is a link out of the run folder")
            raise NotARun("it has no manifest.json, so valet did not finish the run")
        data = self.files.read(f"{self.path}/{MANIFEST}")
        document = parse(data)
        ours = isinstance(document, dict) and "report_version" in document
        if not ours and "artifacts.ndjson" not in self._sizes:
            raise NotARun("its manifest.json is not valet's")
        return shaped(document, Manifest), sha256(data).hexdigest()

    def _is_link(self, name: str) -> bool:
        steps = (name, name.partition("/")[0])
        return not self.files.remote and any(os.path.islink(f"{self.path}/{s}") for s in steps)

    def _part(self, ref: Ref) -> Part:
        """Find a recorded file beside the manifest, wherever the folder was first written."""
        _, inside, path = ref.uri.replace("\\", "/").rpartition(f"{self.manifest.run_id}/")
        if not inside or ".." in path.split("/") or path.startswith("/"):
            path = path.rpartition("/")[2].partition("?")[0]
            path = f"{ref.kind}/{path}" if ref.kind else path
            self.damage[path] = "is recorded at a path outside the run folder"
        elif path not in self._sizes:
            self.damage[path] = "is behind a link" if self._is_link(path) else MISSING
        elif self._sizes[path] != ref.size:
            self.damage[path] = f"has {self._sizes[path]:,} bytes, not the {ref.size:,} recorded"
        return Part(path, ref.size, ref.sha256.lower(), ref.count, ref.kind, ref.format)

    def _checked_blocks(self, part: Part) -> Iterator[bytes]:
        digest = sha256()
        count = -1 if part.format == "csv" else 0  # A header is no record.
        for block in self._hashed_blocks(part, digest.update):
            if part.format != "parquet":
                count += _count_records(block, part.format)
            yield block
        if digest.hexdigest() != part.sha256:
            raise InputError("does not match its recorded SHA-256")
        if part.format != "parquet":
            check_count(part, count)

    def _hashed_blocks(self, part: Part, update: Callable[[bytes], None]) -> Iterator[bytes]:
        path = f"{self.path}/{part.path}"
        if part.size <= BLOCK_BYTES:
            if data := self.files.read(path):
                update(data)
                yield data
            return
        from concurrent.futures import Future, ThreadPoolExecutor

        # Hashing releases the interpreter's lock, so it runs beside the search of each block.
        hashing: deque[Future[None]] = deque()
        raw: Any = self.files.open(path)
        with io.BufferedReader(raw) as file, ThreadPoolExecutor(1) as hasher:
            while block := _next_block(file, part.format):
                hashing.append(hasher.submit(update, block))
                yield block
                if len(hashing) > 8:
                    hashing.popleft().result()


def records(data: bytes, shape: type[T]) -> list[T]:
    return [shaped(parse(line), shape) for line in data.splitlines()]


def check_count(part: Part, count: int) -> None:
    if count != part.records:
        raise InputError(f"has a record count of {count:,}, not the {part.records:,} recorded")


def unreadable(error: OSError) -> str:
    if isinstance(error, FileNotFoundError):
        return MISSING
    return f"cannot be read ({error.strerror or type(error).__name__})"


def _disagreement(manifest: Manifest, summary: Summary) -> str:
    for key in Verdict.__struct_fields__:
        if getattr(manifest, key) != getattr(summary, key):
            return key
    counts = [manifest.counts.get(key) for key in ("total", "pass", "warn", "error")]
    agree = counts == [summary.total, summary.passed, summary.warn, summary.error]
    return "" if agree else "counts"


def _links_outside(path: str, folder: str) -> bool:
    if not os.path.islink(path):
        return False
    return not os.path.realpath(path).startswith(os.path.join(os.path.realpath(folder), ""))


def _drain(blocks: Iterator[bytes]) -> None:
    deque(blocks, maxlen=0)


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
    return block.count(b"\n") + (not block.endswith(b"\n"))
