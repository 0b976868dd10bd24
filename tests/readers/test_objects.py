"""Results given in memory. tests/test_gx.py does the same with GX's own objects."""

from datetime import UTC, date, datetime

from tests.support.gx_documents import gx_check, suite
from tests.support.gx_reading import result
from valet_docs.readers import read_object
from valet_docs.readers.base import Problem, ReadOptions


def test_python_values_are_read_as_their_json_would_be():
    kwargs = {"column": "day", "value_set": {date(2026, 3, 2), date(2026, 3, 1)}}
    check = gx_check("expect_column_values_to_be_in_set", kwargs, unexpected_list=(float("inf"),))
    found = result(suite(check, run_id={"run_time": datetime(2026, 3, 12, 2, 30, tzinfo=UTC)}))
    assert found.id == result(suite()).id
    assert found.checks[0].rule.assertions[0].params == {"values": ["2026-03-01", "2026-03-02"]}
    assert found.checks[0].samples[0].rows[0].cells == ["Infinity"]


def test_the_values_of_a_dict_are_a_list_of_results():
    found = read_object({"a": suite(name="a"), "b": suite(name="b")}.values(), ReadOptions())
    assert [each.suite for each in found] == ["a", "b"]


def test_an_object_that_cannot_be_serialised_is_a_problem():
    class Broken:
        def to_json_dict(self):
            raise RuntimeError("no")

    assert list(read_object(Broken(), ReadOptions())) == [
        Problem("<Broken>", "cannot be turned into JSON: no")
    ]


def test_a_dict_that_holds_itself_is_a_problem():
    loop = {}
    loop["results"] = loop
    assert list(map(type, read_object(loop, ReadOptions()))) == [Problem]
