import pytest

from tests.analysis.causes.stories import (
    DAYS,
    diagnosis,
    kinds,
    onset,
    rows,
    run,
    stat,
    steady,
    top,
)
from valet_docs.analysis.causes import may_explain

STORY = *steady(rows("not_null", "email")), run(rows("not_null", "email", 400))
RAW = [onset("raw", "email")]


def test_a_column_of_the_same_name_outranks_the_symptom():
    first, second = diagnosis(*STORY, onsets=RAW).causes
    assert first.summary == (
        "The problem with email seems to come from raw, where it began 60 minutes earlier."
    )
    assert (first.confidence, first.evidence[0].result_id) == ("medium", "raw-run")
    assert second.kind == "missing_values"


@pytest.mark.parametrize("feeds", [{"orders": ("raw",)}, {"orders": ("mid",), "mid": ("raw",)}])
def test_a_declared_feed_strengthens_it(feeds):
    cause = top(*STORY, onsets=RAW, feeds=feeds)
    assert (cause.kind, cause.confidence) == ("upstream_failure", "high")


@pytest.mark.parametrize("feeds", [{"orders": ("crm",)}, {"orders": ()}, {"raw": ("orders",)}])
def test_declared_feeds_rule_it_out(feeds):
    assert kinds(*STORY, onsets=RAW, feeds=feeds) == ["missing_values"]


@pytest.mark.parametrize(
    "other", [onset("ads", "budget"), onset("ads", ""), onset("orders", "email")]
)
def test_unrelated_failures(other):
    assert kinds(*STORY, onsets=[other]) == ["missing_values"]


def test_a_feed_that_failed_on_another_column_comes_second():
    found = kinds(*STORY, onsets=[onset("raw", "zip")], feeds={"orders": ("raw",)})
    assert found == ["missing_values", "upstream_failure"]


def test_a_short_load_in_a_declared_feed():
    before, now = (run(stat("row_count", "", n, 500), count=n) for n in (1000, 100))
    cause = top(*[before] * DAYS, now, onsets=[onset("raw", "")], feeds={"orders": ("raw",)})
    assert cause.kind == "upstream_failure"


def test_two_assets_of_one_run_do_not_blame_each_other():
    assert top(*STORY, onsets=[onset("raw", "email", hours=0)]).kind == "missing_values"


def test_what_began_later_is_no_cause():
    assert kinds(*STORY, STORY[-1], onsets=[onset("raw", "email", hours=5)]) == ["missing_values"]


def test_good_runs_in_between_weaken_it():
    assert top(*STORY, onsets=[onset("raw", "email", day=DAYS - 3)]).kind == "missing_values"


def test_names_match_in_any_case_and_feeds_may_form_a_loop():
    loop = {"a": ("b",), "b": ("a", "raw")}
    assert may_explain(onset("raw", "USER_ID"), "orders", frozenset({"userId"}), loop)
    assert may_explain(onset("raw", "x"), "a", frozenset({"y"}), loop)


def test_a_feed_is_not_blamed_for_a_flaky_check_on_another_column():
    days = [run(stat("mean", "price", 60 + day % 3, high=61.5)) for day in range(DAYS + 1)]
    assert kinds(*days, onsets=[onset("raw", "")], feeds={"orders": ("raw",)}) == ["flaky"]


def test_a_feed_that_failed_on_another_column_is_only_a_place_to_start():
    story = *steady(rows("query", "")), run(rows("query", "", 4))
    cause = top(*story, onsets=[onset("raw", "zip")], feeds={"orders": ("raw",)})
    assert (cause.kind, cause.confidence) == ("upstream_failure", "low")
