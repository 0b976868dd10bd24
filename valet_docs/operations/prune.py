"""`prune`: remove results for good."""

import time
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct

from valet_docs import times, wording
from valet_docs.errors import ValetDocsError
from valet_docs.files import Address
from valet_docs.operations import log
from valet_docs.operations.actors import actor
from valet_docs.operations.amending import amend
from valet_docs.operations.filters import Filters, Matches, moment
from valet_docs.operations.summaries import FileCounts, PruneCounts, PrunedResult, PruneSummary
from valet_docs.pipeline.revision import Revision
from valet_docs.progress import Reporter
from valet_docs.store.catalog import Catalog
from valet_docs.store.format import Entry
from valet_docs.views import Row, Scope

# The log is read by every build, so a prune of more rule groups than this is logged by team.
_GROUPS_LOGGED = 20


class _Policy(Struct, frozen=True):
    before: str
    keep: int | None
    ids: Sequence[str]
    rule_group: str

    def choose(self, catalog: Catalog) -> list[Entry]:
        filters = Filters(rule_group=self.rule_group)
        if self.rule_group and not catalog.places_with(filters.takes_scope):
            raise ValetDocsError(f"The site has no rule group {self.rule_group!r}.")
        if not self.ids:
            return list(self._expired(catalog))
        # A retried job finds its work already done, which is no error.
        named = (
            catalog.require(one) for one in dict.fromkeys(self.ids) if not catalog.is_pruned(one)
        )
        return [entry for entry in named if filters.takes_scope(entry.row.scope)]

    def _expired(self, catalog: Catalog) -> Iterator[Entry]:
        filters = Filters(rule_group=self.rule_group, end="" if self.keep else self.before)
        kept: dict[str, set[str]] = {}
        for entry in Matches(catalog, filters).newest_first():
            row = entry.row
            runs = kept.setdefault(row.scope.group_id, set())
            if row.run in runs or len(runs) < (self.keep or 0):
                runs.add(row.run)
            elif not self.before or row.run_time < self.before:
                yield entry


def prune(
    site: Address,
    *,
    before: str | date = "",
    keep: int | None = None,
    ids: Sequence[str] = (),
    rule_group: str = "",
    reason: str = "",
    author: str | None = None,
    dry_run: bool = False,
    config: Address | None = None,
    theme: Address | None = None,
    reporter: Reporter | None = None,
) -> PruneSummary:
    """Remove the results named by `ids`, or those that ran `before` a date, or those beyond the
    newest `keep` runs of each rule group. Given both of those, a result must meet both to go.
    """
    started = time.monotonic()
    policy = _Policy(moment(before), keep, [ids] if isinstance(ids, str) else ids, rule_group)
    if bool(policy.ids) == bool(policy.before or keep is not None):
        raise ValetDocsError(
            "Say what to prune: either --id, or --before, --keep or both of those."
        )
    if keep is not None and (keep < 0 or not (keep or rule_group or policy.before)):
        raise ValetDocsError("--keep must be 1 or more, or 0 together with --rule-group.")
    who = actor(author)

    def change(revision: Revision) -> tuple[list[Row], int]:
        total, entries = revision.catalog.total, policy.choose(revision.catalog)
        for entry in entries:
            revision.prune(entry)
        rows = [entry.row for entry in entries]
        for scope, gone in _by_owner(rows).items():
            log.record(revision, who, "prune", _account(scope, gone), reason, scope)
        return rows, total - len(rows)

    done = amend(site, change, config, theme, reporter, dry_run)
    rows, left = done.value
    return PruneSummary(
        PruneCounts(len(rows), left),
        FileCounts(len(done.written), len(done.deleted)),
        [PrunedResult(row.id, row.scope.rule_group, times.iso(row.run_time)) for row in rows],
        dry_run,
        round(time.monotonic() - started, 3),
    )


def _by_owner(rows: list[Row]) -> dict[Scope, list[Row]]:
    """Logged apart, so that a snapshot can show its own gaps and nobody else's."""
    few = len({row.scope.group_id for row in rows}) <= _GROUPS_LOGGED
    parts: dict[Scope, list[Row]] = {}
    for row in rows:
        own = row.scope
        scope = own if few else Scope("", "", workspace=own.workspace, team=own.team)
        parts.setdefault(scope, []).append(row)
    return parts


def _account(scope: Scope, rows: list[Row]) -> str:
    run_times = sorted(row.run_time for row in rows)
    first, last = wording.when(run_times[0]), wording.when(run_times[-1])
    what = f"result {rows[0].id}" if len(rows) == 1 else wording.plural(len(rows), "result")
    whose = scope.rule_group or scope.team or scope.workspace or "several rule groups"
    place = f" in {scope.environment}" if scope.environment else ""
    span = f"at {first}" if first == last else f"from {first} to {last}"
    return f"Pruned {what} of {whose}{place}, run {span}."
