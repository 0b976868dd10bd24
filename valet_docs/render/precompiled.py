"""The built-in templates as Python modules, made when the package is built.

Compiling them would take longer than adding a result, and CI machines keep no cache.
"""

import shutil
from collections.abc import Iterable
from importlib.machinery import SourceFileLoader
from pathlib import Path

import jinja2
from jinja2.bccache import Bucket

from valet_docs import ids

FOLDER = Path(__file__).with_name("compiled")


class Precompiled(jinja2.BytecodeCache):
    """A template that has no module, being custom or edited since, is compiled as usual."""

    def get_bucket(
        self, environment: jinja2.Environment, name: str, filename: str | None, source: str
    ) -> Bucket:
        bucket = Bucket(environment, name, "")
        module = FOLDER / _file_name(name, source)
        if module.is_file() and (code := SourceFileLoader(name, str(module)).get_code(name)):
            bucket.code = code.replace(co_filename=filename or name)  # which errors will name
        return bucket

    def set_bucket(self, bucket: Bucket) -> None:
        """Nothing is written at run time."""


def write(
    environment: jinja2.Environment, templates: Iterable[tuple[str, str]], folder: Path
) -> None:
    """Replace the modules with those of these templates, each a name and its source."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    for name, source in templates:
        code = environment.compile(source, name, raw=True)
        (folder / _file_name(name, source)).write_text(code, "utf-8")


def _file_name(name: str, source: str) -> str:
    return f"template_{ids.digest(jinja2.__version__, name, source)}.py"
