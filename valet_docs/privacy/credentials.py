"""Removing credentials from text, and leaving the rest of it as it was."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple
from urllib.parse import unquote_plus

from valet_docs.model import MASKED
from valet_docs.privacy.names import is_credential

_MASK = re.escape(MASKED)
_QUOTED = r"""'(?:[^'\\]|\\.|'')*+'|"(?:[^"\\]|\\.)*+"|\\"(?:[^\\]|\\[^"])*+\\\""""
# What a regular expression, a template or a bound parameter has where a secret would be.
_PLACEHOLDER = (
    r"\\[wdSs]|\.[*+]|\[[^\]\s]{1,64}\][*+{]|\((?:\?|\[|\\|\.[*+])|\$\{\w+\}|\{\{|%s\b|%\(\w+\)s"
    r"|(?:\?|\*+|%|\$\d|(?i:null|none|true|false))(?![^\s,;&)'\"}])"
)
_WEB_PORT = r"\d{1,5}(?:[/?#]|[,.;)]?\s)"
_DATABASE_PORT = r"\d{2,5}(?:/\w*)?(?:[,.;)]?\s|\?\w+=)"
_QUERY_SECRETS = frozenset({"sig", "signature", "key", "auth", "sas", "pass", "hmac", "code"})
_SHORTEST_KEY = 8  # "key" and "code" also name harmless things, which are short
_SHORTEST_BARE_KEY = 15  # of those known by their prefix alone
_KEY_PREFIXES = (
    "akia", "asia", "aiza", "ya29.", "eyj", "xox", "sk-", "k_live", "k_test", "whsec_", "sg.",
    "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-", "dapi", "hf_", "npm_",
)  # fmt: skip


class Scrubber(NamedTuple):
    hints: tuple[str, ...]  # the pattern is compiled and run only if the text holds one of these
    pattern: str
    replacement: str | Callable[[re.Match[str]], str]


def _userinfo(match: re.Match[str]) -> str:
    scheme, userinfo = match["scheme"], match["userinfo"]
    user, colon, password = userinfo.partition(":")
    is_web = scheme.lower().startswith("http")
    harmless = (
        re.match(_PLACEHOLDER, user)
        or scheme.lower().startswith("file")
        # Azure writes the container where a user would be.
        or (not colon and scheme.lower().startswith(("abfs", "wasb")))
        # A port, then a path or more text that happens to hold an @.
        or re.match(_WEB_PORT if is_web else _DATABASE_PORT, password)
    )
    return match[0] if harmless else f"{scheme}{MASKED}@"


def _query_parameter(match: re.Match[str]) -> str:
    name = match["name"].lower()
    last_word = re.split(r"[-_.]", name)[-1]
    if name in ("key", "code"):
        secret = len(match["value"]) >= _SHORTEST_KEY
    else:
        secret = name in _QUERY_SECRETS or last_word in ("signature", "sig")
    secret = secret or is_credential(match["name"]) or _encodes_secret(match["value"])
    if not secret or re.match(_PLACEHOLDER, match["value"]):
        return match[0]
    return f"{match['lead']}{match['name']}={MASKED}"


def _encodes_secret(value: str) -> bool:
    """SQLAlchemy's odbc_connect, for one, holds a whole connection string."""
    if "%" not in value:
        return False
    text = unquote_plus(value)
    return _assignments(text) != text or bool(re.search(r"://[^\s/:@]*+:[^\s@]{1,512}@", text))


def _assignments(text: str) -> str:
    """Mask what is assigned to each secret name."""
    pieces, done = [], 0
    is_sql = re.search(r"(?i)\b(?:select|where|join)\s", text) is not None
    # fsspec calls the first half of a key pair just "key".
    has_pair = "secret" in text
    assignment = r"(?<![\w-])([\w-]++(?: (?i:key))?)\\?[\"'`]?[ \t]*+(=>|==?|:(?!:|//))[ \t]*+"
    for found in re.finditer(assignment, text):
        name = found[1]
        secret = is_credential(name) or (name == "key" and has_pair)
        if secret and found.start() >= done and (span := _secret_span(found, is_sql)):
            pieces += [text[done : span[0]], MASKED]
            done = span[1]
    return "".join(pieces) + text[done:]


