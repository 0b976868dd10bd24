"""Markers: each publisher's notice of the paths that it is about to touch.

A marker is no lock. It lets a later publisher tell our files from a stranger's, and repair
what one that died left behind.
"""

import time
import zlib

import msgspec
from msgspec import Struct

from valet_docs.files import Stat
from valet_docs.progress import Reporter
from valet_docs.store.backend import Backend
from valet_docs.store.format import MARKERS, pack, unpack

# A publisher at work writes its marker again this often; one silent for three beats is gone.
BEAT_SECONDS = 4.0
SILENCE_SECONDS = 3 * BEAT_SECONDS


class Marker(Struct):
    paths: list[str]
    # Asks others to wait while it beats. Without this a steady flow of small publishes would
    # beat a long one to the commit for ever.
    long: bool
    beats: int


class Rival(Struct):
    stat: Stat
    marker: Marker

    @property
    def age(self) -> float:
        return time.time() - (self.stat.modified or 0)


class Claim:
    """This publisher's marker."""

    def __init__(self, backend: Backend, publisher: str) -> None:
        self.path = f"{MARKERS}{publisher}.json.gz"
        self.paths: set[str] = set()
        self.long = False
        self._backend = backend
        self._beats = 0
        self._written = 0.0
        self._first_seen: dict[Stat, float] = {}

    def extend(self, paths: set[str]) -> None:
        self.paths |= paths
        self._write()

    def beat(self) -> None:
        """Called as work completes, so that a publisher that is stuck falls silent."""
        due = self._beats and time.monotonic() - self._written > BEAT_SECONDS
        if due and not self._backend.exclusive:
            self._write()

    def release(self) -> None:
        if self._beats:
            self._backend.delete(self.path)
        self.paths, self.long, self._beats = set(), False, 0

    def others(self) -> list[Stat]:
        return [stat for stat in self._backend.walk(MARKERS) if stat.path != self.path]

    def rivals(self) -> list[Rival]:
        stats = self.others()
        contents = self._backend.each(self._backend.read, [stat.path for stat in stats])
        found = []
        for stat, content in zip(stats, contents, strict=True):
            try:
                if content is not None:
                    found.append(Rival(stat, unpack(content, Marker)))
            except (zlib.error, msgspec.DecodeError):
                continue  # not a marker, so not ours to act on
        return found

    def at_long_work(self, rival: Rival) -> bool:
        # We time its silence ourselves too, in case our clock is behind the server's.
        watched = time.monotonic() - self._first_seen.setdefault(rival.stat, time.monotonic())
        alive = not self._backend.exclusive and max(rival.age, watched) < SILENCE_SECONDS
        return rival.marker.long and alive

    def give_way(self, reporter: Reporter) -> None:
        """Wait for long publishers. Among long ones, the markers' names decide who goes first."""
        waiting = False
        while any(
            self.at_long_work(rival) and (not self.long or rival.stat.path < self.path)
            for rival in self.rivals()
        ):
            if not waiting:
                reporter.note("Waiting for another publisher to finish.")
            waiting = True
            self.beat()
            time.sleep(0.5)

    def _write(self) -> None:
        self._beats += 1
        self._backend.write(self.path, pack(Marker(sorted(self.paths), self.long, self._beats)))
        self._written = time.monotonic()
