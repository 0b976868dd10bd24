import pytest
from msgspec.structs import replace

from tests.analysis.causes.stories import (
    diagnosis,
    kinds,
    rows,
    run,
    stat,
    steady,
    texts,
    top,
    with_rows,
)
from valet_docs.model import Input, Spread

WILD = [(-1) ** n * (200 + n) for n in range(10)]
STORES = stat("distinct_count", "store", 12, 5)
FILES = tuple(Input(f"part-{n}.csv", 100) for n in range(4))


def ages(failed=0, spread=None, **more):
    check = rows("between", "age", failed, WILD if failed else (), min=0, max=99, **more)
    return replace(check, spread=spread) if spread else check


def test_one_stretch_of_rows():
    cause = top(*steady(ages()), run(ages(60, span=10)))
    assert cause.summary == "The rows that fail on age sit together in one stretch of the table."
    assert texts(cause)[0] == (
        "All 10 listed failures lie within 10 rows; spread evenly they would cover about 167."
    )


def test_scattered_rows():
    assert kinds(*steady(ages()), run(ages(60))) == []


def test_one_row_group():
    spread = Spread(60, 80, 401, by_row_group={"a.parquet, row group 4": 60})
    assert "(a.parquet, row group 4)" in top(*steady(ages()), run(ages(60, spread))).summary


def test_one_input_file():
    spread = Spread(60, 250, by_input={"part-2.csv": 60})
    cause = top(*steady(ages()), run(ages(60, spread), inputs=FILES))
    assert cause.summary == "The rows that fail on age come from one input file, part-2.csv."


def test_the_first_failures_are_in_the_first_file_anyway():
    spread = Spread(20, 100, by_input={"part-0.csv": 20})
    assert kinds(*steady(ages()), run(ages(200, spread), inputs=FILES)) == []


def test_adjacent_serial_numbers_stand_in_for_positions():
    now = with_rows(ages(60, Spread(10)), id=range(7001, 7011), age=WILD)
    assert texts(top(*steady(ages()), run(now)))[0] == (
        "All 10 sampled rows have id from 7001 to 7010."
    )


def test_one_value_of_another_column():
    now = with_rows(ages(80), tenant=["main"] * 10, store=["s7"] * 10, age=WILD)
    cause = top(*steady(ages(), STORES), run(now, STORES))
    assert cause.summary == "The rows that fail on age share one value of store."
    assert texts(cause)[0] == "All 10 sampled rows have s7 in store, which has at least 12 values."


def test_a_column_that_may_never_vary_is_a_weak_sign():
    now = with_rows(ages(80), tenant=["main"] * 10, age=WILD)
    assert top(*steady(ages()), run(now)).confidence == "low"
    other = with_rows(rows("not_null", "id", 8), tenant=["main"] * 8, id=[None] * 8)
    assert kinds(*steady(ages(), other), run(now, other)) == []


@pytest.mark.parametrize("value", [True, None, "2026-03-16", "[masked]"])
def test_shared_values_that_prove_nothing(value):
    assert kinds(*steady(ages()), run(with_rows(ages(80), other=[value] * 10, age=WILD))) == []


def test_without_positions_it_is_only_a_suspicion():
    (cause,) = diagnosis(*steady(ages()), run(ages(60, Spread(10)))).causes
    assert (cause.kind, cause.confidence) == ("bad_segment", "low")
    assert "does not say where" in cause.next_step


def test_the_rows_of_a_query_which_names_no_column():
    now = with_rows(rows("query", "", 80, sql="…"), store=["s7"] * 10)
    assert top(run(now, STORES)).summary == "The failing rows share one value of store."


def test_a_serial_number_with_a_prefix():
    now = with_rows(ages(60, Spread(10)), id=[f"ORD-{n}" for n in range(7001, 7011)], age=WILD)
    assert "id from ORD-7001 to ORD-7010." in texts(top(*steady(ages()), run(now)))[0]


def test_two_checks_that_fail_on_the_same_rows_are_one_story():
    cells = {"depot": ["east"] * 10, "age": WILD, "name": [None] * 10}
    named = rows("not_null", "name")
    now = with_rows(ages(150), **cells), with_rows(rows("not_null", "name", 150), **cells)
    cause = top(*steady(ages(), named), run(*now))
    assert (cause.kind, len(cause.checks)) == ("bad_segment", 2)


def test_one_shared_label_among_mixed_ones_outranks_a_few_blanks():
    cells = {"depot": ["east"] * 10, "app": ["web", "ios"] * 5, "name": [None] * 10}
    now = with_rows(rows("not_null", "name", 150), **cells)
    found = kinds(*steady(rows("not_null", "name")), run(now))
    assert found == ["bad_segment", "missing_values"]
