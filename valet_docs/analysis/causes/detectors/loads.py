"""Loads that brought too little, too much or nothing new."""

from collections.abc import Iterator

from valet_docs import wording
from valet_docs.analysis.causes import edits, phrases
from valet_docs.analysis.causes.case import Case, Finding, Symptom
from valet_docs.analysis.causes.changes import same_inputs
from valet_docs.analysis.causes.checks import ADDITIVE_METRICS, claim, readings
from valet_docs.analysis.causes.seasons import Level
from valet_docs.analysis.causes.values import instant, is_masked, median, number
from valet_docs.kinds import SCHEMA_KINDS
from valet_docs.model import Result
from valet_docs.views import Evidence

# Checks that notice when part of a table is absent, even if every remaining row is good.
_COVERAGE_KINDS = ("row_count_matches", "distinct_contains", "distinct_equals", "query_comparison")


def volume_changed(case: Case) -> Iterator[Finding]:
    """The row count is far from what is usual for the day."""
    step = "Check that the load finished and that every file or partition arrived, then reload."
    volume = case.volume
    if case.result.row_count == 0:
        blind = [symptom for symptom in case.symptoms if symptom.kind != "ingest"]
        if blind and not _was_rejected(case.result):
            evidence = phrases.row_counts(case, volume) if volume else blind[0].failure
            summary = "The load was empty: the table has no rows."
            yield Finding("volume_changed", 0.97, blind, summary, [evidence], step, proven=True)
        return
    counted = [s for s in case.judged if s.metric == "row_count" or s.kind == "row_count_matches"]
    if volume and volume.unusual:
        symptoms = _follow_volume(case, volume)
        if not symptoms:
            return
        evidence = phrases.row_counts(case, volume)
        if volume.ratio < 1:
            summary = f"The load looks partial: {_percent(volume.ratio)} of the usual rows arrived."
            strength = 0.91 if counted else 0.83
        else:
            summary = f"The load is {phrases.about(volume.ratio)} times its usual size."
            step = "Check whether the load covered more than one period or source."
            strength = 0.7
        strength = strength if volume.sudden or case.age else 0.6
        facts = [evidence, symptoms[0].failure]
        yield Finding("volume_changed", strength, symptoms, summary, facts, step)
    elif counted:
        summary = "The number of rows is not what the check expects."
        strength = 0.4 if volume else 0.65
        yield Finding("volume_changed", strength, counted, summary, [counted[0].failure], step)
    elif not volume and (fall := _common_fall(case)):
        summary = "Totals fell well below their usual level, as if part of the load is missing."
        yield Finding("volume_changed", 0.58, fall, summary, [fall[0].failure], step)


def _was_rejected(result: Result) -> bool:
    """A run that stopped at its schema read no rows, however many there are."""
    return any(check.status == "not_evaluated" for check in result.checks) and any(
        check.status == "fail" and claim(check.rule).kind in (*SCHEMA_KINDS, "ingest")
        for check in result.checks
    )


def _percent(ratio: float) -> str:
    return phrases.share(round(ratio, 2) or ratio)


def _follow_volume(case: Case, volume: Level) -> list[Symptom]:
    """The failures that so many more or fewer rows would bring about."""
    found = []
    for symptom in case.judged:
        if symptom.metric == "row_count" or symptom.kind in _COVERAGE_KINDS:
            follows = True
        elif symptom.metric in ADDITIVE_METRICS:
            own = case.level(symptom.check)
            low, high = sorted((volume.ratio, 1))
            follows = own is None or 0.7 * low < own.ratio < 1.3 * high
        elif volume.ratio > 1:
            follows = symptom.metric == "distinct_share"
        else:
            # Statistics of a remnant are noisy, and its newest row may be old.
            noisy = volume.ratio < 0.25 and (symptom.metric or symptom.kind == "distribution")
            follows = (
                bool(noisy) or symptom.metric == "distinct_share" or _is_freshness(case, symptom)
            )
        if follows:
            found.append(symptom)
    return found


def _common_fall(case: Case) -> list[Symptom]:
    """Totals that fell, in a result that records no row count."""
    totals = [s for s in case.judged if s.metric in ("sum", "distinct_count")]
    return [s for s in totals if (own := case.level(s.check)) and own.unusual and own.ratio < 0.8]


