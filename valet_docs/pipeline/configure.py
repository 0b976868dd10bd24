"""The settings for a site's next state, from those it stores and what the job says."""

from collections.abc import Collection, Iterable

from msgspec.structs import replace

from valet_docs.config import Config
from valet_docs.errors import ValetDocsError
from valet_docs.model import Result
from valet_docs.render.theme import Theme, load_theme
from valet_docs.settings import CheckSelector, Masking, Settings


def apply_config(stored: Settings, config: Config) -> Settings:
    """Masks only accumulate; lifting one takes naming it in `unmask`."""
    held = stored.masking
    lifted = {glob.casefold() for glob in config.unmask or ()}
    kept = (glob for glob in held.mask if glob.casefold() not in lifted)
    masking = Masking(
        mask=tuple(sorted({*kept, *config.mask})),
        unmask=held.unmask if config.unmask is None else tuple(sorted(set(config.unmask))),
        samples=held.samples if config.samples is None else config.samples,
    )
    return replace(stored, **config.settings, masking=masking)


def strictest(ours: Masking, theirs: Masking) -> Masking:
    return Masking(
        mask=tuple(sorted({*ours.mask, *theirs.mask})),
        unmask=tuple(sorted(set(ours.unmask) & set(theirs.unmask))),
        samples=ours.samples and theirs.samples,
    )


def lifts(before: Masking, after: Masking) -> bool:
    """Whether anything that was withheld may now be shown."""
    return strictest(before, after) != after


def mask_changes(before: Masking, after: Masking) -> list[str]:
    """What changed, in words for the log."""
    changes = [
        f"{verb} {', '.join(sorted(globs))}"
        for verb, globs in (
            ("Masked the columns", set(after.mask) - set(before.mask)),
            ("Lifted the mask on", set(before.mask) - set(after.mask)),
            (
                "Exempted from the default masks:",
                set(after.unmask) - set(before.unmask) - set(before.mask),
            ),
            ("Ended the exemption of", set(before.unmask) - set(after.unmask)),
        )
        if globs
    ]
    if before.samples != after.samples:
        changes.append("Allowed sample values" if after.samples else "Withheld all sample values")
    return changes


def look_of(settings: Settings) -> Settings:
    """All that a site for another audience inherits."""
    return Settings(
        title=settings.title,
        theme=settings.theme,
        custom_theme=settings.custom_theme,
        accent=settings.accent,
        logo=settings.logo,
        masking=settings.masking,
    )


def naming_of(settings: Settings) -> Settings:
    """All that decides a result's names and owners."""
    return Settings(
        rule_groups=settings.rule_groups,
        renamed_rule_groups=settings.renamed_rule_groups,
        renamed_suites=settings.renamed_suites,
    )


def selectors_in_use(settings: Settings, rule_group: str, result: Result) -> set[CheckSelector]:
    """The entries about checks that apply to this result."""
    return {
        entry
        for entry in (*settings.checks, *settings.known_failures)
        if any(entry.selects(rule_group, check.rule) for check in result.checks)
    }


def narrowed(
    settings: Settings,
    groups: Collection[str],
    assets: Collection[str],
    in_use: Collection[CheckSelector],
) -> Settings:
    """The settings without a word about any other rule group, asset or check.

    Renames go too: a partial site's records already hold their current names.
    """

    def concerns_us(entry: CheckSelector) -> bool:
        return entry in in_use or entry.rule_group in groups

    entries = (replace(settings.for_group(group), match=group) for group in sorted(groups))
    rule_groups = tuple(entry for entry in entries if entry != type(entry)(match=entry.match))
    checks = tuple(filter(concerns_us, settings.checks))
    runbooks = {entry.runbook for entry in rule_groups} | {entry.runbook for entry in checks}
    return replace(
        settings,
        rule_groups=rule_groups,
        checks=checks,
        known_failures=tuple(filter(concerns_us, settings.known_failures)),
        renamed_rule_groups={},
        renamed_suites={},
        feeds={
            asset: _among(feeders, assets)
            for asset, feeders in settings.feeds.items()
            if asset in assets
        },
        guides=tuple(guide for guide in settings.guides if guide.name in runbooks),
    )


def _among(names: Iterable[str], allowed: Collection[str]) -> tuple[str, ...]:
    return tuple(name for name in names if name in allowed)


def theme_for(settings: Settings, folder: str) -> Theme:
    if settings.custom_theme and not folder:
        raise ValetDocsError(
            f'The site uses the custom theme "{settings.theme}", which this job does not have. '
            "Give its folder with --theme or in the config, or switch with "
            "`build --theme default`. Nothing was changed."
        )
    return load_theme(settings.theme, folder if settings.custom_theme else "")
