"""Joining issues to their rows, in every format and across parts and blocks."""

import csv
import random
from datetime import date
from decimal import Decimal

import pyarrow
import pyarrow.parquet
import pytest

from example_site.generate.valet_rules import Rule
from tests.benchmarks.valet_runs import LATE_ISSUES, LATE_RULE, write_large_run
from tests.support.valet_folders import FIELDS, edit, order, seal, split, to_parquet, write_run
from tests.support.valet_reading import checks, column, sample, sound
from valet_docs.files import LocalFiles
from valet_docs.model import Spread
from valet_docs.readers.valet import blocks, evidence, issues, runs, verify_folder

FORMATS = ["csv", "parquet"]


def in_format(run, format):
    if format == "parquet":
        to_parquet(run, group_rows=7)
    seal(run)
    return run


@pytest.fixture
def as_if_large(monkeypatch):
    """Limits so low that a small run is read as a very large one would be."""
    monkeypatch.setattr(blocks, "WHOLE_BYTES", 0)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 700)
    monkeypatch.setattr(issues, "SURVEY_ISSUES", 5)
    monkeypatch.setattr(issues, "SURVEY_BYTES", 0)
    monkeypatch.setattr(issues, "RARE_ISSUES", 15)
    monkeypatch.setattr(issues, "LEADING_ISSUES", 15)
    monkeypatch.setattr(runs, "SMALL_RUN_BYTES", 0)


@pytest.fixture
def opened(monkeypatch):
    """The parts that were opened for streaming, such as "error/part-000001"."""
    names, original = [], LocalFiles.open

    def spy(self, path):
        names.append("/".join(path.split("/")[-2:]).partition(".")[0])
        return original(self, path)

    monkeypatch.setattr(LocalFiles, "open", spy)
    return names


@pytest.mark.parametrize("format", FORMATS)
def test_a_warning_finds_its_rows_in_both_buckets(tmp_path, format):
    rows = [order(1, country="AA"), order(2), order(3, country="BB", quantity="0")]
    run = in_format(write_run(tmp_path, [*rows, order(4, country="CC")]), format)
    (found,) = checks(sound(run))["COUNTRY_SERVED"].samples
    assert (found.columns, found.total) == (list(FIELDS), 3)
    assert [(row.cells, row.place) for row in found.rows] == [
        (["ORD-1", "shopper1@example.com", "AA", 1], "orders.csv, line 2"),
        (["ORD-3", "shopper3@example.com", "BB", 0], "orders.csv, line 4"),
        (["ORD-4", "shopper4@example.com", "CC", 1], "orders.csv, line 5"),
    ]


@pytest.mark.parametrize("format", FORMATS)
def test_reading_stops_once_every_sample_is_full(tmp_path, as_if_large, opened, format):
    run = write_run(tmp_path, [order(n, quantity="0") for n in range(1, 101)])
    split(run, "issues", 20)
    split(run, "error", 8)
    check = checks(sound(in_format(run, format)))["QUANTITY_POSITIVE"]
    assert column(check, "order_id") == [f"ORD-{n}" for n in range(1, 11)]
    assert (check.failed_count, check.samples[0].total) == (100, 100)
    parts = sorted(name for name in opened if "/part-" in name)
    assert parts == ["error/part-000001", "error/part-000002", "issues/part-000001"]
    # The first part alone would make the failures look gathered at the start.
    assert check.spread is None


@pytest.mark.parametrize("format", FORMATS)
def test_a_rule_that_fails_only_at_the_end_is_found(tmp_path, as_if_large, format):
    run = write_large_run(tmp_path, 601, format)
    result = sound(run)
    assert sum(check.failed_count for check in result.checks) == 601
    first = result.row_count - LATE_ISSUES + 1
    late = column(checks(result)[LATE_RULE.code], "order_id")
    assert late == [f"LOST-{n}" for n in range(first, first + 10)]
    assert verify_folder(LocalFiles(), str(run)).altered == []


