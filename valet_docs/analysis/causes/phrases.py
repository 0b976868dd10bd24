"""Turns of phrase that several detectors share."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from valet_docs import wording
from valet_docs.analysis.causes.case import Case, Symptom
from valet_docs.analysis.causes.seasons import Level
from valet_docs.analysis.causes.values import median, rounded
from valet_docs.views import Evidence

_METRICS = {
    "min": "lowest value",
    "max": "highest value",
    "mean": "average",
    "sum": "total",
    "null_share": "share of blanks",
    "stdev": "standard deviation",
    "quantiles": "quantile",
    "distinct_count": "number of distinct values",
    "distinct_share": "share of distinct values",
    "non_null_share": "share of filled values",
}


def some(items: Iterable[str], limit: int = 3) -> str:
    """A list that is cut short: "a, b, c and 4 more"."""
    found = list(dict.fromkeys(items))
    if len(found) > limit + 1:
        found[limit:] = [f"{wording.number(len(found) - limit)} more"]
    return wording.series(found)


def examples(values: Iterable[Any]) -> str:
    return wording.series(map(shortened, list(dict.fromkeys(map(wording.value, values)))[:3]))


def shortened(text: str, limit: int = 60) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def subject(symptom: Symptom) -> str:
    return some(symptom.columns) or "the table"


def about(value: float) -> str:
    return wording.number(rounded(value))


def share(value: float) -> str:
    return wording.percent(round(value * 1_000_000), 1_000_000)


def last_runs(count: int) -> str:
    return "the run before" if count == 1 else f"the {count} runs before"


def metric_name(metric: str) -> str:
    return _METRICS.get(metric) or metric.replace("_", " ")


def measure(symptom: Symptom) -> str:
    """What a check's figure is, to open a sentence: "The average of price"."""
    if symptom.metric:
        name = metric_name(symptom.metric)
    elif symptom.kind == "distribution":
        name = "distribution score"
    else:
        name = "share of blanks" if symptom.kind == "not_null" else "failure rate"
    article = "A" if symptom.metric == "quantiles" else "The"
    joint = "in" if " of " in name or name.endswith("value") else "of"
    return f"{article} {name}" + (f" {joint} {subject(symptom)}" if symptom.columns else "")


def usual_failures(case: Case, symptom: Symptom) -> Sequence[Evidence]:
    """How the same check went before, if it ran before."""
    past = case.past(symptom.check)
    if not past:
        return ()
    when = last_runs(len(past))
    shares = case.usual(symptom.check) if symptom.share is not None else []
    if any(shares):
        text = f"About {share(median(shares))} of rows failed it in {when}."
    elif all(old.status == "pass" for _, old in past):
        text = f"It passed in {when}."
    else:
        return ()
    return (Evidence(text, past[-1][0].id),)


def account(
    case: Case, symptom: Symptom, lead: str = "", values: Sequence[Any] = ()
) -> Iterator[Evidence]:
    """A failure, some of its values after the words in `lead`, and how it went before."""
    yield symptom.failure
    if values:
        yield Evidence(f"{lead} {examples(values)}.")
    yield from usual_failures(case, symptom)


def row_counts(case: Case, volume: Level) -> Evidence:
    allowing = ", allowing for the day of the week" if volume.quiet_day else ""
    return Evidence(
        f"This run has {wording.plural(int(volume.now), 'row')}, against about "
        f"{about(volume.usual)} in {last_runs(volume.runs)}{allowing}.",
        case.link(),
    )
