"""What each cause does to a story of healthy runs. None of it knows how causes are detected."""

import statistics
from dataclasses import dataclass, field, replace
from datetime import date, datetime, timedelta

from tests.benchmarks.incidents.suites import STATISTICS, Spec, measure
from tests.benchmarks.incidents.tables import GROUPS

DEBRIS = ("?", "N/A", "#VALUE!", "--", "null", "0000", "tbd", "\\x00", "see notes")


@dataclass
class Run:
    asset: str
    time: datetime
    rows: list[dict]
    suite: list[Spec]
    columns: list[str]
    delivered: datetime  # when its input files were written
    fault: int | None = None  # chooses an error for the engine to raise
    text_columns: tuple[str, ...] = ()  # that arrive as text, whatever they hold

    def edit(self, column, places, change):
        self.rows = list(self.rows)
        for place in places:
            self.rows[place] = {**self.rows[place], column: change(self.rows[place][column])}


@dataclass
class Story:
    """A series' runs, the last of which is to fail, and runs of other assets."""

    design: object
    runs: list[Run]
    rng: object
    others: list[Run] = field(default_factory=list)
    spared: str = ""  # a role that a distractor has taken

    @property
    def last(self):
        return self.runs[-1]

    def role(self, *roles):
        return self.rng.choice([role for role in roles if role != self.spared])

    def scattered(self, low, high):
        count = len(self.last.rows)
        return self.rng.sample(range(count), round(count * self.rng.uniform(low, high)))

    def bounded(self):
        """A check on a figure that varies from run to run."""
        tests = ("rows", "filled", "not_null", "mean", "median", "quantile", "sum", "stdev")
        return self.rng.choice([s for s in self.last.suite if s.test in tests and s.params])

    def spoil(self, run, role, places):
        """Put values that are plainly wrong, and unlike each other, in some rows."""
        rng, top = self.rng, self.design.top_score

        def wrong(_):
            if role == "note":
                return None
            if role == "ceiling":
                return -rng.random() * self.design.amount
            if role == "score":
                return rng.choice([-rng.randint(1, 2 * top), top + rng.randint(1, 2 * top)])
            return rng.choice(DEBRIS)

        run.edit(self.design[role], places, wrong)

    def rewrite(self, old, new, runs):
        for run in runs:
            run.suite = [new if spec == old else spec for spec in run.suite]

    def neighbour(self, asset, column, blank_rows=(0, 9), sign=1):
        """Another asset, which by default passed yesterday and fails just before the last run."""
        test = Spec("not_null", (column,))
        ahead = sign * timedelta(minutes=self.rng.randint(10, 300))
        for run, blanks in zip(self.runs[-len(blank_rows) :], blank_rows, strict=True):
            rows = [{column: None if place < blanks else "text"} for place in range(40)]
            time = run.time - ahead
            self.others.append(Run(asset, time, rows, [test], [column], time))


def rule_changed(story):
    design, last, rng = story.design, story.last, story.rng
    old = rng.choice([spec for spec in last.suite if design["score"] not in spec.columns])
    if rng.random() < 0.3:
        amounts = sorted(row[design["ceiling"]] for row in last.rows)
        cut = amounts[int(len(amounts) * rng.uniform(0.7, 0.995))]
        added = [
            Spec("between", (design["ceiling"],), {"max_value": cut}),
            Spec("unique", (design["note"],)),
            Spec("mean", (design["amount"],), {"max_value": design.amount * 0.8}),
            Spec("in_set", (design["group"],), {"value_set": list(GROUPS[1:])}),
        ]
        last.suite = [*last.suite, rng.choice(added)]
    elif old.test in ("in_set", "distinct_in_set", "distinct_equal_set"):
        story.rewrite(old, old.with_params(value_set=old.params["value_set"][:-1]), [last])
    elif old.test == "regex":
        story.rewrite(old, old.with_params(regex=old.params["regex"] + "(?:0[1-6])"), [last])
    elif old.test == "length_between":
        story.rewrite(old, old.with_params(max_value=old.params["min_value"]), [last])
    elif old.test == "strftime":
        story.rewrite(old, old.with_params(strftime_format="%d/%m/%Y"), [last])
    elif old.test == "z_score":
        story.rewrite(old, old.with_params(threshold=2), [last])
    elif old.test in ("not_null", "capped"):
        story.rewrite(old, old.with_params(mostly=0.999), [last])
    elif old.test == "filled":
        story.rewrite(old, old.with_params(min_value=0.999), [last])
    elif old.test == "rows" or old.test in STATISTICS:
        bound = measure(old, last.rows) * rng.uniform(1.02, 1.12)
        whole = old.test in ("rows", "unique_value_count")
        if bound < old.params.get("max_value", 0):
            story.rewrite(old, old.with_params(min_value=int(bound) if whole else bound), [last])


