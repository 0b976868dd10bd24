"""One pure function for each cause. To add a cause, write a detector and list it here."""

from collections.abc import Callable, Iterable

from valet_docs.analysis.causes.case import Case, Finding
from valet_docs.analysis.causes.detectors.blanks import missing_values
from valet_docs.analysis.causes.detectors.categories import new_value
from valet_docs.analysis.causes.detectors.formats import format_changed
from valet_docs.analysis.causes.detectors.loads import duplicate_load, stale_data, volume_changed
from valet_docs.analysis.causes.detectors.rules import rule_changed
from valet_docs.analysis.causes.detectors.scale import scale_changed
from valet_docs.analysis.causes.detectors.segments import bad_segment
from valet_docs.analysis.causes.detectors.structure import (
    engine_error,
    ingest_errors,
    schema_changed,
)
from valet_docs.analysis.causes.detectors.trends import flaky, gradual_drift
from valet_docs.analysis.causes.detectors.upstream import upstream_failure

# Each is named after the kind of cause that it finds.
DETECTORS: dict[Callable[[Case], Iterable[Finding]], str] = {
    upstream_failure: "Upstream failure",
    rule_changed: "Rule changed",
    schema_changed: "Schema changed",
    engine_error: "Check could not run",
    ingest_errors: "Unreadable rows",
    stale_data: "Stale data",
    duplicate_load: "Duplicate load",
    volume_changed: "Volume changed",
    missing_values: "Missing values",
    format_changed: "Format changed",
    scale_changed: "Scale changed",
    new_value: "New value",
    bad_segment: "Bad segment",
    gradual_drift: "Gradual drift",
    flaky: "Flaky check",
}

TITLES = {detect.__name__: title for detect, title in DETECTORS.items()}
