import pytest
from msgspec.structs import replace

from tests.analysis.causes.stories import (
    DAYS,
    WOBBLE,
    diagnosis,
    kinds,
    rows,
    rule,
    run,
    stat,
    steady,
    time_of,
    top,
)
from valet_docs.model import Check, Input, Spread


def load(count, *checks):
    return run(stat("row_count", "", count, 400, 1300), *checks, count=count)


def week_days(days, *checks):
    """Loads that dip at the weekend."""
    wobble = WOBBLE * 2
    return [load(int((550 if d % 7 > 4 else 1000) * wobble[d]), *checks) for d in range(days)]


def fresh(day, newest_day):
    return stat("max", "at", time_of(newest_day)[:19], low=time_of(day, -3)[:19])


FRESH_DAYS = [run(fresh(day, day), count=int(1000 * w)) for day, w in enumerate(WOBBLE)]


def test_a_partial_load():
    cause = top(*week_days(14), load(300))
    assert cause.summary == "The load looks partial: 30% of the usual rows arrived."
    assert (cause.kind, cause.confidence) == ("volume_changed", "high")


def test_an_empty_load_explains_everything():
    now = load(0, replace(fresh(DAYS, DAYS), status="fail", observed="NaT"))
    (cause,) = diagnosis(*(load(1000, fresh(d, d)) for d in range(DAYS)), now).causes
    assert (cause.summary, len(cause.checks)) == ("The load was empty: the table has no rows.", 2)


def test_a_total_that_fell_with_the_rows_is_not_a_change_of_scale():
    before = [run(stat("sum", "price", 9e4 * w, 5e4), count=int(1000 * w)) for w in WOBBLE]
    assert kinds(*before, run(stat("sum", "price", 9e3, 5e4), count=100)) == ["volume_changed"]


def test_the_weekend_dip_is_not_a_cause():
    found = diagnosis(*week_days(19, rows("not_null", "id")), load(545, rows("not_null", "id", 2)))
    assert found.causes == ()
    assert found.changes == (
        "Row count: from 990 to 545 (down 44.9%), which is usual for the day of the week.",
    )


def test_a_double_load_at_the_weekend_looks_like_a_weekday():
    now = load(1100, rows("unique", "id", 1100, of=1100))
    (cause,) = diagnosis(*week_days(19, rows("unique", "id")), now).causes
    assert (cause.kind, cause.confidence) == ("duplicate_load", "high")
    assert "allowing for the day of the week" in cause.evidence[1].text


def test_a_double_load_seen_only_in_the_share_of_distinct_values():
    before = steady(stat("distinct_share", "id", 1.0, 0.99))
    now = run(stat("distinct_share", "id", 0.8, 0.99), count=1250)
    assert kinds(*before, now) == ["duplicate_load"]


def test_twice_the_rows_are_repeats_unless_a_key_is_still_unique():
    assert top(*week_days(14), load(2000)).kind == "duplicate_load"
    key = rows("unique", "id")
    assert kinds(*week_days(14, key), load(2000, key)) == ["volume_changed"]


@pytest.mark.parametrize(
    "check",
    [
        rows("unique", "id", 2),
        replace(rows("unique", "id", 200), spread=Spread(20, distinct=1, commonest=20)),
    ],
    ids=["one pair", "a placeholder"],
)
def test_repeats_that_are_no_second_load(check):
    assert "duplicate_load" not in kinds(*steady(rows("unique", "id")), run(check))


def test_yesterdays_data_against_a_moving_bound():
    now = run(fresh(DAYS, DAYS - 1), count=FRESH_DAYS[-1].row_count)
    found = diagnosis(*FRESH_DAYS, now)
    assert [(c.kind, c.confidence) for c in found.causes] == [("stale_data", "high")]
    assert found.changes == ()


def test_late_data_that_is_not_a_repeat():
    cause = top(*FRESH_DAYS, run(fresh(DAYS, DAYS - 0.5), count=1003))
    assert (cause.kind, cause.confidence) == ("stale_data", "medium")


def test_identical_inputs():
    inputs = (Input("orders.csv", 512, "v1"),)
    before, now = (run(rows("query", "", n, sql="…"), inputs=inputs) for n in (0, 1))
    found = diagnosis(before, now)
    assert found.causes[0].kind == "stale_data"
    assert found.changes == ("Inputs: identical to those of that run.",)
    assert kinds(before, replace(now, inputs=(Input("orders.csv", 512, "v2"),))) == []


def test_no_rows_are_an_empty_load_unless_the_schema_stopped_the_run():
    key, mean = rows("unique", "id"), stat("mean", "price", 5, 1)
    unread = Check(key.rule, "not_evaluated"), Check(mean.rule, "fail")
    assert kinds(*steady(key, mean), run(*unread, count=0)) == ["volume_changed"]
    gate = Check(rule("ingest", problem="schema"), "fail")
    assert kinds(*steady(key, mean), run(unread[0], gate, count=0)) == ["schema_changed"]