@pytest.mark.parametrize("count", [2, issues.MOST_SEARCHES + 3])
def test_rare_codes_are_found_however_they_are_spelled(tmp_path, as_if_large, count):
    codes = [f'<{n}> & "é" \\' for n in range(count)]
    rules = [
        Rule(code, "order_id", "matches_pattern", {"pattern": f"^(?!ORD-{9 * n + 5}$)"})
        for n, code in enumerate(codes)
    ]
    common = Rule("COMMON", "quantity", "valid_range", {"min": 2})
    run = write_run(tmp_path, [order(n) for n in range(80)], [common, *rules])
    edit(run / "issues/part-000001.ndjson", lambda issue: None)  # valet does not escape é
    seal(run)
    found = checks(sound(run))
    assert [column(found[code], "order_id") for code in codes] == [
        [f"ORD-{9 * n + 5}"] for n in range(count)
    ]


@pytest.mark.parametrize("seed", range(20))
def test_awkward_csv_cells_come_back_as_written(tmp_path, as_if_large, seed):
    chance = random.Random(seed)
    pieces = ['"', ",", "\n", "\r\n", "\\", "\\N", ",3\n", ",12\n", " ", "é", "x" * 300]
    texts = ["".join(chance.choices(pieces, k=chance.randint(1, 6))) for _ in range(40)]
    late = set(chance.sample(range(40), 8))
    rows = [[text.replace("\\", "\\\\"), "2" if n in late else "0"] for n, text in enumerate(texts)]
    rules = [
        Rule("LOW", "n", "valid_range", {"min": 1}),
        Rule("HIGH", "n", "valid_range", {"max": 1}),
    ]
    name = 'a "note",\nof two lines'
    found = checks(sound(write_run(tmp_path, rows, rules, {name: "utf8", "n": "int64"})))
    assert column(found["HIGH"], name) == [texts[n] for n in sorted(late)]


def test_a_cell_may_be_longer_than_the_csv_module_expects(tmp_path):
    run = write_run(tmp_path, [order(1, email="x" * 200_000)])
    csv.field_size_limit(131_072)
    assert column(checks(sound(run))["EMAIL_FORMAT"], "email") == ["x" * 200_000]


@pytest.mark.parametrize(
    ("type_name", "arrow_type", "value", "text", "cell"),
    [
        ("bool", "bool", True, "true", True),
        ("uint64", "uint64", 2**64 - 1, "18446744073709551615", 2**64 - 1),
        ("float64", "float64", 1e6, "1e+06", 1e6),
        ("float32", "float32", 0.1, "0.1", 0.1),
        ("float64", "float64", float("nan"), "NaN", "NaN"),
        ("float64", "float64", float("inf"), "+Inf", "Infinity"),
        ("float64", "float64", float("-inf"), "-Inf", "-Infinity"),
        ("utf8", "string", "007", "007", "007"),
        ("utf8", "string", "", "", ""),
        ("utf8", "string", None, "\\N", None),
        ("utf8", "string", "\\N", "\\\\N", "\\N"),
        ("null", "null", None, "\\N", None),
        ("binary", "binary", b"\xff\0", "/wA=", "/wA="),
        ("date32", "date32", date(2026, 3, 12), "2026-03-12", "2026-03-12"),
        ("decimal(9, 8)", pyarrow.decimal128(9, 8), Decimal("1e-7"), *["0.00000010"] * 2),
        ("timestamp", pyarrow.timestamp("ns", "UTC"), 10, *["1970-01-01T00:00:00.00000001Z"] * 2),
        ("timestamp", pyarrow.timestamp("ms", "Asia/Tokyo"), 10_000, *["1970-01-01T00:00:10Z"] * 2),
    ],
)
def test_csv_and_parquet_give_the_same_cell(tmp_path, type_name, arrow_type, value, text, cell):
    run = write_run(
        tmp_path, [["TEXT"]], [Rule("R", "v", "valid_values", {"values": []})], {"v": "utf8"}
    )
    edit(run / "rules.json", lambda rules: rules["fields"][0].update(type=type_name))
    bucket = run / "error/part-000001.csv"
    bucket.write_text(bucket.read_text().replace("TEXT", text))
    seal(run)
    from_csv = column(checks(sound(run))["R"], "v")
    bucket.unlink()
    table = pyarrow.table({"v": pyarrow.array([value], arrow_type), "__valet_global_row": [1]})
    pyarrow.parquet.write_table(table, bucket.with_suffix(".parquet"))
    seal(run)
    assert from_csv == column(checks(sound(run))["R"], "v") == [cell]


