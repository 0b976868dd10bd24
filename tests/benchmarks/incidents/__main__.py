"""Write incidents: python -m tests.benchmarks.incidents PRODUCER OUT FIRST_SEED COUNT SPLIT.

Each seed draws a table design and a suite, and gives one incident for each cause.
"""

import importlib
import json
import sys
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

import tests.conftest  # noqa: F401  (switches off analytics before a producer is imported)
from tests.benchmarks.incidents import injections, suites, tables

DAYS = 19
ATTEMPTS = 8
DISTRACTORS = (
    *(None, None, None, injections.harmless_rule_edit, injections.namesake_failing),
    *(injections.other_suite_failing, injections.long_standing_failure),
)


class World:
    """One design with one suite, whose incidents share their healthy runs."""

    def __init__(self, producer, design, seed):
        self.design, self.seed = design, seed
        rng = Random(seed)
        first = datetime(2026, 1, 5, rng.randrange(6, 24)) + timedelta(days=rng.randrange(200))
        self.times = [first + timedelta(days=d, seconds=rng.randrange(300)) for d in range(DAYS)]
        self.tables = [tables.healthy(design, time, seed) for time in self.times]
        self.suite = suites.draw(design, self.tables, producer, rng)
        module = importlib.import_module(f"tests.benchmarks.incidents.{producer}")
        self.producer = module.Producer(design, seed)
        self.validated = {}
        self.validate(self.runs(1)[0])

    def runs(self, days):
        return [
            injections.Run(self.design.asset, time, rows, self.suite, list(rows[0]), time)
            for time, rows in zip(self.times[:days], self.tables, strict=False)
        ]

    def validate(self, run):
        key = repr(run)
        if key not in self.validated:
            self.validated[key] = self.producer.validate(run)
        return self.validated[key]

    def incident(self, cause, attempt):
        """The files and label of an incident, or None if no check noticed the injection."""
        rng, producer = Random(f"{self.seed} {cause.__name__} {attempt}"), self.producer
        story = injections.Story(self.design, self.runs(rng.randint(11, DAYS)), rng)
        distractor = rng.choice(DISTRACTORS)
        if distractor is injections.long_standing_failure:
            distractor(story)
        background = self.validate(story.last)[1]
        if cause is injections.bad_segment:
            if not producer.shows_positions:
                return None
            cause(story, by_value=producer.shows_rows and rng.random() < 0.5)
        else:
            cause(story)
        if distractor and not story.spared:
            distractor(story)
        failing = self.validate(story.last)[1] - background
        if cause is not injections.flaky:
            failing -= self.validate(story.runs[-2])[1]
        if not failing:
            return None
        files = {}
        for run in (*story.runs, *story.others):
            files |= self.validate(run)[0]
        quiet = story.last.time.weekday() > 4 and self.design.weekend < 1
        return files, {
            "cause": cause.__name__,
            "run_time": story.last.time.replace(tzinfo=UTC).isoformat(),
            "distractor": distractor.__name__ if distractor else "weekend_dip" if quiet else None,
        }


def main(producer, out, first_seed, count, split):
    designs = tables.HELD_OUT if split == "held-out" else tables.DEVELOPMENT
    labels = []
    for seed in range(int(first_seed), int(first_seed) + int(count)):
        world = World(producer, designs[seed % len(designs)], seed)
        for cause in injections.CAUSES:
            if cause.__name__ in world.producer.lacks:
                continue
            tries = (world.incident(cause, attempt) for attempt in range(ATTEMPTS))
            if found := next(filter(None, tries), None):
                files, label = found
                labels.append({"file": f"{seed}-{cause.__name__}", **label})
                for name, data in files.items():
                    path = Path(out, labels[-1]["file"], name)
                    path.parent.mkdir(parents=True, exist_ok=True)
                    path.write_bytes(data)
    Path(out, "labels.json").write_text(json.dumps(labels, indent=1))


if __name__ == "__main__":
    main(*sys.argv[1:])
