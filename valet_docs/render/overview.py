"""Sorting the latest state of every rule group so that trouble comes first."""

from collections import Counter
from typing import NamedTuple

from valet_docs.render import phrases
from valet_docs.render.totals import NO_WORKSPACE, roll_up, team_of, workspace_of
from valet_docs.views import SHARED_TEAM, GroupState, Scope, SeriesState, Tally
from valet_docs.wording import number, plural

# The overview's sections, in order. The browser fills "overdue", which depends on the clock.
SECTIONS = ("new", "still", "overdue", "caveat", "fixed", "pass", "retired")

# How many of a rule group's series are in view before the rest fold away.
_LEAST_SHOWN, _MOST_SHOWN = 3, 6
_WORST_FIRST = ("fail", "not_evaluated", "caveat", "pass")
_STATES = {
    "fail": ("is failing", "are failing"),
    "not_evaluated": ("was not evaluated", "were not evaluated"),
    "caveat": ("passed with caveats", "passed with caveats"),
    "pass": ("is passing", "are passing"),
}


class Standing(NamedTuple):
    group: GroupState
    section: str
    series: list[SeriesState]  # trouble first
    notable: int  # how many of them are anything but a plain pass
    shared_assets: set[str]  # those with several suites, which the asset alone does not tell apart

    @property
    def shown(self) -> int:
        count = min(max(self.notable, _LEAST_SHOWN), _MOST_SHOWN)
        return count + (len(self.series) == count + 1)  # folding one line away would save nothing

    @property
    def folded_failures(self) -> int:
        return sum(each.latest.status == "fail" for each in self.series[self.shown :])

    @property
    def cadence(self) -> float | None:
        return min((each.cadence for each in self.series if each.cadence), default=None)

    @property
    def tone(self) -> str:
        tones = {phrases.tone(each.latest) for each in self.series}
        return next((tone for tone in _WORST_FIRST if tone in tones), "not_evaluated")

    @property
    def run_time(self) -> str:
        return max((series.latest.run_time for series in self.series), default="")


class Workspace(NamedTuple):
    name: str
    tally: Tally
    teams: dict[str, Tally]
    failing: dict[str, list[Scope]]  # by team, the rule groups that are failing now

    @property
    def label(self) -> str:
        return "No workspace" if self.name == NO_WORKSPACE else self.name

    @property
    def has_shared(self) -> bool:
        return SHARED_TEAM in self.teams

    @property
    def all_failing(self) -> list[Scope]:
        return list(dict.fromkeys(scope for scopes in self.failing.values() for scope in scopes))


def standing(group: GroupState) -> Standing:
    series = sorted(
        group.series, key=lambda s: (SECTIONS.index(_section(s)), s.latest.asset, s.latest.suite)
    )
    sections = [_section(each) for each in series]
    section = "retired" if group.retired else sections[0] if sections else "caveat"
    assets = Counter(each.latest.asset for each in series)
    shared = {asset for asset, count in assets.items() if count > 1}
    return Standing(group, section, series, len(series) - sections.count("pass"), shared)


def _section(series: SeriesState) -> str:
    row = series.latest
    if row.status == "fail":
        return "still" if row.change == "still" else "new"
    if row.status == "not_evaluated" or row.caveats or row.change == "removed":
        return "caveat"
    return "fixed" if row.change == "fixed" else "pass"


def sections(groups: list[GroupState]) -> dict[str, list[Standing]]:
    found: dict[str, list[Standing]] = {name: [] for name in SECTIONS}
    for group in sorted(groups, key=lambda g: (g.scope.rule_group.casefold(), g.scope.group_id)):
        each = standing(group)
        found[each.section].append(each)
    found["new"].sort(key=lambda each: each.series[0].latest.run_time, reverse=True)
    found["still"].sort(key=_latest_break, reverse=True)
    return found


def _latest_break(each: Standing) -> str:
    return max(series.latest.failing_since for series in each.series)


class Health(NamedTuple):
    """The whole site in a few words: its worst tone, and how many rule groups have it."""

    tone: str
    affected: int
    total: int
    first_name: str

    @property
    def headline(self) -> str:
        if not self.total:
            return "No rule group is active"
        if self.total == 1:
            subject = self.first_name
        elif self.tone == "pass":
            subject = f"All {number(self.total)} rule groups"
        else:
            subject = f"{number(self.affected)} of {plural(self.total, 'rule group')}"
        singular, several = _STATES[self.tone]
        return f"{subject} {singular if self.affected == 1 else several}"

    @property
    def badge(self) -> str:
        if not self.total:
            return "no results"
        word = phrases.WORDS[self.tone].lower()
        if self.tone in ("pass", "caveat") or self.total == 1:
            return word
        return f"{number(self.affected)} of {plural(self.total, 'group')} {word}"


def health(standings: list[Standing]) -> Health:
    active = [each for each in standings if each.section != "retired"]
    tones = [each.tone for each in active]
    worst = next((tone for tone in _WORST_FIRST if tone in tones), "not_evaluated")
    name = active[0].group.scope.rule_group if active else ""
    return Health(worst, tones.count(worst), len(tones), name)


def workspaces(tallies: list[tuple[Scope, Tally]], failing: list[Standing]) -> list[Workspace]:
    found = []
    for name, tally in roll_up(tallies, workspace_of).items():
        teams = roll_up((entry for entry in tallies if workspace_of(entry[0]) == name), team_of)
        scopes: dict[str, list[Scope]] = {team: [] for team in teams}
        for each in failing:
            failed = (s.latest.scope for s in each.series if s.latest.status == "fail")
            for team in {team_of(scope) for scope in failed if workspace_of(scope) == name}:
                scopes.setdefault(team, []).append(each.group.scope)
        found.append(Workspace(name, tally, teams, scopes))
    return found
