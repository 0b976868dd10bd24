"""Reading GX results and service exports in tests."""

import json

from tests.support.paths import DATA
from valet_docs import readers
from valet_docs.model import Result
from valet_docs.readers.base import Problem, ReadOptions
from valet_docs.readers.discovery import discover

GX = DATA / "gx"
RUN_ID = {"run_name": None, "run_time": "2026-03-12T02:30:00+00:00"}


def sample(name):
    return json.loads((GX / name).read_bytes())


def suite(*checks, name="daily", **meta):
    """A 1.x suite result. A key of `meta` that is None is left out."""
    meta = {"run_id": RUN_ID, "active_batch_definition": {"data_asset_name": "orders"}} | meta
    return {
        "success": all(check["success"] for check in checks),
        "suite_name": name,
        "results": list(checks),
        "meta": {key: value for key, value in meta.items() if value is not None},
    }


def save(path, content):
    """Write bytes, text, or anything else as JSON."""
    if not isinstance(content, bytes):
        content = (content if isinstance(content, str) else json.dumps(content)).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def findings(source, **options):
    items = discover(str(source), {}).items
    return [found for item in items for found in readers.read(item, ReadOptions(**options), {})]


def results(source, **options):
    """The results of a path or of a document in memory, which must hold nothing else."""
    if isinstance(source, dict | list):
        found = list(readers.read_object(source, ReadOptions(**options)))
    else:
        found = findings(source, **options)
    assert [each for each in found if not isinstance(each, Result)] == []
    return found


def result(source, **options):
    (only,) = results(source, **options)
    return only


def outcome(source):
    """How many results a path holds, and its problems."""
    found = findings(source)
    problems = [each.message for each in found if isinstance(each, Problem)]
    return sum(isinstance(each, Result) for each in found), problems
