"""Trouble that arrived from another asset."""

from collections.abc import Iterator

from valet_docs import wording
from valet_docs.analysis.causes.case import Case, Feeds, Finding
from valet_docs.analysis.causes.phrases import failure, some
from valet_docs.analysis.causes.values import folded
from valet_docs.times import moment
from valet_docs.views import Evidence, Onset


def may_explain(onset: Onset, asset: str, failing_columns: set[str], feeds: Feeds) -> bool:
    """Whether failures that began elsewhere could be behind those of `asset`."""
    if onset.asset == asset:
        return False
    if asset in feeds:
        return onset.asset in _sources(asset, feeds)
    if asset in _sources(onset.asset, feeds):
        return False
    return not _names(onset).isdisjoint(map(folded, failing_columns))


def upstream_failure(case: Case) -> Iterator[Finding]:
    """A declared feed, or another asset with a column of the same name, failed just before."""
    if case.age:
        return
    asset = case.result.asset
    declared = asset in case.feeds
    for onset in case.onsets:
        if not may_explain(onset, asset, set(case.by_column), case.feeds):
            continue
        names = _names(onset)
        shared = [column for column in case.by_column if folded(column) in names]
        if shared:
            symptoms = list(dict.fromkeys(s for column in shared for s in case.by_column[column]))
            strength = 0.96 if declared else 0.94
            summary = (
                f"The problem with {some(shared)} seems to come from {onset.asset}, "
                f"where it began {_gap(onset, case)}."
            )
        else:
            symptoms, strength = case.judged, 0.89
            summary = f"{onset.asset}, which feeds {asset}, began to fail {_gap(onset, case)}."
        if not symptoms:
            continue
        where = some(column or "the table as a whole" for column in onset.columns)
        link = (
            f"The config declares that {onset.asset} feeds {asset}."
            if declared
            else "The column name and the timing are the only link: no feed is declared."
        )
        began = f"{onset.suite} began to fail on {where} on {wording.when(onset.run_time)}."
        yield Finding(
            "upstream_failure",
            strength,
            symptoms,
            summary,
            [Evidence(began, onset.result_id), failure(symptoms[0]), Evidence(link)],
            f"Fix {onset.asset} first, then load and validate {asset} again.",
        )


def _names(onset: Onset) -> set[str]:
    return {folded(column) for column in onset.columns} - {""}


def _sources(asset: str, feeds: Feeds) -> set[str]:
    """Every asset that feeds this one, directly or through others."""
    found: set[str] = set()
    waiting = [asset]
    while waiting:
        further = set(feeds.get(waiting.pop(), ())) - found
        found |= further
        waiting += further
    return found


def _gap(onset: Onset, case: Case) -> str:
    minutes = round((moment(case.result.run_time) - moment(onset.run_time)).total_seconds() / 60)
    if minutes < 1:
        return "at the same time"
    amount = (minutes, "minute") if minutes < 120 else (round(minutes / 60), "hour")
    return f"{wording.plural(*amount)} earlier"