def _secret_span(assignment: re.Match[str], is_sql: bool) -> tuple[int, int] | None:
    text, start, sign = assignment.string, assignment.end(), assignment[2]
    if re.compile(rf"(?:\\?['\"])?(?:{_PLACEHOLDER})").match(text, start):
        return None
    if quoted := re.compile(rf"[bur]?({_QUOTED})", re.S).match(text, start):
        quote = 2 if quoted[1].startswith("\\") else 1
        first, last = quoted.start(1) + quote, quoted.end(1) - quote
        return (first, last) if first < last else None
    before = text[max(0, assignment.start() - 80) : assignment.start()]
    if sign == "==" or (
        is_sql
        and re.search(r"(?i)\b(?:where|and|or|on|when|not|set|having)[\s(]+[\w.\"`]*$", before)
        and re.compile(r"[\w:@(]").match(text, start)
    ):
        return None  # a comparison with another column
    if text.startswith("(", start) and "=" in text[start : start + 40]:
        return None  # a list of options, each of which is judged by itself
    is_prose = re.compile(r"[A-Za-z][a-z]* [a-z]+\b(?![=:])").match(text, start)
    if sign == ":" and is_prose and assignment[1].lower() != "authorization":
        return None  # "password: must not be empty"
    if before.rstrip().endswith(";") and (
        field := re.compile(r"[^;{\n]{1,512}+(?=;)").match(text, start)
    ):
        return field.span()  # between semicolons, a value may hold spaces
    bare = re.compile(
        rf"{_MASK}(?![\w@])|\{{(?:[^}}]|\}}\}}){{0,512}}+\}}|\[[^\]]{{0,512}}+\](?![\w@])"
        r"|(?:(?i:bearer|basic|token|digest) +)?['\"]?"
        r"(?:[^\s;&,'\")}]|[,'\")}]++(?=[^\s;,'\")}\]])|[;&](?![\w ]+=|\s|$))++"
    ).match(text, start)
    return bare.span() if bare else None


def _sql_literals(match: re.Match[str]) -> str:
    return match[1] + re.sub(_QUOTED, f"'{MASKED}'", match[2])


