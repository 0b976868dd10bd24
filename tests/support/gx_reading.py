"""Reading GX results and service exports in tests."""

import json

from tests.support.paths import DATA
from tests.support.reading import read_all
from valet_docs import readers
from valet_docs.model import Result
from valet_docs.readers.base import Problem, ReadOptions
from valet_docs.readers.discovery import discover

GX = DATA / "gx"


def sample(name):
    return json.loads((GX / name).read_bytes())


def findings(source, **options):
    return read_all(discover(str(source), {}), **options)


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
