"""One attempt at a build: settle the settings, take the sources in, render."""

from msgspec import Struct
from msgspec.structs import replace

from valet_docs.operations import log
from valet_docs.operations.actors import actor
from valet_docs.operations.sources import Source
from valet_docs.pipeline import configure
from valet_docs.pipeline.intake import Intake, Taken
from valet_docs.pipeline.reading import Reading, selects
from valet_docs.pipeline.revision import Revision
from valet_docs.readers.base import Problem, ReadOptions
from valet_docs.settings import Settings
from valet_docs.store.backend import Readable, no_site
from valet_docs.store.catalog import Catalog, read_site
from valet_docs.store.format import RECORDS, Ref, Root, Selection
from valet_docs.views import SHARED_TEAM


class Order(Struct, frozen=True):
    """What a build was asked to do."""

    sources: list[Source]
    options: ReadOptions
    labels: dict[str, str]
    selection: Selection | None
    author: str | None
    reason: str


class Assembly:
    def __init__(self, revision: Revision, order: Order) -> None:
        self._revision = revision
        self._order = order
        self._root = revision.draft.root
        self._new = revision.catalog.manifest is None

    def run(self) -> Taken:
        revision, order = self._revision, self._order
        if self._new and not order.sources:
            raise no_site(revision.catalog.place)
        self._settle_settings()
        revision.look()  # a missing theme should stop the job before any input is read
        reading = Reading(
            revision.draft.staging,
            revision.settings,
            order.options,
            revision.config.storage,
            order.labels,
            order.selection,
            partial=bool(self._root.selections),
        )
        intake = Intake(revision, reading)
        if not self._new:
            self._log_mask_changes(intake)
        if revision.lost:
            intake.forget_sources()
        self._take(intake)
        if self._root.selections:
            self._narrow(intake.taken)
        revision.render()
        return intake.taken

    def _settle_settings(self) -> None:
        revision, root, selection = self._revision, self._root, self._order.selection
        sites = [site for source in self._order.sources for site in source.sites]
        others = [read_site(site, lambda catalog: catalog.root) for site in sites]
        settings = root.settings
        if self._new and others:
            settings = self._inherited(others)
        if selection and (self._new or root.selections) and selection not in root.selections:
            root.selections = sorted([*root.selections, selection])
            revision.draft.revised = True
        settings = configure.apply_config(settings, revision.config)
        # Last, so that no config can lift a mask on results that come from another site.
        for other in others:
            masking = configure.strictest(settings.masking, other.settings.masking)
            settings = replace(settings, masking=masking)
        revision.settings = settings

    def _inherited(self, others: list[Root]) -> Settings:
        if len(others) > 1 or self._order.selection:
            return configure.look_of(others[0].settings)
        self._root.selections = others[0].selections
        return others[0].settings

    def _log_mask_changes(self, intake: Intake) -> None:
        revision, order = self._revision, self._order
        changes = configure.mask_changes(self._root.settings.masking, revision.settings.masking)
        if changes:
            text = ". ".join(changes) + "."
            log.record(revision, actor(order.author), "mask", text, order.reason, None)
            if configure.lifts(self._root.settings.masking, revision.settings.masking):
                intake.forget_sources()

    def _take(self, intake: Intake) -> None:
        sources, taken = self._order.sources, intake.taken
        items = {item.key: item for source in sources for item in source.items}
        fruitful = intake.take_items(list(items.values()))
        for source in sources:
            taken.ignored += source.ignored
            held = [item.key in fruitful for item in source.items]
            held.append(intake.take_findings(source.findings, source.name))
            for site in source.sites:
                held.append(read_site(site, lambda other: self._take_site(intake, other)))
            if source.ruin:
                held.append(self._take_ruin(intake, source.ruin))
            if not any(held):
                message = "holds no validation result; check the job that should have written one"
                taken.problems.append(Problem(source.name, message))

    def _take_site(self, intake: Intake, other: Catalog) -> bool:
        selection = self._order.selection
        selections = [selection] if selection else self._root.selections
        places = other.places_with(lambda scope: not selections or selects(selections, scope))
        other.timeline.fetch(places)
        refs = [
            entry.record
            for place in places
            for entry in other.timeline.leaf(place).values()
            if not selections or selects(selections, entry.row.scope)
        ]
        naming = configure.naming_of(other.root.settings)
        ours_already = naming == configure.naming_of(self._revision.settings)
        intake.take_records(other.place, refs, Settings() if ours_already else naming)
        intake.taken.outside += other.total - len(refs)
        if not selections:
            self._take_gaps(other)
        return bool(other.total)

    def _take_gaps(self, other: Catalog) -> None:
        """Keep the other site's log, and keep what it pruned from coming back here."""
        ids, log = self._revision.catalog.ids, self._root.log
        for result_id, run in other.ids.items():
            if not run and ids.get(result_id) is None:
                ids.put(result_id, "")
        if unknown := [entry for entry in other.root.log if entry not in log]:
            self._root.log = sorted([*log, *unknown], key=lambda entry: entry.time)
            self._revision.draft.revised = True

    def _take_ruin(self, intake: Intake, ruin: Readable) -> bool:
        paths = [stat.path for stat in ruin.walk(RECORDS)]
        contents = zip(paths, ruin.each(ruin.read, paths), strict=True)
        refs = [Ref.of(path, content) for path, content in contents if content]
        intake.take_records(ruin, refs, Settings(), remember=False)
        return bool(refs)

    def _narrow(self, taken: Taken) -> None:
        revision, root, selection = self._revision, self._root, self._order.selection
        rows = [series.latest for group in root.groups.values() for series in group.state.series]
        rows += taken.added.values()
        if selection and self._new and taken.outside and not rows:
            message = f"none of the {taken.outside:,} results belongs to {_in_words(selection)}"
            taken.problems.append(Problem(self._order.sources[0].name, message))
        groups = {scope.rule_group for scope in root.scopes if scope}
        groups.update(row.scope.rule_group for row in rows)
        in_use = taken.in_use.union(root.settings.checks, root.settings.known_failures)
        settings = configure.narrowed(revision.settings, groups, {r.asset for r in rows}, in_use)
        revision.settings = replace(settings, scope="; ".join(map(_in_words, root.selections)))


def _in_words(selection: Selection) -> str:
    if not selection.team:
        return f"the workspace {selection.workspace}"
    if not selection.workspace:
        return f"the team {selection.team}"
    shared = f"what the workspace {selection.workspace} shares"
    return shared if selection.team == SHARED_TEAM else f"the team {selection.team} and {shared}"
