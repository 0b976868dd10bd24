"""Working something out once for each rule, since the same rules recur in every run."""

from collections.abc import Callable
from typing import TypeVar

import msgspec

from valet_docs.model import Rule

Value = TypeVar("Value")

_KEPT = 16_384
_encode = msgspec.json.Encoder().encode


def per_rule(work: Callable[[Rule], Value]) -> Callable[[Rule], Value]:
    """Rules cannot be hashed. One is known quickly by its identity, else by its encoding."""
    by_identity: dict[int, tuple[Value, Rule]] = {}  # holding the rule keeps its id from reuse
    by_content: dict[bytes, tuple[Value]] = {}

    def remembered(rule: Rule) -> Value:
        if found := by_identity.get(id(rule)):
            return found[0]
        for memory in (by_identity, by_content):
            if len(memory) >= _KEPT:
                memory.clear()
        content = _encode(rule)
        (value,) = by_content.get(content) or by_content.setdefault(content, (work(rule),))
        by_identity[id(rule)] = value, rule
        return value

    return remembered
