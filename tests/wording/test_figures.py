import random

import pytest

from valet_docs import wording
from valet_docs.wording.figures import rounded


@pytest.mark.parametrize(
    ("x", "expected"),
    [(1200, "1,200"), (1.0, "1"), (8.5551, "8.56"), (0.000421, "0.00042"), (-12.5, "-12.5")],
)
def test_number(x, expected):
    assert wording.number(x) == expected


@pytest.mark.parametrize(
    ("part", "whole", "expected"),
    [(0, 9, "0%"), (9, 9, "100%"), (1, 10**6, "0.0001%"), (99_999, 100_000, "99.999%")],
)
def test_only_nothing_is_0_percent_and_only_everything_100(part, whole, expected):
    assert wording.percent(part, whole) == expected


def test_rounding_never_reaches_or_crosses_a_limit():
    rng = random.Random(1)
    for _ in range(2000):
        limit = round(rng.uniform(-100, 100), rng.randint(0, 4))
        x = limit + rng.choice([-1, 1]) * 10 ** -rng.uniform(0, 12)
        near = rounded(x, [limit])
        assert (near < limit, near > limit) == (x < limit, x > limit)


def test_plurals_and_times():
    assert [wording.plural(n, "batch") for n in (1, 1200)] == ["1 batch", "1,200 batches"]
    assert wording.when("2026-03-02T02:30:00.000000Z") == "2 Mar 2026, 02:30 UTC"
