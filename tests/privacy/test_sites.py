"""Through the real command, searching every file that it writes."""

import json
import random

import pytest

from tests.privacy.planted import VISIBLE, Markers, gx_checks, valet_run
from tests.support.cli import run, succeed
from tests.support.gx_documents import gx_check, write_result
from tests.support.sample_results import SAMPLE_FOLDERS, results_in
from tests.support.sites import pages_of, traces

GX_SAMPLES = [
    path.parent
    for folder in SAMPLE_FOLDERS
    for path in folder.rglob("expected.json")
    if "must_not_leak" in path.read_text(encoding="utf-8")
]


def plant(tmp_path, column):
    source, markers = tmp_path / "inputs", Markers(random.Random(1))
    source.mkdir()
    write_result(source / "gx.json", gx_checks(column, markers))
    valet_run(source, column, markers)
    return source, markers


def public_files(site):
    """The log is left out, since it records the change of masks."""
    return {path: content for path, content in pages_of(site).items() if path != "log.html"}


def test_a_sensitive_column_is_masked_unless_the_config_unmasks_it(tmp_path, site):
    source, markers = plant(tmp_path, "apiKey")
    succeed("build", source, "-o", site)
    assert traces(site, [*markers.cells, *markers.settings, VISIBLE]).keys() == {VISIBLE}

    config = tmp_path / "config.toml"
    config.write_text('unmask = ["apikey"]')
    succeed("build", source, "-o", site, "--config", config)
    assert traces(site, markers.cells)


@pytest.mark.parametrize("flags", [("--mask", "EMAIL"), ("--no-samples",)])
def test_a_mask_added_later_leaves_the_site_as_if_it_had_always_been_there(tmp_path, site, flags):
    source, markers = plant(tmp_path, "email")
    secret = markers.cells + (markers.settings if "--mask" in flags else [VISIBLE])
    fresh = tmp_path / "fresh"
    succeed("build", source, "-o", fresh, *flags)
    assert traces(fresh, secret) == {}

    succeed("build", source, "-o", site)
    assert traces(site, secret)
    succeed("build", "-o", site, *flags)
    assert traces(site, secret) == {}
    assert public_files(site) == public_files(fresh)

    # The site remembers, so a job that forgets the flag undoes nothing.
    write_result(source / "next.json", gx_checks("email", Markers(random.Random(1))))
    assert succeed("build", source, "-o", site)["results"]["added"] == 1
    assert traces(site, secret) == {}


def test_credentials_reach_no_file(tmp_path, site):
    secrets = [f"Zq9secret{n}" for n in range(12)]
    take = iter(secrets).__next__

    def url():
        return f"postgresql://loader:{take()}@db/shop"

    query = f"SELECT * FROM dblink('host=db password={take()}', 'SELECT 1')"
    checks = [
        gx_check("expect_column_to_exist", {"column": "a"}, error=f"could not open {url()}"),
        gx_check("unexpected_rows_expectation", {"unexpected_rows_query": query}),
        gx_check("expect_api_to_agree", {"api_key": take(), "source": url()}, via=url()),
        gx_check("expect_column_values_to_be_null", {"column": "a"}, unexpected_list=[url()]),
    ]
    spec = {"path": f"https://files/orders.csv?sig={take()}", "reader_options": {"con": url()}}
    source = write_result(
        tmp_path / "a.json", checks, batch_spec=spec, batch_parameters={"token": take()}, own=take()
    )
    label = f"job=https://ci.example.com/7?access_token={take()}"
    succeed("build", source, "-o", site, "--label", label)
    assert traces(site, secrets) == {}


@pytest.mark.parametrize("folder", GX_SAMPLES, ids=lambda folder: folder.parent.name)
def test_the_samples_secrets_reach_no_file(site, folder):
    cases = json.loads((folder / "expected.json").read_bytes())
    secrets = {folder / c["path"]: c["must_not_leak"] for c in cases if "must_not_leak" in c}
    succeed("build", *secrets, "-o", site)
    assert traces(site, [value for values in secrets.values() for value in values]) == {}


@pytest.mark.parametrize("folder", SAMPLE_FOLDERS, ids=lambda folder: folder.name)
def test_masks_clear_a_site_of_the_samples(site, folder):
    values = {}
    for result in results_in(folder):
        for sample in (sample for check in result.checks for sample in check.samples):
            for row in sample.rows:
                for column, cell in zip(sample.columns, row.cells, strict=True):
                    if column in ("email", "order_id") and isinstance(cell, str) and len(cell) > 8:
                        values.setdefault(column, set()).add(cell)
    # Some samples are damaged on purpose, which is exit 1.
    assert run("build", folder, "-o", site).code < 2
    assert run("build", "-o", site, "--mask", "*mail").code == 0
    assert traces(site, values["email"]) == {}
    assert run("build", "-o", site, "--no-samples").code == 0
    assert traces(site, values.get("order_id", ())) == {}
