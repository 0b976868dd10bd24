"""One committed state of a site, opened only as far as a question needs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TypeVar

from valet_docs.errors import ValetDocsError
from valet_docs.model import Result
from valet_docs.render import urls
from valet_docs.store.backend import Readable, no_site
from valet_docs.store.format import (
    MANIFEST,
    RECORDS,
    Damaged,
    Document,
    Entry,
    Manifest,
    Ref,
    Root,
    Seen,
    SeriesCache,
    parse_manifest,
    read_record,
    result_of_record,
    unpack_verified,
)
from valet_docs.store.table import Table
from valet_docs.views import Row, Scope, Tally

Answer = TypeVar("Answer")

# Part of the format: the timeline's leaves are the shards of the public list.
TIMELINE_CAPACITY = 256
INDEX_CAPACITY = 2048


def key_of(row: Row) -> str:
    return f"{row.run} {row.id}"


class Catalog:
    def __init__(self, place: Readable, manifest: Manifest | None) -> None:
        self.place = place
        self.manifest = manifest
        self.root = self.load(manifest.root, Root) if manifest else Root()
        self.timeline = Table(
            self.root.timeline,
            lambda refs: self.load_all(refs, dict[str, Entry]),
            TIMELINE_CAPACITY,
        )
        self.ids = Table(
            self.root.ids, lambda refs: self.load_all(refs, dict[str, str]), INDEX_CAPACITY
        )
        self.sources = Table(
            self.root.sources, lambda refs: self.load_all(refs, dict[str, Seen]), INDEX_CAPACITY
        )

    def load(self, ref: Ref, kind: type[Document]) -> Document:
        return unpack_verified(self.place.read_listed(ref), ref, kind)

    def load_all(self, refs: Sequence[Ref], kind: type[Document]) -> Iterator[Document]:
        return self.place.each(lambda ref: self.load(ref, kind), refs)

    def record(self, entry: Entry) -> Result:
        return read_record(self.place.read_listed(entry.record), entry.record)

    def entry(self, result_id: str) -> Entry | None:
        run = self.ids.get(result_id)
        return self.timeline.get(f"{run} {result_id}") if run else None

    def entries(self, result_ids: Iterable[str]) -> list[Entry]:
        """The entries of those ids that the site holds."""
        wanted = list(dict.fromkeys(result_ids))
        self.ids.fetch(map(self.ids.place, wanted))
        runs = [run for result_id in wanted if (run := self.ids.get(result_id))]
        self.timeline.fetch(map(self.timeline.place, runs))
        return [entry for result_id in wanted if (entry := self.entry(result_id))]

    def require(self, result_id: str) -> Entry:
        entry = self.entry(result_id)
        if entry is None:
            gone = "was pruned from" if self.is_pruned(result_id) else "is not in"
            raise ValetDocsError(
                f"The result {result_id!r} {gone} {self.place.uri()}. "
                "`valet-docs list` shows the ids that it holds."
            )
        return entry

    def is_pruned(self, result_id: str) -> bool:
        return self.ids.get(result_id) == ""

    def series_caches(self, group_ids: Iterable[str]) -> dict[str, dict[str, SeriesCache]]:
        known = [group_id for group_id in group_ids if group_id in self.root.groups]
        refs = [self.root.groups[group_id].cache for group_id in known]
        return dict(zip(known, self.load_all(refs, dict[str, SeriesCache]), strict=True))

    def tallies(self, *places: int) -> list[tuple[Scope, Tally]]:
        """What committed timeline leaves hold, without opening them."""
        by_slot: defaultdict[int, Tally] = defaultdict(Tally)
        for place in places:
            numbers = iter(self.root.digests[place].tallies)
            for slot, passed, failed, not_evaluated in zip(*[numbers] * 4, strict=True):
                tally = by_slot[slot]
                tally.passed += passed
                tally.failed += failed
                tally.not_evaluated += not_evaluated
        scopes = self.root.scopes
        return [(scope, tally) for slot, tally in by_slot.items() if (scope := scopes[slot])]

    def places_with(self, wanted: Callable[[Scope], bool]) -> list[int]:
        """The timeline leaves that may hold results of the wanted scopes, oldest first."""
        slots = {slot for slot, scope in enumerate(self.root.scopes) if scope and wanted(scope)}
        committed = (
            place
            for place, digest in enumerate(self.root.digests)
            if not slots.isdisjoint(digest.tallies[::4])
        )
        return sorted(self.timeline.changed.union(committed))

    @property
    def total(self) -> int:
        return sum(sum(d.tallies) - sum(d.tallies[::4]) for d in self.root.digests)

    @cached_property
    def files(self) -> dict[str, Ref]:
        return {ref.path: ref for ref in self.root.files}

    @cached_property
    def indexes(self) -> dict[str, Ref]:
        """The catalog's own files."""
        root = self.root
        refs = [leaf.ref for leaf in (*root.timeline, *root.ids, *root.sources)]
        refs += [group.cache for group in root.groups.values()]
        refs += [self.manifest.root] if self.manifest else []
        return {ref.path: ref for ref in refs}

    def ref(self, path: str) -> Ref | None:
        """What the manifest says of a path."""
        if listed := self.files.get(path) or self.indexes.get(path):
            return listed
        if path.startswith(RECORDS):
            result_id = result_of_record(path)
        else:
            kind, result_id = urls.owner(path)
            if kind != "result":
                return None
        entry = self.entry(result_id)
        refs = (entry.record, *entry.files) if entry else ()
        return next((ref for ref in refs if ref.path == path), None)


def read_site(place: Readable, question: Callable[[Catalog], Answer]) -> Answer:
    """Answer from one committed state, starting again if a publisher replaces it meanwhile."""
    content = place.read(MANIFEST)
    while True:
        if content is None:
            raise no_site(place)
        try:
            return question(Catalog(place, parse_manifest(content, place.uri(MANIFEST))))
        except Damaged:
            content, before = place.read(MANIFEST), content
            if content == before:
                raise
