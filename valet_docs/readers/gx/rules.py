"""What a GX check asks, and the id by which it is followed from run to run."""

import re
from functools import lru_cache
from typing import Any, Literal

import msgspec

from valet_docs import ids
from valet_docs.kinds import QUERY_KINDS
from valet_docs.model import Assertion, Condition, Rule
from valet_docs.readers.fields import Json, kept, mapping, sequence, text
from valet_docs.readers.gx.assertions import read_assertion
from valet_docs.readers.gx.conditions import read_condition

_SEVERITIES: dict[str, Literal["warning", "info"]] = {"warning": "warning", "info": "info"}
_DATE = r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[+-][\d:]+)?)?"
_SQL_LITERAL = r"'(?:[^']|'')*'|\b\d+(\.\d+)?\b"


def read_rule(config: Json) -> Rule:
    """The same rules recur in every run, so each is built once and shared."""
    meta = config.get("meta")
    definition = (
        config.get("type") or config.get("expectation_type"),
        own_kwargs(config),
        config.get("severity"),
        config.get("description"),
        config.get("notes"),
        mapping(meta).get("notes") if meta else None,
    )
    return _build(msgspec.json.encode(definition))


def seniority(rule: Rule) -> tuple[Any, ...]:
    """An order for rules that share an id, which looks last at what is edited most."""
    params = rule.assertions[0].params if rule.assertions else {}
    names = sorted(params)
    values = [
        (0, value) if isinstance(value, int | float) else (1, repr(value))
        for value in map(params.get, names)
    ]
    return rule.severity, rule.description, rule.mostly is not None, names, values, rule.mostly or 1


def own_kwargs(config: Json) -> Json:
    kwargs = mapping(config.get("kwargs")).copy()
    kwargs.pop("batch_id", None)
    return kwargs


@lru_cache(maxsize=8192)
def _build(definition: bytes) -> Rule:
    name, kwargs, severity, description, *notes = kept(msgspec.json.decode(definition))
    name = text(name)
    if not name:  # 0.x leaves the configuration out on request
        return Rule(ids.readable("check", ""), "unknown")
    assertion = read_assertion(name, kwargs)
    condition = read_condition(kwargs.get("row_condition"))
    description = text(description or kwargs.get("description")).strip()
    return Rule(
        id=_rule_id(name, assertion, condition, description),
        name=name,
        assertions=(assertion,),
        condition=condition,
        mostly=_share(kwargs.get("mostly")),
        severity=_SEVERITIES.get(text(severity).lower(), "error"),
        description=description,
        notes="\n\n".join(dict.fromkeys(part for note in notes for part in _paragraphs(note))),
    )


def _share(mostly: Any) -> float | None:
    try:
        share = float(text(mostly))
    except ValueError:
        return None
    return share if 0 <= share < 1 else None


def _paragraphs(notes: Any) -> list[str]:
    content = mapping(notes).get("content", notes)
    return [part for part in sequence(content) or [content] if part and isinstance(part, str)]


def _rule_id(name: str, assertion: Assertion, condition: Condition | None, description: str) -> str:
    params = assertion.params
    subject = ""
    if assertion.kind in QUERY_KINDS:
        sql = re.sub(_SQL_LITERAL, "?", text(params.get("sql")))
        subject = description or " ".join(sql.lower().split())
    elif assertion.kind == "row_count_matches":
        subject = text(params.get("table"))
    # Only letters of the type and columns are spelled out: a description or a query may be private.
    label = params["metric"] if assertion.kind == "metric" else assertion.kind
    scope = _scope(condition) if condition else ""
    return ids.readable(
        " ".join([*assertion.columns, label]), name.lower(), *assertion.columns, scope, subject
    )


def _scope(condition: Condition) -> str:
    """A condition without the dates and cut-offs that move from run to run."""
    value = "" if condition.operator in ("<", "<=", ">", ">=") else str(condition.value)
    value = re.sub(_DATE, "?", value)
    if condition.operator == "text":
        value = re.sub(r"([<>]=?)\s*-?[\d.]+", r"\1?", value)
    parts = ",".join(map(_scope, condition.parts))
    return f"({condition.column} {condition.operator} {condition.other_column}{value}{parts})"
