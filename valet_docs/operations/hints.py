"""Signs that a build did what it was told, but perhaps not what was meant."""

from collections.abc import Iterable, Iterator

from valet_docs import wording
from valet_docs.pipeline import configure
from valet_docs.pipeline.revision import Revision
from valet_docs.settings import Settings, matches
from valet_docs.views import Row, Scope


def after_build(
    revision: Revision, before: Settings, groups_before: list[Scope], added: Iterable[Row]
) -> Iterator[str]:
    settings, remasked = revision.settings, revision.remasked
    if remasked and configure.lifts(settings.masking, before.masking):
        stored = wording.plural(len(remasked), "stored result")
        yield f"The masks withheld more in {sum(remasked):,} of {stored}."

    names = {group.state.scope.rule_group for group in revision.draft.root.groups.values()}
    for entry in settings.rule_groups:
        if entry not in before.rule_groups and not any(matches(n, entry.match) for n in names):
            yield f'No rule group matches "{entry.match}" yet.'

    unplaced = {row.scope.rule_group for row in added if not row.scope.environment}
    unplaced -= {scope.rule_group for scope in groups_before if not scope.environment}
    for scope in groups_before:
        if scope.rule_group in unplaced:
            yield (
                f'Earlier results of "{scope.rule_group}" are in the environment '
                f'"{scope.environment}". With no --environment, these start a history of their own.'
            )
            break
