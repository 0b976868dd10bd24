"""Adding up results by run, workspace and team, for pages and JSON alike."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from valet_docs.model import Status
from valet_docs.views import SHARED_TEAM, Row, Scope, Tally

NO_WORKSPACE = "no_workspace"


class Run(NamedTuple):
    rows: list[Row]

    @property
    def tally(self) -> Tally:
        statuses = [row.status for row in self.rows]
        return Tally(
            statuses.count("pass"), statuses.count("fail"), statuses.count("not_evaluated")
        )

    @property
    def status(self) -> Status:
        tally = self.tally
        return "fail" if tally.failed else "not_evaluated" if tally.not_evaluated else "pass"

    @property
    def checks(self) -> int:
        return sum(row.checks for row in self.rows)

    @property
    def passed(self) -> int:
        return sum(row.passed for row in self.rows)


def runs(rows: Iterable[Row]) -> list[Run]:
    by_run: dict[str, list[Row]] = {}
    for row in rows:
        by_run.setdefault(row.run, []).append(row)
    return [Run(members) for members in by_run.values()]


def add(tallies: Iterable[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.passed += tally.passed
        total.failed += tally.failed
        total.not_evaluated += tally.not_evaluated
    return total


def roll_up(
    tallies: Iterable[tuple[Scope, Tally]], name_of: Callable[[Scope], str]
) -> dict[str, Tally]:
    named: dict[str, list[Tally]] = {}
    for scope, tally in tallies:
        named.setdefault(name_of(scope), []).append(tally)
    return {name: add(named[name]) for name in sorted(named)}


def workspace_of(scope: Scope) -> str:
    return scope.workspace or scope.workspace_key or NO_WORKSPACE


def team_of(scope: Scope) -> str:
    return scope.team or scope.team_key or SHARED_TEAM


def is_owned(scope: Scope) -> bool:
    """Whether a result belongs to a workspace or a team, so that the site has roll-ups."""
    return bool(scope.workspace or scope.workspace_key or scope.team or scope.team_key)


def places_in_use(scopes: list[Scope]) -> list[str]:
    """Which of environment, workspace and team any result has, and so are worth a filter."""
    return [
        place
        for place in ("environment", "workspace", "team")
        if any(getattr(scope, place) for scope in scopes)
    ]
