"""Names from paths. They must hold still from run to run, or a series would split."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from urllib.parse import unquote

_EXTENSIONS = r"(?i)(\.(csv|tsv|psv|txt|jsonl?|ndjson|parquet|pq|gz|bz2|zstd?|snappy|lz4|tmp))+$"
_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
_CHANGING = (
    r"(?ix) [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # a UUID
    r"| (?<!\d) (19|20)\d\d (?P<gap>[-_.]?) [01]\d (?P=gap) [0-3]\d"  # a date, perhaps a time
    r"  ([T_\ -]? \d\d ([-_:.h]? \d\d){0,2} (\.\d+)? (Z|\+\d\d[-_:]?\d\d)?)? (?!\d)"
    r"| (?<![a-z0-9]) (?=[a-f]*\d) [0-9a-f]{7,} (?![a-z0-9])"  # a hash
    r"| (?<!\d) \d\d?[-_.]\d\d?[-_.](19|20)\d\d (?!\d)"
    rf"| (?<![a-z0-9]) (\d\d?[-_\ ]?)? {_MONTH} [-_\ ]? (\d\d?[-_\ ])? \d{{2,4}} (?!\d)"
    rf"| (?<!\d) (19|20)\d\d [-_\ ]? ({_MONTH}|[wq]\d\d?|[01]\d) ([-_]\d\d)? (?![a-z0-9])"
    r"| \d{6,}"
)
_PART_NUMBER = (
    r"(?ix) (?<![^\W_]) (\d+[-_]of[-_]\d+"
    r"| (part(-[mr])?|chunk|shard|batch|split|page|run|job|build) [-_]? \d+ | c\d{3} | \d+)"
    r"(?![^\W_])"
)
_NO_NAME = r"(?i)(data|file|part|chunk|shard|batch|run|job|build|tid|[a-z]:|)([-_. ]?\d+)*"
_TEMPORARY = r"(?i)[._]?(te?mp|tmp[a-z0-9_]{8}|te?mp[-_.][a-z0-9]*\d\w*|tmp\.\w{10}|pytest-.*)"


def public(uri: str) -> str:
    """A location without the credentials that a URL may carry."""
    scheme, found, rest = uri.partition("://")
    if not found:
        return uri
    # A password may hold a slash; otherwise an "@" after the host is part of the path.
    rest = re.sub(r"^([^/?#]*|[^/:@]*:(?!\d+/)[^@]*)@", "", rest)
    return f"{scheme}://{re.split('[?#]', rest)[0]}"


def steps(uri: str) -> list[str]:
    """The folders and the file name in a path or URL, from any operating system."""
    _, is_url, path = public(uri).rpartition("://")
    found = [step for step in re.split(r"[/\\]", path) if step not in ("", ".", "..")]
    return [unquote(step) for step in found] if is_url else found


def base_name(uri: str) -> str:
    return "".join(steps(uri)[-1:])


def short_names(uris: Sequence[str]) -> list[str]:
    """Base names, with as many folders as it takes to tell the inputs apart."""
    paths = [steps(uri) for uri in uris]
    distinct = len(set(map(tuple, paths)))
    depth = 1
    while len({tuple(path[-depth:]) for path in paths}) < distinct:
        depth += 1
    return ["/".join(path[-depth:]) for path in paths]


def name_of_files(uris: Sequence[str]) -> str:
    """What the inputs' file names have in common, once dates and numbers are gone."""
    stems = {_stem(base_name(uri)) for uri in uris}
    words = _shared_start([re.split(r"([-_. ])", stem) for stem in stems])
    name = "".join(words).strip("-_. ")
    return "" if re.fullmatch(_NO_NAME, name) else name


def name_of_folder(paths: Sequence[list[str]]) -> str:
    """The nearest folder with a lasting name that holds all of `paths`."""
    folders = _shared_start(paths)
    for depth, folder in enumerate(folders):
        if re.fullmatch(_TEMPORARY, folder) or folders[depth : depth + 2] == ["var", "folders"]:
            del folders[depth:]  # Whatever lies below may be random too.
            break
    for folder in reversed(folders):
        name = _without(_CHANGING, folder)
        if "=" not in folder and not re.fullmatch(_NO_NAME, name):
            return name
    return ""


def _shared_start(lists: Sequence[list[str]]) -> list[str]:
    alike = takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))
    return [items[0] for items in alike]


@lru_cache(maxsize=1024)
def _stem(file_name: str) -> str:
    stem = re.sub(_EXTENSIONS, "", file_name)
    if re.fullmatch(_TEMPORARY, stem):
        return ""
    return _without(_PART_NUMBER, _without(_CHANGING, stem))


def _without(pattern: str, name: str) -> str:
    pieces = re.sub(pattern, "\0", name).split("\0")
    return "_".join(filter(None, (piece.strip("-_. ()[]=") for piece in pieces)))
