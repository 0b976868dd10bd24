"""Times as programs, databases and spreadsheets spell them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime

from valet_docs import times
from valet_docs.errors import InputError
from valet_docs.readers.fields import text, wrong_type

_EPOCH = r"[0-9]{10}(?P<milliseconds>[0-9]{3})?(\.[0-9]+)?"
_CLOCK = (
    r"(?i)T?(?P<hour>\d\d?)(?P<rest>:\d\d(:\d\d([.,]\d+)?)?) ?(?P<half>[ap]m)?"
    r" ?(UTC|GMT|Z)? ?(?P<offset>[+-]\d\d(:?\d\d)?)?"
)
_WEEKDAY_OR_ORDINAL = r"(?i)\b(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bat\b"
_DAY_FORMATS = ("%Y %m %d", "%d %m %Y", "%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%Y %b %d")
_FIX = "write it like 2026-03-12T02:30:00Z"


def read_time(value: object, field: str) -> str:
    """The stamp for a time, or "" where there is none. A time with no zone is UTC."""
    if value is None:
        return ""
    if isinstance(value, bool | list | dict):
        raise wrong_type(field, "a time", value)
    spelled = text(value).strip()
    if not spelled:
        return ""
    found = _readings(spelled)
    if len(found) == 1:
        return found.pop()
    fault = "could have the day or the month first" if found else "is not a time that can be read"
    raise InputError(f"{field} {spelled[:40]!r} {fault}; {_FIX}")


def recorded_time(value: object) -> str:
    """The stamp for a value that need not be a time at all, such as an old run id."""
    try:
        return times.parse(text(value))
    except ValueError:
        return ""


def from_epoch(seconds: float) -> str:
    return times.stamp(datetime.fromtimestamp(seconds, UTC))


def _readings(spelled: str) -> set[str]:
    """Every instant that the text could mean."""
    if epoch := re.fullmatch(_EPOCH, spelled):
        return {from_epoch(float(spelled) / (1000 if epoch["milliseconds"] else 1))}
    if stamp := recorded_time(spelled):
        return {stamp}
    day, clock = " ".join(spelled[:100].split()), "00:00"
    if found := re.search(_CLOCK, day):
        hour = int(found["hour"])
        if found["half"]:
            hour = hour % 12 + (12 if found["half"].lower() == "pm" else 0)
        clock = f"{hour:02}{found['rest']}{found['offset'] or ''}"
        day = f"{day[: found.start()]} {day[found.end() :]}"
    return {recorded_time(f"{each}T{clock}") for each in _days(day)} - {""}


def _days(spelled: str) -> set[date]:
    words = " ".join(re.findall(r"\w+", re.sub(_WEEKDAY_OR_ORDINAL, "", spelled)))
    words = words.removesuffix(" UTC")
    # Nobody who writes 12.03.2026 puts the month first.
    formats = _DAY_FORMATS if "." in spelled else (*_DAY_FORMATS, "%m %d %Y")
    days = set()
    for form in formats:
        with suppress(ValueError):
            days.add(datetime.strptime(words, form).date())
    return days
