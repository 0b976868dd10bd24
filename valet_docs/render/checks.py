"""A result's checks in reading order."""

from typing import NamedTuple

from valet_docs.model import Check
from valet_docs.render.rules import Face, face_of
from valet_docs.settings import KnownFailure
from valet_docs.views import CheckHistory, ResultView

_ORDER = {"fail": 0, "error": 1, "warn": 2, "not_evaluated": 3}


class Entry(NamedTuple):
    check: Check
    face: Face
    history: CheckHistory
    known: KnownFailure | None


def arrange(view: ResultView) -> tuple[list[Entry], list[Entry]]:
    """The checks that did not pass, worst first, and those that did, in their author's order."""
    trouble: list[Entry] = []
    passing: list[Entry] = []
    for check, history in zip(view.result.checks, view.histories, strict=True):
        face = face_of(check.rule)
        entry = Entry(check, face, history, view.known.get(face.id))
        (passing if check.status == "pass" else trouble).append(entry)
    rank = {failure.id: place for place, failure in enumerate(view.row.failures)}
    trouble.sort(key=lambda e: (rank.get(e.face.id, len(rank)), _ORDER[e.check.status]))
    return trouble, passing


def sentences_of(entries: list[Entry]) -> dict[str, str]:
    return {entry.face.id: entry.face.headline for entry in entries}
