"""Which columns a site's masks cover."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import Any

from valet_docs.model import MASKED
from valet_docs.privacy.cleaning import FIGURES, hidden
from valet_docs.privacy.names import is_sensitive
from valet_docs.settings import Masking, matches


class Caution(IntEnum):
    """How far a result's values that belong to no known column are withheld."""

    NONE = 0
    POSSIBLE = 1  # a mask is set, and may match a column or index that the result does not name
    CERTAIN = 2  # a column of the result is masked, or samples are off


class Policy:
    def __init__(self, masking: Masking) -> None:
        self.masking = masking
        self.masks = lru_cache(maxsize=16384)(self._masks)

    def _masks(self, column: str) -> bool:
        names = _spellings(column)
        if any(matches(name, glob) for glob in self.masking.mask for name in names):
            return True
        if any(matches(name, glob) for glob in self.masking.unmask for name in names):
            return False
        return is_sensitive(column) or is_sensitive(names[-1])

    def mask_keys(self, v: Any) -> Any:
        """Mask whatever a cleaned value holds under the name of a masked column."""
        if isinstance(v, str):
            return MASKED if ":" in v and self._is_masked_json(v) else v
        if isinstance(v, dict):
            return {k: hidden(x) if self.masks(k) else self.mask_keys(x) for k, x in v.items()}
        if isinstance(v, list):
            return [x if type(x) in FIGURES else self.mask_keys(x) for x in v]
        return v

    def _is_masked_json(self, text: str) -> bool:
        """JSON kept as text may have been cut, so it cannot be parsed and rewritten."""
        if not text.lstrip().startswith(("{", "[")):
            return False
        return any(map(self.masks, re.findall(r"""["']([^"'\\]+)\\?["']\s*:""", text)))


def _spellings(column: str) -> list[str]:
    """A name as it is, without a database's quotes, and each step of a path such as user.email."""
    steps = column.split(".") if "." in column else []
    return [column, *(name.strip(" \t\ufeff\"'`[]") for name in (column, *steps))]


@lru_cache(maxsize=8)
def policy_for(masking: Masking) -> Policy:
    return Policy(masking)
