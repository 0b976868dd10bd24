"""A mutated input gives a result or a named problem, and never an exception."""

import gzip
import json
import random

import msgspec
import pytest

import valet_docs
from tests.support.gx_documents import save
from tests.support.gx_reading import GX, findings
from valet_docs.model import Result
from valet_docs.readers.base import Problem

FILES = sorted(GX.glob("*/*"))
DOCUMENTS = [path.read_bytes() for path in FILES if path.suffix == ".json"]
ODD_VALUES = [
    *(None, True, False, 0, -1, 1.5, 10**30, 10**400, 1e308, float("nan"), float("-inf")),
    *(
        "",
        " ",
        "x" * 3000,
        "\ud800",
        "\0",
        "<b>",
        "{",
        "../..",
        "0001-01-01",
        "9999-12-31T23:59:59",
    ),
    *(
        [],
        [None],
        [[]],
        [1, "a", {}],
        [[1, 2], [3]],
        [{"a": [1]}],
        {},
        {"": None},
        {"a": {"b": []}},
    ),
    {"$PARAMETER": "p"},
]


def places(value):
    keys = value if isinstance(value, dict) else range(len(value) if type(value) is list else 0)
    for key in keys:
        yield value, key
        if not isinstance(key, int) or key < 2 or "success" in str(value[key])[:400]:
            yield from places(value[key])


def with_odd_values(rng):
    document = json.loads(rng.choice(DOCUMENTS))
    found = list(places(document))
    for holder, key in rng.sample(found, min(len(found), rng.choice((1, 3, 20)))):
        if isinstance(holder, dict) and rng.random() < 0.2:
            del holder[key]
        else:
            holder[key] = rng.choice(ODD_VALUES)
    return json.dumps(document).encode()


def with_odd_bytes(rng):
    data = rng.choice(FILES).read_bytes()
    data = rng.choice((data, data, gzip.compress(data, mtime=0), data.decode().encode("utf-16")))
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(data) + 1)
        filling = rng.choice((b"", b'"', b"\n", b"[", b"}", b",", b"\\", rng.randbytes(3)))
        data = data[:start] + filling + data[start + rng.choice((0, 1, 50, 10**6)) :]
    return data


def unnamed(problems):
    """Problems that only pass on an exception, apart from the gzip library's own."""
    known = ("CRC check", "decompressing", "gzipped", "compression method", "length of data")
    passed_on = [each for each in problems if each.message.startswith("cannot be read")]
    return [each for each in passed_on if not any(text in each.message for text in known)]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("mutated", [with_odd_values, with_odd_bytes])
def test_reading(mutated, seed, tmp_path):
    rng = random.Random(seed)
    for _ in range(200):
        found = findings(save(tmp_path / "input.json", mutated(rng)))
        assert found
        assert unnamed(each for each in found if isinstance(each, Problem)) == []
        for result in (each for each in found if isinstance(each, Result)):
            assert msgspec.json.decode(msgspec.json.encode(result), type=Result) == result


@pytest.mark.parametrize("seed", range(2))
def test_building(seed, tmp_path):
    rng = random.Random(seed)
    for number in range(80):
        # A time of its own, so that each is not a contradiction of the last.
        content = with_odd_values(rng).replace(b"2027-01-02T", f"{1940 + number}-01-02T".encode())
        save(tmp_path / "in" / f"{number}.json", content)
    summary = valet_docs.build(tmp_path / "in", tmp_path / "site")
    assert summary.results.added > 30
    assert unnamed(summary.problems) == []
    assert valet_docs.verify(tmp_path / "site").ok
