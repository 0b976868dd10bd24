"""The append-only log of what was removed or changed."""

from typing import Literal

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
