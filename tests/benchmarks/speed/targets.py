"""The measurements that have a target. Each function yields figures, and is chosen by its name."""

import hashlib
import re
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import fsspec

from tests.benchmarks import valet_runs
from tests.benchmarks.speed.measuring import (
    Figure,
    against_gx,
    at_least,
    at_most,
    first_build,
    median,
    peak_megabytes,
    seconds,
    under,
)
from tests.benchmarks.speed.projects import gx
from tests.support.servers import BUCKET, s3_server
from tests.support.sites import files_of


def thousand(projects, scratch):
    project, site = projects.make(scratch / "project", 1000), scratch / "site"
    ours = first_build(project, site, times=5)
    yield at_least("First build, 1,000 results", ours, gx("build", project), 20)
    page = max(site.glob("results/*.html"), key=lambda page: page.stat().st_size)
    assets = set(re.findall(r'"\.\./(assets/[^"]+)"', page.read_text()))
    size = page.stat().st_size + sum((site / asset).stat().st_size for asset in assets)
    yield under("The largest of their pages, with its CSS and scripts", size / 1000, 150, "KB")


def one_more(projects, project, site, count, times=7):
    return median(lambda n: seconds("build", projects.add(project, count + n), "-o", site), times)


def ten_thousand(projects, scratch):
    small, small_site = projects.make(scratch / "small", 100), scratch / "small-site"
    project, site = projects.make(scratch / "project", 10_000), scratch / "site"
    first_build(small, small_site, times=1)
    first = first_build(project, site)
    again = median(lambda _: seconds("build", project, "-o", site))
    yield at_most("The same 10,000 files again, against the first build", again, first, 0.2)
    theirs = gx("build", project)
    yield Figure("First build, 10,000 results", against_gx(first, theirs))
    ours = one_more(projects, project, site, 10_000)
    on_small = one_more(projects, small, small_site, 100)
    yield at_least("One more result on 10,000", ours, gx("add", project), 50)
    yield at_most("One more result on 10,000, against one on 100", ours, on_small, 1.5)


def hundred_thousand(projects, scratch):
    tenth = first_build(projects.make(scratch / "tenth", 10_000), scratch / "site")
    project, site = projects.make(scratch / "project", 100_000), scratch / "large"
    ours = first_build(project, site, times=1)
    yield at_most("First build, 100,000 results, against 10,000", ours, tenth, 12)
    shutil.rmtree(site)
    yield under(
        "Its memory, all processes", peak_megabytes("build", project, "-o", site), 1000, "MB"
    )
    bare = median(lambda _: seconds("-c", "pass", program=sys.executable), 21)
    listing = median(lambda _: seconds("list", site), 7)
    yield at_most("`list` on 100,000 results, against a bare Python", listing, bare, 25)
    helping = median(lambda _: seconds("--help"), 21)
    yield at_most("`--help`, against a bare Python", helping, bare, 5)
    more = one_more(projects, project, site, 100_000)
    yield Figure("One more result on 100,000", f"{more:.2f} s")


def large_valet_run(_, scratch):
    for form in ("csv", "parquet"):
        folder, site = scratch / form, scratch / "site"
        valet_runs.write_large_run(folder, 5_000_000, form)
        parts = [p for bucket in ("issues", "error", "warn") for p in folder.rglob(f"{bucket}/*")]
        hashing = median(lambda _, parts=parts: _hashing_seconds(parts))
        work = f"A valet run with 5 million issues ({form})"
        yield at_most(f"{work}, against SHA-256", first_build(folder, site), hashing, 3)
        shutil.rmtree(site)
        yield under("Its memory", peak_megabytes("build", folder, "-o", site), 400, "MB")
        shutil.rmtree(folder)


def _hashing_seconds(paths):
    started = time.perf_counter()
    for path in paths:
        with path.open("rb") as file:
            hashlib.file_digest(file, "sha256")
    return time.perf_counter() - started


def s3(projects, scratch):
    project = projects.make(scratch / "project", 1000)
    first_build(project, scratch / "site", times=1)
    files = files_of(scratch / "site")
    with s3_server() as relay:
        relay.delay = 0.02
        ours = seconds("build", project, "-o", f"s3://{BUCKET}/ours")
        fs = fsspec.filesystem("s3", config_kwargs={"max_pool_connections": 32})
        started = time.perf_counter()
        with ThreadPoolExecutor(16) as pool:
            list(pool.map(lambda path: fs.pipe_file(f"{BUCKET}/bare/{path}", files[path]), files))
        bare = time.perf_counter() - started
    yield at_most("First publish of 1,000 results to S3, against a bare upload", ours, bare, 1.5)


def wide_result(projects, scratch):
    from playwright.sync_api import sync_playwright

    project, site = projects.make_wide(scratch / "project", 3000), scratch / "site"
    first_build(project, site, times=1)
    gx("build", project)
    theirs = next(project.glob("gx/uncommitted/data_docs/*/validations/**/*.html")).stat().st_size
    (ours,) = (page for page in site.glob("results/*.html") if page.stem != "index")
    size = ours.stat().st_size
    measured = f"{size / 1e6:.2f} MB against GX's {theirs / 1e6:.1f} MB"
    yield Figure("A result with 3,000 checks", measured, "at most half", size <= theirs / 2)

    def load_and_filter(_):
        page, started = browser.new_page(), time.perf_counter()
        page.goto(ours.as_uri())
        page.evaluate(_FAILURES_ONLY)
        return time.perf_counter() - started

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        yield under('Loading it and answering "Failures only"', median(load_and_filter), 1, "s")


# Resolves once the frame after the click has been drawn.
_FAILURES_ONLY = """() => new Promise(done => {
  [...document.querySelectorAll("label")].find(l => l.innerText.includes("Failures only")).click();
  requestAnimationFrame(() => setTimeout(done));
})"""
