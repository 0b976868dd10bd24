"""A site in a zip file: how a snapshot is written and read."""

import io
import zipfile
import zlib
from typing import IO

from valet_docs.files import Stat
from valet_docs.store.backend import Readable, StoreError
from valet_docs.store.format import Damaged


class Archive(Readable):
    def __init__(self, file: str | bytes, uri: str) -> None:
        self._uri = uri
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(file) if isinstance(file, bytes) else file)
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise StoreError(f"{uri} is not a readable zip file: {error}.") from error

    def uri(self, path: str = "") -> str:
        return f"{self._uri}/{path}".rstrip("/")

    def read(self, path: str) -> bytes | None:
        try:
            return self._zip.read(path)
        except KeyError:
            return None
        except (
            zipfile.BadZipFile,
            zlib.error,
            EOFError,
            OSError,
            RuntimeError,
            ValueError,
        ) as error:
            raise Damaged(path, "cannot be unzipped") from error

    def walk(self, folder: str) -> list[Stat]:
        return [
            Stat(member.filename, member.file_size, str(member.CRC), None)
            for member in self._zip.infolist()
            if member.filename.startswith(folder) and not member.is_dir()
        ]


def write_archive(site: Readable, file: IO[bytes]) -> None:
    """Zip a site. With no times, owners or listing order in it, equal sites give equal bytes."""
    with zipfile.ZipFile(file, "w") as archive:
        for path in sorted(stat.path for stat in site.walk("")):
            member = zipfile.ZipInfo(path)
            member.create_system = 3
            member.external_attr = 0o100644 << 16
            method = zipfile.ZIP_STORED if path.endswith(".gz") else zipfile.ZIP_DEFLATED
            archive.writestr(member, site.read(path) or b"", method, compresslevel=3)
