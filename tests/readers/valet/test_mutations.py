"""Whatever is done to an input, it gives a result that can be stored or a named problem."""

import json
import random

import msgspec
import pytest

from tests.support.valet_folders import go_json, seal
from tests.support.valet_reading import copy_of, findings, plain_summary, printed_summary, sample
from valet_docs import privacy
from valet_docs.files import LocalFiles
from valet_docs.model import Result
from valet_docs.readers.base import Problem
from valet_docs.readers.valet import verify_folder
from valet_docs.settings import Masking

ROUNDS = 150
ODD_VALUES = [
    *(None, True, 0, -1, 1.5, 2**64, 10**400, 1e308, float("nan")),
    *("", " ", "x", "../x", "\0", "\ud800", "1e999", "9" * 5000),
    *([], [None], [[1]], {}, {"x": {}}, {"sum": "1", "count": 0}),
]


def mutate_bytes(data, chance):
    at = chance.randrange(len(data))
    patch = chance.choice([b"", b'"', b",", b"\n", b"\r", b"\xff", b"9", chance.randbytes(4)])
    return data[:at] + patch + data[at + chance.choice([0, 1, 1, 4, 40, len(data)]) :]


def slots(value):
    """Every container in a document, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


def mutate_json(records, chance):
    container, key = chance.choice(list(slots(records)))
    if chance.random() < 0.2:
        del container[key]
    else:
        container[key] = chance.choice(ODD_VALUES)
    return b"".join(map(go_json, records))


def assert_orderly(source):
    found = findings(source)
    assert found
    for finding in found:
        if isinstance(finding, Result):
            stored = msgspec.json.encode(privacy.protect(finding, Masking()))
            assert msgspec.json.decode(stored, type=Result).id == finding.id
        else:
            assert finding.message if isinstance(finding, Problem) else finding.reason


@pytest.mark.parametrize("name", ["every_check", "fail_parquet", "dataset_rules"])
def test_a_mutated_run_folder(tmp_path, name):
    chance = random.Random(name)
    run = copy_of(name, tmp_path)
    originals = {path: path.read_bytes() for path in sorted(run.rglob("*.*"))}
    for _ in range(ROUNDS):
        path = chance.choice(list(originals))
        data = originals[path]
        if path.suffix.endswith("json") and chance.random() < 0.7:
            path.write_bytes(mutate_json([json.loads(line) for line in data.splitlines()], chance))
        else:
            path.write_bytes(mutate_bytes(data, chance))
        # With fresh hashes, the odd bytes get past the first line of defence.
        if path.name != "manifest.json":
            seal(run, index=path.parent != run)
        assert_orderly(run)
        verify_folder(LocalFiles(), str(run))
        for path, data in originals.items():
            path.write_bytes(data)


@pytest.mark.parametrize("form", ["summary", "schema report", "plain"])
def test_mutated_printed_output(tmp_path, form):
    chance = random.Random(form)
    data = {
        "summary": go_json(printed_summary(sample("dataset_rules"))),
        "schema report": sample("schema_only").read_bytes(),
        "plain": plain_summary(sample("dataset_rules")).encode(),
    }[form]
    for _ in range(2 * ROUNDS):
        as_json = form != "plain" and chance.random() < 0.7
        mutated = mutate_json([json.loads(data)], chance) if as_json else mutate_bytes(data, chance)
        (tmp_path / "printed").write_bytes(mutated)
        assert_orderly(tmp_path / "printed")
