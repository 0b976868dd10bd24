"""A result's checks in reading order."""

from typing import NamedTuple

from valet_docs.model import Check
from valet_docs.render.rules import Face, face_of
from valet_docs.settings import KnownFailure
from valet_docs.views import CheckHistory, ResultView

# A plain tuple, since one is made for every check and a named one is slow to make.
Entry = tuple[Check, Face, CheckHistory, KnownFailure | None]


class Arranged(NamedTuple):
    trouble: list[Entry]  # worst first
    unevaluated: list[Entry]
    passing: list[Entry]  # in their author's order


def arrange(view: ResultView) -> Arranged:
    trouble, unevaluated, passing = arranged = Arranged([], [], [])
    places = {"pass": passing, "not_evaluated": unevaluated}
    for check, history in zip(view.result.checks, view.histories, strict=True):
        face = face_of(check.rule)
        places.get(check.status, trouble).append((check, face, history, view.known.get(face.id)))
    rank = {failure.id: place for place, failure in enumerate(view.row.failures)}
    trouble.sort(key=lambda entry: rank.get(entry[1].id, len(rank)))
    return arranged


def sentences_of(entries: list[Entry]) -> dict[str, str]:
    return {face.id: face.headline for _, face, _, _ in entries}
