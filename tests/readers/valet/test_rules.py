"""Translating rule definitions into the shared vocabulary."""

import json

import pytest

from tests.support.valet_reading import sample
from valet_docs import kinds
from valet_docs.errors import InputError
from valet_docs.model import Assertion, Condition
from valet_docs.readers.valet.rules import read_pipeline


def rule(definition, section="rules", **entry):
    document = {"report_version": 2, section: [{"code": "R", "definition": definition} | entry]}
    return getattr(read_pipeline(json.dumps(document).encode()), section)["R"]


def on_a(kind, **params):
    return Assertion(kind, ("a",), params)


@pytest.mark.parametrize(
    ("check", "params", "expected"),
    [
        ("not_null", None, on_a("not_null")),
        ("not_null", {"column": "b"}, Assertion("not_null", ("b",))),
        ("has_null_keys", {"columns": ["b", "c"]}, Assertion("not_null", ("b", "c"))),
        ("is_present", {}, on_a("present")),
        ("not_blank", None, on_a("not_blank")),
        ("is_unique", None, on_a("unique")),
        ("is_unique_composite", {"columns": ["b", "c"]}, Assertion("unique", ("b", "c"))),
        ("valid_length", {"length": 0}, on_a("length", min=0, max=0)),
        ("min_length", {"min_length": 2}, on_a("length", min=2)),
        ("max_length", {"max_length": 9}, on_a("length", max=9)),
        ("valid_range", {"min": 0, "exclusive_min": True}, on_a("between", min=0, strict_min=True)),
        ("valid_range", {"max": 0.5, "exclusive_max": False}, on_a("between", max=0.5)),
        ("equals", {"value": False}, on_a("in_set", values=[False])),
        ("not_equals", {"value": ""}, on_a("not_in_set", values=[""])),
        ("valid_values", {"values": [1, "x"]}, on_a("in_set", values=[1, "x"])),
        ("matches_pattern", {"pattern": "^x"}, on_a("matches", patterns=["^x"], syntax="regex")),
        ("type_check", {"expected_type": "int"}, on_a("of_type", types=["int"])),
        (
            "date_format",
            {"format": "%Y", "formats": ["%y"]},
            on_a("date_format", formats=["%Y", "%y"]),
        ),
        ("timestamp_window", {"min": "2026-01-01"}, on_a("between", min="2026-01-01")),
        (
            "compare_columns",
            {"other_column": "b", "operator": "<="},
            Assertion("compare", ("a", "b"), {"operator": "<="}),
        ),
        (
            "referential_integrity",
            {"reference_file": "/tmp/build-7/skus.csv", "reference_column": "sku"},
            on_a("references", source="skus.csv", source_columns=["sku"]),
        ),
        (
            "referential_integrity_composite",
            {"columns": ["b", "c"], "reference_file": "s3://key:secret@bucket/pairs.csv"},
            Assertion(
                "references", ("b", "c"), {"source": "pairs.csv", "source_columns": ["b", "c"]}
            ),
        ),
        ("required_columns", {"columns": ["b"]}, Assertion("columns_exist", ("b",))),
        (
            "schema_matches",
            {"columns": {"b": "int"}, "allow_extra_columns": False},
            Assertion(
                "schema_matches",
                (),
                {
                    "types": {"b": "int"},
                    "strict": False,
                    "require_columns": True,
                    "allow_extra": False,
                },
            ),
        ),
        ("is_prime", {"limit": 7}, on_a("custom", check="is_prime", limit=7)),
    ],
)
def test_check(check, params, expected):
    assert rule({"Column": "a", "Checks": [{"Type": check, "Params": params}]}).assertions == (
        expected,
    )


def test_each_of_several_columns_is_unique_on_its_own():
    found = rule({"Checks": [{"Type": "is_unique", "Params": {"columns": ["a", "b"]}}]})
    assert found.assertions == (on_a("unique"), Assertion("unique", ("b",)))


def test_every_check_of_valet_has_a_kind():
    pipeline = read_pipeline((sample("every_check") / "rules.json").read_bytes())
    rules = [*pipeline.rules.values(), *pipeline.dataset_rules.values()]
    known = kinds.ROW_KINDS | kinds.AGGREGATE_KINDS | kinds.SCHEMA_KINDS
    assert {assertion.kind for each in rules for assertion in each.assertions} <= known


def test_conditions_nest_and_keys_may_be_spelled_in_any_case():
    when = {
        "all": [
            {"COLUMN": "a", "operator": "ge", "Value": 0},
            {"Not": {"Column": "b", "Operator": "is_null", "Value": None}, "Column": ""},
        ]
    }
    negated = Condition("not", parts=(Condition("is_null", "b"),))
    assert rule({"When": when}).condition == Condition(
        "and", parts=(Condition(">=", "a", 0), negated)
    )


@pytest.mark.parametrize(
    ("definition", "params"),
    [
        ({"Metric": "avg", "Min": 0, "Max": None}, {"metric": "mean", "min": 0}),
        ({"Metric": "row_count", "Equals": 0}, {"metric": "row_count", "min": 0, "max": 0}),
        (
            {"Metric": "rule_failure_fraction", "rule_code": "X", "Max": 0.01},
            {"metric": "rule_failure_share", "max": 0.01, "rule": "X"},
        ),
    ],
)
def test_dataset_rule(definition, params):
    assert rule(definition, "dataset_rules").assertions == (Assertion("metric", (), params),)


def test_only_words_that_the_author_wrote_describe_a_rule():
    assert rule({"Name": "R"}, message="R").description == ""
    assert rule({"Name": "Has a price"}, message="R").description == "Has a price"
    assert rule({"Name": "Has a price"}, message="Set it").description == "Set it"


def test_a_rule_keeps_its_id_when_it_is_edited():
    assert rule({"Column": "a"}).id == rule({"Column": "b"}, severity="warn").id


def test_endless_nesting_is_refused():
    when = {}
    for _ in range(100):
        when = {"Not": when}
    with pytest.raises(InputError, match="nested more than"):
        rule({"When": when})
