"""A result's checks in reading order."""

from typing import NamedTuple

from valet_docs.model import Check
from valet_docs.render.rules import Face, face_of
from valet_docs.settings import KnownFailure
from valet_docs.views import CheckHistory, ResultView


class Entry(NamedTuple):
    check: Check
    face: Face
    history: CheckHistory
    known: KnownFailure | None


class Arranged(NamedTuple):
    trouble: list[Entry]  # worst first
    unevaluated: list[Entry]
    passing: list[Entry]  # in their author's order


def arrange(view: ResultView) -> Arranged:
    trouble, unevaluated, passing = arranged = Arranged([], [], [])
    places = {"pass": passing, "not_evaluated": unevaluated}
    for check, history in zip(view.result.checks, view.histories, strict=True):
        face = face_of(check.rule)
        entry = Entry(check, face, history, view.known.get(face.id))
        places.get(check.status, trouble).append(entry)
    rank = {failure.id: place for place, failure in enumerate(view.row.failures)}
    trouble.sort(key=lambda entry: rank.get(entry.face.id, len(rank)))
    return arranged


def sentences_of(entries: list[Entry]) -> dict[str, str]:
    return {entry.face.id: entry.face.headline for entry in entries}
