"""Whose results a partial site takes."""

from msgspec import Struct

from valet_docs.store.format import Selection
from valet_docs.views import SHARED_TEAM, Scope


class Audience(Struct, frozen=True):
    selections: tuple[Selection, ...] = ()  # none means everyone
    # A job that names no audience may be the team's own, whose results name no owner either.
    takes_unowned: bool = False

    def takes(self, scope: Scope) -> bool:
        return not self.selections or any(_takes(wanted, scope) for wanted in self.selections)

    def in_words(self) -> str:
        return "; ".join(map(_in_words, self.selections))


def is_unowned(scope: Scope) -> bool:
    return not (scope.workspace or scope.team)


def _takes(wanted: Selection, scope: Scope) -> bool:
    """A team's site holds its own results and those that its workspace shares."""
    if wanted.workspace and not scope.in_workspace(wanted.workspace):
        return False
    shared = bool(wanted.workspace) and scope.in_team(SHARED_TEAM)
    return not wanted.team or shared or scope.in_team(wanted.team)


def _in_words(selection: Selection) -> str:
    if not selection.team:
        return f"the workspace {selection.workspace}"
    if not selection.workspace:
        return f"the team {selection.team}"
    shared = f"what the workspace {selection.workspace} shares"
    return shared if selection.team == SHARED_TEAM else f"the team {selection.team} and {shared}"
