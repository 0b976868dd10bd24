"""Everything that rendering depends on besides the records."""

from typing import TYPE_CHECKING

from msgspec import Struct

from valet_docs.render.theme import Theme
from valet_docs.settings import Settings

if TYPE_CHECKING:
    from valet_docs.render.renderer import Renderer

# The look last used in this process, so that a worker sets its templates up only once.
_last: list[tuple["Look", "Renderer"]] = []


class Look(Struct, frozen=True):
    theme: Theme
    settings: Settings
    assets: dict[str, str]

    def renderer(self) -> "Renderer":
        for look, renderer in _last:
            if look == self:
                return renderer
        from valet_docs.render.renderer import Renderer

        renderer = Renderer(self.theme, self.settings, self.assets)
        _last[:] = [(self, renderer)]
        return renderer
