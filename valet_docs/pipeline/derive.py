"""Rendering all that a draft's changes reach: results, series, groups, the list, the site."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from valet_docs.analysis import trends
from valet_docs.parallel import Workers, batches
from valet_docs.pipeline import timeline
from valet_docs.pipeline.jobs import (
    Done,
    GroupJob,
    Job,
    Placed,
    SeriesEnd,
    ShardDone,
    ShardJob,
    StretchDone,
    Workshop,
    shard_name,
)
from valet_docs.pipeline.look import Look
from valet_docs.pipeline.lookup import Lookup
from valet_docs.pipeline.planner import Planner, Series
from valet_docs.pipeline.series import Stretch
from valet_docs.render import urls
from valet_docs.store.catalog import key_of
from valet_docs.store.draft import Draft
from valet_docs.store.format import Entry, SeriesCache
from valet_docs.store.table import unit_of

_BATCH_RESULTS = 40


class Derivation:
    def __init__(self, draft: Draft, planner: Planner, look: Look, workers: Workers) -> None:
        self._draft = draft
        self._catalog = draft.catalog
        self._planner = planner
        self._look = look
        self._workers = workers

    def run(self, borrowed: Sequence[Stretch] = ()) -> None:
        """`borrowed` stretches, from the site that a snapshot is of, render the results' pages."""
        draft, planner, settings = self._draft, self._planner, self._look.settings
        self._plan_repairs()
        if not (planner.series or draft.changed):
            return
        planner.follow(settings)
        if borrowed:
            self._render_results(borrowed)
            for series in planner.series.values():
                series.dirty.clear()
        ends = self._render_results(planner.stretches(Lookup(self._catalog, settings), newest=True))
        settled = self._catalog.timeline.settle()
        self._render_indexes([*self._group_jobs(ends), *self._shard_jobs(settled)], settled)
        view = timeline.site_view(self._catalog, settled)
        site_pages = draft.put_shared(self._look.renderer().site(view))
        self._drop_unowned(site_pages)

    def _plan_repairs(self) -> None:
        root, table = self._draft.root, self._catalog.timeline
        owners = {urls.owner(path) for path in self._draft.suspects}
        if not owners:
            return
        for entry in self._catalog.entries(name for kind, name in owners if kind == "result"):
            self._planner.redo(entry.row)
        for group_id, group in root.groups.items():
            for series_id in (series.latest.series_id for series in group.state.series):
                if ("series", series_id) in owners or ("group", group_id) in owners:
                    self._planner.touch(group_id, series_id)
        for place, leaf in enumerate(table.leaves):
            if ("shard", shard_name(leaf.first)) in owners:
                table.changed.add(place)

    def _do(self, phase: str, jobs: Sequence[Job]) -> Iterator[Done]:
        total = sum(map(_weight, jobs))
        self._draft.reporter.phase(phase, total)
        work = list(batches(jobs, _weight, _BATCH_RESULTS))
        workshop = Workshop(self._look, self._draft.staging)
        for batch, done in zip(work, self._workers.map(workshop.do, work, total), strict=True):
            self._draft.reporter.advance(sum(map(_weight, batch)))
            yield from done

    def _render_results(self, stretches: Sequence[Stretch]) -> dict[str, SeriesEnd]:
        ends = {}
        for done in self._do("Rendering results", stretches):
            assert isinstance(done, StretchDone)
            for placed in done.placed:
                self._place(self._planner.series[done.series_id], placed)
            if done.end:
                ends[done.series_id] = done.end
                self._draft.adopt_shared(done.end.files)
        return ends

    def _place(self, series: Series, placed: Placed) -> None:
        key = f"{series.dirty[placed.id]} {placed.id}"
        entry = self._catalog.timeline.get(key)
        assert entry
        row = series.edits[placed.id] = replace(
            entry.row,
            change=placed.change,
            failing_since=placed.failing_since,
            failing_runs=placed.failing_runs,
            cause=placed.cause,
            cause_kind=placed.cause_kind,
        )
        self._draft.adopt_public(placed.files, entry.files)
        self._catalog.timeline.put(key_of(row), Entry(row, entry.record, placed.files))

    def _group_jobs(self, ends: dict[str, SeriesEnd]) -> Iterator[GroupJob]:
        groups = {group_id: dict(cache) for group_id, cache in self._planner.caches.items()}
        for series in self._planner.series.values():
            if end := ends.get(series.id):
                rows = [
                    trends.brief(series.edits.get(row.id) or row)
                    for run in series.runs[-trends.CHART_RUNS :]
                    for row in run
                ]
                groups[series.group_id][series.id] = SeriesCache(rows, end.grid, end.traces)
            else:
                groups[series.group_id].pop(series.id, None)
        for group_id, caches in groups.items():
            if before := self._draft.root.groups.pop(group_id, None):
                self._draft.retire(before.cache)
            if caches:
                yield GroupJob(group_id, caches, self._draft.files_of("group", group_id))

    def _shard_jobs(self, settled: timeline.Settled) -> Iterator[ShardJob]:
        for piece in settled:
            if isinstance(piece, dict):
                name = shard_name(unit_of(next(iter(piece))))
                yield ShardJob(name, piece, self._draft.files_of("shard", name))

    def _render_indexes(self, jobs: list[Job], settled: timeline.Settled) -> None:
        draft = self._draft
        leaves = []
        for done in self._do("Rendering lists", jobs):
            assert not isinstance(done, StretchDone)
            draft.adopt_shared(done.files)
            if isinstance(done, ShardDone):
                leaves.append(done.leaf)
            else:
                draft.root.groups[done.group_id] = done.group
                draft.adopt_stored(done.group.cache)
        timeline.summarise(self._catalog, settled)
        draft.root.timeline = draft.replace_leaves(self._catalog.timeline, settled, leaves)

    def _drop_unowned(self, site_pages: set[str]) -> None:
        root = self._draft.root
        states = [group.state for group in root.groups.values()]
        alive = {("group", group_id) for group_id in root.groups}
        alive |= {("series", one.latest.series_id) for state in states for one in state.series}
        alive |= {("shard", shard_name(leaf.first)) for leaf in root.timeline}
        kept = site_pages.union(root.assets.values())
        for owner, refs in self._draft.owned.items():
            for ref in refs if owner not in alive else ():
                if ref.path not in kept:
                    self._draft.drop_shared(ref.path)


def _weight(job: Job) -> int:
    """About how many ordinary results' pages a job is worth."""
    if isinstance(job, Stretch):
        return len(job.wanted) + 2 * job.newest
    return 3 if isinstance(job, GroupJob) else len(job.entries) // 16 + 1
