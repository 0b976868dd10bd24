"""A result as one line of a list, under the names and owners that the settings give it."""

from functools import lru_cache

from msgspec.structs import replace

from valet_docs import ids, wording
from valet_docs.model import TROUBLE, Check, Result, Rule
from valet_docs.settings import GroupSettings, KnownFailure, Settings
from valet_docs.views import LETTERS, Failure, Row, Scope

_WORST_FIRST = {"fail": 0, "error": 1, "warn": 2}
_readable = lru_cache(maxsize=4096)(ids.readable)


class Describer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._groups: dict[str, GroupSettings] = {}
        self._scopes: dict[Scope, Scope] = {}

    def named(self, result: Result) -> Result:
        """The result with the config's renames and assignments applied."""
        settings = self._settings
        if not (settings.rule_groups or settings.renamed_rule_groups or settings.renamed_suites):
            return result
        group, group_key = _renamed(
            result.rule_group, result.rule_group_key, settings.renamed_rule_groups
        )
        suite, suite_key = _renamed(result.suite, result.suite_key, settings.renamed_suites)
        if group == result.suite and "rule_group" in result.guessed:
            group = suite  # a group that only borrows its suite's name follows the suite
        if group not in self._groups:
            self._groups[group] = settings.for_group(group)
        assigned = self._groups[group]
        return replace(
            result,
            rule_group=group,
            rule_group_key=group_key,
            suite=suite,
            suite_key=suite_key,
            workspace=assigned.workspace or result.workspace,
            workspace_key="" if assigned.workspace else result.workspace_key,
            team=assigned.team or result.team,
            team_key="" if assigned.team else result.team_key,
        )

    def worded(self, result: Result, rule_group: str) -> Result:
        """The result with the config's sentences on the checks that it names."""
        wanted = [entry for entry in self._settings.checks if entry.sentence]
        if not wanted:
            return result

        def word(check: Check) -> Check:
            for entry in reversed(wanted):
                if entry.selects(rule_group, check.rule):
                    return replace(check, rule=wording.with_sentence(check.rule, entry.sentence))
            return check

        return replace(result, checks=[word(check) for check in result.checks])

    def known_failure(self, rule_group: str, run_time: str, rule: Rule) -> KnownFailure | None:
        for known in self._settings.known_failures:
            if run_time[:10] <= known.until and known.selects(rule_group, rule):
                return known
        return None

    def row(self, stored: Result) -> Row:
        """The row as far as the result alone can tell; its history is filled in later."""
        result = self.named(stored)
        group, group_key = result.rule_group, result.rule_group_key or result.rule_group
        group_id = _readable(group_key, result.environment, group_key)
        scope = Scope(
            group_id,
            group,
            stored.rule_group_key,
            result.environment,
            result.checkpoint,
            result.checkpoint_key,
            result.workspace or result.workspace_key,
            result.workspace_key,
            result.team or result.team_key,
            result.team_key,
        )
        checks = self.worded(result, group).checks
        trouble = sorted((check for check in checks if check.status in TROUBLE), key=_severity)
        return Row(
            id=result.id,
            run=f"{result.run_time}{ids.digest(group_id, result.run_name, length=12)}",
            run_time=result.run_time,
            status=result.status,
            scope=self._scopes.setdefault(scope, scope),
            series_id=_readable(
                result.asset, group_id, result.suite_key or result.suite, result.asset
            ),
            suite=result.suite,
            asset=result.asset,
            batch=batch_text(result.batch),
            run_name=result.run_name,
            time_inferred=bool(result.time_source),
            caveats=result.caveats,
            checks=len(checks),
            passed=sum(check.status == "pass" for check in checks),
            failures=tuple(self._failure(check, group, result.run_time) for check in trouble),
            row_count=result.row_count,
            comments=len(result.comments),
            labels=result.labels,
            origin=result.origin,
        )

    def _failure(self, check: Check, rule_group: str, run_time: str) -> Failure:
        rule = check.rule
        known = self.known_failure(rule_group, run_time, rule) is not None
        letter = LETTERS[check.status]
        return Failure(rule.id, letter, rule.name, rule.columns, wording.headline(rule), known)


def batch_text(batch: dict[str, object]) -> str:
    return ", ".join(
        f"{name}: {batch_text(value) if isinstance(value, dict) else value}"
        for name, value in batch.items()
    )


def _renamed(name: str, key: str, renames: dict[str, str]) -> tuple[str, str]:
    """A name's latest form. Histories are joined by name, so a producer's key gives way."""
    if name not in renames and name not in renames.values():
        return name, key
    for _ in renames:
        name = renames.get(name, name)
    return name, ""


def _severity(check: Check) -> tuple[int, float]:
    share = (check.failed_count or 0) / check.evaluated_count if check.evaluated_count else 1.0
    return _WORST_FIRST[check.status], -share
