"""Which columns a site's masks cover."""

import re
from enum import IntEnum
from functools import lru_cache
from typing import Any

from valet_docs.model import MASKED
from valet_docs.privacy.cleaning import hidden
from valet_docs.privacy.names import is_sensitive
from valet_docs.settings import Masking, matches


class Caution(IntEnum):
    """How far a result's values that belong to no known column are withheld."""

    NONE = 0
    POSSIBLE = 1  # a mask is set, and the table may have columns that the result does not name
    CERTAIN = 2  # a column of the result is masked, or samples are off


class Policy:
    def __init__(self, masking: Masking) -> None:
        self.masking = masking
        self.masks = lru_cache(maxsize=16384)(self._masks)

    def _masks(self, column: str) -> bool:
        if any(matches(column, glob) for glob in self.masking.mask):
            return True
        exempt = any(matches(column, glob) for glob in self.masking.unmask)
        return not exempt and is_sensitive(column)

    def is_named_in(self, expression: str) -> bool:
        """Whether SQL or a filter that we cannot parse seems to name a masked column."""
        quoted = (r'"([^"]+)"', r"'([^']+)'", r"`([^`]+)`", r"\[([^\]]+)\]")
        patterns = (r"\w+", r"\w+(?:[.-]\w+)+", *quoted)
        return any(any(map(self.masks, re.findall(p, expression))) for p in patterns)

    def mask_keys(self, v: Any) -> Any:
        """Mask whatever a cleaned value holds under the name of a masked column."""
        if isinstance(v, dict):
            return {k: hidden(x) if self.masks(k) else self.mask_keys(x) for k, x in v.items()}
        if isinstance(v, list):
            return [self.mask_keys(item) for item in v]
        if isinstance(v, str) and v.lstrip().startswith(("{", "[")):
            # JSON kept as text, which may have been cut, so it cannot be parsed and rewritten.
            keys = re.findall(r"""["']([^"'\\]+)\\?["']\s*:""", v)
            return MASKED if any(map(self.masks, keys)) else v
        return v


@lru_cache(maxsize=8)
def policy_for(masking: Masking) -> Policy:
    return Policy(masking)
