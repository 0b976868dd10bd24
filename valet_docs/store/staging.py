"""Files prepared on local disk before anything is published. Worker processes write here too."""

import os
from collections.abc import Collection

from msgspec import Struct

from valet_docs import ids
from valet_docs.files import LocalFiles
from valet_docs.model import Result
from valet_docs.store.format import FORMAT, RECORDS, Damaged, Record, Ref, pack, read_record


class Staging(Struct, frozen=True):
    folder: str
    attempt: str  # in the name of every stored file, so that no name is ever used twice

    def on_disk(self, path: str) -> str:
        return f"{self.folder}/{path}"

    def put(self, path: str, content: bytes) -> None:
        target = self.on_disk(path)
        try:
            file = open(target, "wb")  # noqa: SIM115
        except FileNotFoundError:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            file = open(target, "wb")  # noqa: SIM115
        with file:
            file.write(content)

    def put_public(self, path: str, content: bytes, current: Collection[Ref]) -> Ref:
        """Stage a page, unless the site is known to have these very bytes."""
        ref = Ref.of(path, content)
        if ref not in current:
            self.put(path, content)
        return ref

    def put_stored(self, prefix: str, content: bytes) -> Ref:
        ref = Ref.of("", content)
        path = f"{prefix}.{ids.digest(self.attempt, ref.sha256, length=16)}.json.gz"
        self.put(path, content)
        return Ref(path, ref.size, ref.sha256)

    def put_record(self, result: Result) -> Ref:
        return self.put_stored(RECORDS + result.id, pack(Record(FORMAT, result)))


def load_record(on_disk: str, ref: Ref) -> Result:
    try:
        return read_record(LocalFiles().read(on_disk), ref)
    except FileNotFoundError:
        raise Damaged(ref.path, "is missing") from None
