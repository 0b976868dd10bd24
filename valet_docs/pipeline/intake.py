"""Taking inputs into a site: skipping what it holds, completing what it half holds."""

from collections.abc import Iterable, Sequence

import msgspec
from msgspec import Struct

from valet_docs import ids, privacy
from valet_docs.analysis.merge import Contradiction, merge
from valet_docs.files import split_url
from valet_docs.parallel import batches, in_threads
from valet_docs.pipeline.configure import naming_of
from valet_docs.pipeline.reading import Copy, Haul, Reading
from valet_docs.pipeline.revision import Revision
from valet_docs.readers.base import Finding, Ignored, Problem
from valet_docs.readers.discovery import Item
from valet_docs.settings import CheckSelector, Settings
from valet_docs.store.backend import Readable
from valet_docs.store.format import Entry, Ref, Seen, result_of_record
from valet_docs.store.staging import load_record
from valet_docs.views import Row

_RESULT_BYTES = 25_000  # about the size of an ordinary result
_BATCH_RESULTS = 40


class Taken(Struct):
    """The account of a build's inputs."""

    given: dict[str, None] = {}  # every result that they held, in order
    added: dict[str, Row] = {}
    updated: set[str] = set()
    pruned: set[str] = set()
    outside: int = 0
    ignored: list[Ignored] = []
    problems: list[Problem] = []
    guessed: set[tuple[str, str]] = set()
    in_use: set[CheckSelector] = set()


