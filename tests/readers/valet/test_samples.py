"""Each sample comes out as its `expected.json` says."""

import json
import subprocess
import sys

import pytest

from tests.support.paths import SHARED
from tests.support.valet_reading import SAMPLES, damaged, findings, sound
from valet_docs.model import SAMPLE_LIMIT, TROUBLE
from valet_docs.readers.base import Ignored

GENERATOR = SHARED / "tools" / "make_valet_runs.py"
FOLDERS = [folder for folder in (SAMPLES, SHARED / "samples" / "valet") if folder.is_dir()]


def cases(folder):
    return json.loads((folder / "expected.json").read_bytes())


def assert_as_expected(folder, expected):
    source = folder / expected["path"]
    if expected["outcome"] == "ignored":
        assert [type(finding) for finding in findings(source)] == [Ignored]
        return
    result = sound(source) if expected["outcome"] == "ok" else damaged(source)[0]
    assert (result.id, result.status) == (expected["run_id"], expected["status"])
    trusted = max((check.counts.get("Trusted unread", 0) for check in result.checks), default=0)
    assert (result.row_count or 0) - trusted == expected["rows"]
    failed = {check.rule.name: check for check in result.checks if check.status in TROUBLE}
    assert {code: check.failed_count for code, check in failed.items()} == expected["failed"]
    for code, values in expected["sample_values"].items():
        (sample,) = failed[code].samples
        assert len(sample.rows) == min(SAMPLE_LIMIT, sample.total)
        assert set(values) <= {str(v) for row in sample.rows[:3] for v in row.cells + row.unparsed}


@pytest.mark.parametrize(
    ("folder", "name"), [(folder, name) for folder in FOLDERS for name in cases(folder)]
)
def test_sample(folder, name):
    assert_as_expected(folder, cases(folder)[name])


@pytest.mark.skipif(not GENERATOR.exists(), reason="the reference generator is not here")
@pytest.mark.parametrize("seed", [2, 3])
def test_samples_of_other_seeds(tmp_path, seed):
    folder = tmp_path / "samples"
    subprocess.run([sys.executable, GENERATOR, "samples", folder, f"--seed={seed}"], check=True)
    for expected in cases(folder).values():
        assert_as_expected(folder, expected)
