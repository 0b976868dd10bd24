"""The shapes of valet's documents and records, and how they are decoded."""

from math import isfinite
from typing import Annotated, Any, Literal, TypeVar

import msgspec
from msgspec import Meta, Struct, field

from valet_docs.errors import InputError

REPORT_VERSION = 2
INGEST = "INGEST_"  # starts the codes of valet's own checks
PROVENANCE = "__valet_"  # starts the columns that valet adds to a row

Count = Annotated[int, Meta(ge=0, le=2**63 - 1)]
T = TypeVar("T")


class Record(Struct, kw_only=True, gc=False):
    pass


class Ref(Record, kw_only=True):
    uri: str
    size: Count
    sha256: str
    count: Count
    kind: str = ""
    format: str = "ndjson"


class Source(Record, kw_only=True):
    uri: str
    source_ordinal: Count = 0
    size: Count | None = None
    etag: str = ""
    version_id: str = ""
    modified: str = ""
    payload_verification: str = ""


class Issue(Record, kw_only=True):
    """A line of `issues/`, or a diagnostic in a summary or a reject."""

    code: str
    severity: str = "error"
    scope: str = "row"
    source: str = ""
    source_ordinal: Count = 0
    row: Count = 0
    global_row: Count = 0
    line: Count = 0
    row_group: Count | None = None
    column: str = ""
    reason: str = ""
    count: Count = 0


class CellState(Record, kw_only=True):
    column: str
    state: str


class Reject(Record, kw_only=True):
    raw: Any = None
    states: list[CellState] | None = None
    diagnostics: list[Issue] | None = None


class Coverage(Record, kw_only=True):
    value_rows: Count = 0
    metadata_claimed_rows: Count = 0
    row_groups_scanned: Count | None = None
    row_groups_statistics_only: Count | None = None
    row_groups_total: Count | None = None


class RowOutput(Record, kw_only=True):
    emitted: Count = 0
    omitted: Count = 0


class DatasetResult(Record, kw_only=True):
    code: str
    status: Literal["pass", "fail", "not_evaluated"]
    metric: str = ""
    value: Any = None
    reason: str = ""
    numerator: Count | None = None
    denominator: Count | None = None
    contributing: Count | None = None
    excluded: Count = 0
    not_applicable: Count = 0
    unevaluable: Count = 0


class Verdict(Record, kw_only=True):
    """What a manifest and a summary both say."""

    run_id: str
    status: str
    validation: Literal["pass", "fail"]
    output_mode: str = ""
    verification: str = ""
    trust_policy: str = ""
    coverage: Coverage = field(default_factory=Coverage)
    rule_coverage: dict[str, Coverage] = {}
    row_output: dict[str, RowOutput] = {}

    @property
    def rejected(self) -> bool:
        return self.status == "schema_rejected"


class Manifest(Verdict, kw_only=True):
    summary: Ref
    rules: Ref
    inputs: Ref
    artifacts: Ref
    counts: dict[str, Count]


class Summary(Verdict, kw_only=True):
    total: Count
    passed: Count = field(name="pass")
    warn: Count
    error: Count
    rule_counts: dict[str, Count] = {}
    ingest_counts: dict[str, Count] = {}
    unevaluable: dict[str, Count] = {}
    not_applicable: dict[str, Count] = {}
    stats: dict[str, int | float | str | None] = {}
    dataset_results: list[DatasetResult] = []
    dataset_issues: list[Issue] = []
    schema_issues: list[Issue] = []
    duration_seconds: Annotated[float, Meta(ge=0, le=1e12)] | None = None
    passes: Count | None = None
    managed_peak_bytes: Count | None = None
    manifest_uri: str = ""


def number(text: str) -> int | float | str:
    """A written number, left as text where a float would lose digits or is not finite."""
    try:
        if text.lstrip("-").isdigit():
            return int(text)
        value = float(text)
    except ValueError:
        return text
    digits = text.lower().partition("e")[0].replace(".", "").strip("-0")
    return value if isfinite(value) and len(digits) <= 17 else text


_JSON = msgspec.json.Decoder(float_hook=number)


def parse(data: bytes | str) -> Any:
    """JSON that is sure to encode again. Raises InputError."""
    try:
        return _JSON.decode(data)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"is not valid JSON ({error})") from error


def shaped(document: Any, shape: type[T]) -> T:
    """Check a document's version and fields. Raises InputError."""
    if not isinstance(document, dict):
        raise InputError("is not a JSON object")
    check_version(document)
    # Go writes an empty list or map as null.
    present = {key: value for key, value in document.items() if value is not None}
    try:
        # Not strict: a summary that passed through another program may have 40.0 or "40" for 40.
        return msgspec.convert(present, shape, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"is not as valet writes it ({error})") from error


def check_version(document: dict[str, Any]) -> None:
    version = document.get("report_version")
    if version in (REPORT_VERSION, str(REPORT_VERSION)):
        return
    if not isinstance(version, int):
        raise InputError("has no whole number as its report_version")
    fix = "valet-docs" if version > REPORT_VERSION else "valet"
    raise InputError(
        f"has report_version {version}, and only version {REPORT_VERSION} can be read; "
        f"upgrade {fix}"
    )
