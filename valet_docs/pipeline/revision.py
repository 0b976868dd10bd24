"""One attempt at changing a site: alter its records and settings, then render what follows."""

from collections.abc import Sequence

from msgspec.structs import replace

from valet_docs.analysis.rows import Describer
from valet_docs.config import Config
from valet_docs.model import Result
from valet_docs.parallel import Workers, batches
from valet_docs.pipeline.configure import theme_for
from valet_docs.pipeline.derive import Derivation
from valet_docs.pipeline.look import Look
from valet_docs.pipeline.planner import Planner
from valet_docs.pipeline.reading import Reading
from valet_docs.pipeline.series import Stretch
from valet_docs.render import urls
from valet_docs.settings import Settings
from valet_docs.store.draft import Draft
from valet_docs.store.format import MANIFEST, Entry, public
from valet_docs.store.inspection import inspect_site
from valet_docs.version import __version__

_REFRESH_BATCH = 50


class Revision:
    def __init__(self, draft: Draft, config: Config, workers: Workers) -> None:
        self.draft = draft
        self.catalog = draft.catalog
        self.config = config
        self.workers = workers
        self.settings: Settings = draft.root.settings
        self.lost: set[str] = set()  # results whose records only their sources can restore
        self.remasked: list[bool] = []  # for each stored result, whether a mask altered it
        self._afresh = False  # trust none of the caches, and render everything
        self._planner = Planner(draft)
        self._described: set[str] = set()  # results whose rows are already under `settings`

    def put(self, entry: Entry, before: Entry | None, history: bool = True) -> None:
        """Add a result, or replace one. `history` is false if no other page can tell."""
        self.draft.put_entry(replace(entry, files=before.files) if before else entry, before)
        self._planner.changed(before.row if before else None, entry.row, history)
        self._described.add(entry.row.id)

    def rewrite(self, before: Entry, result: Result, history: bool = True) -> None:
        row = Describer(self.settings).row(result)
        self.put(Entry(row, self.draft.staging.put_record(result)), before, history)

    def prune(self, entry: Entry) -> None:
        self.draft.prune_entry(entry)
        self._planner.changed(entry.row, None)

    def distrust(self) -> None:
        """Rebuild the indexes, and have every page that differs from the manifest written again."""
        catalog, draft = self.catalog, self.draft
        if catalog.manifest is None:
            return
        faulty = inspect_site(catalog.place, draft.reporter).faulty
        draft.suspects |= public(faulty) - {MANIFEST}
        for table in (catalog.ids, catalog.sources):
            table.clear(place for place, leaf in enumerate(table.leaves) if leaf.ref.path in faulty)
        for _, entry in list(catalog.timeline.items()):
            catalog.ids.put(entry.row.id, entry.row.run)
            if entry.record.path in faulty:
                self.lost.add(entry.row.id)
        self._afresh = bool(faulty)

    def look(self) -> Look:
        """The theme, settings and assets to render with. Raises if the job lacks the theme."""
        return Look(theme_for(self.settings, self.config.theme_folder), self.settings, {})

    def render(self, borrowed: Sequence[Stretch] = ()) -> None:
        draft, root = self.draft, self.draft.root
        look = self.look()
        signature = f"{__version__} {look.theme.fingerprint}"
        afresh = self._afresh or (root.look, root.settings) != (signature, self.settings)
        if afresh or any(urls.owner(path)[0] == "asset" for path in draft.suspects):
            from valet_docs.render.assets import build_assets

            assets, files = build_assets(look.theme, self.settings)
            draft.put_shared(files)
            afresh, root.assets = afresh or assets != root.assets, assets
        if afresh:
            root.look, root.settings, draft.revised = signature, self.settings, True
            self._refresh()
        look = replace(look, assets=root.assets)
        Derivation(draft, self._planner, look, self.workers).run(borrowed)

    def _refresh(self) -> None:
        """Mask and describe every stored result again, and plan as if the site had no pages."""
        draft, timeline = self.draft, self.catalog.timeline
        stale = [entry for _, entry in timeline.items() if entry.row.id not in self._described]
        draft.reporter.phase("Reading stored results", len(stale))
        draft.fetch(entry.record for entry in stale)
        records = [(draft.on_disk(entry.record), entry.record) for entry in stale]
        work = list(batches(records, lambda _: 1, _REFRESH_BATCH))
        refreshed = self.workers.map(
            Reading(draft.staging, self.settings).refresh, work, len(stale)
        )
        befores = iter(stale)
        for batch in refreshed:
            for entry, before in zip(batch, befores, strict=False):
                draft.put_entry(replace(entry, files=before.files), before)
                self.remasked.append(entry.record != before.record)
            draft.reporter.advance(len(batch))
        while draft.root.groups:
            draft.retire(draft.root.groups.popitem()[1].cache)
        timeline.changed.update(timeline.places())
        self._planner = Planner(draft)
        for _, entry in timeline.items():
            self._planner.changed(None, entry.row)
