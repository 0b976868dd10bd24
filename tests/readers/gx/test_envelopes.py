"""The shapes that results are saved in, and the verdicts that they give."""

import json

import pytest

import valet_docs
from tests.support.gx_documents import gx_check, save, suite
from tests.support.gx_reading import findings, outcome, result, results
from valet_docs.readers.base import Ignored

NAME = "expect_column_values_to_not_be_null"
FAILED = gx_check(NAME, {"column": "email"}, element_count=9, unexpected_count=3)
PASSED = gx_check(NAME, {"column": "id"}, success=True, element_count=9, unexpected_count=0)
RESULT = suite(FAILED)
FLAT = {"expectation_type": NAME, "kwargs": {}, "success": False, "result": FAILED["result"]}
DESCRIBED = {"success": False, "statistics": {"evaluated_expectations": 1}, "expectations": [FLAT]}
RUN_RESULTS = {"ValidationResultIdentifier::a": {"validation_result": RESULT}}

SHAPES = {
    "suite result": RESULT,
    "checkpoint result": {"success": False, "run_results": RUN_RESULTS},
    "run_results alone": RUN_RESULTS,
    "operator result of 0.8": {"success": False, "details": RUN_RESULTS},
    "own wrapper": {"date": "today", "tables": {"orders": [RESULT]}},
    "list of printed results": [json.dumps(RESULT)],
    "suite described": DESCRIBED,
    "checkpoint described": {"success": False, "validation_results": [DESCRIBED]},
    "described, then dumped again": json.dumps(json.dumps(DESCRIBED)),
    "one check": FAILED,
    "one check described": FLAT,
    "one check without its config": {"success": False, "result": FAILED["result"]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_shape(shape, tmp_path):
    found = result(save(tmp_path / "result.json", SHAPES[shape]))
    assert (found.status, [check.failed_count for check in found.checks]) == ("fail", [3])


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ({"name": "daily", "expectations": []}, "a GX expectation suite"),
        ({"name": "nightly", "validation_definitions": []}, "a GX checkpoint's settings"),
        ({"success": True, "results": [{"title": "A search hit"}]}, "not a Great Expectations"),
        ([], "an empty list"),
    ],
)
def test_other_json_is_ignored_with_a_reason(document, reason, tmp_path):
    (found,) = findings(save(tmp_path / "other.json", document))
    assert isinstance(found, Ignored)
    assert found.reason.startswith(reason)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RESULT | {"results": None}, "results should be a list of checks, but is missing or null"),
        (RESULT | {"results": [7]}, "results[0] should be a check, but is a number"),
        (RESULT | {"success": "maybe"}, "success should be true or false, but is text"),
        (suite(FAILED, run_id={"run_time": "soon"}), "meta.run_id.run_time 'soon' is not a time"),
        ({"success": True, "run_results": {}}, "run_results is empty"),
        (repr(RESULT), "is a printed"),
        ('run_id={"run_name": null} run_results={', "is a printed GX result"),
    ],
)
def test_a_broken_result_names_its_cause(content, message, tmp_path):
    count, (problem,) = outcome(save(tmp_path / "result.txt", content))
    assert count == 0
    assert problem.startswith(message)


def test_a_broken_entry_costs_a_checkpoint_only_itself(tmp_path):
    path = save(tmp_path / "a.json", {"success": False, "run_results": {"a": 1, "b": RESULT}})
    count, (problem,) = outcome(path)
    assert (count, problem.partition(":")[0]) == (1, "run_results[0]")


def test_alike_entries_of_a_checkpoint_stay_apart():
    first, second = results({"success": False, "validation_results": [DESCRIBED, DESCRIBED]})
    assert first.id != second.id
    assert first.suite != second.suite


WARNED = FAILED | {"expectation_config": FAILED["expectation_config"] | {"severity": "warning"}}
RAISED = gx_check(NAME, {"column": "gone"}, error="No such column")


@pytest.mark.parametrize(
    ("document", "status", "caveats"),
    [
        (suite(PASSED), "pass", []),
        (suite(), "pass", ["no_checks"]),
        (suite(PASSED | {"result": {"element_count": 0}}), "pass", ["no_rows"]),
        (suite(PASSED, RAISED) | {"success": True}, "pass", ["checks_not_run"]),
        (suite(WARNED), "fail", ["warnings"]),
        (suite(PASSED) | {"success": None}, "not_evaluated", []),
        (suite(FAILED) | {"success": None}, "fail", []),
    ],
)
def test_verdict(document, status, caveats):
    found = result(document)
    assert (found.status, [caveat.kind for caveat in found.caveats]) == (status, caveats)


@pytest.mark.parametrize(
    "statistics",
    [
        {"successful_expectations": 1, "unsuccessful_expectations": 1},  # only_return_failures
        {"successful_expectations": 0, "success": False},  # get_failed_validation_results()
    ],
)
def test_a_result_cut_down_to_its_failures_is_completed_by_the_whole(statistics, tmp_path):
    failures = suite(FAILED) | {"statistics": statistics}
    assert [caveat.kind for caveat in result(failures).caveats] == ["summary_only"]
    valet_docs.build(failures, tmp_path)
    summary = valet_docs.build(suite(FAILED, PASSED), tmp_path)
    assert (summary.problems, summary.results.updated, summary.results.total) == ([], 1, 1)
