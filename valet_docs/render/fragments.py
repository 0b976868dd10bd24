"""Macros whose output is kept, since run after run calls them with the same arguments."""

import re
from collections.abc import Callable
from functools import lru_cache
from operator import itemgetter
from typing import Any

from markupsafe import Markup

from valet_docs import wording
from valet_docs.model import TROUBLE
from valet_docs.render import phrases
from valet_docs.render.checks import Entry
from valet_docs.render.filters import escaped
from valet_docs.render.rules import Face
from valet_docs.views import Row

_KEPT = 8192
# Among more failures than this, only the worst starts open, so that the list stays in view.
_FEW = 3
# Users' text cannot look like this, since its angle brackets are escaped.
_GAP = re.compile(r"<(\d)>")


class Fragments:
    def __init__(self, parts: Callable[[], Any], runbook: Callable[[str, Face], str]) -> None:
        self._parts = parts
        self._runbook = runbook
        self._mould = lru_cache(_KEPT)(self._make_mould)
        self.about = self._keep("check", "about")
        self.strip = self._keep("status", "strip")
        self.recent = self._keep("status", "recent")
        self.cells = self._keep("status", "cells")
        self.spark = self._keep("status", "sparkline")
        self.head = self._keep("frame", "head")
        self.masthead = self._keep("frame", "masthead")
        self.footer = self._keep("frame", "footer")
        self.script = self._keep("frame", "script")
        self.crumbs = self._keep("scope", "crumbs")
        self.ownership = self._keep("scope", "ownership")

    def rows(self, entries: list[Entry], row: Row, long: bool) -> Markup:
        """A row for each check. Only evidence from this run has to be drawn afresh."""
        drawn: list[str] = []
        about, recent, series_id = self.about, self.recent, "" if long else row.series_id
        for check, face, history, known in entries:
            tone: str = check.status
            if tone == "pass" and not (
                check.queries or check.findings or check.samples or check.counts
            ):
                panel, is_open = about(face), False
            else:
                runbook = self._runbook(row.scope.rule_group, face)
                panel = self._parts().evidence.panel(check, face, known, runbook)
                is_open = tone in TROUBLE and (not drawn or len(entries) <= _FEW)
                if tone == "pass" and wording.unjudged(check):
                    tone = "caveat"
            outcome, label = wording.outcome(check), history.label and phrases.label(history)
            line = tone, series_id, history.label, label, known is not None, is_open
            fixed, arrange = self._mould(face, line, outcome != "", panel != "")
            drawn += arrange((outcome and escaped(outcome), recent(history.recent), panel, *fixed))
        return Markup("".join(drawn))

    def _make_mould(
        self, face: Face, line: tuple[Any, ...], has_outcome: bool, has_panel: bool
    ) -> tuple[list[str], Callable[[Any], Any]]:
        """What every run's row shares, and how to set that around a run's three fillings."""
        gaps = [
            Markup(f"<{place}>") if wanted else ""
            for place, wanted in enumerate((has_outcome, True, has_panel))
        ]
        pieces = _GAP.split(str(self._parts().check.row(face, *line, *gaps)))
        order = [int(piece) if at % 2 else len(gaps) + at // 2 for at, piece in enumerate(pieces)]
        return pieces[::2], itemgetter(*order)

    def _keep(self, file: str, macro: str) -> Callable[..., Markup]:
        def draw(*arguments: Any) -> Markup:
            drawn: Markup = getattr(getattr(self._parts(), file), macro)(*arguments)
            return drawn

        return lru_cache(_KEPT)(draw)
