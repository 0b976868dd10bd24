"""What is known about a document from outside it."""

from msgspec import Struct, field

from valet_docs import times
from valet_docs.readers.base import ReadOptions


class Context(Struct, frozen=True):
    path: str  # for messages
    options: ReadOptions
    place: tuple[int, ...] = (0,)  # which record of its file, then which part of that record
    modified: float | None = None  # the file's time
    read_at: str = field(default_factory=times.now)  # one time for all results of an input
    checkpoints: dict[str, str] = {}  # id -> name, from the GX project around the file
    checkpoint: str = ""  # the name on the checkpoint result around the document
