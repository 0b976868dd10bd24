"""What a sound run folder's result says."""

import json
import shutil
import subprocess
import sys

import pytest

from example_site.generate.valet_rules import Rule
from tests.benchmarks.valet_runs import write_history
from tests.support.paths import ROOT
from tests.support.valet_folders import edit, order, seal, to_parquet, write_run
from tests.support.valet_reading import caveats, checks, column, facts, findings, sample, sound
from valet_docs.model import Result


def change_summary(run, **changes):
    edit(run / "summary.json", lambda summary: summary.update(changes))
    seal(run)


def test_identity_names_and_time(tmp_path):
    run = write_run(tmp_path, {"s3://landing/2026-03-12/orders_20260312.csv.gz": [order(1)]})
    result = sound(run, rule_group="Other", run_time="2020-01-01T00:00:00Z")
    assert (result.id, result.origin.name) == (run.name, run.name)
    assert (result.rule_group, result.suite, result.asset) == ("Orders", "Orders", "orders")
    assert (result.run_time, result.time_source) == ("2026-03-12T02:30:00.000000Z", "")
    assert (result.status, result.caveats, result.guessed) == ("pass", (), ())
    assert sound(run, environment="prod").id != result.id


def test_an_unnamed_pipeline_takes_the_given_name_or_its_output_folder(tmp_path):
    run = write_run(tmp_path, [order(1)], name="Unnamed Pipeline")
    change_summary(run, manifest_uri=f"s3://quality/billing/2026-03-12/{run.name}/manifest.json")
    assert (sound(run).rule_group, sound(run).guessed) == ("billing", ("rule_group", "suite"))
    named = sound(run, rule_group="Nightly")
    assert (named.rule_group, named.guessed) == ("Nightly", ())


