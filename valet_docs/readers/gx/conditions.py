"""GX's row conditions: objects in recent versions, and expressions in text before that."""

import ast
import re
import warnings
from typing import Any

from valet_docs.model import Condition
from valet_docs.readers.fields import Json, kept, mapping, sequence, text

_OPERATORS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not_in",
}
_MIRRORED = {"==": "==", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
_NULLITY = {"notnull": "not_null", "notna": "not_null", "isnull": "is_null", "isna": "is_null"}
_WORDS = {"&": " and ", "|": " or ", "~": " not "}
_LONGEST_PARSED = 1000


def read_condition(value: Any) -> Condition | None:
    if isinstance(value, dict):
        return _from_object(value) if value else None
    expression = text(value).strip()
    return _from_text(expression) if expression else None


def _from_object(node: Json) -> Condition:
    kind, column = node.get("type"), _name(node.get("column"))
    operator = text(node.get("operator")).lower()
    if kind in ("and", "or") and (parts := sequence(node.get("conditions"))):
        return Condition(kind, parts=tuple(_from_object(mapping(part)) for part in parts))
    if kind == "nullity":
        return Condition("is_null" if node.get("is_null") else "not_null", column)
    if kind == "column_comparison" and operator in _MIRRORED:
        return Condition(operator, column, other_column=_name(node.get("other_column")))
    if kind == "comparison" and operator in _OPERATORS.values():
        return Condition(operator, column, node.get("parameter"))
    if kind == "pass_through":
        return _from_text(text(node.get("pass_through_filter")))
    return Condition("text", value=str(node))


def _name(column: Any) -> str:
    return text(mapping(column).get("name", column))


def _from_text(expression: str) -> Condition:
    """Both pandas queries and GX's own `col("x") > 2` are close enough to Python to parse as it."""
    if len(expression) > _LONGEST_PARSED:
        return Condition("text", value=expression)
    python = re.sub(r"""("[^"]*"|'[^']*')|`([^`]*)`|[&|~]""", _as_python, expression)
    try:
        with warnings.catch_warnings(action="ignore"):
            return _from_syntax(ast.parse(python.strip(), mode="eval").body)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        return Condition("text", value=expression)


def _as_python(token: re.Match[str]) -> str:
    return token[1] or _WORDS.get(token[0]) or f"col({token[2]!r})"


def _from_syntax(node: ast.expr) -> Condition:
    match node:
        case ast.BoolOp(op, values):
            operator = "and" if isinstance(op, ast.And) else "or"
            return Condition(operator, parts=tuple(map(_from_syntax, values)))
        case ast.UnaryOp(ast.Not(), operand):
            return Condition("not", parts=(_from_syntax(operand),))
        case ast.Compare(left, ops, rights):
            parts = tuple(map(_comparison, [left, *rights], ops, rights))
            return parts[0] if len(parts) == 1 else Condition("and", parts=parts)
        case ast.Call(ast.Attribute(target, method), args, []) if column := _column(target):
            if method.lower() in _NULLITY and not args:
                return Condition(_NULLITY[method.lower()], column)
            if method == "isin" and len(args) == 1:
                return _comparison(target, ast.In(), args[0])
    raise ValueError("not a simple condition")


def _comparison(left: ast.expr, op: ast.cmpop, right: ast.expr) -> Condition:
    operator, column, other = _OPERATORS.get(type(op), ""), _column(left), _column(right)
    if operator in _MIRRORED and column and other:
        return Condition(operator, column, other_column=other)
    if operator in _MIRRORED and other:
        return Condition(_MIRRORED[operator], other, _literal(left))
    if operator and column:
        value = _literal(right)
        if isinstance(value, list):  # pandas reads `== [...]` as "in"
            operator = {"==": "in", "!=": "not_in"}.get(operator, operator)
        if isinstance(value, list) != (operator in _MIRRORED):
            return Condition(operator, column, value)
    raise ValueError("not a simple comparison")


def _column(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Call(ast.Name("col"), [ast.Constant(str(name))]):
            return _checked(name)
    return ""


def _literal(node: ast.expr) -> Any:
    match node:
        case ast.List(items) | ast.Tuple(items):
            return [_literal(item) for item in items]
        case ast.Call(ast.Name("date"), [ast.Constant(str(value))]) | ast.Constant(str(value)):
            return _checked(value)
    number = ast.literal_eval(node)
    if not isinstance(number, int | float):
        raise ValueError("not a JSON value")
    return kept(number)


def _checked(value: str) -> str:
    """Raises a ValueError for an escape that spells half a surrogate pair."""
    return value.encode().decode()
