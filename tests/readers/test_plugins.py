"""A reader from another package, as in docs/inputs.md."""

import re

import pytest

from tests.support.cli import run, succeed
from tests.support.gx_documents import save
from tests.support.gx_reading import GX
from tests.support.paths import ROOT


@pytest.fixture
def installed(tmp_path):
    """The environment in which the manual's example is an installed package."""
    manual = (ROOT / "docs" / "inputs.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.S)
    packages = tmp_path / "packages"
    save(packages / "smoke_reader.py", example)
    save(packages / "smoke-1.0.dist-info/METADATA", "Name: smoke\nVersion: 1.0\n")
    entry_points = "[valet_docs.readers]\nsmoke = smoke_reader\n"
    save(packages / "smoke-1.0.dist-info/entry_points.txt", entry_points)
    return {"PYTHONPATH": str(packages)}


def test_a_plug_in_adds_a_format(installed, tmp_path):
    document = {"smoke_test": "../7", "table": "orders", "at": "2026-03-12 02:30", "blank_ids": 3}
    site = tmp_path / "site"
    succeed("build", save(tmp_path / "smoke.json", document), "-o", site, env=installed)
    (row,) = succeed("list", site, "--json")["data"]
    assert re.fullmatch(r"[0-9a-f]+", row["id"])
    assert (row["status"], row["run_time"]) == ("fail", "2026-03-12T02:30:00Z")
    (check,) = succeed("show", site, row["id"], "--json")["checks"]
    assert (check["sentence"].lower(), check["failed_count"]) == ("id is never blank", 3)


def test_a_plug_in_that_raises_costs_only_its_file(installed, tmp_path):
    sources = save(tmp_path / "smoke.json", {"smoke_test": "7"}), GX / "gx-0.8/store-file.json"
    ran = run("build", *sources, "-o", tmp_path / "site", env=installed)
    assert (ran.code, ran.json["results"]["added"]) == (1, 1)
    assert "the reader plug-in 'smoke' failed: KeyError" in ran.json["problems"][0]["message"]
