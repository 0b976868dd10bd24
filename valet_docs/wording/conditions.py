"""Which rows a rule applies to, in words."""

from typing import Any

from valet_docs.model import MASKED, Condition
from valet_docs.wording.bounds import COMPARISONS, comparison, is_date, spelling
from valet_docs.wording.text import TEXT_LIMIT, is_masked, listing, quoted, value

RELATIONS = {
    "==": "equal to",
    "!=": "different from",
    ">": "greater than",
    ">=": "greater than or equal to",
    "<": "less than",
    "<=": "less than or equal to",
}
_STATES = {"is_null": "blank", "not_null": "blank", "present": "present"}
_NEGATIVE = ("not_null", "!=", "not_in")


def condition(where: Condition) -> str:
    """country is DE and quantity is greater than 2."""
    operator, parts = where.operator, where.parts
    if operator in ("and", "or"):
        return f" {operator} ".join(map(_part, parts)) or "no condition is set"
    if operator == "not":
        if len(parts) == 1 and parts[0].column:
            return _test(parts[0], negated=True)
        return "it is not true that " + " and ".join(map(_part, parts))
    if operator == "text":
        if where.value == MASKED:
            return "a condition (masked) holds"
        expression = " ".join(str(where.value).split())
        return expression if len(expression) <= TEXT_LIMIT else quoted(expression)
    return _test(where)


def _part(where: Condition) -> str:
    """In brackets if it has an "and" or an "or" of its own."""
    text = condition(where)
    is_compound = where.operator == "text" or " or " in text or " and " in text
    return f"({text})" if is_compound else text


def _test(where: Condition, *, negated: bool = False) -> str:
    operator, operand = where.operator, where.value
    if where.other_column:
        rest = f"{RELATIONS.get(operator, operator)} {where.other_column}"
    elif operator in COMPARISONS and operand == MASKED:
        rest = f"{COMPARISONS[operator]} a value (masked)"
    elif operator in COMPARISONS:
        if negated and not is_date(operand):  # "not at most 5" is no English
            rest = f"{RELATIONS[operator]} {spelling(where.column)(operand)}"
        else:
            rest = comparison(operator, operand, spelling(where.column))
    else:
        negated ^= operator in _NEGATIVE
        rest = _STATES.get(operator) or one_of(operand if "in" in operator else [operand])
    return f"{where.column} is {'not ' * negated}{rest}"


def one_of(values: Any) -> str:
    """DE, or DE or FR, or one of DE, FR or IT."""
    single = isinstance(values, list | tuple) and len(values) == 1
    if is_masked(values):
        return "a given value (masked)" if single else "one of the listed values (masked)"
    if not isinstance(values, list | tuple):
        return f"one of the values in {value(values)}" if values else "in an unrecorded list"
    if not values:
        return "in an empty list"
    if len(values) > 2:
        return f"one of {listing(values, 'or', _member)}"
    return listing(values, "or", _lone_member)


def _member(v: Any) -> str:
    if v is None:
        return "blank"
    return "empty text" if v == "" else value(v)


def _lone_member(v: Any) -> str:
    """Outside a list, a plain word reads as part of the sentence: status is never unknown."""
    return quoted(v) if isinstance(v, str) and v.isalpha() and v.islower() else _member(v)
