"""Choosing results from a site: the filters that `list`, `export` and `snapshot` share."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import TypedDict

from msgspec import Struct

from valet_docs import times
from valet_docs.analysis import trends
from valet_docs.errors import ValetDocsError
from valet_docs.model import Status
from valet_docs.render.totals import NO_WORKSPACE
from valet_docs.store.catalog import Catalog
from valet_docs.store.format import Entry
from valet_docs.views import Row, Scope, Tally

_STATUSES: dict[str, Status] = {
    "pass": "pass",
    "passed": "pass",
    "fail": "fail",
    "failed": "fail",
    "not_evaluated": "not_evaluated",
}
_LEAVES_AT_ONCE = 8


class FilterOptions(TypedDict, total=False):
    status: str  # pass or fail; an unknown value is no filter
    environment: str
    rule_group: str  # a name or an id
    checkpoint: str
    start_date: str | date  # inclusive; UTC unless it says otherwise
    end_date: str | date  # inclusive; a bare date covers its whole day
    since: str  # a length of time such as "7d", or a date
    workspace: str
    team: str
    query: str  # words in the group, suite, asset, batch, or a failing check or its column


class Filters(Struct, frozen=True):
    status: str = ""
    environment: str = ""
    rule_group: str = ""
    checkpoint: str = ""
    workspace: str = ""
    team: str = ""
    start: str = ""
    end: str = ""
    words: tuple[str, ...] = ()

    @classmethod
    def of(cls, options: FilterOptions) -> "Filters":
        if unknown := options.keys() - FilterOptions.__annotations__.keys():
            raise TypeError(f"unknown filter {min(unknown)!r}")
        given = {name: str(value or "").strip() for name, value in options.items()}
        names = ("environment", "rule_group", "checkpoint", "workspace", "team")
        return cls(
            status=_STATUSES.get(given.get("status", "").lower(), ""),
            start=max(_bound(given.get("start_date", "")), _since(given.get("since", ""))),
            end=_bound(given.get("end_date", ""), whole_day=True),
            words=tuple(given.get("query", "").casefold().split()),
            **{name: given.get(name, "") for name in names},
        )

    def takes_scope(self, scope: Scope) -> bool:
        ownerless = self.workspace == NO_WORKSPACE and not scope.workspace
        return (
            (not self.environment or self.environment.casefold() == scope.environment.casefold())
            and (not self.rule_group or scope.in_group(self.rule_group))
            and (not self.checkpoint or scope.in_checkpoint(self.checkpoint))
            and (not self.workspace or ownerless or scope.in_workspace(self.workspace))
            and (not self.team or scope.in_team(self.team))
        )

    def takes_run(self, row: Row) -> bool:
        """Everything but the scope."""
        return (
            self.status in ("", row.status)
            and self.start <= row.run_time <= (self.end or row.run_time)
            and (not self.words or all(map(_searchable(row).__contains__, self.words)))
        )


class Matches:
    """The results that pass some filters. Leaves are opened only where digests cannot answer."""

    def __init__(self, catalog: Catalog, filters: Filters) -> None:
        self._catalog = catalog
        self._filters = filters
        self._scopes = {s for s in catalog.root.scopes if s and filters.takes_scope(s)}
        digests = catalog.root.digests
        self._places = [
            place
            for place in catalog.places_with(self._scopes.__contains__)
            if digests[place].last_time >= filters.start
            and digests[place].first_time <= (filters.end or digests[place].first_time)
        ]

    def newest_first(self, before: str = "") -> Iterator[Entry]:
        """`before` is a timeline key."""
        timeline = self._catalog.timeline
        last = timeline.place(before) if before else len(timeline.leaves)
        places = (place for place in reversed(self._places) if place <= last)
        waiting = [place for place in places if not self._filters.status or self._tallies(place)]
        for at, place in enumerate(waiting):
            if at % _LEAVES_AT_ONCE == 2:  # most pages end within two leaves
                timeline.fetch(waiting[at : at + _LEAVES_AT_ONCE])
            for key, entry in reversed(timeline.leaf(place).items()):
                if (not before or key < before) and self._takes(entry.row):
                    yield entry

    def tallies(self) -> list[tuple[Scope, Tally]]:
        filters = self._filters
        digests, timeline = self._catalog.root.digests, self._catalog.timeline
        partly = {
            place
            for place in self._places
            if filters.words
            or digests[place].first_time < filters.start
            or digests[place].last_time > (filters.end or digests[place].last_time)
        }
        timeline.fetch(partly)
        rows = (entry.row for place in partly for entry in timeline.leaf(place).values())
        parts = list(trends.tallies(filter(self._takes, rows)).items())
        parts += self._tallies(*(place for place in self._places if place not in partly))
        return trends.add_up(parts)

    def _takes(self, row: Row) -> bool:
        return row.scope in self._scopes and self._filters.takes_run(row)

    def _tallies(self, *places: int) -> list[tuple[Scope, Tally]]:
        """What whole leaves hold of the wanted scopes and status."""
        status = self._filters.status
        found = (
            (scope, tally.only(status) if status else tally)
            for scope, tally in self._catalog.tallies(*places)
            if scope in self._scopes
        )
        return [(scope, tally) for scope, tally in found if tally.count]


def _searchable(row: Row) -> str:
    failing = (text for f in row.failures for text in (f.sentence, f.name, *f.columns))
    return "\n".join((row.scope.rule_group, row.suite, row.asset, row.batch, *failing)).casefold()


def _bound(text: str, whole_day: bool = False) -> str:
    if not text:
        return ""
    try:
        stamp = times.parse(text.upper())
    except ValueError:
        raise ValetDocsError(
            f"{text!r} is not a date. Write it like 2026-03-12 or 2026-03-12T02:30:00Z."
        ) from None
    is_bare = re.fullmatch(r"\d{4}-?\d\d-?\d\d", text)
    return f"{stamp[:10]}T23:59:59.999999Z" if whole_day and is_bare else stamp


def _since(text: str) -> str:
    """A date, or a length of time before now."""
    if not text[-1:].isalpha() or text[-1] in "zZ":
        return _bound(text)
    try:
        return times.shift(times.now(), -timedelta(seconds=trends.cadence_seconds(text)))
    except ValueError:
        raise ValetDocsError(
            f"{text!r} is neither a length of time, such as 90m, 24h, 7d or 4w, nor a date."
        ) from None


def moment(text: str | date) -> str:
    """The stamp for a date, or for a length of time before now."""
    return _since(str(text).strip())
