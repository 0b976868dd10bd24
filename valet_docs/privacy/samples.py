"""Masking the rows that a check kept as evidence."""

from collections.abc import Container
from typing import Any

from valet_docs.model import MASKED, SAMPLE_LIMIT, Sample, SampleRow
from valet_docs.privacy.cleaning import FIGURES, clean_cell, clean_text
from valet_docs.privacy.details import Scope
from valet_docs.privacy.messages import without_cells
from valet_docs.privacy.policy import Caution


def protect_sample(sample: Sample, scope: Scope, table: Container[str]) -> Sample:
    """`table` holds the result's columns, if they are known."""
    masked = [_is_masked(column, sample, scope, table) for column in sample.columns]
    names = scope.rule.columns.union(sample.columns)
    hides_untied = scope.caution is Caution.CERTAIN or (bool(scope.caution) and not table)
    rows = [_row(row, masked, names, hides_untied, scope) for row in sample.rows[:SAMPLE_LIMIT]]
    return Sample(sample.columns, rows, sample.kind, sample.total)


def _is_masked(column: str, sample: Sample, scope: Scope, table: Container[str]) -> bool:
    if scope.policy.masks(column):
        return True
    checked = scope.rule.rule.columns
    if column in checked:
        return False
    # Values under a heading of the reader's own making belong to the checked columns.
    if sample.kind != "rows" and scope.hides_values:
        return True
    # A rejected record uses its source's names, so this may be a masked column before its rename.
    return scope.caution is Caution.CERTAIN and bool(table) and column not in table


def _row(
    row: SampleRow, masked: list[bool], names: Container[str], hides_untied: bool, scope: Scope
) -> SampleRow:
    hidden = masked + [hides_untied] * (len(row.cells) - len(masked))
    safe = SampleRow([_cell(v, hide, scope) for v, hide in zip(row.cells, hidden, strict=False)])
    certain = scope.caution is Caution.CERTAIN
    if row.label is not None:
        hides_label = certain or (bool(scope.caution) and not isinstance(row.label, int))
        safe.label = _cell(row.label, hides_label, scope)
    if row.place:
        safe.place = clean_text(row.place)
    if row.reason:
        reason = clean_text(row.reason)
        safe.reason = without_cells(reason, names) if certain else reason
    if row.unparsed:
        safe.unparsed = [_cell(v, hides_untied, scope) for v in row.unparsed]
    safe.states = row.states
    return safe


def _cell(v: Any, hide: bool, scope: Scope) -> Any:
    if v is None:
        return None
    if hide:
        return MASKED
    return v if type(v) in FIGURES else scope.policy.mask_keys(clean_cell(v))
