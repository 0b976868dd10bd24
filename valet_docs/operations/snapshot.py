"""`snapshot`: part or all of a site as one file, for someone who has no access to the rest."""

import io
import os
import tempfile
import time
from collections.abc import Sequence
from typing import IO, Unpack

from msgspec import Struct
from msgspec.structs import replace

from valet_docs import wording
from valet_docs.config import Config, load_config
from valet_docs.errors import ValetDocsError
from valet_docs.files import Address, sha256_of
from valet_docs.operations import log
from valet_docs.operations.filters import FilterOptions, Filters, Matches
from valet_docs.operations.outputs import write_output
from valet_docs.operations.summaries import SnapshotSummary
from valet_docs.pipeline import configure
from valet_docs.pipeline.intake import Intake
from valet_docs.pipeline.look import Look
from valet_docs.pipeline.reading import Reading
from valet_docs.pipeline.revision import Revision
from valet_docs.pipeline.series import Stretch
from valet_docs.pipeline.transaction import transact
from valet_docs.pipeline.viewing import stretches_for, views_of
from valet_docs.progress import Reporter
from valet_docs.settings import CheckSelector, Settings
from valet_docs.store.archive import write_archive
from valet_docs.store.catalog import Catalog, key_of, read_site
from valet_docs.store.folder import Folder
from valet_docs.store.format import Entry
from valet_docs.store.places import holder_of, open_readable
from valet_docs.views import LogEntry, Row, Scope

_STATUS_WORDS = {"pass": "passed", "fail": "failed", "not_evaluated": "not evaluated"}


class _Excerpt(Struct):
    """All that a snapshot may draw on."""

    entries: list[Entry]
    stretches: list[Stretch]
    settings: Settings
    log: list[LogEntry]


class _Quiet(Reporter):
    """The temporary site's commit is not the snapshot's, so it must not hold off a signal."""

    def __init__(self, reporter: Reporter) -> None:
        self._reporter = reporter

    def phase(self, name: str, total: int) -> None:
        self._reporter.phase(name, total)

    def advance(self, units: int) -> None:
        self._reporter.advance(units)


def snapshot(
    site: Address,
    output: Address,
    *,
    ids: Sequence[str] = (),
    config: Address | None = None,
    theme: Address | None = None,
    reporter: Reporter | None = None,
    **filters: Unpack[FilterOptions],
) -> SnapshotSummary:
    """Write the results that match as a whole site (.zip) or one printable page (.html)."""
    started, address = time.monotonic(), os.fspath(output)
    if not address.lower().endswith((".zip", ".html", ".htm")):
        raise ValetDocsError("A snapshot's name must end in .zip (a site) or .html (one page).")
    job, wanted = load_config(config).access_only(theme), Filters.of(filters)
    if filters.get("status") and not wanted.status:  # `list` lets it pass; this is handed over
        raise ValetDocsError("A snapshot's status must be pass, fail or not_evaluated.")
    named = [ids] if isinstance(ids, str) else ids

    def take(catalog: Catalog) -> SnapshotSummary:
        holder, name = holder_of(address, job.storage)
        if catalog.ref(holder.uri(name).removeprefix(catalog.place.uri() + "/")):
            raise ValetDocsError(f"{address} is one of the site's own pages. Choose another name.")
        with tempfile.TemporaryDirectory(prefix="valet-docs-") as scratch:
            excerpt = _excerpt(catalog, wanted, named, os.path.join(scratch, "records"))
            with (
                _archive(catalog, excerpt, job, scratch, _Quiet(reporter or Reporter()))
                if address.lower().endswith(".zip")
                else _report(excerpt, job)
            ) as file:
                file.seek(0)
                sha256, size = sha256_of(file), file.seek(0, os.SEEK_END)
                file.seek(0)
                path = write_output(address, file, job.storage)
        seconds = round(time.monotonic() - started, 3)
        return SnapshotSummary(path, sha256, size, len(excerpt.entries), seconds)

    return read_site(open_readable(os.fspath(site), job.storage), take)


