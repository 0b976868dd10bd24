"""Changing a site that must already exist, leaving its settings as they are."""

from collections.abc import Callable
from os import fspath

from valet_docs.config import load_config
from valet_docs.files import Address
from valet_docs.pipeline.revision import Revision
from valet_docs.pipeline.transaction import transact
from valet_docs.progress import Reporter
from valet_docs.store.backend import no_site
from valet_docs.store.commit import Published, Value
from valet_docs.store.places import open_backend


def amend(
    site: Address,
    change: Callable[[Revision], Value],
    config: Address | None,
    theme: Address | None,
    reporter: Reporter | None,
    dry_run: bool = False,
) -> Published[Value]:
    job = load_config(config).access_only(theme)
    backend = open_backend(fspath(site), job.storage)

    def change_and_render(revision: Revision) -> Value:
        if revision.catalog.manifest is None:
            raise no_site(backend)
        value = change(revision)
        revision.render()
        return value

    return transact(backend, job, change_and_render, reporter or Reporter(), dry_run)
