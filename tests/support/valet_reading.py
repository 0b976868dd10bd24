"""Reading valet output in tests, the way that a build does."""

import json
import shutil

from tests.support.paths import DATA
from tests.support.reading import read_all
from valet_docs.model import Result
from valet_docs.readers.base import Problem
from valet_docs.readers.discovery import discover

SAMPLES = DATA / "valet"
EXPECTED = json.loads((SAMPLES / "expected.json").read_bytes())


def sample(name):
    return SAMPLES / EXPECTED[name]["path"]


def copy_of(name, parent):
    return shutil.copytree(sample(name), parent / sample(name).name)


def findings(source, **options):
    found = discover(str(source), {})
    return found.ignored + read_all(found, **options)


def sound(source, **options):
    """The one result of a source that has nothing wrong with it."""
    (result,) = findings(source, **options)
    assert isinstance(result, Result), result
    return result


def damaged(source):
    """The result of a damaged run, and the message that reports it."""
    result, problem = findings(source)
    assert isinstance(problem, Problem)
    assert result.caveats[0].kind == "damaged_evidence"
    assert result.completeness < 3
    return result, problem.message


def checks(result):
    return {check.rule.name: check for check in result.checks}


def caveats(result):
    return {caveat.kind: caveat.text for caveat in result.caveats}


def facts(result):
    return {table.title: table.rows for table in result.facts}


def column(check, name):
    """A column of a check's failing rows."""
    return [row.cells[each.columns.index(name)] for each in check.samples for row in each.rows]


def printed_summary(folder):
    """What valet printed for a run."""
    summary = json.loads((folder / "summary.json").read_bytes())
    return {k: v for k, v in summary.items() if k not in ("inputs", "rules", "artifacts")}


def plain_summary(folder, stats=True):
    """What `--plain` printed for a run, with or without `--stats`."""
    summary = printed_summary(folder)
    values = summary | summary["coverage"] | {"output_dir": "out"}
    values |= {"title": "VALIDATION SUMMARY", "manifest": summary["manifest_uri"]}
    keys = (
        "title total pass warn error output_dir status validation run_id manifest output_mode "
        "verification trust_policy value_rows metadata_claimed_rows accounted_rows"
    )
    lines = [f"{key}={values[key]}" for key in keys.split()]
    failures = {c: n for c, n in (summary["rule_counts"] | summary["ingest_counts"]).items() if n}
    for name, block in (("check_stats", failures), ("stats", summary["stats"])):
        if stats and block:
            lines += [f"{name}={{", *(f"  {code}={n}" for code, n in sorted(block.items())), "}"]
    return "\n".join(lines) + "\n"