def schema_changed(story):
    last, how = story.last, story.rng.choice(["drop", "rename", "retype"])
    if how == "retype":
        last.text_columns = (story.design[story.role("amount", "score")],)
        return
    column = story.design[story.role("label", "code", "amount", "note", "key", "day")]
    renamed = {column: f"{column}_v2"} if how == "rename" else {}
    last.columns = [renamed.get(c, c) for c in last.columns if c != column or renamed]
    last.rows = [{**row, f"{column}_v2": row[column]} for row in last.rows]


def volume_changed(story):
    rows, rng = story.last.rows, story.rng
    count = 0 if rng.random() < 0.25 else round(len(rows) * rng.uniform(0.05, 0.6))
    kept = range(count) if rng.random() < 0.5 else sorted(rng.sample(range(len(rows)), count))
    story.last.rows = [rows[place] for place in kept]


def duplicate_load(story):
    rows, rng = story.last.rows, story.rng
    again = rows if rng.random() < 0.5 else rows[-round(len(rows) * rng.uniform(0.08, 0.6)) :]
    story.last.rows = rows + again
    if rng.random() < 0.4:
        story.last.rows.sort(key=lambda row: row[story.design["key"]])


def missing_values(story):
    column = story.design[story.role("note", "note", "amount", "code")]
    places = story.scattered(1, 1) if story.rng.random() < 0.25 else story.scattered(0.3, 0.95)
    story.last.edit(column, places, lambda _: None)


def new_value(story):
    design = story.design
    if story.spared == "label":
        return
    new = [design.new_label, "other"][: story.rng.choice([1, 1, 1, 2])]
    story.last.edit(design["label"], story.scattered(0.02, 0.3), lambda _: story.rng.choice(new))


def format_changed(story):
    role, rng = story.role("label", "code", "day"), story.rng
    spelling = rng.choice(["%d/%m/%Y", "%m-%d-%y", "%d %b %Y", "%Y%m%d", "%B %d, %Y"])
    changes = {
        "label": [str.swapcase, lambda v: v + " ", lambda v: " " + v],
        "code": [str.lower, lambda v: v + "  ", lambda v: v.replace("-", "")],
        "day": [lambda v: date.fromisoformat(v).strftime(spelling)],
    }
    places = story.scattered(1, 1) if rng.random() < 0.5 else story.scattered(0.2, 0.9)
    story.last.edit(story.design[role], places, rng.choice(changes[role]))


def scale_changed(story):
    factor = story.rng.choice([10, 100, 1000, 60, 1024, 2.20462, 3.6]) ** story.rng.choice([1, -1])
    column = story.design[story.role("amount", "amount", "amount", "score")]
    story.last.edit(column, story.scattered(1, 1), lambda v: type(v)(v * factor))


def upstream_failure(story):
    role = story.role("label", "note", "score", "code")
    if role == "label":
        new_value(story)
    else:
        story.spoil(story.last, role, story.scattered(0.03, 0.5))
    story.neighbour(f"raw_{story.design.asset}", story.design[role])


def bad_segment(story, by_value=False):
    rows, rng = story.last.rows, story.rng
    if by_value:
        group = rng.choice(GROUPS)
        places = [place for place, row in enumerate(rows) if row[story.design["group"]] == group]
    else:
        count = round(len(rows) * rng.uniform(0.03, 0.25))
        start = rng.randrange(len(rows) - count)
        places = range(start, start + count)
    role = story.role("score", "code", "label", "note", "day", "ceiling")
    if role == "score" and rng.random() < 0.4:
        story.last.edit(story.design[role], places, lambda _: -999)
    else:
        story.spoil(story.last, role, places)


