"""Publishers that overlap, on every back end."""

import json
import subprocess

import pytest

import valet_docs
from tests.support import runs
from tests.support.cli import COMMAND
from tests.support.sites import dead_links, files_of, holding, pages_of
from valet_docs.store.backend import Conflict
from valet_docs.store.places import open_backend


def at_once(*commands):
    started = [
        subprocess.Popen(
            [*COMMAND, *map(str, command)],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        for command in commands
    ]
    outputs = [process.communicate(timeout=280) for process in started]
    assert [process.returncode for process in started] == [0] * len(started), outputs
    return [json.loads(stdout) for stdout, _ in outputs]


def test_eight_publishers_lose_nothing(any_site, tmp_path):
    sources = [
        runs.write(
            tmp_path / f"{n}.json", runs.result(n, ("orders", "items")[n % 2], ["id"] * (n % 3))
        )
        for n in range(8)
    ]
    summaries = at_once(*(("build", source, "-o", any_site) for source in sources))

    assert sorted(summary["results"]["total"] for summary in summaries) == list(range(1, 9))
    valet_docs.build(sources, tmp_path / "clean")
    assert pages_of(any_site) == pages_of(tmp_path / "clean")
    assert valet_docs.verify(any_site).ok
    assert len([path for path in files_of(any_site) if path.startswith("store/records/")]) == 8


def test_a_stale_write_of_the_manifest_is_refused(any_site):
    backend = open_backend(any_site, {})
    with backend.writing():
        backend.swap_manifest(b"first", None)
        _, version = backend.read_manifest()
        with pytest.raises(Conflict):
            backend.swap_manifest(b"also first", None)
        backend.swap_manifest(b"second", version)
        with pytest.raises(Conflict):
            backend.swap_manifest(b"also second", version)
        assert backend.read_manifest()[0] == b"second"


def test_two_comments_added_at_once_both_stay(any_site):
    (result_id,) = valet_docs.build(runs.result(0), any_site).result_ids
    at_once(
        *(
            ("comment", "add", any_site, result_id, text, "--author", "ops@example.com")
            for text in ("one", "two")
        )
    )

    bodies = {comment["body"] for comment in valet_docs.show(any_site, result_id)["comments"]}
    assert bodies == {"one", "two"}
    assert valet_docs.verify(any_site).ok


def test_a_prune_racing_a_build(any_site, tmp_path):
    old = runs.write(tmp_path / "in" / "old.json", *map(runs.result, range(6)))
    valet_docs.build(old, any_site)
    runs.write(tmp_path / "in" / "new.json", runs.result(9))
    at_once(
        ("prune", any_site, "--before", runs.day(4).isoformat()),
        ("build", tmp_path / "in", "-o", any_site),
    )

    days = [row["run_time"][8:10] for row in valet_docs.list_results(any_site)["data"]]
    assert days == ["10", "06", "05"]
    assert valet_docs.verify(any_site).ok
    assert dead_links(any_site) == []
    assert len([path for path in files_of(any_site) if path.startswith("results/")]) == 4


def test_a_publisher_that_loses_to_a_new_mask_applies_it(bucket, tmp_path):

    valet_docs.build(runs.result(0), bucket.url)

    def mask_first(request):
        if request.writes and request.names("manifest.json"):
            bucket.relay.fault = lambda request: None
            at_once(("build", "-o", bucket.url, "--mask", "email"))

    bucket.relay.fault = mask_first
    summary = valet_docs.build(runs.result(1, failing=["email"]), bucket.url)

    assert summary.results.total == 2
    assert holding(bucket.url, "bad-email") == []
    assert valet_docs.verify(bucket.url).ok