@pytest.mark.parametrize(
    "base", ["results/{}/", "{}/", "/srv/out/{}/", "C:\\valet out\\{}\\", "s3://b/a%20b/{}/"]
)
def test_a_moved_and_renamed_folder_is_read_wherever_it_was_written(tmp_path, base):
    run = write_run(tmp_path / "first", [order(1, email="nobody")])
    base = base.format(run.name)

    def relocate(ref):
        ref["uri"] = base + ref["uri"].rpartition(f"{run.name}/")[2].replace("/", base[-1])

    edit(run / "artifacts.ndjson", relocate)
    seal(run, index=False)
    refs = ("summary", "rules", "inputs", "artifacts")
    edit(run / "manifest.json", lambda manifest: [relocate(manifest[key]) for key in refs])
    result = sound(shutil.move(run, tmp_path / "latest (1)"))
    assert result.id == run.name
    assert column(checks(result)["EMAIL_FORMAT"], "email") == ["nobody"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_an_editor_is_read(tmp_path, encoding):
    manifest = write_run(tmp_path, [order(1)]) / "manifest.json"
    text = json.dumps(json.loads(manifest.read_bytes()), indent=4)
    manifest.write_text(text, encoding=encoding, newline="\r\n")
    assert sound(tmp_path).status == "pass"


def test_a_completed_failure_shows_its_buckets_and_costs():
    tables = facts(sound(sample("rejects")))
    assert tables["Rows"] == [["Passed", 28], ["With warnings", 0], ["Failed", 12], ["Total", 40]]
    assert tables["Rows written"][-1] == ["Rejected", 9, 0]
    assert tables["Inputs"] == [["orders.csv", "4.2 kB", "2026-11-02 12:35:11 UTC", "in full"]]
    run = dict(tables["Run"])
    assert (run["Outcome"], run["Duration"]) == ("Ran to the end", "0.168 s")
    assert run["Peak memory"] == "4.1 MB"


def test_rows_that_a_rule_did_not_judge_are_not_counted_as_evaluated():
    check = checks(sound(sample("rejects")))["SHIPPED_HAS_DATE"]
    assert (check.evaluated_count, check.counts) == (9, {"Not applicable": 29, "Unevaluable": 2})


def test_a_pass_from_footers_says_how_many_rows_were_trusted():
    result = sound(sample("metadata_assisted"))
    assert (result.status, result.row_count) == ("pass", 63)
    assert caveats(result) == {
        "trusted_unread": "63 rows passed on Parquet footer statistics, trusted unread."
    }
    assert facts(result)["Rows"][-2:] == [["Trusted unread", 63], ["Total", 63]]
    for check in result.checks:
        assert (check.status, check.evaluated_count) == ("pass", 0)
        assert check.counts == {"Trusted unread": 63}


def test_after_a_schema_rejection_no_check_passes():
    result = sound(sample("header_rejected"))
    found = checks(result)
    assert found.pop("INGEST_SCHEMA").findings == (
        "Column state is not expected",
        "Column status is missing",
    )
    assert {check.status for check in found.values()} == {"not_evaluated"}
    assert (list(caveats(result)), result.row_count) == (["schema_incompatible"], None)
    assert "Rows" not in facts(result)


def test_cells_that_cannot_be_cast_are_a_finding_and_not_failing_rows(tmp_path):
    run = write_run(tmp_path, [order(1)])
    issue = {"code": "LAYOUT", "severity": "error", "scope": "schema", "column": "quantity"}
    change_summary(run, schema_issues=[issue | {"reason": "UNCASTABLE_VALUE", "count": 1200}])
    check = checks(sound(run))["LAYOUT"]
    assert (check.status, check.failed_count) == ("fail", None)
    assert check.findings == (
        "Column quantity has values that cannot be read as its type (1,200 of them)",
    )


def test_dataset_rules_give_what_they_found():
    result = sound(sample("dataset_rules"))
    found = {code: (check.status, check.observed) for code, check in checks(result).items()}
    assert found["ENOUGH_ROWS"] == ("fail", 32)
    assert found["UNITS_TOTAL"] == ("pass", 183)
    assert found["TOP_PRICE"] == ("warn", 9999.9)
    assert found["MEAN_PRICE"] == ("fail", 1646.8765625)
    assert found["ODD_SHARE"] == ("fail", 5 / 32)
    assert found["LOST_SHARE"] == ("fail", None)
    assert checks(result)["LOST_SHARE"].findings == ("There was nothing to measure",)
    assert checks(result)["LOST"].error == "No row met the rule's condition."
    assert dict(facts(result)["Stats"])["UNITS"] == 183


def test_no_doubtful_pass_looks_ordinary(tmp_path):
    def kinds(run):
        assert sound(run).status == "pass"
        return list(caveats(sound(run)))

    assert kinds(write_run(tmp_path / "a", [order(1, country="XX")])) == ["warnings"]
    assert kinds(write_run(tmp_path / "b", [])) == ["no_rows"]
    assert kinds(write_run(tmp_path / "c", [order(1)], [])) == ["no_checks"]
    unjudged = write_run(tmp_path / "d", [order(1), order(2)])
    change_summary(unjudged, unevaluable={"EMAIL_FORMAT": 1})
    assert kinds(unjudged) == ["checks_not_run"]
    idle = Rule("R", "email", "not_null", when=("country", "FR"))
    assert kinds(write_run(tmp_path / "e", [order(1)], [idle])) == []


def test_credentials_in_recorded_locations_are_left_behind(tmp_path):
    uri = "s3://key:hunter2@landing/orders.csv?X-Amz-Signature=hunter2"
    result = sound(write_run(tmp_path, {uri: [order(1, quantity="many"), order(2, email="x")]}))
    assert result.asset == "orders"
    assert "hunter2" not in repr(result)


def test_a_store_gives_one_result_for_each_run(tmp_path):
    written = write_history(tmp_path, 25)
    results = findings(tmp_path)
    assert all(isinstance(result, Result) for result in results)
    assert sorted(result.id for result in results) == sorted(run.name for run in written)
    assert len({(result.rule_group, result.asset) for result in results}) == 10


def test_pyarrow_is_imported_only_for_failing_rows_in_parquet(tmp_path):
    write_run(tmp_path / "csv", [order(1, quantity="many")])
    run = write_run(tmp_path / "parquet", [order(1)])
    (run / "pass").mkdir()
    shutil.copy(next(tmp_path.glob("csv/*/error/*")), run / "pass")
    to_parquet(run)
    seal(run)
    script = (
        "import sys; from tests.support.valet_reading import findings;"
        f"print(len(findings({str(tmp_path)!r})), {{'pyarrow', 'fsspec'}} & set(sys.modules))"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT) == "2 set()\n"
    )
