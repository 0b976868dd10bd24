"""The append-only log of what was removed or changed."""

from collections.abc import Callable
from typing import Literal

from msgspec.structs import replace

from valet_docs import privacy, times
from valet_docs.pipeline.revision import Revision
from valet_docs.views import LogEntry, Scope

Action = Literal["prune", "comment_edit", "comment_delete", "mask"]


def record(
    revision: Revision, actor: str, action: Action, text: str, reason: str, scope: Scope | None
) -> None:
    reason = privacy.scrub(reason.encode(errors="replace").decode().strip())
    revision.draft.root.log.append(LogEntry(times.now(), actor, action, text, reason, scope))
    revision.draft.revised = True


def excerpt(log: list[LogEntry], concerns_us: Callable[[Scope], bool]) -> list[LogEntry]:
    """The lines for a narrower audience. The reason for a site-wide change may name anyone."""
    return [
        entry if entry.scope or not entry.reason else replace(entry, reason="Withheld in this view")
        for entry in log
        if entry.scope is None or concerns_us(entry.scope)
    ]
