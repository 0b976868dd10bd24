"""What the names in a folder say about it."""

import json
import posixpath
import re
from contextlib import suppress

from valet_docs.readers.fields import mapping, printable, text
from valet_docs.readers.trees import Listing, Tree

MANIFEST = "manifest.json"
RUN_DOCUMENTS = {MANIFEST, "summary.json", "rules.json", "inputs.ndjson", "artifacts.ndjson"}
RUN_ID = re.compile(r"\d{8}T\d{6}Z-[0-9a-f]{32}", re.A)

_RUN_PARTS = {"pass", "warn", "error", "issues", "rejects", "evidence"}
_TOOL_FOLDERS = {
    *(".git", ".hg", ".svn", ".idea", ".vscode", ".tox", ".nox", ".terraform", "__MACOSX"),
    *(".ipynb_checkpoints", ".mypy_cache", ".pytest_cache", ".ruff_cache", "__pycache__"),
    *("node_modules", "site-packages"),
}
# In a GX project or its `uncommitted` folder.
GX_FOLDERS = {
    "expectations": "GX expectation suites, not results",
    "checkpoints": "GX checkpoint settings, not results",
    "validation_definitions": "GX validation definitions, not results",
    "profilers": "GX profiler settings, not results",
    "plugins": "GX plug-ins, not results",
    "data_docs": "GX Data Docs pages, not results",
}
_OTHER_FILES = {
    suffix: f"{what}, not a result"
    for what, suffixes in {
        "a configuration file": "yml yaml toml ini cfg lock env gitignore",
        "source code": "py pyc ipynb sql sh js css",
        "a document": "md rst html htm pdf docx",
        "an image or a font": "png jpg jpeg gif svg ico otf ttf woff woff2",
        "a data file": "parquet avro orc feather arrow db sqlite duckdb xls xlsx pkl",
        "an archive (unpack it to read what it holds)": "zip tar tgz bz2 xz zst 7z whl",
        "a GX store's id": "ge_store_backend_id",
    }.items()
    for suffix in suffixes.split()
}


def is_valet_run(folder: str, listing: Listing) -> bool:
    """Whether valet wrote the folder, whether or not the run finished."""
    documents = RUN_DOCUMENTS.intersection(listing.files)
    if RUN_ID.fullmatch(posixpath.basename(folder)):
        started = any(name.startswith(".valet-") for name in listing.files)
        return bool(documents or started or _RUN_PARTS.intersection(listing.folders))
    return len(documents) >= 3 or {"inputs.ndjson", "artifacts.ndjson"} <= documents


def is_gx_project(listing: Listing) -> bool:
    return "great_expectations.yml" in listing.files or "uncommitted" in listing.folders


def skipped_folder(folder: str, listing: Listing) -> str:
    """Why a folder met on the way is not searched, or "" if it is."""
    name = posixpath.basename(folder)
    if name in _TOOL_FOLDERS:
        return "a tool's own folder"
    if "pyvenv.cfg" in listing.files or "conda-meta" in listing.folders:
        return "a Python environment"
    return ""


def skipped_file(path: str) -> str:
    """Why a file met on the way is not opened, or "" if it is."""
    if "/._" in path and posixpath.basename(path).startswith("._"):
        return "macOS file attributes, not a result"
    return _OTHER_FILES.get(path.rpartition(".")[2].lower(), "")


def checkpoint_names(tree: Tree, project: str) -> dict[str, str]:
    """The names of a GX 1.x project's checkpoints by id, which is all that its results record."""
    try:
        return _names_in(tree, f"{project}/checkpoints")
    except OSError:
        return {}  # results are then grouped by suite, and say that the name was guessed


def _names_in(tree: Tree, folder: str) -> dict[str, str]:
    listing = tree.list(folder)
    names: dict[str, str] = {}
    for name in listing.folders:
        names |= _names_in(tree, f"{folder}/{name}")
    for name in listing.files:
        if name.endswith(".json"):
            with suppress(ValueError, RecursionError):
                checkpoint = mapping(json.loads(tree.files.read(f"{folder}/{name}")))
                if key := text(checkpoint.get("id")):
                    names[key] = printable(text(checkpoint.get("name")))
    return names
