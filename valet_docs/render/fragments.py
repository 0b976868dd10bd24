"""Macros whose output is kept, since run after run calls them with the same arguments."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from markupsafe import Markup

from valet_docs import wording
from valet_docs.model import TROUBLE
from valet_docs.render.checks import Entry
from valet_docs.render.rules import Face
from valet_docs.views import Row

_KEPT = 8192
_OPEN_AT_FIRST = 3


class Fragments:
    def __init__(self, parts: Callable[[], Any], runbook: Callable[[str, Face], str]) -> None:
        self._parts = parts
        self._runbook = runbook
        self._plain_row = self._keep("check", "row")
        self.claim = self._keep("check", "claim")
        self.tools = self._keep("check", "tools")
        self.about = self._keep("check", "about")
        self.strip = self._keep("status", "strip")
        self.cells = self._keep("status", "cells")
        self.spark = self._keep("status", "sparkline")
        self.head = self._keep("frame", "head")
        self.masthead = self._keep("frame", "masthead")
        self.footer = self._keep("frame", "footer")
        self.script = self._keep("frame", "script")
        self.crumbs = self._keep("scope", "crumbs")
        self.ownership = self._keep("scope", "ownership")

    def rows(self, entries: list[Entry], row: Row) -> Markup:
        """A row for each check. Only one with evidence from this run has to be drawn afresh."""
        drawn = []
        for check, face, history, known in entries:
            line = face, check.status, wording.outcome(check), history, row.series_id
            passed = check.status == "pass"
            if passed and not (check.queries or check.findings or check.samples or check.counts):
                drawn.append(self._plain_row(*line, self.about(face)))
                continue
            parts = self._parts()
            runbook = self._runbook(row.scope.rule_group, face)
            panel = parts.evidence.panel(check, face, known, runbook)
            is_open = check.status in TROUBLE and len(drawn) < _OPEN_AT_FIRST
            drawn.append(parts.check.row(*line, panel, bool(known), is_open))
        return Markup("".join(drawn))

    def _keep(self, file: str, macro: str) -> Callable[..., Markup]:
        def draw(*arguments: Any) -> Markup:
            drawn: Markup = getattr(getattr(self._parts(), file), macro)(*arguments)
            return drawn

        return lru_cache(_KEPT)(draw)
