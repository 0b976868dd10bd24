"""Taking results through each step several at a time.

One result's way runs through more code than a processor's caches hold, so doing one step for many
before the next is markedly faster. Rounds are kept small enough to stay in those caches too.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from valet_docs.model import Result
from valet_docs.parallel import batches

Item = TypeVar("Item")

_CHECKS = 1000


def rounds(items: Iterable[Item], result_of: Callable[[Item], Result]) -> Iterator[list[Item]]:
    return batches(items, lambda item: len(result_of(item).checks) + 10, _CHECKS)
