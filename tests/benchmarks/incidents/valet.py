"""Judge a run as valet would, and write its run folder. No valet binary is involved."""

import csv
import hashlib
import io
import json
import re
from collections import Counter
from datetime import datetime

from tests.benchmarks.incidents.suites import measure

METRICS = {
    "rows": "row_count",
    "mean": "avg",
    "sum": "sum",
    "max": "max",
    "filled": "null_fraction",
}
TYPES = {int: "int64", float: "float64", str: "utf8"}
PROVENANCE = ["__valet_source", "__valet_source_ordinal", "__valet_row", "__valet_global_row"]


def _is_date(value, spelling):
    try:
        return bool(datetime.strptime(value, spelling))
    except ValueError:
        return False


def _row_check(spec, rows):
    """valet's type and parameters for a check, and a test of the checked cells."""
    p = spec.params
    low, high = p.get("min_value"), p.get("max_value")
    bounds = {name: end for name, end in (("min", low), ("max", high)) if end is not None}

    def within(value):
        return value is None or ((low is None or value >= low) and (high is None or value <= high))

    if spec.test.endswith("unique"):
        seen = Counter(tuple(row[column] for column in spec.columns) for row in rows)
        name = "is_unique_composite" if spec.columns[1:] else "is_unique"
        params = {"columns": list(spec.columns)} if spec.columns[1:] else None
        return name, params, lambda *key: None not in key and seen[key] == 1
    return {
        "not_null": ("not_null", None, lambda v: v is not None),
        "between": ("valid_range", bounds, within),
        "fresh_rows": ("timestamp_window", bounds, within),
        "in_set": (
            "valid_values",
            {"values": p.get("value_set")},
            lambda v: v is None or v in p["value_set"],
        ),
        "regex": (
            "matches_pattern",
            {"pattern": p.get("regex")},
            lambda v: v is not None and re.search(p["regex"], v),
        ),
        "length": (
            "valid_length",
            {"length": p.get("value")},
            lambda v: len(v or "") == p["value"],
        ),
        "strftime": (
            "date_format",
            {"format": p.get("strftime_format")},
            lambda v: v is None or _is_date(v, p["strftime_format"]),
        ),
        "at_least": (
            "compare_columns",
            {"other_column": spec.columns[-1], "operator": ">="},
            lambda a, b: None not in (a, b) and a >= b,
        ),
    }[spec.test]


def _lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


class Producer:
    lacks = ("engine_error",)
    shows_positions = shows_rows = True

    def __init__(self, design, variant):
        self.file_count = (1, 4, 8)[variant % 3]
        self.types = {}  # as declared, which is as they were first seen

    def validate(self, run):
        """The run's files by name, and its failing checks."""
        if run.asset not in self.types:
            self.types[run.asset] = {
                column: next(type(row[column]) for row in run.rows if row[column] is not None)
                for column in run.columns
            }
        folder = Folder(run, self.types[run.asset], self.file_count)
        for spec in run.suite:
            code = "_".join([*spec.columns, spec.test]).upper()
            (folder.add_metric if spec.test in METRICS else folder.add_rule)(
                code, spec.at(run.time)
            )
        failing = {issue["code"] for issue in folder.issues}
        return {f"{folder.id}/{name}": data for name, data in folder.files().items()}, failing


