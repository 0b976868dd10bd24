"""Asset names that stay the same from run to run, though files are dated and folders temporary."""

import re
from functools import lru_cache

_YEAR, _MONTH, _DAY = r"(19|20)\d\d", r"(0[1-9]|1[0-2])", r"(0[1-9]|[12]\d|3[01])"
_CLOCK = r"([T_ -]?\d\d([-_:.]?\d\d){0,2}(\.\d+)?(Z|\+\d\d:?\d\d)?)?"
_DATE = rf"{_YEAR}[-_.]?{_MONTH}[-_.]?{_DAY}{_CLOCK}|\d\d[-_.]\d\d[-_.]{_YEAR}"
_UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
_PASSING = rf"{_UUID}|[0-9a-f]{{32,}}|{_DATE}"
# A month or a Unix time in a table's name may well be part of it; in a file's, it is a batch.
_PASSING_IN_FILE = rf"{_PASSING}|{_YEAR}[-_.]?{_MONTH}|1\d{{9}}(\d{{3}})?"
_EXTENSION = r"(?i)\.(csv|tsv|txt|dat|json|jsonl|ndjson|parquet|pq|avro|orc|xlsx?|feather)(\.\w+)?$"
# Files and folders whose names say nothing about the data.
_ANONYMOUS = r"(?i)(tmp(?!_[a-z]{7})\w{8}|te?mp|part[-_.]\d.*|[\d_. -]*|.*=.*|\w:)"


def without_secrets(path: str) -> str:
    """A path or URL with no user, password or query, which is where signatures are."""
    scheme, found, rest = path.partition("://")
    if not found:
        return path
    return f"{scheme}://{re.split(r'[?#]', rest.partition('?')[0].rpartition('@')[2])[0]}"


def base_name(path: str) -> str:
    steps = _steps(path) if path else []
    return steps[-1] if steps else ""


@lru_cache(maxsize=1024)
def lasting_name(name: str, of_file: bool = False) -> str:
    """The part of a declared name that does not change with each batch."""
    if of_file or re.search(_EXTENSION, name) or re.match(r"/|\w+://|\w:\\", name):
        if re.match(r"[/~.]|\w+:[/\\]", name):
            return from_path(name)
        # A relative name's folders were chosen by the author, so they stay.
        steps = [_lasting_step(step) for step in _steps(name)]
        return "/".join(filter(None, steps))
    return _without(_PASSING, name) or ("" if re.fullmatch(_UUID, name) else name)


def from_path(path: str) -> str:
    """The last step of a path that names the data, or "" if none does."""
    return next(filter(None, map(_lasting_step, reversed(_steps(path)))), "")


def _steps(path: str) -> list[str]:
    path = without_secrets(path).rpartition("://")[2]
    return [step for step in re.split(r"[/\\]", path) if step]


def _lasting_step(step: str) -> str:
    extension = re.search(_EXTENSION, step)
    stem = step[: extension.start()] if extension else step
    if re.fullmatch(_ANONYMOUS, stem):
        return ""
    stem = _without(_PASSING_IN_FILE, stem)
    return stem + extension[0] if stem and extension else stem


def _without(pattern: str, name: str) -> str:
    stripped, found = re.subn(rf"[-_. ]?(?<!\d)({pattern})(?!\d)", "", name)
    return stripped.strip("-_. ") if found else name