def _excerpt(catalog: Catalog, filters: Filters, ids: Sequence[str], scratch: str) -> _Excerpt:
    if ids:
        named = map(catalog.require, dict.fromkeys(ids))
        entries = [
            e for e in named if filters.takes_scope(e.row.scope) and filters.takes_run(e.row)
        ]
    else:
        entries = list(Matches(catalog, filters).newest_first())
    if not entries:
        raise ValetDocsError("No result matches, so no snapshot was written. Check the filters.")
    entries.sort(key=lambda entry: key_of(entry.row))
    rows = [entry.row for entry in entries]
    stretches = stretches_for(catalog, entries, scratch, {row.id for row in rows})
    settings, lines = catalog.root.settings, catalog.root.log
    if ids or filters != Filters():
        scope = "; ".join(filter(None, (settings.scope, _in_words(filters, ids, rows))))
        settings = replace(_confined(catalog, entries), scope=scope)
        lines = _own_log(catalog, rows, None if ids else filters)
    return _Excerpt(entries, stretches, settings, lines)


def _confined(catalog: Catalog, entries: list[Entry]) -> Settings:
    settings, rows = catalog.root.settings, [entry.row for entry in entries]
    in_use: set[CheckSelector] = set()
    if settings.checks or settings.known_failures:
        for row, result in zip(rows, catalog.place.each(catalog.record, entries), strict=True):
            in_use |= configure.selectors_in_use(settings, row.scope.rule_group, result)
    groups, assets = {row.scope.rule_group for row in rows}, {row.asset for row in rows}
    # A guide may speak of anyone.
    return replace(configure.narrowed(settings, groups, assets, in_use), guides=(), owners=())


def _own_log(catalog: Catalog, rows: list[Row], filters: Filters | None) -> list[LogEntry]:
    included = {row.scope.group_id for row in rows} | {""}
    owners = {(row.scope.workspace, row.scope.team) for row in rows}

    def concerns_us(scope: Scope) -> bool:
        if scope.group_id in included:
            return (scope.workspace, scope.team) in owners
        # A rule group that was pruned away is the very gap that the log must show.
        gone = scope.group_id not in catalog.root.groups
        return gone and filters is not None and not filters.words and filters.takes_scope(scope)

    return log.excerpt(catalog.root, concerns_us)


def _in_words(filters: Filters, ids: Sequence[str], rows: list[Row]) -> str:
    scope = rows[0].scope
    parts = {
        wording.plural(len(rows), "chosen result"): ids,
        f"the rule group {scope.rule_group}": filters.rule_group,
        f"the checkpoint {scope.checkpoint}": filters.checkpoint,
        f"the environment {scope.environment}": filters.environment,
        f"the workspace {scope.workspace or filters.workspace}": filters.workspace,
        f"the team {scope.team or filters.team}": filters.team,
        f"{_STATUS_WORDS.get(filters.status)} results": filters.status,
        f'results that mention "{" ".join(filters.words)}"': filters.words,
    }
    words = [text for text, given in parts.items() if given]
    words += [f"runs from {wording.when(filters.start)}"] if filters.start else []
    words += [f"runs up to {wording.when(filters.end)}"] if filters.end else []
    return ", ".join(words)


def _report(excerpt: _Excerpt, job: Config) -> IO[bytes]:
    settings = excerpt.settings
    # The report has a theme of its own, so a custom one is used only if it is at hand.
    usable = settings if job.theme_folder else replace(settings, theme="audit", custom_theme=False)
    look = Look(configure.theme_for(usable, job.theme_folder), settings, {})
    return io.BytesIO(look.renderer().report(views_of(settings, excerpt.stretches), excerpt.log))


def _archive(
    catalog: Catalog, excerpt: _Excerpt, job: Config, scratch: str, reporter: Reporter
) -> IO[bytes]:
    """A real site, so that `verify`, `list` and `serve` work on it as on any other."""

    def fill(revision: Revision) -> None:
        revision.settings, revision.draft.root.log = excerpt.settings, excerpt.log
        intake = Intake(revision, Reading(revision.draft.staging, excerpt.settings))
        refs = [entry.record for entry in excerpt.entries]
        naming = configure.naming_of(catalog.root.settings)
        intake.take_records(catalog.place, refs, naming, remember=False)
        revision.render(borrowed=excerpt.stretches)

    folder = Folder(os.path.join(scratch, "site"))
    transact(folder, job, fill, reporter, attempt="snapshot")
    file = tempfile.TemporaryFile(dir=scratch)  # noqa: SIM115
    write_archive(folder, file)
    return file
