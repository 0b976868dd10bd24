import pytest

from tests.analysis.causes.stories import kinds, rows, run, steady, top

SET = {"values": ["Open", "On Hold"]}


@pytest.mark.parametrize(
    ("kind", "params", "found", "says"),
    [
        ("in_set", SET, ["OPEN"] * 9 + ["ON_HOLD"], "another case or spacing"),
        ("in_set", SET, ["Open "] * 10, "spaces around them"),
        ("length", {"max": 5}, [f" AB-{n}1" for n in range(10)], "spaces around them"),
        ("date_format", {}, [f"0{n}/02/2026" for n in range(1, 9)], "dates are written"),
        ("matches", {}, [f"March {n}, 2026" for n in range(1, 9)], "dates are written"),
        ("matches", {}, [f"sku_{n}" for n in range(10)], "one other pattern"),
    ],
)
def test_the_same_values_spelled_another_way(kind, params, found, says):
    before, now = rows(kind, "code", **params), rows(kind, "code", 700, found, **params)
    cause = top(*steady(before), run(now))
    assert (cause.kind, cause.confidence) == ("format_changed", "high")
    assert says in cause.summary
    assert found[0].strip() not in cause.summary


def test_scattered_debris_is_no_format():
    debris = ["?", "n/a", "#REF!", "0x1F;", "--", "tbd"] * 2
    assert kinds(*steady(rows("matches", "sku")), run(rows("matches", "sku", 40, debris))) == []
