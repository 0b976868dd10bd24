"""Questions about a stretch of the timeline, answered by opening as few leaves as possible."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from itertools import islice

from valet_docs import times
from valet_docs.analysis import causes, trends
from valet_docs.settings import Settings
from valet_docs.store.catalog import Catalog
from valet_docs.views import Onset, Row

UPSTREAM_REACH = timedelta(hours=24)
# More coinciding failures than this explain nothing, and would make a busy site slow.
_ONSETS_CONSIDERED = 12
_LEAVES_AT_ONCE = 4
_AFTER_ANY_RUN = "~"


class Lookup:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self._catalog = catalog
        self._timeline = catalog.timeline
        self._feeds = settings.feeds
        self._series_in: dict[int, dict[str, list[Row]]] = {}
        self._onsets_in: dict[int, list[Onset]] = {}

    def rows_around(
        self, group_id: str, series_id: str, first: str, last: str, before: int, after: int
    ) -> Iterator[Row]:
        """A series' rows from run `first` to run `last`, and at least so many runs either side."""
        places = sorted(self._timeline.changed.union(self._group_places.get(group_id, ())))
        start = bisect_left(places, self._timeline.place(first))
        end = bisect_right(places, self._timeline.place(last))
        self._timeline.fetch(places[start:end])
        inside = [row for place in places[start:end] for row in self._series(place, series_id)]
        yield from inside
        before -= len({row.run for row in inside if row.run < first})
        after -= len({row.run for row in inside if row.run > last})
        yield from self._runs(places[:start][::-1], series_id, before)
        yield from self._runs(places[end:], series_id, after)

    def onsets_for(self, row: Row) -> list[Onset]:
        """What began to fail elsewhere shortly before a failed result and may explain it."""
        earliest = times.shift(row.run_time, -UPSTREAM_REACH)
        places = self._places_between(earliest, row.run_time)
        newest_first = (
            onset
            for place in reversed(places)
            for onset in reversed(_between(self._onsets(place), earliest, row.run_time))
        )
        return list(islice(self._explaining(row, newest_first), _ONSETS_CONSIDERED))[::-1]

    def explained_by(self, onsets: Sequence[Onset], skip: set[str]) -> Iterator[Row]:
        """The failed results, other than those to skip, whose causes these onsets bear on."""
        ordered = sorted(onsets, key=lambda onset: onset.run_time)
        places = {
            place
            for time in {onset.run_time for onset in ordered}
            for place in self._places_between(time, times.shift(time, UPSTREAM_REACH))
        }
        self._timeline.fetch(places)
        for place in sorted(places):
            for entry in self._timeline.leaf(place).values():
                row = entry.row
                if row.status == "fail" and row.id not in skip:
                    earliest = times.shift(row.run_time, -UPSTREAM_REACH)
                    if any(self._explaining(row, _between(ordered, earliest, row.run_time))):
                        yield row

    def _explaining(self, row: Row, onsets: Iterable[Onset]) -> Iterator[Onset]:
        columns = frozenset(
            column for failure in row.failures for column in failure.columns or ("",)
        )
        return (
            onset
            for onset in onsets
            if onset.series_id != row.series_id
            and onset.environment == row.scope.environment
            and causes.may_explain(onset, row.asset, columns, self._feeds)
        )

    def _places_between(self, earliest: str, latest: str) -> range:
        place = self._timeline.place
        return range(place(earliest), place(latest + _AFTER_ANY_RUN) + 1)

    def _onsets(self, place: int) -> list[Onset]:
        if place not in self._onsets_in:
            digests = self._catalog.root.digests
            held = None if place in self._timeline.changed or not digests else digests[place].onsets
            if held is None:
                held = trends.onsets(entry.row for entry in self._timeline.leaf(place).values())
            self._onsets_in[place] = held
        return self._onsets_in[place]

    def _runs(self, places: list[int], series_id: str, count: int) -> Iterator[Row]:
        for at, place in enumerate(places):
            if count <= 0:
                return
            if at % _LEAVES_AT_ONCE == 1:
                self._timeline.fetch(places[at : at + _LEAVES_AT_ONCE])
            rows = self._series(place, series_id)
            count -= len({row.run for row in rows})
            yield from rows

    def _series(self, place: int, series_id: str) -> list[Row]:
        if place not in self._series_in:
            by_series = self._series_in[place] = {}
            for entry in self._timeline.leaf(place).values():
                by_series.setdefault(entry.row.series_id, []).append(entry.row)
        return self._series_in[place].get(series_id, [])

    @cached_property
    def _group_places(self) -> dict[str, list[int]]:
        root = self._catalog.root
        places: dict[str, list[int]] = {}
        for place, digest in enumerate(root.digests):
            for slot in digest.tallies[::4]:
                if scope := root.scopes[slot]:
                    places.setdefault(scope.group_id, []).append(place)
        return places


def _between(onsets: Sequence[Onset], earliest: str, latest: str) -> Sequence[Onset]:
    start = bisect_left(onsets, earliest, key=lambda onset: onset.run_time)
    return onsets[start : bisect_right(onsets, latest, key=lambda onset: onset.run_time)]
