import pytest
from msgspec.structs import replace

from tests.analysis.causes.stories import kinds, rows, rule, run, stat, steady, texts, top
from valet_docs.model import Check

KNOWN = rows("in_set", "tier", values=["a", "b"])
DISTINCT = Check(rule("distinct_in_set", "tier", values=["a", "b"]), "pass", observed=["a", "b"])


def test_a_new_category_is_named_only_in_the_evidence():
    now = rows("in_set", "tier", 80, ["gold"] * 20, values=["a", "b"])
    cause = top(*steady(KNOWN), run(now))
    assert cause.summary == "A new value seems to have appeared in tier, in 8% of rows."
    assert "Found there: gold." in texts(cause)


def test_counts_alone_show_it_when_samples_are_withheld():
    now = replace(rows("in_set", "tier", 80, ["gold"] * 20, values=["a", "b"]), samples=())
    assert kinds(*steady(KNOWN), run(now)) == ["new_value"]


def test_one_side_of_a_pair():
    pairs = [[tier, area] for tier in "ab" for area in "nsew"]
    found = [(tier, area) for tier in ("gold", "iron") for area in "nsewn"]
    before = rows("pair_in_set", "tier area", values=pairs)
    cause = top(*steady(before), run(rows("pair_in_set", "tier area", 90, found, values=pairs)))
    assert cause.summary == "New values seem to have appeared in tier, in 9% of rows."


@pytest.mark.parametrize(("value", "found"), [("gold", ["new_value"]), ("#REF!", []), ("n/a", [])])
def test_a_distinct_value_must_look_like_a_category(value, found):
    now = replace(DISTINCT, status="fail", observed=["a", "b", value])
    assert kinds(*steady(DISTINCT), run(now)) == found


def test_a_value_that_comes_and_goes_is_not_new():
    rare = run(replace(DISTINCT, status="fail", observed=["a", "b", "gold"]))
    assert kinds(*[rare, run(DISTINCT), run(DISTINCT)] * 3, rare) == ["flaky"]


def test_a_few_typing_mistakes_need_no_cause():
    now = rows("in_set", "tier", 3, ["x", "x", "y"], values=["a", "b"])
    assert kinds(*steady(KNOWN), run(now)) == []


@pytest.mark.parametrize(("count", "found"), [(6, ["new_value"]), (7, []), (10, [])])
def test_only_the_number_of_distinct_values_is_known(count, found):
    before, now = (stat("distinct_count", "tier", n, high=5) for n in (5, count))
    assert kinds(*steady(before), run(now)) == found


def test_a_check_that_names_the_debris_overrules_one_that_counts_it():
    before, now = (stat("distinct_count", "tier", n, high=2) for n in (2, 3))
    debris = replace(DISTINCT, status="fail", observed=["a", "b", "??"])
    assert kinds(*steady(before, DISTINCT), run(now, debris)) == []
