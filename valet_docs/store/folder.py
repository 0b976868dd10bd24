"""A site in a local folder: one lock that dies with the process, and atomic renames."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from hashlib import sha256

from valet_docs.files import LocalFiles, Stat
from valet_docs.store.backend import Backend, Conflict, StoreError, by_folder, checked
from valet_docs.store.format import MANIFEST, STAGING, STORE


class Folder(Backend):
    exclusive = True

    def __init__(self, path: str) -> None:
        self._files = LocalFiles()
        self._root = self._files.url(path).rstrip("/") + "/"

    def uri(self, path: str = "") -> str:
        return self.on_disk(path).rstrip("/")

    def on_disk(self, path: str) -> str:
        return self._root + checked(path)

    def read(self, path: str) -> bytes | None:
        try:
            return self._files.read(self.on_disk(path))
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
            return None
        except OSError as error:
            raise StoreError(f"Cannot read {self.uri(path)}: {error.strerror}.") from error

    def walk(self, folder: str) -> list[Stat]:
        top = self.on_disk(folder)
        if not os.path.isdir(top):
            return []
        found = (stat._replace(path=stat.path[len(self._root) :]) for stat in self._files.walk(top))
        return [stat for stat in found if not stat.path.startswith(STAGING)]

    @contextmanager
    def writing(self) -> Iterator[str]:
        if os.path.exists(self.uri()) and not os.path.isdir(self._root):
            raise StoreError(f"{self.uri()} is a file. Give a folder for the site.")
        # Staged inside the site, so that publishing a file is a rename.
        staging = self.on_disk(STAGING)
        with _locked(self._root) as created:
            shutil.rmtree(staging, ignore_errors=True)
            os.makedirs(staging)
            try:
                yield staging
            finally:
                shutil.rmtree(staging, ignore_errors=True)
                with suppress(OSError):  # they go only if nothing was published
                    os.rmdir(self.on_disk(STORE))
                    if created:
                        os.rmdir(self._root)

    def read_manifest(self) -> tuple[bytes, str] | None:
        content = self.read(MANIFEST)
        return None if content is None else (content, sha256(content).hexdigest())

    def swap_manifest(self, content: bytes, version: str | None) -> None:
        current = self.read_manifest()
        if (current and current[1]) != version:
            raise Conflict
        self.write(MANIFEST, content)

    def write(self, path: str, content: bytes) -> None:
        staged = self.on_disk(STAGING + "next")
        with open(staged, "wb") as file:
            file.write(content)
        self._place(staged, path)

    def upload(self, paths: Sequence[str], staging: str) -> Iterator[int]:
        for folder, inside in by_folder(paths).items():
            if folder and not os.path.lexists(self.on_disk(folder)):
                self._place_folder(folder, inside, staging)
            else:
                for path in inside:
                    self._place(f"{staging}/{path}", path)
            yield len(inside)

    def _place_folder(self, folder: str, paths: list[str], staging: str) -> None:
        """One rename for a whole new folder, after setting aside what must wait or stay out."""
        staged, chosen = f"{staging}/{folder}", self.on_disk(STAGING + "folder")
        os.rename(staged, chosen)
        os.mkdir(staged)
        for name in set(os.listdir(chosen)).difference(path[len(folder) + 1 :] for path in paths):
            os.rename(f"{chosen}/{name}", f"{staged}/{name}")
        self._place(chosen, folder)

    def _place(self, staged: str, path: str) -> None:
        target = self.on_disk(path)
        try:
            os.replace(staged, target)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(target), exist_ok=True)
            os.replace(staged, target)

    def delete(self, path: str) -> None:
        with suppress(FileNotFoundError):
            os.unlink(self.on_disk(path))

    def existing(self, paths: Sequence[str]) -> list[str]:
        found: list[str] = []
        for folder, inside in by_folder(paths).items():
            if os.path.isdir(self.on_disk(folder)):
                found += (path for path in inside if os.path.lexists(self.on_disk(path)))
            else:
                found += self._files_along(folder)
        return list(dict.fromkeys(found))

    def _files_along(self, folder: str) -> Iterator[str]:
        while folder:
            if os.path.isfile(self.on_disk(folder)):
                yield folder
            folder = folder.rpartition("/")[0]


@contextmanager
def _locked(root: str) -> Iterator[bool]:
    """Wait for sole use of a folder, making it if need be. Gives whether it was made."""
    created = not os.path.isdir(root)
    if sys.platform == "win32":
        from filelock import FileLock

        with FileLock(root + STORE + "lock"):
            yield created
        return
    import fcntl

    while True:
        os.makedirs(root, exist_ok=True)
        with suppress(FileNotFoundError):
            descriptor = os.open(root, os.O_RDONLY)
            fcntl.flock(descriptor, fcntl.LOCK_EX)
            # A publisher that failed may have removed the folder while we waited for it.
            if os.path.isdir(root) and os.path.samestat(os.fstat(descriptor), os.stat(root)):
                break
            os.close(descriptor)
    try:
        yield created
    finally:
        os.close(descriptor)
