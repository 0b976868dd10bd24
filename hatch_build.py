"""Compiles the built-in templates whenever the package is built or installed."""

import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class CompileTemplates(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        sys.path.insert(0, self.root)
        from valet_docs.render.templates import Templates

        # The checkout may be read-only. A wheel needs nothing written there, and an editable
        # install is only slower without.
        if version == "editable":
            with suppress(OSError):
                Templates.precompile()
            return
        self._scratch = tempfile.TemporaryDirectory()
        Templates.precompile(Path(self._scratch.name))
        build_data["force_include"][self._scratch.name] = "valet_docs/render/compiled"