class Intake:
    def __init__(self, revision: Revision, reading: Reading) -> None:
        self.taken = Taken()
        self._revision = revision
        self._draft = revision.draft
        self._catalog = revision.catalog
        self._reading = reading
        # The same input may give other results under other options or, where there is an audience,
        # other owners. Labels are left out: they change with every job, and the first ones stay.
        settings = reading.settings
        owners = naming_of(settings), settings.checks, settings.known_failures
        context = reading.options, reading.audience, reading.audience.selections and owners
        self._context = ids.digest(msgspec.json.encode(context).decode())

    def take_items(self, items: Sequence[Item]) -> set[str]:
        """Gives the keys of the items that held something, even if it was broken."""
        fruitful, unread = set(), []
        seens = self._recall([(item.key, item.version) for item in items])
        for item, seen in zip(items, seens, strict=True):
            if seen is None:
                unread.append(item)
                continue
            self._recount(seen, item.url)
            if seen.ids or seen.outside:
                fruitful.add(item.key)
        for item, haul in zip(unread, self._read(unread), strict=True):
            self._take(haul, item.url, (item.key, item.version))
            if haul.entries or haul.problems or haul.outside:
                fruitful.add(item.key)
        return fruitful

    def take_findings(self, findings: Iterable[Finding], name: str) -> bool:
        haul = self._reading.haul(findings)
        self._take(haul, name, None)
        return bool(haul.entries or haul.problems or haul.outside)

    def take_records(
        self, place: Readable, refs: Sequence[Ref], naming: Settings, remember: bool = True
    ) -> None:
        """Copy another site's records, under the names and owners that `naming` gives them."""
        url, staging = place.uri(), self._draft.staging
        named = ids.digest(msgspec.json.encode(naming).decode())
        marks = [(f"{url} {result_of_record(ref.path)}", ref.sha256 + named) for ref in refs]
        unread = []
        for ref, mark, seen in zip(refs, marks, self._recall(marks), strict=True):
            if seen is None:
                unread.append((ref, mark))
            else:
                self._recount(seen, url)
        # Copied first, so that a publisher at the other site cannot remove one part-way.
        copies: list[Item | Copy] = []
        contents = place.each(place.read_listed, [ref for ref, _ in unread])
        for (ref, _), content in zip(unread, contents, strict=True):
            path = f"copies/{ref.sha256}"
            staging.put(path, content)
            copies.append(Copy(staging.on_disk(path), ref, naming))
            self._draft.reporter.advance(0)
        for (_, mark), haul in zip(unread, self._read(copies), strict=True):
            self._take(haul, url, mark if remember else None, from_site=True)

    def forget_sources(self) -> None:
        """Have every input read again, since it may now give more than the site holds."""
        for key, _ in list(self._catalog.sources.items()):
            self._catalog.sources.delete(key)

    def _recall(self, marks: Sequence[tuple[str, str]]) -> list[Seen | None]:
        table, known = self._catalog.sources, self._catalog.ids
        keyed = [self._mark(*mark) for mark in marks]
        table.fetch(table.place(key) for key, _ in keyed)
        seens = [
            seen if (seen := table.get(key)) and seen.version == version else None
            for key, version in keyed
        ]
        known.fetch(known.place(result_id) for seen in seens if seen for result_id in seen.ids)
        return seens

    def _mark(self, key: str, version: str) -> tuple[str, str]:
        """Digests, so that the site holds no path of the machines that published to it."""
        return ids.digest(key, self._context), ids.digest(version, length=12)

    def _recount(self, seen: Seen, url: str) -> None:
        taken = self.taken
        taken.given.update(dict.fromkeys(seen.ids))
        taken.pruned.update(filter(self._catalog.is_pruned, seen.ids))
        taken.ignored += (Ignored(url, reason) for reason in seen.ignored)
        taken.outside += seen.outside

    def _read(self, inputs: Sequence[Item | Copy]) -> Iterable[Haul]:
        self._draft.reporter.phase("Reading", len(inputs))
        if any(isinstance(one, Item) and split_url(one.url)[0] != "file" for one in inputs):
            hauls = in_threads(self._reading.read, [[one] for one in inputs])
        else:
            work = list(batches(inputs, _weight, _BATCH_RESULTS))
            hauls = self._revision.workers.map(self._reading.read, work, sum(map(_weight, inputs)))
        for batch in hauls:
            yield from batch
            self._draft.reporter.advance(len(batch))

    def _take(
        self, haul: Haul, url: str, mark: tuple[str, str] | None, from_site: bool = False
    ) -> None:
        taken = self.taken
        taken.ignored += haul.ignored
        taken.outside += haul.outside
        taken.in_use |= haul.in_use
        problems = list(haul.problems)
        added = len(taken.added)
        entries = list(filter(self._belongs, haul.entries))
        taken.outside += len(haul.entries) - len(entries)
        for entry in entries:
            try:
                self._place(entry, from_site)
            except Contradiction as difference:
                message = (
                    f"The site already holds result {entry.row.id}, and this copy contradicts it: "
                    f"{difference}. The stored one stays; to replace it, publish the new one "
                    "under another run id or environment."
                )
                problems.append(Problem(url, message))
        taken.problems += problems
        if len(taken.added) > added and not from_site:
            taken.guessed |= haul.guessed
        # An input with a problem is read, and reported, every time until it is mended. So is one
        # with results of no known owner, which another input may yet show to be ours.
        if mark and not problems and len(entries) == len(haul.entries):
            key, version = self._mark(*mark)
            result_ids = [entry.row.id for entry in haul.entries]
            reasons = [ignored.reason for ignored in haul.ignored]
            self._catalog.sources.put(key, Seen(version, result_ids, reasons, haul.outside))

    def _belongs(self, entry: Entry) -> bool:
        audience = self._reading.audience
        wanted = audience.takes_unowned or audience.takes(entry.row.scope)
        return wanted or self._catalog.entry(entry.row.id) is not None

    def _place(self, entry: Entry, from_site: bool) -> None:
        result_id = entry.row.id
        self.taken.given[result_id] = None
        before = self._catalog.entry(result_id)
        if before is None and self._catalog.is_pruned(result_id):
            self.taken.pruned.add(result_id)
        elif before is None:
            self._revision.put(entry, None)
            self.taken.added[result_id] = entry.row
        elif result_id in self._revision.lost:
            self._revision.lost.remove(result_id)
            self._revision.put(entry, before)
            self.taken.updated.add(result_id)
        elif before.record.sha256 != entry.record.sha256:
            stored = self._draft.record(before.record)
            masked = privacy.protect(stored, self._reading.settings.masking)
            given = load_record(self._draft.staging.on_disk(entry.record.path), entry.record)
            merged = merge(masked, given, bool(self._reading.options.evidence_url), from_site)
            if merged != masked:
                self._revision.rewrite(before, merged)
                if result_id not in self.taken.added:
                    self.taken.updated.add(result_id)


def _weight(one: Item | Copy) -> float:
    return max(one.size / _RESULT_BYTES, 1) if isinstance(one, Item) else 0.5
