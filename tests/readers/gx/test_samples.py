"""Every reference sample, built into a site, against its `expected.json`."""

import html
import json
import re
from datetime import datetime

import pytest

import valet_docs
from tests.support.cli import succeed
from tests.support.gx_reading import GX, results
from tests.support.paths import SHARED
from tests.support.sites import traces


def entries(folder):
    listing = folder / "expected.json"
    listed = json.loads(listing.read_bytes()) if listing.exists() else []
    return [pytest.param(folder / entry["path"], entry, id=entry["path"]) for entry in listed]


def page_text(page):
    text = html.unescape(re.sub(r"<[^>]*>", "", page.read_text(encoding="utf-8")))
    return " ".join(text.split())


def assert_site_matches(site, source, entry):
    read = results(source)
    assert len(read) == len(entry["results"])
    shown = ""
    for found, wanted in zip(read, entry["results"], strict=True):
        data = json.loads((site / f"api/v1/validation-results/{found.id}.json").read_bytes())
        failed = [check for check in data["checks"] if check["status"] != "pass"]
        assert data["status"] == wanted["status"]
        assert (len(data["checks"]), len(failed)) == (wanted["checks"], wanted["failed"])
        if wanted["run_time"]:
            times = map(datetime.fromisoformat, (data["run_time"], wanted["run_time"]))
            assert len(set(times)) == 1
        assert bool(found.time_source) == (wanted["run_time"] is None)
        # The reference leaves out custom SQL's count where GX gives it as the observed value.
        observed = {
            check.rule.id
            for check in found.checks
            if "unexpected_count" not in check.details.get("result", {})
        }
        counts = [check["failed_count"] for check in failed if check["id"] not in observed]
        assert sorted(counts) == wanted["failing_counts"]
        shown += page_text(site / data["page"])
    assert [text for text in entry.get("must_show", []) if text not in shown] == []
    assert traces(site, entry.get("must_not_leak", [])) == {}


@pytest.mark.parametrize(("source", "entry"), entries(GX))
def test_sample_through_the_command(source, entry, tmp_path):
    summary = succeed("build", source, "-o", tmp_path)
    assert summary["results"]["added"] == len(entry["results"])
    assert_site_matches(tmp_path, source, entry)


@pytest.mark.parametrize(("source", "entry"), entries(SHARED / "samples" / "gx"))
def test_sample_of_the_larger_set(source, entry, tmp_path):
    assert valet_docs.build(source, tmp_path).ok
    assert_site_matches(tmp_path, source, entry)
