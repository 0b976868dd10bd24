import re

import pytest

from tests.support.sample_results import SAMPLE_FOLDERS, results_in
from valet_docs.model import MASKED, Assertion, Check, Rule, Sample
from valet_docs.wording import conclusion, outcome, sentence


def rule(kind, *columns, mostly=None, description="", **params):
    assertions = (Assertion(kind, columns, params),)
    return Rule("id", "NAME", assertions, mostly=mostly, description=description)


EMAIL = rule("not_null", "email")
COUPON = rule("in_set", "coupon", values=["SPRING"], mostly=0.6)
MEAN = rule("metric", "amount", metric="mean", max=50)
ROWS = rule("metric", metric="row_count", min=1000, description="Orders arrive daily.")
CODES = rule("distinct_equals", "country", values=["DE", "FR"])
DIFFERENCES = (Sample([], [], "distinct", 2), Sample([], [], "absent", 1))
QUANTILES = rule("quantiles", "age", quantiles=[0.5, 0.9], ranges=[[1, 5], [None, 9]])
WIDE = rule("columns_match", names=[f"long_name_{n}" for n in range(9)], exact=True, ordered=False)
MISSING = ("Column b is missing", "Column c is not expected")

# A check, the words on its line, and its conclusion.
CASES = [
    (Check(EMAIL, "fail", 3, 1200), "3 of 1,200 rows",
     "3 of 1,200 rows failed: email is never blank"),
    (Check(EMAIL, "warn", 1, 1), "1 of 1 row", "1 of 1 row failed: email is never blank"),
    (Check(EMAIL, "fail", 3), "3 rows", "3 rows failed: email is never blank"),
    (Check(EMAIL, "fail"), "not met", "This check failed: expected email never to be blank"),
    (Check(Rule("id", "TIER"), "warn"), "not met", "This check raised a warning: rule TIER"),
    (Check(WIDE, "fail", findings=MISSING), "columns differ",
     "The columns are not as expected: column b is missing and column c is not expected"),
    (Check(MEAN, "fail", observed="NaT"), "found no values",
     "Expected the average of amount to be at most 50, but found no values"),
    (Check(EMAIL, "error"), "could not run", "This check could not run: email is never blank"),
    (Check(EMAIL, "not_evaluated"), "not evaluated",
     "This check was not evaluated: email is never blank"),
    (Check(EMAIL, "pass", 0, 1200), "", "All 1,200 rows passed: email is never blank"),
    (Check(EMAIL, "pass", 0, 0), "no rows to check",
     "There were no rows to check: email is never blank"),
    (Check(EMAIL, "pass", 0, 0, counts={"Trusted unread": 63}), "63 rows trusted unread",
     "No row failed (63 rows trusted unread): email is never blank"),
    (Check(EMAIL, "pass", 0, 38, counts={"Unevaluable": 2}), "2 rows could not be judged",
     "No row failed (2 rows could not be judged): email is never blank"),
    (Check(COUPON, "pass", 0, 5, 5), "only blank values to check",
     "There were only blank values to check: at least 60% of coupon values are SPRING"),
    (Check(COUPON, "fail", 36, 200, 160), "36 of 200 rows",
     "36 of 200 rows failed (90% of the 40 non-blank rows): "
     "at least 60% of coupon values are SPRING"),
    (Check(COUPON, "pass", 2, 200, 0), "2 of 200 rows, within tolerance",
     "2 of 200 rows failed, within tolerance: at least 60% of coupon values are SPRING"),
    (Check(MEAN, "fail", observed=366.97513), "found 366.98",
     "Expected the average of amount to be at most 50, but found 366.98"),
    (Check(MEAN, "fail", observed=50.0004), "found 50.0004",
     "Expected the average of amount to be at most 50, but found 50.0004"),
    (Check(MEAN, "pass", observed=0.0), "found 0",
     "Expected the average of amount to be at most 50, and found 0"),
    (Check(MEAN, "fail"), "not met",
     "Expected the average of amount to be at most 50, but no value was recorded"),
    (Check(MEAN, "fail", observed=MASKED), "not met",
     "Expected the average of amount to be at most 50, but found otherwise (masked)"),
    (Check(MEAN, "fail", findings=("There was nothing to measure",)), "not met",
     "Expected the average of amount to be at most 50, but there was nothing to measure"),
    (Check(rule("metric", "a", metric="non_null_share", min=1), "fail", observed=0.999999),
     "found 99.9999%",
     "Expected the share of non-blank values in a to be at least 100%, but found 99.9999%"),
    (Check(ROWS, "fail", observed=32), "found 32 rows",
     "Orders arrive daily: expected the table to have at least 1,000 rows, but found 32 rows"),
    (Check(CODES, "fail", unit="values", samples=DIFFERENCES), "2 other values, 1 value missing",
     "Expected country to contain exactly the values DE and FR, "
     "but found 2 other values, and 1 listed value is missing"),
    (Check(QUANTILES, "fail", observed=[6, 8.123]), "found 6 and 8.12",
     "Expected the percentiles of age to be in range (median between 1 and 5; 90th percentile "
     "at most 9), but found 6 (median) and 8.12 (90th percentile)"),
    (Check(rule("columns_match", names=["a", "b"]), "fail", observed=["a", "c"], findings=MISSING),
     "columns differ",
     "Expected the table to have exactly the columns a and b, "
     "but column b is missing and column c is not expected"),
    (Check(rule("of_type", "n", types=["int64"]), "fail", observed="float64"), "found float64",
     "Expected n to be of type int64, but found float64"),
    (Check(rule("row_count_matches", table="b"), "fail", observed={"self": 1200, "other": 0}),
     "found 1,200 rows here and 0 there",
     "Expected the table to have as many rows as b, but found 1,200 rows here and 0 there"),
    (Check(rule("query", sql="SELECT 1"), "fail", 460, observed=460), "460 rows",
     "460 rows failed: expected the custom SQL query to return no rows"),
    (Check(rule("query", description="No negative values"), "fail", 4, observed=4), "4 rows",
     "4 rows failed: No negative values"),
    (Check(Rule("id", "EMAIL_FORMAT"), "fail", 20, 50), "20 of 50 rows",
     "20 of 50 rows failed: rule EMAIL_FORMAT"),
]  # fmt: skip


@pytest.mark.parametrize(("check", "brief", "full"), CASES)
def test_outcome_and_conclusion(check, brief, full):
    assert (outcome(check), conclusion(check)) == (brief, full)


@pytest.mark.parametrize("folder", SAMPLE_FOLDERS, ids=lambda folder: folder.name)
def test_no_sample_reads_like_code(folder):
    for result in results_in(folder):
        for check in result.checks:
            for text in (sentence(check.rule), outcome(check), conclusion(check)):
                assert not re.search(r"\bNone\b|expect_|\['|\{'|\d\.0\b(?![.\d])", text), text