@pytest.mark.parametrize("format", FORMATS)
def test_rejects_give_back_the_original_values(tmp_path, as_if_large, format):
    rows = [order(n, quantity=f"about {n}") for n in range(12)] + [["ORD-12", "cut short"]]
    run = write_run(tmp_path, rows)
    split(run, "rejects", 4)
    found = checks(sound(in_format(run, format)))
    assert column(found["INGEST_TYPE"], "quantity") == [f"about {n}" for n in range(10)]
    row = found["INGEST_TYPE"].samples[0].rows[0]
    assert (row.states, row.reason) == ({"quantity": "invalid"}, "quantity: invalid integer syntax")
    (malformed,) = found["INGEST_MALFORMED"].samples[0].rows
    assert (malformed.cells, malformed.unparsed) == ([None] * 4, ["ORD-12", "cut short"])
    assert malformed.reason == "found 2 fields; the header has 4"


def test_several_bad_cells_in_a_row_count_as_values_and_show_once(tmp_path):
    run = write_run(tmp_path, [["x", "y"], ["1", "z"]], [], {"a": "int64", "b": "int64"})
    check = checks(sound(run))["INGEST_TYPE"]
    assert (check.failed_count, check.unit, check.rule.columns) == (3, "values", ("a", "b"))
    assert [row.cells for row in check.samples[0].rows] == [["x", "y"], [1, "z"]]
    assert check.samples[0].total == 2


def test_an_original_under_another_name_is_not_put_in_a_column(tmp_path):
    run = write_run(tmp_path, [order(1, quantity="many")])
    edit(
        run / "rejects/part-000001.ndjson", lambda r: r["raw"].update(qty=r["raw"].pop("quantity"))
    )
    seal(run)
    (row,) = checks(sound(run))["INGEST_TYPE"].samples[0].rows
    assert (row.cells[3], row.unparsed) == (None, [{"qty": "many"}])


def test_a_missing_or_extra_json_field_shows_with_its_row():
    found = checks(sound(sample("every_check")))
    assert found["INGEST_MISSING_FIELD"].samples[0].rows[0].states == {"status": "missing"}
    assert found["INGEST_EXTRA_FIELD"].samples[0].rows[0].unparsed == [{"debug_flag": True}]


def test_failures_are_counted_by_input_and_by_value(tmp_path):
    files = {
        "/in/east/orders.csv": [order(1), order(2, country="XX")],
        "/in/west/orders.csv": [order(3, country="XX"), order(4), order(5, country="YY")],
    }
    check = checks(sound(write_run(tmp_path, files)))["COUNTRY_SERVED"]
    by_input = {"east/orders.csv": 1, "west/orders.csv": 2}
    assert check.spread == Spread(3, 4, 2, distinct=2, commonest=2, by_input=by_input)
    assert check.samples[0].rows[2].place == "west/orders.csv, line 4"


def test_wide_rows_are_sampled_but_not_all_fetched_for_comparison(tmp_path, monkeypatch):
    monkeypatch.setattr(evidence, "COMPARED_CELLS", 50)
    run = write_run(tmp_path, [order(n, country="XX") for n in range(20)])
    check = checks(sound(run))["COUNTRY_SERVED"]
    assert (len(check.samples[0].rows), check.spread.seen, check.spread.distinct) == (10, 20, None)


def test_report_mode_says_which_setting_would_keep_the_rows(tmp_path):
    run = write_run(tmp_path, [order(1), order(2, quantity="0")])
    (run / "error/part-000001.csv").unlink()
    for name in ("summary.json", "manifest.json"):
        edit(run / name, lambda document: document.update(output_mode="report"))
    seal(run)
    reason = checks(sound(run))["QUANTITY_POSITIVE"].no_sample
    assert reason == f"{evidence.REPORT_MODE} The first failure is at orders.csv, line 3."
