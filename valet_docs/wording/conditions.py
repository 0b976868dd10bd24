"""Which rows a rule applies to, in words."""

from typing import Any

from valet_docs.model import MASKED, Condition
from valet_docs.wording.bounds import COMPARISONS, comparison, spelling
from valet_docs.wording.text import is_masked, listing, value

RELATIONS = {
    "==": "equal to",
    "!=": "different from",
    ">": "greater than",
    ">=": "greater than or equal to",
    "<": "less than",
    "<=": "less than or equal to",
}
_STATES = {"is_null": "is blank", "not_null": "is not blank", "present": "is present"}


def condition(where: Condition) -> str:
    """country is DE and quantity is greater than 2."""
    operator = where.operator
    if operator in ("and", "or"):
        return f" {operator} ".join(map(_part, where.parts)) or "no condition is set"
    if operator == "not":
        return "it is not the case that " + " and ".join(map(_part, where.parts))
    if operator == "text":
        return "a (masked) condition holds" if where.value == MASKED else str(where.value)
    return f"{where.column} {_test(where)}"


def _part(where: Condition) -> str:
    compound = len(where.parts) > 1 or where.operator in ("not", "text")
    return f"({condition(where)})" if compound else condition(where)


def _test(where: Condition) -> str:
    operator, operand = where.operator, where.value
    if operator in _STATES:
        return _STATES[operator]
    if where.other_column:
        return f"is {RELATIONS.get(operator, operator)} {where.other_column}"
    if operator in COMPARISONS:
        spell = _masked if operand == MASKED else spelling(where.column)
        return f"is {comparison(operator, operand, spell)}"
    if operator in ("==", "in"):
        return f"is {one_of(operand if operator == 'in' else [operand])}"
    if operator in ("!=", "not_in"):
        return f"is not {one_of(operand if operator == 'not_in' else [operand])}"
    return f"{operator} {value(operand)}"


def _masked(_: Any) -> str:
    return "a (masked) value"


def one_of(values: Any) -> str:
    """DE, or DE or FR, or one of DE, FR or IT."""
    single = isinstance(values, list | tuple) and len(values) == 1
    if is_masked(values):
        return "a (masked) value" if single else "one of a (masked) list of values"
    if not isinstance(values, list | tuple):
        return f"one of the values in {value(values)}" if values else "in an unrecorded list"
    if not values:
        return "in an empty list"
    return ("one of " if len(values) > 2 else "") + listing(values, "or", _member)


def _member(v: Any) -> str:
    return "blank" if v is None else value(v)
