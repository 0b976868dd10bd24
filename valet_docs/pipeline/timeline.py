"""The root's account of the timeline: digests of its leaves, and the view of the whole site."""

from datetime import timedelta
from itertools import groupby

from valet_docs import times
from valet_docs.analysis import trends
from valet_docs.pipeline.jobs import shard_name
from valet_docs.store.catalog import Catalog
from valet_docs.store.format import Digest, Entry
from valet_docs.views import Row, Scope, Shard, SiteView

Settled = list[int | dict[str, Entry]]

_FIRST_PAGE = 50
_EVENTS = 50
# Onsets this recent stay in the root, so that adding a result opens no leaf to find them.
_ONSETS_AT_HAND = timedelta(hours=48)


def summarise(catalog: Catalog, settled: Settled) -> None:
    """Bring the root's digests, scopes and events up to date with a settled timeline."""
    root = catalog.root
    slots = {scope: slot for slot, scope in enumerate(root.scopes) if scope}
    free = [slot for slot, scope in enumerate(root.scopes) if not scope]

    def slot_of(scope: Scope) -> int:
        if scope not in slots:
            slots[scope] = free.pop() if free else len(root.scopes)
            root.scopes[slots[scope] : slots[scope] + 1] = [scope]
        return slots[scope]

    digests, events = [], {}
    for at, piece in enumerate(settled):
        if isinstance(piece, int):
            digests.append(root.digests[piece])
            continue
        rows = _rows(catalog, piece)
        events[at] = trends.events(rows)
        flat = [
            number
            for scope, tally in trends.tallies(rows).items()
            for number in (slot_of(scope), tally.passed, tally.failed, tally.not_evaluated)
        ]
        span = rows[0].run_time, rows[-1].run_time
        digests.append(Digest(*span, flat, len(events[at]), trends.onsets(rows)))
    root.events = _latest_events(catalog, settled, events)
    root.digests = digests
    used = {slot for digest in digests for slot in digest.tallies[::4]}
    root.scopes = [scope if slot in used else None for slot, scope in enumerate(root.scopes)]
    horizon = times.shift(digests[-1].last_time, -_ONSETS_AT_HAND) if digests else ""
    for digest in digests:
        if digest.onsets and digest.last_time < horizon:
            digest.onsets = None


def site_view(catalog: Catalog, settled: Settled) -> SiteView:
    """Call after `summarise`, once the root holds the new leaves."""
    root = catalog.root
    shards = []
    for place, (leaf, digest) in enumerate(zip(root.timeline, root.digests, strict=True)):
        name = shard_name(leaf.first)
        shards.append(Shard(name, digest.first_time, digest.last_time, catalog.tallies(place)))
    totals = trends.add_up(part for shard in shards for part in shard.tallies)
    newest: list[Row] = []
    rows = (row for piece in reversed(settled) for row in reversed(_rows(catalog, piece)))
    for _, run in groupby(rows, lambda row: row.run):
        newest += run
        if len(newest) >= _FIRST_PAGE:
            break
    groups = [root.groups[group_id].state for group_id in sorted(root.groups)]
    return SiteView(groups, shards, totals, newest, root.events, root.log)


def _rows(catalog: Catalog, piece: int | dict[str, Entry]) -> list[Row]:
    entries = catalog.timeline.leaf(piece) if isinstance(piece, int) else piece
    return [entry.row for entry in entries.values()]


def _latest_events(catalog: Catalog, settled: Settled, fresh: dict[int, list[Row]]) -> list[Row]:
    root = catalog.root
    held: dict[int, list[Row]] = {}
    for row in root.events:
        held.setdefault(catalog.timeline.place(row.run), []).append(row)
    latest: list[Row] = []
    for at in reversed(range(len(settled))):
        piece, room = settled[at], _EVENTS - len(latest)
        if not isinstance(piece, int):
            found = fresh[at][::-1]
        else:
            found = held.get(piece, [])
            if len(found) < min(room, root.digests[piece].events):
                found = trends.events(_rows(catalog, piece))[::-1]
        latest += found[:room]
    return latest
