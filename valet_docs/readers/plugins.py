"""Readers from other packages, for documents that no built-in reader knows."""

from functools import cache
from typing import TYPE_CHECKING

import msgspec

from valet_docs import ids, times
from valet_docs.model import Result
from valet_docs.readers.base import Finding, Ignored, Problem, ReadOptions
from valet_docs.readers.fields import Json

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

GROUP = "valet_docs.readers"


@cache
def installed() -> list["EntryPoint"]:
    from importlib.metadata import entry_points

    return sorted(entry_points(group=GROUP), key=lambda entry: entry.name)


def read(document: Json, path: str, options: ReadOptions) -> list[Finding] | None:
    """The findings of the first plug-in that recognises the document, or None if none does."""
    failures: list[Finding] = []
    for entry in installed():
        try:
            reader = entry.load()
            if reader.recognises(document):
                findings = reader.read_document(document, path, options)
                return [_checked(finding, options) for finding in findings]
        except Exception as error:  # other people's code may raise anything
            cause = f"{type(error).__name__}: {error}"
            failures.append(Problem(path, f"the reader plug-in {entry.name!r} failed: {cause}"))
    return failures or None


def _checked(finding: object, options: ReadOptions) -> Finding:
    """Hold a plug-in to the model's types, and give its result a safe id and a proper stamp."""
    if isinstance(finding, Ignored | Problem):
        return finding
    result = msgspec.json.decode(msgspec.json.encode(finding), type=Result)
    return msgspec.structs.replace(
        result,
        id=ids.from_producer(result.id, options.environment),
        run_time=times.parse(result.run_time),
        environment=options.environment,
    )
