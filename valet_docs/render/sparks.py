"""The geometry of sparklines and history strips. Templates turn it into shapes."""

from itertools import groupby
from typing import NamedTuple

from valet_docs.render.phrases import TONES, tone
from valet_docs.views import ABSENT, HISTORY_RUNS, Point

_STEP = 5
_RIGHT = 4 + _STEP * (HISTORY_RUNS - 1)
_TOP, _BOTTOM = 4, 22
# The scale stretches to the lowest rate, but never so far that a blip looks like a collapse.
_LEAST_RANGE = 0.2


class Sparkline(NamedTuple):
    """Pass rate by run in a box of 153 by 28, with the newest run at the right."""

    line: str  # the points of a polyline
    marks: tuple[tuple[str, tuple[str, ...]], ...]  # a tone, and the spots of its runs
    runs: int
    passed: int


def sparkline(points: list[Point]) -> Sparkline:
    points = points[-HISTORY_RUNS:]
    moods = [point.status if not point.caveats else tone(point) for point in points]
    rates = [
        point.passed / point.checks if point.checks else float(mood == "pass")
        for point, mood in zip(points, moods, strict=True)
    ]
    scale = (_BOTTOM - _TOP) / max(1 - min(rates, default=1), _LEAST_RANGE)
    heights = [_TOP if rate == 1 else _TOP + round((1 - rate) * scale) for rate in rates]
    last = len(points) - 1
    corners = []
    marks: dict[str, tuple[str, ...]] = {}
    for place, mood in enumerate(moods):
        height = heights[place]
        is_level = 0 < place < last and heights[place - 1] == height == heights[place + 1]
        if is_level and mood == "pass":
            continue
        spot = f"{_RIGHT - (last - place) * _STEP} {height}"
        if not is_level:
            corners.append(spot)
        if mood != "pass" or place == last:
            marks[mood] = (*marks.get(mood, ()), spot)
    passed = moods.count("pass") + moods.count("caveat")
    return Sparkline(" ".join(corners), tuple(marks.items()), len(points), passed)


def spans(letters: str, slots: int) -> list[tuple[str, list[tuple[int, int]]]]:
    """For each tone in a check's statuses, the first slot and length of each stretch of it."""
    found: dict[str, list[tuple[int, int]]] = {}
    start = slots - len(letters)
    for letter, stretch in groupby(letters):
        length = len(list(stretch))
        if letter != ABSENT:
            found.setdefault(TONES[letter], []).append((start, length))
        start += length
    return list(found.items())
