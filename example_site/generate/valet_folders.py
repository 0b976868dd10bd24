"""Writes a run folder in valet's report version 2: CSV buckets, `failures` output mode."""

import csv
import hashlib
import io
import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from example_site.generate.days import seeded
from example_site.generate.valet_rules import (
    DatasetRule,
    Outcome,
    Record,
    Rule,
    Run,
    judge,
    measure,
)

Document = dict[str, Any]

OUTPUT = "s3://example-shop-quality/valet"
VERSION = {"report_version": 2}
NULL = "\\N"
PROVENANCE = {"source": "utf8", "source_ordinal": "uint64", "row": "uint64", "global_row": "uint64"}
GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&"}


def write(run: Run, parent: Path) -> None:
    random = seeded(f"{run.name}/{run.started}")
    run_id = f"{run.started:%Y%m%dT%H%M%SZ}-{random.getrandbits(128):032x}"
    uri = f"{OUTPUT}/{run.folder}/{run_id}"
    stamp = VERSION | {"run_id": run_id}

    def save(name: str, content: bytes, count: int) -> Document:
        path = parent / run.folder / run_id / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        digest = hashlib.sha256(content).hexdigest()
        return {"uri": f"{uri}/{name}", "size": len(content), "sha256": digest, "count": count}

    def save_json(name: str, documents: list[Document]) -> Document:
        lines = (json.dumps(each, separators=(",", ":")) + "\n" for each in documents)
        return save(name, "".join(lines).translate(GO_ESCAPES).encode(), len(documents))

    records = judge(run)
    measured = [measure(rule, records) for rule in run.dataset_rules]
    dataset_issues = [
        _issue(rule.code, "error", "dataset", rule.column, result["reason"])
        for rule, result in zip(run.dataset_rules, measured, strict=True)
        if result["status"] == "fail"
    ]
    issues = [issue for record in records for issue in _row_issues(record, run.rules)]
    rejects = [_reject(record, run) for record in records if record.ingest_issues]

    parts = []
    for kind in ("warn", "error"):
        if rows := [record for record in records if record.bucket == kind]:
            ref = save(f"{kind}/part-000001.csv", _bucket(rows, run), len(rows))
            parts.append(VERSION | ref | {"kind": kind, "format": "csv"})
    for kind, entries in [("issues", issues + dataset_issues), ("rejects", rejects)]:
        if entries:
            ref = save_json(f"{kind}/part-000001.ndjson", [stamp | entry for entry in entries])
            parts.append(VERSION | ref | {"kind": kind, "format": "ndjson"})
    refs = {
        "inputs": save_json("inputs.ndjson", list(_inputs(run))),
        "rules": save_json("rules.json", [_rules(run)]),
        "artifacts": save_json("artifacts.ndjson", parts),
    }

    buckets = Counter(record.bucket for record in records)
    counts = {"total": len(records)} | {kind: buckets[kind] for kind in ("pass", "warn", "error")}
    verdict = "fail" if buckets["error"] or dataset_issues else "pass"
    head = stamp | {"status": "completed", "validation": verdict}
    coverage = _coverage(run, counts, len(rejects))
    passes = 2 if any(rule.check == "is_unique" for rule in run.rules) else 1
    nowhere = {"source": "", "source_ordinal": 0, "row": 0, "global_row": 0}
    summary = {
        **head,
        **coverage,
        **counts,
        "rows_scanned": passes * len(records),
        **_tallies(run, records),
        "stats": {},
        "dataset_results": measured,
        "dataset_issues": [nowhere | issue for issue in dataset_issues],
        "schema_issues": [],
        "duration_seconds": round(random.uniform(0.3, 0.6), 6),
        "passes": passes,
        "managed_peak_bytes": random.randrange(5_000_000, 7_000_000),
        "manifest_uri": f"{uri}/manifest.json",
        **refs,
    }
    refs["summary"] = save_json("summary.json", [summary])
    save_json("manifest.json", [head | refs | {"counts": dict(sorted(counts.items()))} | coverage])


def _issue(code: str, severity: str, origin: str, column: str = "", reason: str = "") -> Document:
    scope = "dataset" if origin == "dataset" else "row"
    issue = {"code": code, "severity": severity, "origin": origin, "scope": scope}
    return issue | {key: text for key, text in [("column", column), ("reason", reason)] if text}


def _ingest_issues(record: Record) -> list[Document]:
    return [
        record.position | _issue(severity="error", origin="ingest", **found)
        for found in record.ingest_issues
    ]


def _row_issues(record: Record, rules: list[Rule]) -> list[Document]:
    return _ingest_issues(record) + [
        record.position | _issue(rule.code, rule.level, "rule", rule.column)
        for rule in rules
        if record.outcomes[rule.code] == "fail"
    ]