_IN_URLS = (
    # A password may hold any character, so the userinfo runs to the last @ before the host.
    Scrubber(
        ("://", ":\\/"),
        r"(?<![\w+.-])(?P<scheme>[A-Za-z][\w+.-]{0,40}:(?://|\\/\\/))(?P<userinfo>"
        r"[^\s/:\[?#]{0,256}:(?:(?:(?!://)\S){0,512}|(?:(?!://)[^@\n]){0,64})"
        r"|[^\s/:\[?#'\",]{1,512})@(?=[\w\[/?%.]|\s|$)",
        _userinfo,
    ),
    Scrubber(
        ("?", "&"),
        rf"(?P<lead>[?&](?:amp;)?)(?P<name>[\w.-]++)=(?P<value>{_MASK}|[^\s&#'\"<>]*[^\s&#'\"<>),.;])",
        _query_parameter,
    ),
)
_IN_TEXT = (
    Scrubber(
        ("private key",),
        r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]+-----|\Z)",
        MASKED,
    ),
    *_IN_URLS,
    Scrubber(("jdbc:oracle",), r"(?i)(jdbc:oracle:\w+:)[^\s/@]{1,128}/\S{1,256}@", rf"\1{MASKED}@"),
    Scrubber(
        ("@",),
        r"(?<![^\s'\"=])(?!jdbc:)[\w.-]++:(?!//|\\/)\S{1,256}(@(?:tcp\(|unix\(|[\w.-]{1,256}+:\d\d))",
        rf"{MASKED}\1",
    ),
    Scrubber(
        ("hook",),
        r"(?i)(https?://(?:(?:[\w-]+\.)*(?:web)?hooks?\.[\w.:-]+/"
        r"|[\w.:-]+/(?:api/(?:v\d/)?)?(?:web)?hooks?(?:b2)?/))[^\s'\"<>\\]*[^\s'\"<>\\),.;]",
        rf"\1{MASKED}",
    ),
    Scrubber(("telegram",), r"(api\.telegram\.org/bot)[\w:-]+", rf"\1{MASKED}"),
    Scrubber(
        ("bearer ",),
        r"\b((?i:bearer) +)(?![A-Za-z][a-z]{0,15}(?![\w~+/=-]|\.\w))[\w.~+/=-]{6,}",
        rf"\1{MASKED}",
    ),
    Scrubber(
        ("password", "identified", "credentials", "secret", "token", "key"),
        r"(?i)((?<![\w'\"`])(?:password|identified\s+(?:with\s+\w+\s+)?(?:by|as)|credentials|secret"
        r"|(?:session|bearer)_token|secret_access_key|(?:access_)?key_id|master_symmetric_key)"
        r"(?:\s+as)?\s+)(E?'(?! (?:and|or) )(?:[^'\\]|\\.|'')*+')",
        _sql_literals,
    ),
    Scrubber(
        ("identified",),
        r'(IDENTIFIED BY\s+|(?i:identified by\s+)(?="))'
        r"""(?!['\s]|PASSWORD\b)(?:"[^"]*"|[^\s;]+)""",
        rf"\1{MASKED}",
    ),
    Scrubber(("credentials",), r"(?i)(\bcredentials\s*+=?\s*+)(\([^()]*\))", _sql_literals),
    Scrubber(
        ("--",),
        rf"(--(?:password|token|secret|api-key) +)(?!-)(?:{_QUOTED}|\S+)",
        rf"\1{MASKED}",
    ),
    Scrubber(("curl",), r"(?<=\s)((?:-u|--user) +['\"]?)[^\s:]{1,128}:[^\s'\"]+", rf"\1{MASKED}"),
    Scrubber(("auth=(",), r"(\bauth=)(\([^()]*\))", _sql_literals),
    Scrubber(("cookie: ",), r"(?i)(\bcookie: )[\w-]+=[^\n'\"]+", rf"\1{MASKED}"),
    Scrubber(("</",), r"(?i)(<(?:password|secret|token|api_?key)>)[^<]+", rf"\1{MASKED}"),
    # In prose, only a quoted word or one that mixes letters and digits is taken for a password.
    Scrubber(
        ("password ",),
        r"(?i)((?<![\w'\"`])password (?:is )?)"
        r"(?:\"[^\s\"]{1,128}\"|(?=[\w!#-]{0,64}\d)(?=\d{0,64}[a-z])[\w!#-]{5}[^\s,;)'\"]*)",
        rf"\1{MASKED}",
    ),
    Scrubber(("=", ":"), r"(?s).+", lambda whole: _assignments(whole[0])),
    Scrubber(
        _KEY_PREFIXES,
        r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|AIza[\w-]{35}|ya29\.[\w.-]{20,}"
        r"|eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*|xox[a-z]-[\w-]{10,}|sk-(?:[a-z\d]+-){0,2}\w{20}[\w-]*"
        r"|(?:[sr]k_(?:live|test)|whsec)_\w{10,}|SG\.[\w-]{16,}\.[\w-]{16,}"
        r"|(?:gh[posur]|hf|npm)_[A-Za-z0-9]{30,}|github_pat_\w{20,}|glpat-[\w-]{20,}"
        r"|dapi[0-9a-f]{32})",
        MASKED,
    ),
)
_HOME_FOLDERS = (
    Scrubber(
        ("/home/", "/users/"),
        r"((?<![\w.\]-])(?:/mnt/\w|/var|/usr|/export)?/(?:home|Users)/)"
        r"(?:\w[\w.@-]*+(?: [A-Z][\w.-]*+){1,2}(?=/)|\w[\w.@-]*)",
        rf"\1{MASKED}",
    ),
    Scrubber(
        ("\\users\\",),
        r"(?i)(\b[a-z]:\\+users\\+)(?:\w[\w .@'-]{0,60}(?=\\)|\w[\w.@-]*)",
        rf"\1{MASKED}",
    ),
)


def settled(step: Callable[[str], str], text: str) -> str:
    """Repeat a step until it changes nothing, so that masking again gives the same text."""
    for _ in range(8):
        before, text = text, step(text)
        if text == before:
            return text
    return MASKED


def _apply(scrubbers: Iterable[Scrubber], text: str) -> str:
    if len(text) < _SHORTEST_BARE_KEY and text.replace("_", "").replace("-", "").isalnum():
        return text  # most cells and names are one short word

    def once(text: str) -> str:
        lowered = text.lower()
        for hints, pattern, replacement in scrubbers:
            for hint in hints:
                if hint in lowered:
                    text = re.sub(pattern, replacement, text)
                    break
        return text

    return settled(once, text)


def scrub(text: str) -> str:
    """Remove credentials, and the names of home folders, from any text."""
    return _apply(_IN_TEXT + _HOME_FOLDERS, text)


def scrub_value(text: str) -> str:
    """Remove credentials from a cell, where /home/offers is likelier a web page than a folder."""
    return _apply(_IN_TEXT, text)


def scrub_urls(text: str) -> str:
    """Remove credentials from URLs only, for a query of ours that must still run."""
    return _apply(_IN_URLS, text)
