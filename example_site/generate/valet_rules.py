"""Judges CSV records as valet would, for the few checks that the example uses."""

import re
from collections import Counter
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any, Literal

Level = Literal["error", "warn"]
Outcome = Literal["pass", "fail", "unevaluable", "not_applicable"]

# Field type -> how to read a cell, and what valet says when it cannot.
READERS: dict[str, tuple[Any, str]] = {
    "utf8": (str, ""),
    "int64": (int, "invalid integer syntax"),
    "date32": (date.fromisoformat, "invalid calendar date"),
}


@dataclass(frozen=True)
class Rule:
    code: str
    column: str
    check: str
    params: dict[str, Any] | None = None
    message: str = ""
    level: Level = "error"
    when: tuple[str, str] | None = None  # applies only where this column has this value


@dataclass(frozen=True)
class DatasetRule:
    code: str
    metric: Literal["row_count", "sum"]
    minimum: int
    maximum: int | None = None
    column: str = ""


@dataclass(frozen=True)
class Run:
    """A pipeline as it stood at one moment, and the files that it was given."""

    name: str
    folder: str
    started: datetime
    fields: dict[str, str]
    rules: list[Rule]
    dataset_rules: list[DatasetRule]
    files: dict[str, list[list[str]]]  # URI -> the records under its header
    version: str = "1.0"


@dataclass
class Record:
    position: dict[str, Any]
    cells: list[str]
    values: dict[str, Any] = field(default_factory=dict)  # a cell that is invalid has no entry
    ingest_issues: list[dict[str, str]] = field(default_factory=list)
    outcomes: dict[str, Outcome] = field(default_factory=dict)  # by rule code
    bucket: str = "pass"


def judge(run: Run) -> list[Record]:
    records: list[Record] = []
    for ordinal, (uri, lines) in enumerate(run.files.items(), 1):
        for row, cells in enumerate(lines, 1):
            position = {
                "source": uri,
                "source_ordinal": ordinal,
                "row": row,
                "global_row": len(records) + 1,
                "line": row + 1,
            }
            records.append(_ingest(Record(position, cells), run.fields))
    copies = Counter(cell for record in records for cell in record.values.items())
    for record in records:
        record.outcomes = {rule.code: _apply(rule, record.values, copies) for rule in run.rules}
        levels = {rule.level for rule in run.rules if record.outcomes[rule.code] == "fail"}
        if record.ingest_issues or "error" in levels:
            record.bucket = "error"
        elif levels:
            record.bucket = "warn"
    return records


def measure(rule: DatasetRule, records: list[Record]) -> dict[str, Any]:
    """The rule's entry in the summary's `dataset_results`."""
    numbers = [value for r in records if (value := r.values.get(rule.column)) is not None]
    is_sum = rule.metric == "sum"
    found = sum(numbers) if is_sum else len(records)
    held = _within(found, rule.minimum, rule.maximum)
    return {
        "code": rule.code,
        "metric": rule.metric,
        "value": str(found) if is_sum else found,
        "status": "pass" if held else "fail",
        **({} if held else {"reason": "ASSERTION_FAILED"}),
        **({"contributing": len(numbers)} if is_sum else {}),
        "not_applicable": 0,
        "unevaluable": 0,
    }


def _ingest(record: Record, fields: dict[str, str]) -> Record:
    if len(record.cells) != len(fields):
        reason = f"found {len(record.cells)} fields; the header has {len(fields)}"
        record.ingest_issues.append({"code": "INGEST_MALFORMED", "reason": reason})
        return record
    for (column, kind), cell in zip(fields.items(), record.cells, strict=True):
        read, reason = READERS[kind]
        try:
            record.values[column] = read(cell) if cell else None
        except ValueError:
            record.ingest_issues.append({"code": "INGEST_TYPE", "column": column, "reason": reason})
    return record


def _apply(rule: Rule, values: dict[str, Any], copies: Counter[tuple[str, Any]]) -> Outcome:
    if rule.when:
        column, wanted = rule.when
        if column not in values:
            return "unevaluable"
        if values[column] != wanted:
            return "not_applicable"
    if rule.column not in values:
        return "pass" if rule.check == "not_null" else "unevaluable"
    value = values[rule.column]
    return "pass" if _holds(rule, value, copies[rule.column, value]) else "fail"


def _holds(rule: Rule, value: Any, copies: int) -> bool:
    if value is None:
        return rule.check in ("valid_range", "valid_values")
    params = rule.params or {}
    match rule.check:
        case "not_null":
            return True
        case "is_unique":
            return copies == 1
        case "valid_values":
            return value in params["values"]
        case "valid_range":
            return _within(value, params.get("min"), params.get("max"))
        case "matches_pattern":
            return re.search(params["pattern"], value) is not None
    raise ValueError(f"{rule.code}: the example cannot judge a {rule.check} check")


def _within(value: int, minimum: int | None, maximum: int | None) -> bool:
    return (minimum is None or value >= minimum) and (maximum is None or value <= maximum)
