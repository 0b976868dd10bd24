"""Producers' paths and URLs, and the parts of them that change from run to run."""

import re
from urllib.parse import unquote

_MONTH = (
    "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?"
    "|sep(t|tember)?|oct(ober)?|nov(ember)?|dec(ember)?)"
)
CHANGING = (
    r"(?ix) [0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"  # a UUID
    r"| (?<!\d) (19|20)\d\d (?P<gap>[-_.]?) [01]\d (?P=gap) [0-3]\d"  # a date, perhaps a time
    r"  ([T_\ -]? \d\d ([-_:.h]? \d\d){0,2} (\.\d+)? (Z|\+\d\d[-_:]?\d\d)?)? (?!\d)"
    r"| (?<![a-z0-9]) (?=[a-f]*\d) [0-9a-f]{7,} (?![a-z0-9])"  # a hash
    r"| (?<!\d) \d\d?[-_.]\d\d?[-_.](19|20)\d\d (?!\d)"
    rf"| (?<![a-z0-9]) (\d\d?[-_\ ]?)? {_MONTH} [-_\ ]? (\d\d?[-_\ ])? \d{{2,4}} (?!\d)"
    rf"| (?<!\d) (19|20)\d\d [-_\ ]? ({_MONTH}|[wq]\d\d?|[01]\d) ([-_]\d\d)? (?![a-z0-9])"
    r"| \d{6,}"
)
TEMPORARY = r"(?i)[._]?(te?mp|tmp[a-z0-9_]{8}|te?mp[-_.][a-z0-9]*\d\w*|tmp\.\w{10}|pytest-.*)"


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


def without(pattern: str, name: str) -> str:
    """A name less what the pattern matches, and the punctuation around that."""
    pieces = re.sub(pattern, "\0", name).split("\0")
    return "_".join(filter(None, (piece.strip("-_. ()[]=") for piece in pieces)))
