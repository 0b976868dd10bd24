"""The append-only log of what was removed or changed."""

import re
from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from valet_docs import privacy, times
from valet_docs.pipeline.revision import Revision
from valet_docs.store.format import Root
from valet_docs.views import LogEntry, Scope

Action = Literal["prune", "comment_edit", "comment_delete", "mask"]

_WITHHELD = "Withheld in this view"
_WORD = r"[^\W_]+"


def record(
    revision: Revision, actor: str, action: Action, text: str, reason: str, scope: Scope | None
) -> None:
    reason = privacy.scrub(reason.encode(errors="replace").decode().strip())
    revision.draft.root.log.append(LogEntry(times.now(), actor, action, text, reason, scope))
    revision.draft.revised = True


def excerpt(root: Root, concerns_us: Callable[[Scope], bool]) -> list[LogEntry]:
    """The lines for a narrower audience, without any author or reason that names the others."""
    names: dict[bool, set[str]] = {True: set(), False: set()}
    for scope in filter(None, (*root.scopes, *(entry.scope for entry in root.log))):
        names[concerns_us(scope)] |= {scope.rule_group, scope.workspace, scope.team}
    for group in root.groups.values():
        for series in group.state.series:
            names[concerns_us(series.latest.scope)] |= {series.latest.suite, series.latest.asset}
    others = set(map(_words, names[False])) - set(map(_words, (*names[True], "")))

    def discreet(text: str) -> str:
        words = _words(text)
        return _WITHHELD if any(name in words for name in others) else text

    return [
        replace(
            entry,
            actor=discreet(entry.actor),
            # The reason for a site-wide change may be about anyone, named or not.
            reason=entry.reason and (discreet(entry.reason) if entry.scope else _WITHHELD),
        )
        for entry in root.log
        if entry.scope is None or concerns_us(entry.scope)
    ]


def _words(text: str) -> str:
    """So that "Team Blue" is found in "lead@team-blue.example", but "ops" is not in "stops"."""
    return f" {' '.join(re.findall(_WORD, text.casefold()))} "
