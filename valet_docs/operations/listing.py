"""`list` and `show`: reading a site."""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from itertools import islice
from os import fspath
from typing import Any, Unpack

import msgspec
from msgspec.structs import replace

from valet_docs.config import load_config
from valet_docs.errors import ValetDocsError
from valet_docs.files import Address
from valet_docs.operations.filters import FilterOptions, Filters, Matches
from valet_docs.render import documents, urls
from valet_docs.store.catalog import Catalog, key_of, read_site
from valet_docs.store.format import Entry
from valet_docs.store.places import open_readable

PAGE_SIZE = 50


def list_results(
    site: Address,
    *,
    limit: int = PAGE_SIZE,
    cursor: str | None = None,
    config: Address | None = None,
    **filters: Unpack[FilterOptions],
) -> dict[str, Any]:
    """One page of results, newest first, as `list --json` prints it."""
    if limit < 1:
        raise ValetDocsError("The limit must be 1 or more.")
    wanted, before = Filters.of(filters), ""
    if cursor:
        before, start = _read_cursor(cursor)
        # "The last 7 days" means the same days on every page.
        wanted = replace(wanted, start=start) if filters.get("since") else wanted

    def answer(catalog: Catalog) -> dict[str, Any]:
        matches = Matches(catalog, wanted)
        rows = [entry.row for entry in islice(matches.newest_first(before), limit + 1)]
        tallies = matches.tallies()
        more = len(rows) > limit
        return {
            **documents.listing_document(rows[:limit]),
            "total_count": sum(tally.count for _, tally in tallies),
            "next_cursor": _cursor(key_of(rows[limit - 1]), wanted.start) if more else None,
            "summary": None if cursor else documents.summary_document(tallies),
        }

    return read_site(open_readable(fspath(site), load_config(config).storage), answer)


def show(site: Address, result_id: str, *, config: Address | None = None) -> dict[str, Any]:
    """One result with its checks, causes and comments, as `show --json` prints it."""

    def answer(catalog: Catalog) -> dict[str, Any]:
        entry = catalog.require(result_id)
        path = urls.result_data(result_id)
        content = catalog.place.read(path) or b""
        if not any(ref.path == path and ref.describes(content) for ref in entry.files):
            content = _worked_out(catalog, entry)
        return msgspec.json.decode(content, type=dict[str, Any])

    return read_site(open_readable(fspath(site), load_config(config).storage), answer)


def _worked_out(catalog: Catalog, entry: Entry) -> bytes:
    """From the records, when the published file is damaged or a publisher has just replaced it."""
    import tempfile

    from valet_docs.pipeline.viewing import stretches_for, views_of

    with tempfile.TemporaryDirectory(prefix="valet-docs-") as scratch:
        (view,) = views_of(catalog.root.settings, stretches_for(catalog, [entry], scratch, None))
    return msgspec.json.encode(documents.result_document(view))


def _cursor(key: str, start: str) -> str:
    """A place in the order, not an offset, so that results added meanwhile shift nothing."""
    return urlsafe_b64encode(msgspec.json.encode([key, start])).decode().rstrip("=")


def _read_cursor(cursor: str) -> tuple[str, str]:
    try:
        return msgspec.json.decode(urlsafe_b64decode(cursor + "=="), type=tuple[str, str])
    except (ValueError, msgspec.DecodeError):
        raise ValetDocsError("That cursor is not one that `list` gave as next_cursor.") from None
