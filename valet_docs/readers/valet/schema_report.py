"""Reading the report of `valet schema`, which looks at columns and never at values."""

from collections.abc import Iterator
from typing import Any

from msgspec.structs import replace

from valet_docs.model import Caveat, Check, Facts, Input, Result
from valet_docs.readers import paths
from valet_docs.readers.base import ReadOptions
from valet_docs.readers.valet import names
from valet_docs.readers.valet.checks import by_code, schema_failure
from valet_docs.readers.valet.documents import Count, Issue, Record
from valet_docs.readers.valet.facts import pairs, table
from valet_docs.readers.valet.results import identify, warnings
from valet_docs.readers.valet.rules import bare_rule

# These open the list of what was not evaluated, and are nobody's rules.
_PSEUDO_CODES = ("INGEST", "INPUT")
_DIFFERENCES = {"missing": "Missing", "unexpected": "Not expected", "type_mismatch": "Wrong type"}


class _Field(Record, kw_only=True):
    name: str
    type: str = ""
    arrow_type: str = ""


class _Object(Record, kw_only=True):
    uri: str
    declared_rows: Count | None = None
    fields: list[_Field] | None = None


class _Outcome(Record, kw_only=True):
    code: str
    status: str
    reason: str = ""


class _Difference(Record, kw_only=True):
    column: str = ""
    source: str = ""
    kind: str = ""
    expected: dict[str, str | int | bool | None] | None = None
    actual: dict[str, str | int | bool | None] | None = None
    severity: str = ""


class SchemaReport(Record, kw_only=True):
    run_id: str
    compatible: bool
    declared_rows: Count | None = None
    objects: list[_Object] = []
    schema_issues: list[Issue] = []
    checks: list[_Outcome] = []
    not_evaluated: list[_Outcome] = []
    differences: list[_Difference] = []


def from_schema_report(report: SchemaReport, options: ReadOptions) -> Result:
    """Raises InputError."""
    uris = [found.uri for found in report.objects]
    files = dict(zip(uris, names.short_names(uris), strict=True))
    asset = names.name_of_files(uris) or names.name_of_folder([paths.steps(u)[:-1] for u in uris])
    likely_name = f"{asset} schema".strip()
    checks = list(_checks(report))
    fields = [field for found in report.objects for field in found.fields or ()]
    return replace(
        identify(report.run_id, "not_evaluated", options, uris, likely_name=likely_name),
        checks=checks,
        caveats=(*_caveats(report), *warnings(checks)),
        columns={field.name: field.arrow_type or field.type for field in fields},
        inputs=tuple(Input(name) for name in files.values()),
        facts=tuple(_facts(report, files)),
    )


def _checks(report: SchemaReport) -> Iterator[Check]:
    issues = by_code(report.schema_issues)
    skipped = [
        outcome
        for at, outcome in enumerate(report.not_evaluated)
        if at >= len(_PSEUDO_CODES) or outcome.code not in _PSEUDO_CODES
    ]
    statuses: dict[str, set[str]] = {}
    for outcome in report.checks + skipped:
        statuses.setdefault(outcome.code, set()).add(outcome.status)
    for code in dict.fromkeys([*statuses, *issues]):
        if code in issues:
            yield schema_failure(issues[code])
        elif "fail" in statuses[code]:
            yield schema_failure([Issue(code=code, scope="schema", severity=_severity(report))])
        elif statuses[code] == {"pass"}:
            yield Check(bare_rule(code), "pass")
        else:
            reason = "It needs the rows, and only the columns were looked at."
            yield Check(bare_rule(code), "not_evaluated", error=reason)


def _severity(report: SchemaReport) -> str:
    return "warn" if report.compatible else "error"


def _caveats(report: SchemaReport) -> Iterator[Caveat]:
    if not report.compatible:
        yield Caveat("schema_incompatible", "The schema is not compatible with the pipeline.")
    verdict = "The schema is compatible. " if report.compatible else ""
    yield Caveat("schema_only", f"{verdict}Only columns were looked at: no values were checked.")


def _facts(report: SchemaReport, files: dict[str, str]) -> list[Facts]:
    overview = {
        "Compatible": "Yes" if report.compatible else "No",
        "Files looked at": len(report.objects),
        "Rows the files declare": report.declared_rows,
        "Rows checked": 0,
    }
    differences = (
        [
            files.get(found.source) or paths.base_name(found.source),
            found.column,
            _DIFFERENCES.get(found.kind, found.kind),
            _describe(found.expected, found.actual),
            _describe(found.actual, found.expected),
            "Warning" if found.severity == "warn" else "Error",
        ]
        for found in report.differences
    )
    header = ["File", "Column", "Difference", "Expected", "Found", "Level"]
    declared = ([files[found.uri], found.declared_rows] for found in report.objects)
    return [
        *pairs("Schema", overview),
        *table("Schema differences", differences, header),
        *table("Inputs", declared, ["File", "Rows declared"]),
    ]


def _describe(column: dict[str, Any] | None, other: dict[str, Any] | None) -> str:
    """A column's type, with the attributes in which the other side differs."""
    if not column:
        return ""
    differing = [
        f"{key.replace('_', ' ')} {str(value).lower() if isinstance(value, bool) else value}"
        for key, value in column.items()
        if not key.endswith("type") and other and None not in (value, other.get(key))
        if value != other[key]
    ]
    return ", ".join([str(column.get("arrow_type") or column.get("type") or ""), *differing])