def duplicate_load(case: Case) -> Iterator[Finding]:
    """Keys repeat, or the table grew at once with nothing to show that the rows are new."""
    volume = case.volume
    grew = volume if volume and volume.unusual and volume.ratio > 1 else None
    repeats = [symptom for symptom in case.judged if _shows_repeats(case, symptom, bool(grew))]
    symptoms = list(repeats)
    evidence = [symptom.failure for symptom in repeats[:1]]
    if grew:
        symptoms += _follow_volume(case, grew)
        evidence.append(phrases.row_counts(case, grew))
    if grew or repeats:
        symptoms += [s for s in case.judged if s.kind == "ordered"]
    if repeats:
        strength = 0.93 if grew else 0.8
        key = phrases.subject(repeats[0])
        summary = f"Rows seem to have been loaded twice: values of {key} repeat."
    elif grew and grew.sudden and symptoms and not _has_unique_key(case.result):
        is_multiple = grew.ratio > 1.5 and abs(grew.ratio - round(grew.ratio)) < 0.15
        strength = 0.82 if is_multiple else 0.72
        times = phrases.about(grew.ratio)
        summary = f"There are {times} times the usual rows, as if some were loaded twice."
    else:
        return
    step = "Look for a retried or overlapping load, and remove the repeated rows."
    proven = bool(repeats and grew)
    yield Finding("duplicate_load", strength, symptoms, summary, evidence, step, proven)


def _shows_repeats(case: Case, symptom: Symptom, grew: bool) -> bool:
    check = symptom.check
    if symptom.kind == "unique":
        spread = check.spread
        # One value on many rows is a placeholder or a blank, not a second load.
        if spread and spread.seen >= 6 and (spread.commonest or 0) > 0.6 * spread.seen:
            return False
        usual = case.usual(check)
        if usual and symptom.share is not None and symptom.share < 2 * median(usual):
            return False
        return not symptom.stray
    if symptom.metric == "distinct_share":
        reading = readings(check, check.rule).get(0)
        if reading is None or reading.side >= 0:
            return False
        usual = case.usual(check)
        was = usual[-1] if usual else reading.low or 0
        return reading.value < 0.97 * was and (grew or was > 0.9)
    return False


def _has_unique_key(result: Result) -> bool:
    return any(
        check.status == "pass" and not check.failed_count and claim(check.rule).kind == "unique"
        for check in result.checks
        if check.rule.condition is None
    )


def stale_data(case: Case) -> Iterator[Finding]:
    """The same data was validated again, or its newest row is too old."""
    late = [symptom for symptom in case.judged if _is_freshness(case, symptom)]
    step = "Check that the job which delivers this data ran, then validate the new batch."
    previous = case.history.earlier[-1] if case.history.earlier else None
    proof = previous and _repetition(case, previous, late)
    if previous and proof:
        # With the data as it was, only time can have made an unedited check fail.
        symptoms = late or [s for s in case.judged if case.newest and s.verdicts]
        if symptoms:
            yield Finding(
                "stale_data",
                0.95 if late else 0.45 if case.age else 0.8,
                symptoms,
                "No new data arrived: this run saw the same data as the run before.",
                [Evidence(proof, previous.id), symptoms[0].failure],
                step,
                proven=bool(late),
            )
    elif late := [s for s in late if s.metric == "max" or (s.share or 0) > 0.9]:
        summary = f"The data is older than it should be, going by {phrases.subject(late[0])}."
        yield Finding("stale_data", 0.61, late, summary, [late[0].failure], step)


def _repetition(case: Case, previous: Result, late: list[Symptom]) -> str:
    """What shows that the previous run's data was seen again, if anything does."""
    result, when = case.result, wording.when(previous.run_time)
    size = f" ({wording.plural(result.row_count, 'row')})" if result.row_count else ""
    if same_inputs(previous, result):
        return f"The input{size} is identical to that of {when}."
    if previous.row_count != result.row_count:
        return ""
    for symptom in late:
        old, observed = symptom.trace[-1], symptom.check.observed
        if old and observed is not None and old.observed == observed and not is_masked(observed):
            return f"The data{size} has not moved on from {wording.value(observed)} since {when}."
    if late and size and case.volume and case.volume.noise:
        return f"The table{size} is exactly as large as on {when}, though its size usually varies."
    return ""


def _is_freshness(case: Case, symptom: Symptom) -> bool:
    """Whether a check failed on a lower bound that is a recent time, or that follows the clock."""
    if symptom.kind != "between" and symptom.metric not in ("min", "max", "median", "mean"):
        return False
    bound, observed = symptom.claim.params.get("min"), symptom.check.observed
    if (earliest := instant(bound)) is not None:
        found = instant(observed)
        if found is not None:
            return found <= earliest
        is_recent = (instant(case.result.run_time) or 0) - earliest < 45 * 86_400
        return is_recent or _moves(case, symptom)
    if bound is None or (number(observed) or 0) > (number(bound) or 0):
        return False
    return symptom.metric != "mean" and _moves(case, symptom)


def _moves(case: Case, symptom: Symptom) -> bool:
    return any(name == "min" for _, name in edits.moving(case.history, symptom.check))