class Folder:
    def __init__(self, run, types, file_count):
        self.run, self.types = run, types
        digest = hashlib.sha256(f"{run.asset} {run.time}".encode()).hexdigest()
        self.id = f"{run.time:%Y%m%dT%H%M%SZ}-{digest[:32]}"
        self.sources = [
            f"/data/{run.asset}/{run.delivered:%Y-%m-%d}/part-{n}.csv" for n in range(file_count)
        ]
        self.per_file = len(run.rows) // file_count + 1
        self.rules, self.dataset_rules, self.results, self.issues = [], [], [], []
        self.counts, self.unevaluable, self.invalid = {}, {}, {}
        absent = [column for column in types if column not in run.columns]
        for column in absent:
            self.report(
                "INGEST_SCHEMA", "ingest", "schema", column=column, reason="column is absent"
            )
        self.rejected = bool(absent)
        self.rows = [] if absent else [self.convert(*entry) for entry in enumerate(run.rows)]

    def convert(self, place, row):
        bad = [c for c, kind in self.types.items() if kind is not str and isinstance(row[c], str)]
        for column in bad:
            self.invalid.setdefault(place, []).append(column)
            self.report(
                "INGEST_TYPE", "ingest", "row", place, column=column, reason="invalid syntax"
            )
        return {column: None if column in bad else row[column] for column in self.types}

    def position(self, place):
        ordinal, row = divmod(place, self.per_file)
        keys = ("source", "source_ordinal", "row", "global_row")
        return dict(
            zip(keys, (self.sources[ordinal], ordinal + 1, row + 1, place + 1), strict=True)
        )

    def report(self, code, origin, scope, place=None, **more):
        where = {} if place is None else self.position(place)
        kind = {"code": code, "severity": "error", "origin": origin, "scope": scope}
        self.issues.append({**where, **kind, **more})

    def add_rule(self, code, spec):
        name, params, holds = _row_check(spec, self.rows)
        checks = [{"Type": name, "Params": params}]
        definition = {"Code": code, "Name": code, "Message": code, "Level": "error", "When": None}
        definition |= {"Column": spec.columns[0], "Checks": checks}
        self.rules.append(
            {"code": code, "message": code, "severity": "error", "definition": definition}
        )
        self.counts[code] = self.unevaluable[code] = 0
        for place, row in enumerate(self.rows):
            if set(spec.columns) & set(self.invalid.get(place, ())):
                self.unevaluable[code] += 1
            elif not holds(*(row[column] for column in spec.columns)):
                self.counts[code] += 1
                self.report(code, "rule", "row", place, column=spec.columns[0])

    def add_metric(self, code, spec):
        low, high = spec.params.get("min_value"), spec.params.get("max_value")
        value = None if self.rejected else measure(spec, self.rows)
        if spec.test == "filled":
            low, high, value = None, round(1 - low, 6), None if value is None else 1 - value
        definition = {"Code": code, "Level": "error", "Metric": METRICS[spec.test], "RuleCode": ""}
        definition |= {"Column": "".join(spec.columns), "Min": low, "Max": high}
        self.dataset_rules.append({"code": code, "severity": "error", "definition": definition})
        result = {"code": code, "metric": METRICS[spec.test], "value": value, "status": "pass"}
        if self.rejected:
            result |= {"status": "not_evaluated", "reason": "SCHEMA_REJECTED"}
        elif value is None or value < (low or 0) or (high is not None and value > high):
            reason = "NO_OBSERVATIONS" if value is None else "ASSERTION_FAILED"
            result |= {"status": "fail", "reason": reason}
            self.report(code, "dataset", "dataset", reason=reason)
        self.results.append({**result, "not_applicable": 0, "unevaluable": 0})

    def parts(self, bad):
        stamp = {"report_version": 2, "run_id": self.id}
        issues = sorted(self.issues, key=lambda issue: issue.get("global_row", len(self.rows) + 1))
        rejects = [
            {
                **stamp,
                **self.position(place),
                "raw": {column: str(cell) for column, cell in self.run.rows[place].items()},
                "states": [
                    {"column": column, "state": "invalid" if column in columns else "valid"}
                    for column in self.types
                ],
                "diagnostics": [
                    i
                    for i in issues
                    if i.get("global_row") == place + 1 and i["origin"] == "ingest"
                ],
            }
            for place, columns in self.invalid.items()
        ]
        text = io.StringIO()
        writer = csv.writer(text, lineterminator="\n")
        writer.writerow([*self.types, *PROVENANCE])
        for place in bad:
            cells = [*self.rows[place].values(), *self.position(place).values()]
            writer.writerow(r"\N" if c is None else str(c).replace("\\", "\\\\") for c in cells)
        found = {
            "error/part-000001.csv": (text.getvalue().encode(), len(bad)),
            "issues/part-000001.ndjson": (_lines({**stamp, **i} for i in issues), len(issues)),
            "rejects/part-000001.ndjson": (_lines(rejects), len(rejects)),
        }
        return {name: part for name, part in found.items() if part[1]}

    def files(self):
        files = {}

        def put(name, data, count=1):
            files[name] = data
            digest = hashlib.sha256(data).hexdigest()
            return {
                "uri": f"out/{self.id}/{name}",
                "size": len(data),
                "sha256": digest,
                "count": count,
            }

        def put_records(name, records):
            return put(name, _lines({"report_version": 2, **r} for r in records), len(records))

        bad = sorted({issue["global_row"] - 1 for issue in self.issues if issue["scope"] == "row"})
        artifacts = [
            {**put(name, *part), "kind": name.split("/")[0], "format": name.split(".")[1]}
            for name, part in self.parts(bad).items()
        ]
        inputs = [
            {"source_ordinal": n, "uri": uri, "size": 90 * self.per_file}
            | {"modified": f"{self.run.delivered.isoformat()}Z", "identity_method": "local_stat"}
            for n, uri in enumerate(self.sources, 1)
        ]
        fields = [{"name": c, "type": TYPES[t], "nullable": True} for c, t in self.types.items()]
        rules = {"name": self.run.asset, "version": "1.0", "rules": self.rules, "fields": fields}
        total = len(self.rows)
        counts = {"error": len(bad), "pass": total - len(bad), "total": total, "warn": 0}
        read = {"value_rows": total, "metadata_claimed_rows": 0}
        common = {
            "run_id": self.id,
            "status": "schema_rejected" if self.rejected else "completed",
            "validation": "fail" if self.issues else "pass",
            "scope": "data",
            "output_mode": "failures",
            "verification": "not_evaluated" if self.rejected else "values",
            "trust_policy": "none",
            "coverage": {**read, "accounted_rows": total},
            "rule_coverage": dict.fromkeys(self.counts, read),
            "inputs": put_records("inputs.ndjson", inputs),
            "rules": put_records("rules.json", [{**rules, "dataset_rules": self.dataset_rules}]),
            "artifacts": put_records("artifacts.ndjson", artifacts),
        }
        unread = sum(map(len, self.invalid.values()))
        summary = {
            "rule_counts": self.counts,
            "ingest_counts": {"INGEST_TYPE": unread} if unread else {},
            "unevaluable": self.unevaluable,
            "not_applicable": dict.fromkeys(self.counts, 0),
            "stats": {},
            "dataset_results": self.results,
            "dataset_issues": [issue for issue in self.issues if issue["scope"] == "dataset"],
            "schema_issues": [issue for issue in self.issues if issue["scope"] == "schema"],
        }
        written = put_records("summary.json", [{**common, **counts, **summary}])
        put_records("manifest.json", [{**common, "summary": written, "counts": counts}])
        return files
