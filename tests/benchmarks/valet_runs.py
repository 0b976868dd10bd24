"""Generated valet input for the benchmarks: one very large run, and a store of small ones."""

import json
from collections import Counter
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from random import Random

from example_site.generate.valet_rules import Rule
from tests.support.valet_folders import (
    RULES,
    STARTED,
    edit,
    go_json,
    order,
    part_path,
    seal,
    to_parquet,
    write_run,
)

PART_BYTES = 128 << 20
PIPELINES = 10
LATE_ISSUES = 12
LATE_RULE = Rule("ORDER_ID_FORMAT", "order_id", "matches_pattern", {"pattern": "^ORD-"})

# The cells that spoil a row, with "#" for its number.
_FLAWS = [
    {"email": "shopper#.example.com"},
    {"email": "shopper#.example.com", "quantity": "-1"},
    {"country": "ATLANTIS-#"},
    {"country": "ATLANTIS-#", "quantity": "0"},
]
_LATE_FLAW = {"order_id": "LOST-#"}


def write_large_run(folder, issues, format):
    """Write a run below `folder` and return its path. `LATE_RULE` fails only in the last rows.

    One row of each sort is judged, and its lines are then repeated under new row numbers.
    """
    rows = [order("#", **flaws) for flaws in (*_FLAWS, _LATE_FLAW)]
    run = write_run(Path(folder), rows, [*RULES, LATE_RULE], name="Large orders")
    *early, late = _patterns(run)
    parts = {kind: _Parts(run, kind) for kind in ("issues", "warn", "error")}
    buckets, failures = Counter(), Counter()
    patterns = cycle(early)
    number = 0
    while issues:
        number += 1
        # The first pattern has a single issue, so it can land exactly on the late rows.
        spare = issues - LATE_ISSUES
        bucket, codes, texts = next(patterns) if spare > 1 else early[0] if spare == 1 else late
        for kind, text in texts.items():
            parts[kind].write(text.replace(b"#", b"%d" % number))
        buckets[bucket] += 1
        failures.update(codes)
        issues -= len(codes)
    for each in parts.values():
        each.close()
    _recount(run, buckets, failures)
    if format == "parquet":
        to_parquet(run)
    seal(run)
    return run


def write_history(folder, runs):
    """Write daily runs of several pipelines, a quarter on dirty data, and return their paths."""
    random = Random(1)
    written = []
    for index in range(runs):
        day, pipeline = divmod(index, PIPELINES)
        dirt = 0.1 if random.random() < 0.25 else 0
        rows = [
            order(number, **(random.choice(_FLAWS) if random.random() < dirt else {}))
            for number in range(random.randint(40, 60))
        ]
        parent = Path(folder) / f"pipeline-{pipeline}"
        started = STARTED + timedelta(days=day, minutes=pipeline)
        written.append(write_run(parent, rows, name=f"Pipeline {pipeline}", started=started))
    return written


class _Parts:
    """Writes a kind's parts over its small one, starting a new part where valet would."""

    def __init__(self, run, kind):
        (path,) = (run / kind).iterdir()
        self.format = path.suffix[1:]
        self.header = path.read_bytes().splitlines(True)[0] if self.format == "csv" else b""
        path.unlink()
        self.run, self.kind = run, kind
        self.file, self.number, self.size = None, 0, PART_BYTES

    def write(self, text):
        if self.size >= PART_BYTES:
            self.close()
            self.number += 1
            self.file = part_path(self.run, self.kind, self.number, self.format).open("wb")
            self.size = self.file.write(self.header)
        self.size += self.file.write(text)

    def close(self):
        if self.file:
            self.file.close()


def _patterns(run):
    """Each row's bucket, failing codes and lines by kind, with "#" for its number."""
    issues = [json.loads(line) for line in next(run.glob("issues/*")).read_bytes().splitlines()]
    anywhere = dict.fromkeys(("row", "global_row", "line"), "#")
    patterns = {}
    for path in run.glob("*/*.csv"):
        for line in path.read_bytes().splitlines()[1:]:
            cells, _, number = line.rsplit(b",", 2)
            own = [issue for issue in issues if issue["global_row"] == int(number)]
            lines = b"".join(go_json(issue | anywhere) for issue in own).replace(b'"#"', b"#")
            bucket = path.parent.name
            texts = {"issues": lines, bucket: cells + b",#,#\n"}
            patterns[int(number)] = bucket, [issue["code"] for issue in own], texts
    return [patterns[number] for number in sorted(patterns)]


def _recount(run, buckets, failures):
    total = buckets.total()
    counts = {"total": total, "pass": 0, "warn": buckets["warn"], "error": buckets["error"]}

    def cover(document):
        document["coverage"] |= {"value_rows": total, "accounted_rows": total}
        for coverage in document["rule_coverage"].values():
            coverage["value_rows"] = total
        for bucket in ("warn", "error"):
            document["row_output"][bucket]["emitted"] = buckets[bucket]

    def summarise(summary):
        cover(summary)
        summary["rule_counts"] = {code: failures[code] for code in summary["rule_counts"]}
        summary |= counts | {"rows_scanned": total}

    edit(run / "summary.json", summarise)
    edit(run / "manifest.json", lambda manifest: (cover(manifest), manifest.update(counts=counts)))
