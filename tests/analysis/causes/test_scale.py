import pytest

from tests.analysis.causes.stories import WOBBLE, kinds, rows, rule, run, stat, steady, texts, top
from valet_docs.model import Check


def weights(metric, factor):
    before = [run(stat(metric, "weight", 1500 * w, 1000, 2000)) for w in WOBBLE]
    return *before, run(stat(metric, "weight", 1500 * factor, 1000, 2000))


def test_the_sentence_and_its_evidence():
    cause = top(*weights("median", 0.001))
    assert cause.summary == (
        "Values of weight look 1,000 times smaller than usual, as if the unit changed."
    )
    assert texts(cause)[0] == "The median was about 1,500 in the 14 runs before and is now 1.5."


@pytest.mark.parametrize("metric", ["mean", "median", "sum", "stdev", "min", "max"])
@pytest.mark.parametrize("factor", [100, 60, 1 / 1024])
def test_any_statistic_and_factor(metric, factor):
    assert kinds(*weights(metric, factor)) == ["scale_changed"]


def test_quantiles():
    claim = rule("quantiles", "weight", quantiles=[0.1, 0.5], ranges=[[1, 9], [10, 90]])
    before, now = Check(claim, "pass", observed=[5, 50]), Check(claim, "fail", observed=[50, 500])
    assert "10 times larger" in top(*steady(before), run(now)).summary


def test_an_odd_factor_is_not_called_a_unit():
    assert (
        top(*weights("mean", 7)).summary == "Values of weight look about 7 times larger than usual."
    )


def test_most_rows_out_of_range_on_one_side():
    now = rows("between", "share", 980, [310, 4500, 9900], min=0, max=100)
    assert kinds(*steady(rows("between", "share", min=0, max=100)), run(now)) == ["scale_changed"]


def test_one_wild_row_that_drags_the_mean():
    def day(mean, *wild):
        return run(stat("mean", "x", mean, 1, 9), rows("between", "x", len(wild), wild, max=99))

    assert kinds(*[day(5)] * 9, day(500, 495_000)) == []


def test_a_unit_that_changed_in_some_rows_is_not_averaged_over_all():
    def day(mean, failed):
        between = rows("between", "amount", failed, [9100, 12000][:failed], max=500)
        return run(stat("mean", "amount", mean, 80, 130), between)

    assert top(*[day(100, 0)] * 9, day(3300, 330)).summary == (
        "33% of amount values look 100 times larger than usual, as if the unit changed."
    )


@pytest.mark.parametrize(("pair", "found"), [([38, 41], False), ([0.38, 41], True)])
def test_a_pair_is_in_other_units_only_if_its_sizes_differ(pair, found):
    now = rows("compare", "total fare", 400, [tuple(pair)] * 5, operator="gt")
    before = rows("compare", "total fare", operator="gt")
    assert ("scale_changed" in kinds(*steady(before), run(now))) is found
