"""Translating `rules.json` into the vocabulary of `kinds.py`."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import msgspec

from valet_docs import ids
from valet_docs.errors import InputError
from valet_docs.kinds import COUNT_METRICS, VALUE_METRICS
from valet_docs.model import Assertion, Condition, Rule
from valet_docs.readers import paths
from valet_docs.readers.valet.documents import PROVENANCE, Record, parse, shaped

_UNNAMED = "Unnamed Pipeline"
_MOST_NESTING = 64

# A check's type -> its kind, and our name for each parameter that carries over unchanged.
_EACH_COLUMN: dict[str, tuple[str, dict[str, str]]] = {
    "is_present": ("present", {}),
    "not_blank": ("not_blank", {}),
    "is_unique": ("unique", {}),
    "valid_length": ("length", {"min": "length", "max": "length"}),
    "min_length": ("length", {"min": "min_length"}),
    "max_length": ("length", {"max": "max_length"}),
    "valid_values": ("in_set", {"values": "values"}),
    "timestamp_window": ("between", {"min": "min", "max": "max", "timezone": "timezone"}),
    "valid_range": (
        "between",
        {"min": "min", "max": "max", "strict_min": "exclusive_min", "strict_max": "exclusive_max"},
    ),
}
_ALL_COLUMNS = {
    "not_null": "not_null",
    "has_null_keys": "not_null",
    "is_unique_composite": "unique",
    "required_columns": "columns_exist",
}
_OPERATORS = {
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "in": "in",
    "is_null": "is_null",
    "is_present": "present",
}


class _Entry(Record, kw_only=True):
    code: str
    severity: str = "error"
    message: str = ""
    definition: dict[str, Any] = {}


class _Field(Record, kw_only=True):
    name: str
    type: str = ""


class _Document(Record, kw_only=True):
    name: str = ""
    version: str = ""
    rules: list[_Entry] = []
    dataset_rules: list[_Entry] = []
    fields: list[_Field] = []


class _Check(Record, kw_only=True):
    type: str
    params: dict[str, Any] = {}


class _Definition(Record, kw_only=True):
    """Of a rule or a dataset rule."""

    name: str = ""
    column: str = ""
    checks: list[dict[str, Any]] = []
    when: dict[str, Any] = {}
    metric: str = ""
    rulecode: str = ""
    min: int | float | str | None = None
    max: int | float | str | None = None
    equals: int | float | str | None = None
    tolerance: int | float | str | None = None


class _When(Record, kw_only=True):
    column: str = ""
    operator: str = ""
    value: Any = None
    all: list[dict[str, Any]] = []
    any: list[dict[str, Any]] = []
    negated: dict[str, Any] = msgspec.field(default_factory=dict, name="not")


class Pipeline(NamedTuple):
    """All empty when the definitions are not at hand."""

    name: str = ""
    version: str = ""
    rules: dict[str, Rule] = {}
    dataset_rules: dict[str, Rule] = {}
    columns: dict[str, str] = {}
    definitions: dict[str, dict[str, Any]] = {}  # code -> as valet recorded it


@lru_cache(maxsize=256)
def read_pipeline(data: bytes) -> Pipeline:
    """Raises InputError."""
    document = shaped(_cleaned(parse(data)), _Document)
    entries = document.rules + document.dataset_rules
    return Pipeline(
        name="" if document.name == _UNNAMED else document.name.strip(),
        version=document.version,
        rules={entry.code: _rule(entry) for entry in document.rules},
        dataset_rules={entry.code: _rule(entry) for entry in document.dataset_rules},
        columns={f.name: f.type for f in document.fields if not f.name.startswith(PROVENANCE)},
        definitions={entry.code: entry.definition for entry in entries},
    )


def bare_rule(code: str, severity: str = "error", *assertions: Assertion) -> Rule:
    level: Any = "warning" if severity in ("warn", "warning") else "error"
    return Rule(id=ids.readable(code, code), name=code, assertions=assertions, severity=level)


def metric_name(metric: str) -> str:
    return "mean" if metric == "avg" else metric.replace("_fraction", "_share")


def _cleaned(value: Any, depth: int = 0) -> Any:
    """A document of bounded depth whose reference files carry no credentials."""
    if depth > _MOST_NESTING:
        raise InputError(f"is nested more than {_MOST_NESTING} levels deep")
    if isinstance(value, list):
        return [_cleaned(item, depth + 1) for item in value]
    if not isinstance(value, dict):
        return value
    cleaned = {key: _cleaned(item, depth + 1) for key, item in value.items()}
    if isinstance(reference := cleaned.get("reference_file"), str):
        cleaned["reference_file"] = paths.public(reference)
    return cleaned


def _folded(definition: dict[str, Any]) -> dict[str, Any]:
    """These keys are Go's field names, whose spelling valet does not promise."""
    return {k.lower().replace("_", ""): v for k, v in definition.items() if v is not None}


