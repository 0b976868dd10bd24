"""The story's calendar, and the seeded randomness that hangs on it."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from random import Random
from uuid import NAMESPACE_URL, uuid5

SEED = 1
LENGTH = 30


@dataclass(frozen=True)
class Day:
    date: date
    ago: int  # days before the last one; incidents are placed by this, so they move with --end

    def random(self, topic: str) -> Random:
        """A stream for each topic and day, so that editing one table leaves the others alone."""
        return seeded(f"{topic}/{self.ago}")

    def at(self, start: time) -> datetime:
        """When a job that is scheduled for `start` really began."""
        delay = timedelta(seconds=self.random(start.isoformat()).randrange(90))
        return datetime.combine(self.date, start, UTC) + delay

    def volume(self, topic: str, usual: int) -> int:
        """A day's row count. The shop is quieter at weekends."""
        weekend = self.date.weekday() >= 5
        return round(usual * (0.85 if weekend else 1) * self.random(topic).uniform(0.96, 1.04))


def days_until(end: date) -> list[Day]:
    return [Day(end - timedelta(days=ago), ago) for ago in reversed(range(LENGTH))]


def seeded(topic: str) -> Random:
    return Random(f"{SEED}/{topic}")


def stable_id(*names: object) -> str:
    """Stands in for a random UUID, so that the same command writes the same bytes."""
    return str(uuid5(NAMESPACE_URL, "https://shop.example.com/" + "/".join(map(str, names))))
