"""Stable ids that are safe in URLs and on every file system."""

import re
from hashlib import sha256

# Producers' ids that can stand as they are: a valet run id, or one that no file system takes for
# another id, a device or the list's page.
_USABLE = re.compile(
    r"\d{8}T\d{6}Z-[0-9a-f]{32}|(?!(index|con|prn|aux|nul|com\d|lpt\d)\Z)[a-z0-9][a-z0-9_-]{0,63}",
    re.ASCII,
)
_UUID = re.compile(r"[0-9A-F]{8}(-[0-9A-F]{4}){3}-[0-9A-F]{12}")
_NOT_PLAIN = re.compile(r"[^a-z0-9]+")


def digest(*parts: str, length: int = 20) -> str:
    text = "\0".join(parts)
    return sha256(text.encode("utf-8", "surrogatepass")).hexdigest()[:length]


def readable(name: str, *parts: str) -> str:
    """A name's plain letters for people, then a digest of `parts` for uniqueness."""
    plain = _NOT_PLAIN.sub("-", name.lower())[:32].strip("-")
    unique = digest(*parts, length=10)
    return f"{plain}-{unique}" if plain else unique


def from_producer(producer_id: str, environment: str) -> str:
    """A result's id from its producer's, which is kept where it can be so that people know it."""
    if _UUID.fullmatch(producer_id):  # as SQL Server spells one
        producer_id = producer_id.lower()
    if not _USABLE.fullmatch(producer_id):
        return digest(environment, producer_id)
    return f"{producer_id}-{digest(environment, length=8)}" if environment else producer_id


def for_comment(result_id: str, *parts: str) -> str:
    """A comment's id leads to its result, so that editing one needs no search."""
    return f"{result_id}.{digest(*parts, length=10)}"


def result_of(comment_id: str) -> str:
    return comment_id.rpartition(".")[0]
