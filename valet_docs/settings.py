"""The settings that shape a site. They are stored in it, and never hold credentials."""

from fnmatch import fnmatchcase
from typing import Protocol

from msgspec import Struct


class Selectable(Protocol):
    """What a selector needs of `model.Rule`, which this module cannot import."""

    @property
    def id(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def columns(self) -> tuple[str, ...]: ...


class Section(Struct, omit_defaults=True, forbid_unknown_fields=True, frozen=True):
    pass


class Masking(Section, frozen=True):
    mask: tuple[str, ...] = ()  # column globs, in any case
    unmask: tuple[str, ...] = ()  # globs exempt from the masks that apply by default
    samples: bool = True


class GroupSettings(Section, frozen=True):
    match: str = "*"
    workspace: str = ""
    team: str = ""
    owner: str = ""
    description: str = ""
    cadence: str = ""  # such as "15m", "6h" or "1d"
    runbook: str = ""  # a guide's name, or an http(s) address
    retired: bool | None = None


class CheckSelector(Section, frozen=True):
    check: str = "*"  # a check's id, or a glob over the producer's name for it
    column: str = "*"
    rule_group: str = "*"

    def selects(self, rule_group: str, rule: Selectable) -> bool:
        names = rule.name, rule.name.replace("_", "")  # the second is a GX class's name
        return (
            (self.check == rule.id or any(matches(name, self.check) for name in names))
            and matches(rule_group, self.rule_group)
            and any(matches(column, self.column) for column in rule.columns or ("",))
        )


class CheckSettings(CheckSelector, frozen=True):
    sentence: str = ""  # may hold {column} and the check's parameters in braces
    runbook: str = ""


class KnownFailure(CheckSelector, frozen=True, kw_only=True):
    reason: str
    until: str  # the last day, in UTC, of the runs that it covers


class Guide(Section, frozen=True):
    name: str  # the file's name without its ending, made safe for a URL
    title: str
    markdown: str


class Logo(Section, frozen=True):
    suffix: str
    content: bytes


class Settings(Section, frozen=True):
    title: str = "Data quality"
    theme: str = "default"  # a built-in theme, or the folder name of a custom one
    custom_theme: bool = False
    accent: str = ""  # "#rrggbb"
    logo: Logo | None = None
    base_url: str = ""
    masking: Masking = Masking()
    owners: tuple[str, ...] = ()  # emails that may edit or delete anyone's comment
    rule_groups: tuple[GroupSettings, ...] = ()
    checks: tuple[CheckSettings, ...] = ()
    known_failures: tuple[KnownFailure, ...] = ()
    renamed_rule_groups: dict[str, str] = {}  # old name -> current name
    renamed_suites: dict[str, str] = {}
    feeds: dict[str, tuple[str, ...]] = {}  # asset -> the assets that feed it
    guides: tuple[Guide, ...] = ()
    scope: str = ""  # for a partial view or a snapshot, what it is limited to, in words

    def for_group(self, name: str) -> GroupSettings:
        """Every entry that matches the group, merged; a later entry wins."""
        merged = {
            field: value
            for entry in self.rule_groups
            if matches(name, entry.match)
            for field in entry.__struct_fields__
            if (value := getattr(entry, field)) not in ("", None)
        }
        return GroupSettings(**merged)


def matches(name: str, glob: str) -> bool:
    """Match in any case. A name with brackets in it also matches itself."""
    name, glob = name.casefold(), glob.casefold()
    return name == glob or fnmatchcase(name, glob)


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))
