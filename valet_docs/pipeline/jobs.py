"""Rendering work that can be done in any process: plain data in, staged files out."""

from collections.abc import Iterable

from msgspec import Raw, Struct

from valet_docs import ids
from valet_docs.analysis import history, traces, trends
from valet_docs.pipeline.look import Look
from valet_docs.pipeline.rounds import rounds
from valet_docs.pipeline.series import Stretch, Walk
from valet_docs.store.format import CATALOG, Entry, Group, Ref, SeriesCache, pack
from valet_docs.store.staging import Staging
from valet_docs.views import Change, Grid, SeriesView


class Placed(Struct, array_like=True, gc=False):
    """What its history added to a result's row, and the files rendered for it."""

    id: str
    change: Change
    failing_since: str
    failing_runs: int
    cause: str
    cause_kind: str
    files: tuple[Ref, ...]


class SeriesEnd(Struct):
    grid: Grid
    traces: Raw
    files: tuple[Ref, ...]


class StretchDone(Struct):
    series_id: str
    placed: list[Placed]
    end: SeriesEnd | None


class GroupJob(Struct):
    group_id: str
    series: dict[str, SeriesCache]
    current: tuple[Ref, ...]


class GroupDone(Struct):
    group_id: str
    group: Group
    files: tuple[Ref, ...]


class ShardJob(Struct):
    name: str
    entries: dict[str, Entry]
    current: tuple[Ref, ...]


class ShardDone(Struct):
    leaf: Ref
    files: tuple[Ref, ...]


Job = Stretch | GroupJob | ShardJob
Done = StretchDone | GroupDone | ShardDone


def shard_name(first_run: str) -> str:
    return f"{first_run[:10]}-{ids.digest(first_run, length=8)}"


class Workshop(Struct, frozen=True):
    look: Look
    staging: Staging

    def do(self, jobs: list[Job]) -> list[Done]:
        return [self._do(job) for job in jobs]

    def _do(self, job: Job) -> Done:
        if isinstance(job, Stretch):
            return self._stretch(job)
        return self._group(job) if isinstance(job, GroupJob) else self._shard(job)

    def _stretch(self, stretch: Stretch) -> StretchDone:
        renderer = self.look.renderer()
        walk = Walk(stretch, self.look.settings)
        placed = []
        for views in rounds(walk.views(), lambda view: view.result):
            pages = [renderer.result_page(view) for view in views]
            data = [renderer.result_data(view) for view in views]
            for view, *rendered in zip(views, pages, data, strict=True):
                row = view.row
                files = self._stage(rendered, stretch.wanted[row.id].current)
                history_fields = row.change, row.failing_since, row.failing_runs
                placed.append(Placed(row.id, *history_fields, row.cause, row.cause_kind, files))
        if not stretch.newest:
            return StretchDone(stretch.series_id, placed, None)
        runs = walk.runs[-trends.CHART_RUNS :]
        latest = trends.brief(trends.worst(runs[-1].rows))
        page = renderer.series(SeriesView(latest, [run.trace for run in runs]))
        kept = {run.rows[0].run: walk.traces[run.rows[0].run] for run in runs}
        end = SeriesEnd(
            history.grid(runs, latest), traces.encode(kept), self._stage(page, stretch.current)
        )
        return StretchDone(stretch.series_id, placed, end)

    def _group(self, job: GroupJob) -> GroupDone:
        series = [(cache.rows, cache.grid) for cache in job.series.values()]
        view = trends.group_view(series, self.look.settings)
        files = self._stage(self.look.renderer().group(view), job.current)
        cache = self.staging.put_stored(CATALOG + "group", pack(dict(sorted(job.series.items()))))
        return GroupDone(job.group_id, Group(view.state, cache), files)

    def _shard(self, job: ShardJob) -> ShardDone:
        rows = [entry.row for entry in reversed(job.entries.values())]
        files = self._stage(self.look.renderer().shard(job.name, rows), job.current)
        return ShardDone(self.staging.put_stored(CATALOG + "timeline", pack(job.entries)), files)

    def _stage(
        self, files: Iterable[tuple[str, bytes]], current: tuple[Ref, ...]
    ) -> tuple[Ref, ...]:
        return tuple(self.staging.put_public(path, content, current) for path, content in files)
