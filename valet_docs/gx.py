"""A checkpoint action for Great Expectations 1.x. Only this module imports GX."""

import logging
from typing import Any, Literal

from great_expectations.checkpoint import UpdateDataDocsAction

import valet_docs
from valet_docs.render import urls

_log = logging.getLogger(__name__)


# GX runs this base class before other actions, and puts the links that it returns in their alerts.
class PublishDocsAction(UpdateDataDocsAction):  # type: ignore[misc]
    """Publish each run of a checkpoint to a valet-docs site, under the checkpoint's name.

    Import this module before loading a saved checkpoint that has the action, so that GX knows it.
    The fields after `site` are the keywords of `valet_docs.build`.
    """

    type: Literal["valet_docs_publish"] = "valet_docs_publish"
    name: str = "Publish docs"

    site: str  # a folder, or an s3:// or gs:// URL
    config: str | None = None
    base_url: str | None = None
    environment: str = ""
    labels: dict[str, str] = {}
    mask: list[str] = []
    no_samples: bool = False

    def run(self, checkpoint_result: Any, action_context: Any = None) -> dict[Any, dict[str, str]]:
        """Gives the page of each result. Raises ValetDocsError if nothing could be published."""
        summary = valet_docs.build(
            checkpoint_result,
            self.site,
            config=self.config,
            base_url=self.base_url,
            environment=self.environment,
            labels=self.labels,
            mask=self.mask,
            no_samples=self.no_samples,
        )
        # Raising here would also stop the alerts that follow this action.
        for problem in summary.problems:
            _log.error("A result was not published to %s: %s", self.site, problem.message)

        keys = list(checkpoint_result.run_results)
        pages = [urls.result_page(result_id) for result_id in summary.result_ids]
        if summary.problems or len(pages) != len(keys):
            pages = [urls.OVERVIEW] * len(keys)
        root = self.base_url or summary.index_uri.removesuffix(urls.OVERVIEW)
        links = ({self.name: urls.absolute(root, page)} for page in pages)
        return dict(zip(keys, links, strict=True))
