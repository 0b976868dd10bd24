"""Which pages a change reaches, and the stretches of history needed to work them out."""

from bisect import bisect_right
from collections.abc import Collection, Iterator

from msgspec.structs import replace

from valet_docs.analysis import trends
from valet_docs.analysis.trends import CHART_RUNS
from valet_docs.pipeline.lookup import Lookup
from valet_docs.pipeline.series import PlannedRun, Stretch, Wanted
from valet_docs.settings import Settings
from valet_docs.store.catalog import key_of
from valet_docs.store.draft import Draft
from valet_docs.store.format import Entry, Ref, SeriesCache
from valet_docs.views import HISTORY_RUNS, Onset, Row

# Long series are divided, so that they use every core and little memory.
_STRETCH_RESULTS = 400


class Series:
    """What is known of one series that a change touches."""

    def __init__(self, group_id: str, series_id: str) -> None:
        self.group_id = group_id
        self.id = series_id
        self.cache: SeriesCache | None = None
        self.cached_runs: set[str] = set()
        self.edits: dict[str, Row | None] = {}  # result id -> its row now, if it is still here
        self.moved: set[str] = set()  # runs that later runs would now see differently
        self.stale: set[str] = set()  # runs whose cached trace cannot simply be added to
        self.dirty: dict[str, str] = {}  # id -> run, of the results to render
        self.runs: list[list[Row]] = []  # in order, with gaps only where nothing is needed


