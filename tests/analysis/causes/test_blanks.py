import pytest
from msgspec.structs import replace

from tests.analysis.causes.stories import kinds, rows, rule, run, stat, steady, texts, top
from valet_docs.model import Check

QUARTILES = rule("quantiles", "a", quantiles=[0.25, 0.75], ranges=[[0, 2], [2, 4]])


def test_a_column_that_went_blank():
    before, now = (rows("not_null", "note", count, mostly=0.9) for count in (20, 600))
    cause = top(*steady(before), run(now))
    assert cause.summary == "Values of note have gone missing: it is blank in 60% of rows."
    assert "About 2% of its values were blank in the 10 runs before." in texts(cause)
    assert cause.confidence == "high"


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (stat("non_null_share", "a", 0.98, 0.9), stat("non_null_share", "a", 0.3, 0.9)),
        (stat("null_count", "a", 3, high=50), stat("null_count", "a", 700, high=50)),
        (rows("matches", "a"), rows("matches", "a", 500, [None] * 10)),
        (rows("compare", "b a"), rows("compare", "b a", 500, [(n, None) for n in range(10)])),
        (stat("mean", "a", 5, 1), replace(stat("mean", "a", 0, 1), observed=None)),
        (Check(QUARTILES, "pass", observed=[1, 3]), Check(QUARTILES, "fail", observed=[None] * 2)),
    ],
)
def test_blanks_as_other_checks_see_them(before, now):
    cause = top(*steady(before), run(now))
    assert cause.kind == "missing_values"
    assert cause.summary.startswith("Values of a ")


def test_a_total_that_fell_because_of_blanks_which_a_passing_check_counted():
    def day(total, blank):
        return run(stat("sum", "price", total, 5e4), rows("between", "price", blank=blank, min=0))

    assert top(*[day(9e4, 0)] * 5, day(9e3, 900)).kind == "missing_values"


def test_a_few_blanks_need_no_cause():
    assert kinds(*steady(rows("not_null", "id")), run(rows("not_null", "id", 3))) == []
