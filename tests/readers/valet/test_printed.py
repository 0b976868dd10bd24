"""What valet prints: summaries as JSON and `--plain`, schema reports and plans."""

import json

import pytest

from tests.support.valet_reading import (
    caveats,
    checks,
    facts,
    findings,
    plain_summary,
    printed_summary,
    sample,
    sound,
)
from valet_docs.analysis.merge import merge
from valet_docs.model import Result
from valet_docs.readers.base import Ignored, Problem

RUNS = ["rejects", "every_check", "dataset_rules", "header_rejected", "metadata_assisted"]
FORMS = {
    "json": lambda run: json.dumps(printed_summary(run), indent=2) + "\n",
    "summary.json": lambda run: (run / "summary.json").read_text(),
    "plain": plain_summary,
    "plain without stats": lambda run: plain_summary(run, stats=False),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, encoding="utf-8", newline="\n"):
        text = content if isinstance(content, str) else json.dumps(content)
        (tmp_path / "printed.txt").write_text(text, encoding=encoding, newline=newline)
        return tmp_path / "printed.txt"

    return save


def failures(result):
    return {
        code: check.failed_count for code, check in checks(result).items() if check.failed_count
    }


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", RUNS)
def test_the_folder_completes_its_summary(saved, name, form):
    whole, summary = sound(sample(name)), sound(saved(FORMS[form](sample(name))))
    assert (summary.id, summary.status, summary.run_time) == (
        whole.id,
        whole.status,
        whole.run_time,
    )
    assert summary.row_count == whole.row_count
    assert failures(summary) == ({} if form == "plain without stats" else failures(whole))
    assert "summary_only" in caveats(summary)
    assert "no_checks" not in caveats(summary)
    assert caveats(summary).get("trusted_unread") == caveats(whole).get("trusted_unread")
    assert merge(summary, whole) == merge(whole, summary) == whole


@pytest.mark.parametrize("form", ["json", "plain"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_summary_in_any_encoding_and_line_ending(saved, form, encoding, newline):
    text = FORMS[form](sample("dataset_rules"))
    expected = sound(saved(text))
    result = sound(saved(f"\n{text}\n\n", encoding, newline))
    assert (result.checks, result.facts) == (expected.checks, expected.facts)


@pytest.mark.parametrize("spelling", [float, str])
def test_a_summary_that_another_program_wrote_again(saved, spelling):
    summary = printed_summary(sample("rejects"))
    expected = sound(saved(summary))
    reordered = {"object_pairs_hook": lambda pairs: dict(reversed(pairs))}
    result = sound(saved(json.loads(json.dumps(summary), parse_int=spelling, **reordered)))
    assert (failures(result), result.facts) == (failures(expected), expected.facts)
    assert list(checks(result)) == list(checks(expected))


def test_a_rule_that_failed_more_rows_than_are_in_error_is_a_warning(saved):
    result = sound(saved(printed_summary(sample("dataset_rules"))))
    assert checks(result)["PRICE_PLAUSIBLE"].status == "warn"
    assert "may be only a warning" not in caveats(result)["summary_only"]
    assert "may be only a warning" in caveats(sound(sample("stdout_only")))["summary_only"]


def test_a_value_of_an_unknown_column_is_left_out_as_no_mask_could_reach_it(saved):
    found = checks(sound(saved(printed_summary(sample("dataset_rules")))))
    assert (found["TOP_PRICE"].observed, found["TOP_PRICE"].rule.columns) == (
        9999.9,
        ("unit_price",),
    )
    assert (found["UNITS_TOTAL"].observed, found["ENOUGH_ROWS"].observed) == (None, 32)


def test_plain_summaries_are_found_in_a_job_log(saved):
    text = "".join(f"$ valet validate\n{plain_summary(sample(name))}exit=1\n" for name in RUNS)
    log = "".join(f"2026-11-02T12:45:11.1234567Z {line}\n" for line in text.splitlines())
    results = findings(saved(log))
    assert [result.id for result in results] == [sample(name).name for name in RUNS]
    assert failures(results[0]) == failures(sound(sample("rejects")))
    assert dict(facts(results[2])["Stats"])["AVERAGE_PRICE"] == 1646.8765625


def test_json_log_lines_around_a_summary_are_passed_over(saved):
    line = json.dumps({"log_version": 1, "level": "INFO", "msg": "run started"}) + "\n"
    found = findings(saved(line + FORMS["json"](sample("rejects")) + line))
    assert [type(finding) for finding in found] == [Result, Ignored]


@pytest.mark.parametrize(
    ("cut_at", "cause"),
    [("metadata_claimed", "cut off before"), ("  ORDER_ID", "cut off inside a block")],
)
def test_a_plain_summary_cut_short_is_a_problem(saved, cut_at, cause):
    (problem,) = findings(saved(plain_summary(sample("rejects")).partition(cut_at)[0]))
    assert problem.message.startswith("The valet summary at line 1 ")
    assert cause in problem.message


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"report_version": 1}, "only version 2 can be read; upgrade valet"),
        ({"validation": "maybe"}, "$.validation"),
        ({"total": -1}, "$.total"),
        ({"run_id": "nightly"}, "pass --run-time"),
        ({"run_id": "20261399T000000Z-ab"}, "impossible time"),
        ({"scope": "other"}, "scope other than"),
    ],
)
def test_a_broken_summary_is_a_named_problem(saved, change, cause):
    (problem,) = findings(saved(printed_summary(sample("rejects")) | change))
    assert isinstance(problem, Problem)
    assert cause in problem.message


def test_plans_and_stray_files_of_a_run_are_ignored(saved):
    plan = {"report_version": 2, "run_id": "x", "scope": "plan", "validation": "not_evaluated"}
    assert findings(saved(plan))[0].reason == "a valet plan, which checks no data"
    for name in ("manifest.json", "rules.json", "inputs.ndjson", "issues/part-000001.ndjson"):
        (found,) = findings(saved((sample("rejects") / name).read_text()))
        assert found.reason.startswith("one file of a valet run")


def test_a_compatible_schema_is_no_pass():
    result = sound(sample("schema_only"))
    assert (result.status, result.rule_group) == ("not_evaluated", "orders schema")
    assert caveats(result)["schema_only"] == (
        "The schema is compatible. Only columns were looked at: no values were checked."
    )
    found = checks(result)
    assert found.pop("CORE_COLUMNS").status == "pass"
    missing = found.pop("LOYALTY_COLUMN")
    assert (missing.status, missing.findings) == ("warn", ("Column loyalty_tier is missing",))
    assert {check.status for check in found.values()} == {"not_evaluated"}
    assert not {"INGEST", "INPUT"} & found.keys()


def test_an_incompatible_schema_lists_its_differences(saved):
    report = json.loads(sample("schema_only").read_bytes()) | {"compatible": False}
    report["schema_issues"][0] |= {"severity": "error", "reason": "TYPE_MISMATCH"}
    report["differences"][0] |= {
        "kind": "type_mismatch",
        "severity": "error",
        "expected": {"type": "decimal", "scale": 2},
        "actual": {"type": "decimal", "scale": 4},
    }
    result = sound(saved(report))
    assert list(caveats(result)) == ["schema_incompatible", "schema_only"]
    assert checks(result)["LOYALTY_COLUMN"].status == "fail"
    assert facts(result)["Schema differences"] == [
        [
            "orders.parquet",
            "loyalty_tier",
            "Wrong type",
            "decimal, scale 2",
            "decimal, scale 4",
            "Error",
        ]
    ]
