import json
import os
import pty
import subprocess
import sys

import pytest

import valet_docs
from tests.support import runs
from tests.support.cli import COMMAND, run


@pytest.fixture
def source(tmp_path):
    return runs.write(tmp_path / "a.json", runs.result(0))


def into_a_closed_pipe(*arguments, stream="stdout"):
    reader, writer = os.pipe()
    os.close(reader)
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: writer}
    done = subprocess.run([*COMMAND, *arguments], text=True, **streams)
    os.close(writer)
    return done


def test_plain_and_json_output(source, site, tmp_path):
    ran = run("build", source, "-o", site, "--plain", "--json-output", tmp_path / "out.json")

    pairs = dict(line.split("=", 1) for line in ran.stdout.splitlines())
    assert pairs.items() >= {("results.added", "1"), ("problems", "0"), ("dry_run", "false")}
    assert json.loads((tmp_path / "out.json").read_text())["index_uri"] == pairs["index_uri"]


def test_a_closed_stdout_is_exit_3_with_the_work_done(source, site):
    done = into_a_closed_pipe("build", source, "-o", site)

    assert (done.returncode, valet_docs.list_results(site)["total_count"]) == (3, 1)
    assert done.stderr.splitlines()[-1].startswith("Done, but the summary could not be written")
    shell = ["sh", "-c", '"$@" >&-', "sh", *COMMAND, "build", source, "-o", site]
    assert subprocess.run(shell, capture_output=True).returncode == 3


def test_a_closed_stderr_stops_nothing(source, site):
    done = into_a_closed_pipe("build", source, "-o", site, stream="stderr")
    assert (done.returncode, json.loads(done.stdout)["results"]["added"]) == (0, 1)


@pytest.mark.parametrize("form", ["table", "json", "csv"])
def test_a_reader_that_leaves_early_is_no_error_to_report(source, site, form):
    valet_docs.build(source, site)
    done = into_a_closed_pipe("list", site, "--format", form)
    assert (done.returncode, done.stderr) == (141, "")


@pytest.mark.parametrize("option", ["--json-output", "--markdown-output"])
def test_an_unwritable_summary_file_is_exit_3(source, site, option):
    ran = run("build", source, "-o", site, option, source / "below-a-file")
    assert (ran.code, ran.json["results"]["added"]) == (3, 1)


def test_progress_shows_on_a_terminal_only(source, tmp_path):
    impatient = (
        "from valet_docs.cli import console, main;"
        "import sys; module = sys.modules['valet_docs.cli.console'];"
        "module._PATIENCE_SECONDS = module._REDRAW_SECONDS = 0; main()"
    )
    command = [sys.executable, "-c", impatient, "build", source, "-o"]
    logged = subprocess.run([*command, tmp_path / "a"], capture_output=True).stderr
    ours, theirs = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(
        [*command, tmp_path / "b"], stdout=subprocess.DEVNULL, stderr=theirs, env=environment
    )
    shown = b""
    while b"Added 1 result" not in shown:
        shown += os.read(ours, 4096)

    assert (process.wait(), b"Publishing" in shown) == (0, True)
    assert (b"Publishing" in logged, b"\x1b" in logged) == (False, False)


@pytest.mark.parametrize(
    ("arguments", "spared"),
    [
        (["--help"], ["msgspec", "jinja2"]),
        (["list", "site"], ["jinja2", "fsspec", "rich"]),
        (["build", "a.json", "-o", "other"], ["fsspec", "pyarrow", "plotly", "multiprocessing"]),
    ],
)
def test_heavy_libraries_load_only_where_needed(source, site, arguments, spared):
    valet_docs.build(source, site)
    log = run(*arguments, cwd=site.parent, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr

    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert imported.isdisjoint(spared)