def _reject(record: Record, run: Run) -> Document:
    def state(column: str) -> str:
        if column not in record.values:
            return "invalid"
        return "null" if record.values[column] is None else "valid"

    malformed = len(record.cells) != len(run.fields)
    return record.position | {
        "raw": record.cells if malformed else dict(zip(run.fields, record.cells, strict=True)),
        "states": [{"column": column, "state": state(column)} for column in run.fields],
        "diagnostics": [issue | {"message": issue["reason"]} for issue in _ingest_issues(record)],
    }


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def _bucket(records: list[Record], run: Run) -> bytes:
    header = [*run.fields, *(f"__valet_{key}" for key in PROVENANCE)]
    rows = [
        [*map(record.values.get, run.fields), *map(record.position.get, PROVENANCE)]
        for record in records
    ]
    return _csv([header, *([NULL if cell is None else cell for cell in row] for row in rows)])


def _inputs(run: Run) -> Iterator[Document]:
    for ordinal, (uri, lines) in enumerate(run.files.items(), 1):
        content = _csv([list(run.fields), *lines])
        yield VERSION | {
            "source_ordinal": ordinal,
            "uri": uri,
            "size": len(content),
            "etag": f'"{hashlib.md5(content, usedforsecurity=False).hexdigest()}"',
            "modified": f"{run.started - timedelta(minutes=11 * ordinal):%Y-%m-%dT%H:%M:%SZ}",
            "identity_method": "s3_etag",
            "payload_verification": "full",
            "ingestion_verification": "full",
        }


def _rules(run: Run) -> Document:
    fields = [(name, kind, True) for name, kind in run.fields.items()]
    fields += [(f"__valet_{key}", kind, False) for key, kind in PROVENANCE.items()]
    return VERSION | {
        "config_version": 1,
        "name": run.name,
        "version": run.version,
        "rules": [_rule(rule) for rule in run.rules],
        "dataset_rules": [_dataset_rule(rule) for rule in run.dataset_rules],
        "fields": [{"name": name, "type": kind, "nullable": null} for name, kind, null in fields],
        "csv_null": NULL,
        "csv_string_escape": "double_backslash",
        "csv_binary_encoding": "base64",
        "json_integer_precision": "read counters as unsigned 64-bit integers",
    }


def _rule(rule: Rule) -> Document:
    message = rule.message or rule.code
    when = None
    if rule.when:
        leaf = {"Column": rule.when[0], "Operator": "eq", "Value": rule.when[1]}
        when = leaf | dict.fromkeys(["All", "Any", "Not"])
    definition = {
        "Code": rule.code,
        "Name": rule.code,
        "Message": message,
        "Level": rule.level,
        "Column": rule.column,
        "Checks": [{"Type": rule.check, "Params": rule.params}],
        "When": when,
    }
    return {"code": rule.code, "message": message, "severity": rule.level, "definition": definition}


def _dataset_rule(rule: DatasetRule) -> Document:
    definition = {
        "Code": rule.code,
        "Level": "error",
        "Metric": rule.metric,
        "Column": rule.column,
        "RuleCode": "",
        "Min": rule.minimum,
        "Max": rule.maximum,
        "Equals": None,
        "Tolerance": None,
    }
    return {"code": rule.code, "severity": "error", "definition": definition}


def _coverage(run: Run, counts: dict[str, int], rejects: int) -> Document:
    """The keys that the manifest and the summary share."""
    read = {"value_rows": counts["total"], "metadata_claimed_rows": 0}
    row_groups = ["row_groups_scanned", "row_groups_statistics_only", "row_groups_total"]
    return {
        "scope": "data",
        "output_mode": "failures",
        "verification": "values",
        "trust_policy": "none",
        "ingestion_verification": "full",
        "provenance_position_basis": "values",
        "coverage": {**read, "accounted_rows": counts["total"], **dict.fromkeys(row_groups)},
        "rule_coverage": dict.fromkeys(sorted(rule.code for rule in run.rules), read),
        "row_output": {
            "error": {"policy": "emit", "emitted": counts["error"], "omitted": 0},
            "pass": {"policy": "omit_by_policy", "emitted": 0, "omitted": counts["pass"]},
            "rejects": {"policy": "emit", "emitted": rejects, "omitted": 0},
            "warn": {"policy": "emit", "emitted": counts["warn"], "omitted": 0},
        },
    }


def _tallies(run: Run, records: list[Record]) -> Document:
    outcomes = Counter(pair for record in records for pair in record.outcomes.items())
    ingest = Counter(issue["code"] for record in records for issue in record.ingest_issues)

    def by_rule(outcome: Outcome) -> dict[str, int]:
        return {code: outcomes[code, outcome] for code in sorted(rule.code for rule in run.rules)}

    return {
        "rule_counts": by_rule("fail"),
        "ingest_counts": dict(sorted(ingest.items())),
        "unevaluable": by_rule("unevaluable"),
        "not_applicable": by_rule("not_applicable"),
    }
