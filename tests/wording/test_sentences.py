"""Sentences, from the producers' own definitions through the readers."""

import json
import random

import pytest

from tests.wording import gx_cases, valet_cases
from valet_docs.kinds import AGGREGATE_KINDS, ROW_KINDS, SCHEMA_KINDS
from valet_docs.model import MASKED, Assertion, Check, Condition, Rule
from valet_docs.readers.gx.rules import read_rule
from valet_docs.readers.valet.rules import read_pipeline
from valet_docs.wording import conclusion, headline, outcome, sentence


def gx(name, kwargs):
    has_column = name.startswith("column_") and not name.startswith("column_pair")
    column = {"column": "quantity"} if has_column else {}
    return read_rule({"type": f"expect_{name}", "kwargs": column | kwargs})


def valet(section, definition):
    document = {"report_version": 2, section: [{"code": "R", "definition": definition}]}
    pipeline = read_pipeline(json.dumps(document).encode())
    return (pipeline.rules | pipeline.dataset_rules)["R"]


def valet_rule(*checks):
    listed = [{"Type": name, "Params": params} for name, params in checks]
    return valet("rules", {"Column": "quantity", "Checks": listed})


def valet_metric(metric, limits):
    operand = {"RuleCode": "SIZE"} if metric.startswith("rule") else {"Column": "quantity"}
    definition = {"Metric": metric, **limits}
    return valet("dataset_rules", definition if metric == "row_count" else definition | operand)


@pytest.mark.parametrize(
    ("name", "kwargs", "expected"), gx_cases.TYPES + gx_cases.VARIANTS + gx_cases.UNKNOWN_TYPES
)
def test_gx_expectations(name, kwargs, expected):
    assert sentence(gx(name, kwargs)) == expected


@pytest.mark.parametrize(("expression", "expected"), gx_cases.CONDITIONS)
def test_conditions(expression, expected):
    rule = gx("column_values_to_be_unique", {"row_condition": expression})
    assert sentence(rule) == f"Quantity is unique, where {expected}"


@pytest.mark.parametrize(("name", "params", "expected"), valet_cases.CHECKS)
def test_valet_checks(name, params, expected):
    assert sentence(valet_rule((name, params))) == expected


@pytest.mark.parametrize(("metric", "limits", "expected"), valet_cases.METRICS)
def test_valet_metrics(metric, limits, expected):
    assert sentence(valet_metric(metric, limits)) == expected


def test_the_checks_of_one_rule_share_their_subject():
    rule = valet_rule(
        ("not_null", {}), ("min_length", {"min_length": 3}), ("max_length", {"max_length": 9})
    )
    assert sentence(rule) == "Quantity is never blank and always has between 3 and 9 characters"


def test_a_description_wins_and_the_generated_sentence_remains():
    rule = gx("column_values_to_not_be_null", {"description": "Every line has a quantity"})
    assert headline(rule) == "Every line has a quantity"
    assert sentence(rule) == "Quantity is never blank"


def test_a_very_long_value_is_cut():
    rule = gx("column_values_to_match_regex", {"regex": "a" * 50_000})
    assert sentence(rule) == f"Quantity always matches the pattern “{'a' * 200}…”"


def test_masked_parameters_say_so():
    between = Assertion("between", ("ssn",), {"min": MASKED})
    listed = Assertion("in_set", ("ssn",), {"values": MASKED})
    where = Condition("==", "iban", MASKED)
    assert sentence(Rule("a", "a", (between,))) == "Ssn is always within its bounds (masked)"
    assert sentence(Rule("a", "a", (listed,), where)) == (
        "Ssn is always one of the listed values (masked), where iban is a given value (masked)"
    )


def test_any_parameters_give_words():
    """Producers do not validate what they record, so no shape may stop a build."""
    rng = random.Random(1)
    kinds = sorted(ROW_KINDS | AGGREGATE_KINDS | SCHEMA_KINDS)
    kinds += ["query", "query_comparison", "ingest", "custom"]
    keys = ["min", "max", "strict_min", "values", "patterns", "formats", "types", "threshold"]
    keys += ["metric", "tolerance", "quantiles", "ranges", "names", "position", "total", "sql"]
    keys += ["operator", "source", "source_columns", "table", "multiplier", "check", "min_value"]
    values = [None, True, 0, -1.5, 1e300, 10**400, "", "x", "NaN", "null_share", "row_count"]
    values += [MASKED, [], [None], [[1]], [0.5, "a"], [[1, 2], None], {}, {"parameter": "p"}]
    names = ["", "_", "expect", "expect_to_be", "expect_not_to_not", "expect_x_to_be_between"]
    for _ in range(6000):
        params = {key: rng.choice(values) for key in rng.sample(keys, 8)}
        assertion = Assertion(rng.choice(kinds), ("a", "b", "c")[: rng.randint(0, 3)], params)
        where = Condition(rng.choice(["==", "in", "<", "not", "text"]), "a", rng.choice(values))
        rule = Rule("id", rng.choice(names), (assertion,), where, rng.choice([None, 0.5]))
        counts = rng.choices([None, 0, 1, 7], k=3)
        check = Check(rule, rng.choice(["pass", "fail"]), *counts, observed=rng.choice(values))
        assert sentence(rule) and conclusion(check)
        assert outcome(check) or check.status == "pass"
