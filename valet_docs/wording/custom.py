"""Checks outside the vocabulary: another package's sentence, or one made from the check's name."""

import re
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING

from valet_docs.errors import ValetDocsError
from valet_docs.model import Assertion, Rule
from valet_docs.wording.bounds import bounds
from valet_docs.wording.claims import Claim
from valet_docs.wording.text import LIST_LIMIT, names, value

if TYPE_CHECKING:
    from importlib.metadata import EntryPoint

ENTRY_POINT_GROUP = "valet_docs.sentences"

_WORD_BREAK = r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])"
# A name that ends in one of these leaves its object to the parameters.
_NEEDS_OBJECT = ("of", "to", "than", "in", "by", "with", "from", "equal", "match", "contain")
_BOUNDS = {"min_value": "min", "max_value": "max"} | {
    name: name for name in ("min", "max", "strict_min", "strict_max")
}


@cache
def _entry_points() -> dict[str, "EntryPoint"]:
    from importlib.metadata import entry_points

    return {entry.name: entry for entry in entry_points(group=ENTRY_POINT_GROUP)}


def plugin_clause(rule: Rule) -> str:
    """What an installed package says for this rule, or nothing."""
    known = (rule.name, *(_check_name(rule.name, a) for a in rule.assertions))
    entry = next(filter(None, map(_entry_points().get, known)), None)
    if entry is None:
        return ""
    try:
        write: Callable[[Rule], str | None] = entry.load()
        return (write(rule) or "").strip().removesuffix(".")
    except Exception as error:
        raise ValetDocsError(
            f"The sentence for {rule.name} from {entry.value} failed with "
            f"{type(error).__name__}: {error}. Fix or uninstall the package that provides it."
        ) from error


def _check_name(rule_name: str, a: Assertion) -> str:
    """A valet rule is named by its author, so the type of its check is a parameter."""
    check = a.params.get("check")
    return check if isinstance(check, str) and not rule_name.startswith("expect_") else rule_name


def custom_claim(rule_name: str, a: Assertion) -> Claim:
    """Read a name such as expect_column_values_to_be_prime as the sentence that it nearly is."""
    name = _check_name(rule_name, a)
    words = [word.lower() for word in re.split(_WORD_BREAK, name) if word]
    params = {key: item for key, item in a.params.items() if item is not None}
    if name != rule_name:
        del params["check"]
    if words[:1] != ["expect"] or "to" not in words[2:-1]:
        title = " ".join(words).removeprefix("expect ") or name
        rest = f"the check “{title}”{_aside(params)}"
        return Claim(names(a.columns) or "the data", "pass", rest, plural=len(a.columns) > 1)

    split = words.index("to", 2)
    about, action = words[1:split], words[split + 1 :]
    split_not = action[0] == "not" and len(action) > 1
    negated = split_not or about[-1] == "not"
    about = [word for word in about if word != "not"]
    verb, *rest_words = action[1:] if split_not else action
    if rest_words[-1:] == ["between"] and (
        span := bounds({_BOUNDS[key]: item for key, item in params.items() if key in _BOUNDS})
    ):
        rest_words[-1] = span
        params = {key: item for key, item in params.items() if key not in _BOUNDS}
    if [verb, *rest_words][-1] in _NEEDS_OBJECT:
        plain = [key for key, item in params.items() if not isinstance(item, dict | bool)]
        rest_words.append(value(params.pop(plain[0])) if len(plain) == 1 else "the given value")
    subject, plural = _subject(about, a.columns)
    rest = (" ".join(rest_words) + _aside(params)).strip()
    each = subject if about[-1:] == ["values"] and len(a.columns) == 1 else ""
    return Claim(subject, verb, rest, "not" if negated else "", plural, each)


def _subject(words: list[str], columns: tuple[str, ...]) -> tuple[str, bool]:
    """The subject, and whether it is plural."""
    scopes = ("column", "columns", "multicolumn", "pair") if columns else ("table",)
    about = " ".join(word for word in words if word not in scopes)
    plural = about.endswith("s") and not about.endswith(("ss", "us", "is"))
    if not columns:
        return f"the {about or 'table'}", plural
    if not about:
        return names(columns), len(columns) > 1
    if about == "values":
        return f"{names(columns)} values", True
    return f"the {about} of {names(columns)}", plural


def _aside(params: dict[str, object]) -> str:
    settings = [f"{key.replace('_', ' ')}: {value(params[key])}" for key in sorted(params)]
    if len(settings) > LIST_LIMIT:
        settings[LIST_LIMIT:] = ["…"]
    return f" ({'; '.join(settings)})" if params else ""
