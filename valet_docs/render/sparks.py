"""The geometry of sparklines and history strips. Templates turn it into shapes."""

from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from valet_docs.render.phrases import TONES, tone
from valet_docs.views import HISTORY_RUNS, Point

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
    return _sparkline(tuple([(p.passed, p.checks, tone(p)) for p in points[-HISTORY_RUNS:]]))


def _sparkline(runs: tuple[tuple[int, int, str], ...]) -> Sparkline:
    rates = [passed / checks if checks else float(tone == "pass") for passed, checks, tone in runs]
    scale = (_BOTTOM - _TOP) / max(1 - min(rates, default=1), _LEAST_RANGE)
    heights = [_TOP + round((1 - rate) * scale) for rate in rates]
    last = len(runs) - 1
    corners = []
    marks: dict[str, tuple[str, ...]] = {}
    for place, height in enumerate(heights):
        mood = runs[place][2]
        is_level = 0 < place < last and heights[place - 1] == height == heights[place + 1]
        if is_level and mood == "pass":
            continue
        spot = f"{_RIGHT - (last - place) * _STEP} {height}"
        if not is_level:
            corners.append(spot)
        if mood != "pass" or place == last:
            marks[mood] = (*marks.get(mood, ()), spot)
    passed = sum(run[2] in ("pass", "caveat") for run in runs)
    return Sparkline(" ".join(corners), tuple(marks.items()), len(runs), passed)


@lru_cache(4096)
def strip(letters: str) -> dict[str, list[int]]:
    """For each tone in a check's recent statuses, its places, counted back from the newest."""
    places = sorted((TONES[letter], back) for back, letter in enumerate(reversed(letters)))
    return {
        mood: [back for _, back in group]
        for mood, group in groupby(places, key=lambda place: place[0])
        if mood != "absent"
    }