def gradual_drift(story):
    spec, rng = story.bounded(), story.rng
    runs = story.runs[-rng.randint(7, len(story.runs)) :]
    now = measure(spec, story.last.rows)
    blanks = spec.test in ("filled", "not_null")
    end = "min_value" if blanks or rng.random() < 0.4 else "max_value"
    bound = spec.params.get("mostly") or spec.params[end]
    target = bound / now * (0.99 if end == "min_value" else 1.01)
    for step, run in enumerate(runs, 1):
        factor, count = 1 + (target - 1) * step / len(runs), len(run.rows)
        if blanks:
            places = rng.sample(range(count), max(round(count * (1 - factor)), 0))
            run.edit(spec.columns[0], places, lambda _: None)
        elif spec.test == "rows":
            key, size = story.design["key"], round(count * factor)
            rows = [run.rows[place * count // size] for place in range(size - 1)] + run.rows[-1:]
            run.rows = [{**row, key: rows[0][key] + place} for place, row in enumerate(rows)]
        else:
            for role in ("amount", "ceiling"):
                run.edit(story.design[role], range(count), lambda v, by=factor: v * by)


def flaky(story):
    spec = story.bounded()
    seen = [measure(spec, run.rows) for run in story.runs]
    cuts = statistics.quantiles(seen, n=20)
    if seen[-1] < statistics.median(seen) or spec.test in ("filled", "not_null"):
        end, bound = "min_value", cuts[story.rng.randint(4, 9)]
    else:
        end, bound = "max_value", cuts[story.rng.randint(9, 14)]
    edit = {
        "mostly" if spec.test == "not_null" else end: int(bound) if spec.test == "rows" else bound
    }
    story.rewrite(spec, spec.with_params(**edit), story.runs)


def stale_data(story):
    story.last.rows, story.last.delivered = story.runs[-2].rows, story.runs[-2].delivered


def engine_error(story):
    story.last.fault = story.rng.randrange(1000)


def ingest_errors(story):
    column = story.design[story.role("amount", "score")]
    story.last.edit(column, story.scattered(0.005, 0.2), lambda _: story.rng.choice(DEBRIS[:4]))


def unknown(story):
    places = story.rng.sample(range(len(story.last.rows)), story.rng.randint(1, 5))
    story.spoil(story.last, story.role("score", "code", "day", "label", "ceiling"), places)


def harmless_rule_edit(story):
    old = story.rng.choice([spec for spec in story.last.suite if "max_value" in spec.params])
    widened = old.with_params(max_value=old.params["max_value"] + 1)
    added = Spec("not_null", ("tenant",))
    if story.rng.random() < 0.5:
        story.rewrite(old, widened, [story.last])
    else:
        story.last.suite = [*story.last.suite, added]


def other_suite_failing(story):
    story.neighbour("newsletter", "subject_line")


def namesake_failing(story):
    """Columns of the same names fail elsewhere, but have done so for days, or only afterwards."""
    timing = story.rng.choice([{"blank_rows": (9, 9, 9)}, {"sign": -1}])
    for role in ("label", "score"):
        story.neighbour(f"report_{role}", story.design[role], **timing)


def long_standing_failure(story):
    story.spared = role = ("score", "code", "label")[story.runs[0].time.toordinal() % 3]
    for run in story.runs:
        # Seeded by the day, so that incidents share these runs as they share healthy ones.
        rng = type(story.rng)(str(run.time))
        places = rng.sample(range(len(run.rows)), round(len(run.rows) * rng.uniform(0.02, 0.03)))
        replace(story, rng=rng).spoil(run, role, places)


CAUSES = (
    *(rule_changed, schema_changed, volume_changed, duplicate_load, missing_values, new_value),
    *(format_changed, scale_changed, upstream_failure, bad_segment, gradual_drift, flaky),
    *(stale_data, engine_error, ingest_errors, unknown),
)
