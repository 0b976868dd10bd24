"""One attempt at a build: settle the settings, take the sources in, render."""

from msgspec import Struct
from msgspec.structs import replace

from valet_docs.errors import ValetDocsError
from valet_docs.operations import hints, log
from valet_docs.operations.actors import actor
from valet_docs.operations.sources import Source
from valet_docs.pipeline import configure
from valet_docs.pipeline.audience import Audience
from valet_docs.pipeline.intake import Intake, Taken
from valet_docs.pipeline.reading import Reading
from valet_docs.pipeline.revision import Revision
from valet_docs.readers.base import Problem, ReadOptions
from valet_docs.settings import Settings
from valet_docs.store.backend import Readable, no_site
from valet_docs.store.catalog import Catalog, read_site
from valet_docs.store.format import RECORDS, Ref, Root, Selection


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
            self._audience,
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
        before = self._root.settings
        scopes = [group.state.scope for group in self._root.groups.values()]
        revision.render()
        for note in hints.after_build(revision, before, scopes, intake.taken.added.values()):
            revision.draft.reporter.note(note)
        return intake.taken

    @property
    def _audience(self) -> Audience:
        """The one that the job names, else the one that the site remembers."""
        if selection := self._order.selection:
            return Audience((selection,))
        return Audience(tuple(self._root.selections), takes_unowned=True)

    def _settle_settings(self) -> None:
        revision, root, selection = self._revision, self._root, self._order.selection
        sites = [site for source in self._order.sources for site in source.sites]
        others = [read_site(site, lambda catalog: catalog.root) for site in sites]
        settings = root.settings
        if self._new and others:
            is_copy = len(others) == 1 and not selection
            settings = others[0].settings if is_copy else configure.look_of(others[0].settings)
        self._widen([selection] if selection else _selections_of(others))
        settings = configure.apply_config(settings, revision.config)
        # Last, so that no config can lift a mask on results that come from another site.
        for other in others:
            masking = configure.strictest(settings.masking, other.settings.masking)
            settings = replace(settings, masking=masking)
        revision.settings = settings

    def _widen(self, selections: list[Selection]) -> None:
        """Make a new site partial, or let a partial one take more."""
        root, catalog = self._root, self._revision.catalog
        if self._new or root.selections:
            widened = sorted({*root.selections, *selections})
            self._revision.draft.revised |= widened != root.selections
            root.selections = widened
        elif catalog.places_with(lambda scope: not self._audience.takes(scope)):
            self._revision.draft.reporter.note(
                "This site also holds other teams' results, and keeps them. "
                "For a site of the team's own, build into a new folder or prefix."
            )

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
        audience = self._audience
        places = other.places_with(audience.takes)
        other.timeline.fetch(places)
        entries = (entry for place in places for entry in other.timeline.leaf(place).values())
        refs = [entry.record for entry in entries if audience.takes(entry.row.scope)]
        naming = configure.naming_of(other.root.settings)
        ours_already = naming == configure.naming_of(self._revision.settings)
        intake.take_records(other.place, refs, Settings() if ours_already else naming)
        intake.taken.outside += other.total - len(refs)
        self._take_gaps(other)
        return bool(other.total)

    def _take_gaps(self, other: Catalog) -> None:
        """Keep the other site's log, and keep what it pruned from coming back here."""
        draft, ids, audience = self._revision.draft, self._revision.catalog.ids, self._audience
        pruned = [result_id for result_id, run in other.ids.items() if not run]
        still_here = [entry.row.id for entry in draft.catalog.entries(pruned)]
        if still_here:
            draft.reporter.note(
                f"{other.place.uri()} has pruned {len(still_here):,} of this site's results, such "
                f"as {still_here[0]}. They stay here until you prune them here too."
            )
        for result_id in () if audience.selections else set(pruned).difference(still_here):
            ids.put(result_id, "")
        lines = log.excerpt(other.root, audience.takes) if audience.selections else other.root.log
        ours = (entry for entry in lines if not (still_here and entry.action == "prune"))
        known = {(entry.time, entry.text) for entry in self._root.log}
        if unknown := [entry for entry in ours if (entry.time, entry.text) not in known]:
            self._root.log = sorted([*self._root.log, *unknown], key=lambda entry: entry.time)
            draft.revised = True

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
            # An empty site would remember a mistyped name, and never take anything.
            raise ValetDocsError(
                f"None of the {taken.outside:,} results belongs to {self._audience.in_words()}, "
                "so no site was made. Check the name."
            )
        groups = {scope.rule_group for scope in root.scopes if scope}
        groups.update(row.scope.rule_group for row in rows)
        in_use = taken.in_use.union(root.settings.checks, root.settings.known_failures)
        settings = configure.narrowed(revision.settings, groups, {r.asset for r in rows}, in_use)
        revision.settings = replace(settings, scope=Audience(tuple(root.selections)).in_words())


def _selections_of(sites: list[Root]) -> list[Selection]:
    """Partial sites add up to a partial site."""
    every_one_partial = all(site.selections for site in sites)
    return [one for site in sites for one in site.selections] if every_one_partial else []