class Planner:
    def __init__(self, draft: Draft) -> None:
        self.series: dict[str, Series] = {}
        self.caches: dict[str, dict[str, SeriesCache]] = {}  # by group
        self._draft = draft
        self._timeline = draft.catalog.timeline
        self._onsets_before: dict[str, list[Onset]] = {}

    def changed(self, before: Row | None, after: Row | None, history: bool = True) -> None:
        """A result came, went or was altered. `history` is false if only its own page can tell."""
        if before:
            self._onsets_before.setdefault(before.id, trends.onsets([before]))
            series = self.touch(before.scope.group_id, before.series_id)
            series.edits[before.id] = None
            series.dirty.pop(before.id, None)
            if history:
                series.moved.add(before.run)
                series.stale.add(before.run)
        if after:
            series = self.redo(after)
            series.edits[after.id] = after
            if history:
                series.moved.add(after.run)

    def redo(self, row: Row) -> Series:
        series = self.touch(row.scope.group_id, row.series_id)
        series.dirty[row.id] = row.run
        return series

    def touch(self, group_id: str, series_id: str) -> Series:
        if series_id not in self.series:
            self.series[series_id] = Series(group_id, series_id)
        return self.series[series_id]

    def follow(self, settings: Settings) -> None:
        """Widen the change to the later runs of each series, and to failures downstream."""
        lookup = Lookup(self._draft.catalog, settings)
        self.gather(lookup, self.series.values())
        shifted: list[Onset] = []
        for series in self.series.values():
            keys = [run[0].run for run in series.runs]
            reached = 0
            for moved in sorted(series.moved):
                start = bisect_right(keys, moved)
                for run in series.runs[max(start, reached) : start + HISTORY_RUNS]:
                    series.dirty.update((row.id, row.run) for row in run)
                reached = start + HISTORY_RUNS
            shifted += self._mark_new_failures(series)
        shifted += (onset for gone in self._onsets_before.values() for onset in gone)
        dirty = {result_id for series in self.series.values() for result_id in series.dirty}
        lookup = Lookup(self._draft.catalog, settings)
        downstream = {row.series_id: self.redo(row) for row in lookup.explained_by(shifted, dirty)}
        self.gather(lookup, downstream.values())

    def gather(self, lookup: Lookup, touched: Collection[Series]) -> None:
        """Fill in each series' runs, from its cache where that reaches far enough back."""
        groups = {series.group_id for series in touched} - self.caches.keys()
        stored = self._draft.catalog.series_caches(groups)
        self.caches.update((group_id, stored.get(group_id, {})) for group_id in groups)
        for series in touched:
            series.cache = self.caches[series.group_id].get(series.id)
            cached = series.cache.rows if series.cache else []
            rows: dict[str, Row | None] = {row.id: row for row in cached} | series.edits
            series.cached_runs = {row.run for row in cached}
            if len(series.cached_runs) == CHART_RUNS:
                floor = cached[0].run
                held = {row.run for row in rows.values() if row and row.run >= floor}
                spans = [(floor, floor, CHART_RUNS - len(held), 0)] * (len(held) < CHART_RUNS)
                needed = series.moved.union(series.dirty.values())
                first = min(needed, default="")
                if needed and sum(run < first for run in held) < HISTORY_RUNS:
                    spans.append((first, max(needed), HISTORY_RUNS, HISTORY_RUNS))
                for span in spans:
                    around = lookup.rows_around(series.group_id, series.id, *span)
                    rows.update((row.id, row) for row in around)
            series.runs = trends.by_run(filter(None, rows.values()))

    def stretches(
        self, lookup: Lookup, newest: bool, visible: Collection[str] | None = None
    ) -> list[Stretch]:
        """The work to do. `newest` adds each series' own page; `visible` limits what is linked."""
        spans = [
            (series, span) for series in self.series.values() for span in _spans(series, newest)
        ]
        needs = [
            [(series.runs[at], self._needs(series, series.runs[at])) for at in places]
            for series, (places, _, _) in spans
        ]
        self._draft.fetch(
            entry.record for runs in needs for _, (_, entries) in runs for entry in entries
        )
        return [
            self._stretch(series, wanted, last, runs, lookup, visible)
            for (series, (_, wanted, last)), runs in zip(spans, needs, strict=True)
        ]

    def entry(self, row: Row) -> Entry:
        entry = self._timeline.get(key_of(row))
        assert entry, "a series' rows come from the timeline"
        return entry

    def _mark_new_failures(self, series: Series) -> Iterator[Onset]:
        """Compare each dirty row with the run before it. Gives the onsets that came or went."""
        previous: list[Row] = []
        for run in series.runs:
            for at, row in enumerate(run):
                if row.id in series.dirty and row.failures:
                    entry = self.entry(row)
                    before = self._onsets_before.pop(row.id, None) or trends.onsets([entry.row])
                    marked = trends.against_previous(entry.row, previous)
                    run[at] = series.edits[row.id] = marked
                    self._timeline.put(key_of(row), replace(entry, row=marked))
                    if (now := trends.onsets([marked])) != before:
                        yield from (*before, *now)
            previous = run

    def _needs(self, series: Series, run: list[Row]) -> tuple[bool, list[Entry]]:
        """Whether a run's cached trace serves, and the records that must be read besides."""
        key = run[0].run
        cached = key in series.cached_runs and key not in series.stale
        rows = [row for row in run if not cached or row.id in series.dirty]
        return len(rows) < len(run), [self.entry(row) for row in rows]

    def _stretch(
        self,
        series: Series,
        wanted_ids: set[str],
        newest: bool,
        runs: list[tuple[list[Row], tuple[bool, list[Entry]]]],
        lookup: Lookup,
        visible: Collection[str] | None,
    ) -> Stretch:
        draft = self._draft
        planned, wanted = [], {}
        for rows, (cached, entries) in runs:
            records: dict[str, tuple[str, Ref]] = {}
            full = {}
            for entry in entries:
                row = full[entry.row.id] = entry.row
                records[row.id] = draft.on_disk(entry.record), entry.record
                if row.id in wanted_ids:
                    onsets = lookup.onsets_for(row) if row.status == "fail" else []
                    shown = [o for o in onsets if visible is None or o.result_id in visible]
                    wanted[row.id] = Wanted(shown, draft.trusted(entry.files))
            linked = visible is None or trends.worst(rows).id in visible
            planned.append(PlannedRun([full.get(r.id, r) for r in rows], cached, records, linked))
        traces = (
            bytes(series.cache.traces) if series.cache and any(r.cached for r in planned) else b""
        )
        current = draft.files_of("series", series.id) if newest else ()
        return Stretch(series.id, planned, traces, wanted, newest, current)


def _spans(series: Series, newest: bool) -> Iterator[tuple[list[int], set[str], bool]]:
    """For each stretch: the places of its runs, its wanted results, and whether it is the last."""
    places: set[int] = set()
    wanted: set[str] = set()
    count = len(series.runs)
    for at, run in enumerate(series.runs):
        if dirty := {row.id for row in run if row.id in series.dirty}:
            if len(wanted) >= _STRETCH_RESULTS and at < count - CHART_RUNS:
                yield sorted(places), wanted, False
                places, wanted = set(), set()
            start = at if at - 1 in places else max(at - HISTORY_RUNS, 0)
            places.update(range(start, at + 1))
            wanted |= dirty
    if newest:
        places.update(range(max(count - CHART_RUNS, 0), count))
    if places:
        yield sorted(places), wanted, newest
