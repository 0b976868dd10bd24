"""Reading one discovered item: opening it, and telling its format from its content."""

import io
import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import IO, Any

from msgspec.structs import replace

from valet_docs.errors import InputError
from valet_docs.files import Files, Storage, locate, sha256_of
from valet_docs.model import Origin, Result
from valet_docs.readers import documents, parts, records, service
from valet_docs.readers.base import Finding, Ignored, Problem, ReadOptions
from valet_docs.readers.context import Context
from valet_docs.readers.discovery import Item
from valet_docs.readers.fields import printable

_JSON_NAME = re.compile(r"\.(json|ndjson|jsonl)(\.gz)?$", re.I)
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_PRINTED = re.compile(r"\s*(run_id=\{|\{ValidationResultIdentifier::|\{'success': )")

# Results shrink to a hundredth or so. Far beyond that, the data is not results.
GZIP_RATIO_LIMIT = 400
_GZIP_ALLOWANCE = 16 * 2**20


def read(item: Item, options: ReadOptions, storage: Storage) -> Iterator[Finding]:
    """Everything in an item. Whatever is wrong with it is a `Problem`, never an exception."""
    context = Context(
        printable(item.url), options, modified=item.modified, checkpoints=item.checkpoints
    )
    try:
        files, path = locate(item.url, storage)
        if item.run_folder:
            from valet_docs.readers import valet

            yield from valet.read_folder(files, path, options)
        elif item.part is None:
            yield from _read_file(files, path, item.size, context)
        else:
            part = parts.load(path, item.version, item.part)
            found = records.JsonRecords(iter([_decoded(io.BytesIO(part.data)).read()]), part.line)
            findings = documents.read_records(found, context, first=part.records_before)
            yield from (_with_origin(each, context, part.file_sha256) for each in findings)
    except InputError as error:
        yield Problem(context.path, str(error))
    except UnicodeError:
        yield Problem(context.path, "its text is cut short or damaged; save it again as UTF-8")
    except Exception as error:  # the storage libraries' errors share no other base
        yield Problem(context.path, f"cannot be read: {getattr(error, 'strerror', '') or error}")


def _read_file(files: Files, path: str, size: int, context: Context) -> Iterator[Finding]:
    # A small file takes one request. A large one is streamed, and hashed only if it has a result.
    data = files.read(path) if size <= parts.PART_SIZE else None

    def reopen() -> Any:
        return files.open(path) if data is None else io.BytesIO(data)

    sha256 = ""
    with reopen() as file:
        for finding in _read_bytes(file, context):
            if isinstance(finding, Result) and not sha256:
                with reopen() as again:
                    sha256 = sha256_of(again)
            yield _with_origin(finding, context, sha256)


def _with_origin(finding: Finding, context: Context, sha256: str) -> Finding:
    if not isinstance(finding, Result):
        return finding
    name = posixpath.basename(context.path)
    return replace(finding, origin=replace(finding.origin or Origin(), name=name, sha256=sha256))


class _Unzipped(io.RawIOBase):
    """A gzip stream that ends quietly where it was cut, so that whole records before it count."""

    def __init__(self, file: IO[bytes]) -> None:
        import gzip

        self._packed = file
        self._size = 0
        self._file = gzip.GzipFile(fileobj=file, mode="rb")
        self.cut_short = False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._file.readinto1(buffer)
        except EOFError:
            self.cut_short = True
            return 0
        self._size += size
        if self._size > max(_GZIP_ALLOWANCE, GZIP_RATIO_LIMIT * self._packed.tell()):
            raise InputError(
                f"unpacks to more than {GZIP_RATIO_LIMIT} times its size; "
                "if it does hold results, unpack it first"
            )
        return size


def _read_bytes(file: IO[bytes], context: Context) -> Iterator[Finding]:
    zipped = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    unzipped = _Unzipped(file) if zipped else None
    yield from _read_text(_decoded(unzipped or file), context)
    if unzipped and unzipped.cut_short:
        yield Problem(context.path, "the gzip data ends early; copy the file again")


def _decoded(file: Any) -> IO[str]:
    """Decode as `json.loads` does, leaving bad bytes for the record that holds them to report."""
    buffered = io.BufferedReader(file)
    encoding = json.detect_encoding(buffered.peek(4)[:4])
    return io.TextIOWrapper(buffered, encoding, "surrogateescape", newline="\n")


def _read_text(stream: IO[str], context: Context) -> Iterable[Finding]:
    head = stream.read(records.BLOCK)
    source = records.blocks(head, stream)
    if _JSON_START.match(head):
        return documents.read_records(records.JsonRecords(source), context)
    if "title=VALIDATION SUMMARY" in head:
        from valet_docs.readers import valet

        return valet.read_plain(printable(head), context.path, context.options)
    if _PRINTED.match(head):
        raise InputError(
            "is a printed GX result, not JSON; save each of its run_results with "
            "json.dump(result.to_json_dict(), file)"
        )
    if header := records.find_header(head, service.has_row_keys):
        return documents.read_records(records.csv_records(head, stream, header), context)
    if _JSON_NAME.search(context.path):
        if len(head) < records.BLOCK and not head.strip():
            raise InputError("is empty; check the job that should have written it")
        return documents.read_records(records.JsonRecords(source), context)
    if '""expectation_config""' in head:
        raise InputError(
            "looks like a CSV export, but has no header that names its result, success and "
            "run_time columns; export it WITH (FORMAT csv, HEADER)"
        )
    return [Ignored(context.path, "not JSON, a CSV export of results or a valet summary")]