def _rule(entry: _Entry) -> Rule:
    try:
        definition = msgspec.convert(_folded(entry.definition), _Definition)
        checks = [msgspec.convert(_folded(check), _Check) for check in definition.checks]
        condition = _condition(definition.when) if definition.when else None
    except msgspec.ValidationError as error:
        raise InputError(f"defines {entry.code!r} in an unknown way ({error})") from error
    assertions = [a for check in checks for a in _assertions(check, definition.column)]
    written = (text.strip() for text in (entry.message, definition.name))
    return msgspec.structs.replace(
        bare_rule(entry.code, entry.severity),
        assertions=(_metric(definition),) if definition.metric else _join_lengths(assertions),
        condition=condition,
        description=next((text for text in written if text not in ("", entry.code.strip())), ""),
    )


def _assertions(check: _Check, rule_column: str) -> Iterator[Assertion]:
    params = check.params
    columns = tuple(_texts(params.get("columns") or params.get("column") or rule_column))
    if check.type in _ALL_COLUMNS:
        yield Assertion(_ALL_COLUMNS[check.type], columns)
    elif check.type == "schema_matches":
        types = params.get("columns")
        layout = {
            "types": types if isinstance(types, dict) else {},
            "strict": params.get("mode") == "strict",
            "require_columns": params.get("require_columns") is not False,
            "allow_extra": params.get("allow_extra_columns") is not False,
        }
        yield Assertion("schema_matches", (), layout)
    elif check.type == "valid_schema_columns":
        yield Assertion("columns_in_reference", (), _reference(params, ()))
    elif check.type == "referential_integrity_composite":
        yield Assertion("references", columns, _reference(params, columns))
    elif check.type == "compare_columns":
        others = _texts(params.get("other_column"))
        operator = {"operator": params.get("operator")}
        yield from (Assertion("compare", (column, *others), operator) for column in columns)
    elif columns and (claim := _column_claim(check.type, params)):
        yield from (Assertion(claim[0], (column,), claim[1]) for column in columns)
    else:
        yield Assertion("custom", columns, {"check": check.type, **params})


def _column_claim(check: str, params: dict[str, Any]) -> tuple[str, dict[str, Any]] | None:
    """The kind and parameters of a check that each of its columns must pass on its own."""
    if check in _EACH_COLUMN:
        kind, carried = _EACH_COLUMN[check]
        given = {ours: params.get(theirs) for ours, theirs in carried.items()}
        return kind, {k: v for k, v in given.items() if v is not None and v is not False}
    match check:
        case "equals" | "all_equal":
            return "in_set", {"values": [params.get("value")]}
        case "not_equals":
            return "not_in_set", {"values": [params.get("value")]}
        case "matches_pattern":
            return "matches", {"patterns": _texts(params.get("pattern")), "syntax": "regex"}
        case "type_check":
            return "of_type", {"types": _texts(params.get("expected_type"))}
        case "date_format":
            formats = _texts(params.get("format")) + _texts(params.get("formats"))
            return "date_format", {"formats": formats}
        case "referential_integrity":
            return "references", _reference(params, ())
    return None


def _texts(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return [str(item) for item in values if item not in (None, "")]


def _reference(params: dict[str, Any], columns: tuple[str, ...]) -> dict[str, Any]:
    named = _texts(params.get("reference_columns") or params.get("reference_column"))
    # The folder differs from machine to machine, which must not look like an edited rule.
    source = paths.base_name(str(params.get("reference_file") or ""))
    return {"source": source, "source_columns": named or list(columns)}


def _join_lengths(assertions: list[Assertion]) -> tuple[Assertion, ...]:
    """A least and a greatest length of one column read better as a range."""
    joined: list[Assertion] = []
    for new in assertions:
        for at, old in enumerate(joined):
            alike = old.kind == new.kind == "length" and old.columns == new.columns
            if alike and old.params.keys().isdisjoint(new.params):
                joined[at] = Assertion("length", old.columns, old.params | new.params)
                break
        else:
            joined.append(new)
    return tuple(joined)


def _metric(definition: _Definition) -> Assertion:
    exact = definition.equals is not None
    metric = metric_name(definition.metric)
    params = {
        "metric": metric,
        "min": definition.equals if exact else definition.min,
        "max": definition.equals if exact else definition.max,
        "tolerance": definition.tolerance or None,
        "rule": definition.rulecode or None,
    }
    return Assertion(
        "metric" if metric in VALUE_METRICS or metric in COUNT_METRICS else "custom",
        tuple(_texts(definition.column)),
        {key: value for key, value in params.items() if value is not None},
    )


def _condition(definition: dict[str, Any]) -> Condition:
    when = msgspec.convert(_folded(definition), _When)
    if when.negated:
        return Condition("not", parts=(_condition(when.negated),))
    if parts := when.all or when.any:
        return Condition("and" if when.all else "or", parts=tuple(map(_condition, parts)))
    if when.operator in _OPERATORS:
        return Condition(_OPERATORS[when.operator], when.column, when.value)
    return Condition("text", value=" ".join([when.column, when.operator, *_texts(when.value)]))
