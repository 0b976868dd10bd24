"""Working out results' views from a committed site, without changing it."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from valet_docs.pipeline.lookup import Lookup
from valet_docs.pipeline.planner import Planner
from valet_docs.pipeline.series import Stretch, Walk
from valet_docs.progress import Reporter
from valet_docs.settings import Settings
from valet_docs.store.catalog import Catalog
from valet_docs.store.draft import Draft
from valet_docs.store.format import Entry
from valet_docs.store.staging import Staging
from valet_docs.views import ResultView


def stretches_for(
    catalog: Catalog, entries: Iterable[Entry], scratch: str, visible: Collection[str] | None
) -> list[Stretch]:
    """The entries with their history. Only `visible` results are linked, or cited as causes."""
    planner = Planner(Draft(catalog, Staging(scratch, ""), set(), Reporter()))
    for entry in entries:
        planner.redo(entry.row)
    lookup = Lookup(catalog, catalog.root.settings)
    planner.gather(lookup, planner.series.values())
    stretches = planner.stretches(lookup, newest=False, visible=visible)
    # They will be rendered elsewhere, where none of this site's pages exist.
    return [
        replace(one, wanted={key: replace(w, current=()) for key, w in one.wanted.items()})
        for one in stretches
    ]


def views_of(settings: Settings, stretches: Iterable[Stretch]) -> list[ResultView]:
    """Newest first."""
    views = (view for one in stretches for view in Walk(one, settings).views())
    return sorted(views, key=lambda view: (view.row.run, view.row.id), reverse=True)
