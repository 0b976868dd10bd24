"""A sorted map kept in many small files, so that a change touches only its own.

Where one leaf ends and the next begins depends on the keys alone, never on the order in which
they came. The timeline's leaves are also the public list's shards, which must be reproducible.
"""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import Generic, TypeVar
from zlib import crc32

from valet_docs.store.format import Leaf, Ref

Value = TypeVar("Value")


def unit_of(key: str) -> str:
    """Keys that differ only after a space stay in one leaf."""
    return key.partition(" ")[0]


class Table(Generic[Value]):
    def __init__(
        self,
        leaves: list[Leaf],
        load: Callable[[Sequence[Ref]], Iterable[dict[str, Value]]],
        capacity: int,
    ) -> None:
        self.leaves = leaves
        self.changed: set[int] = set()
        self._load = load
        self._capacity = capacity
        self._firsts = [leaf.first for leaf in leaves]
        self._open: dict[int, dict[str, Value]] = {} if leaves else {0: {}}
        self._unsorted: set[int] = set()

    def place(self, key: str) -> int:
        """The index of the leaf that holds a key, or would."""
        return max(bisect_right(self._firsts, key) - 1, 0)

    def places(self) -> range:
        return range(max(len(self.leaves), 1))

    def fetch(self, places: Iterable[int]) -> None:
        """Open leaves together, rather than one request after another."""
        wanted = sorted(set(places) - self._open.keys())
        loaded = self._load([self.leaves[place].ref for place in wanted])
        self._open.update(zip(wanted, loaded, strict=True))

    def leaf(self, place: int) -> dict[str, Value]:
        """A leaf's content in key order."""
        content = self._content(place)
        if place in self._unsorted:
            self._unsorted.remove(place)
            content = self._open[place] = dict(sorted(content.items()))
        return content

    def get(self, key: str) -> Value | None:
        return self._content(self.place(key)).get(key)

    def put(self, key: str, value: Value) -> None:
        place = self.place(key)
        content = self._content(place)
        if key not in content:
            self._unsorted.add(place)
        elif content[key] == value:
            return
        content[key] = value
        self.changed.add(place)

    def delete(self, key: str) -> None:
        place = self.place(key)
        if self._content(place).pop(key, None) is not None:
            self.changed.add(place)

    def clear(self, places: Iterable[int]) -> None:
        """Take leaves for empty without reading them."""
        for place in places:
            self._open[place] = {}
            self.changed.add(place)

    def items(self) -> Iterator[tuple[str, Value]]:
        self.fetch(self.places())
        for place in self.places():
            yield from self.leaf(place).items()

    def settle(self) -> list[int | dict[str, Value]]:
        """The table's new leaves: the index of one that stays, or the content of one to write."""
        redo = set(self.changed)
        for place in self.changed:
            # A leaf that has lost its first key may now belong with the one before it.
            if place and unit_of(next(iter(self.leaf(place)), "")) != self._firsts[place]:
                redo.add(place - 1)
        settled: list[int | dict[str, Value]] = []
        filling: dict[str, Value] | None = None
        for place in self.places() if redo else range(len(self.leaves)):
            if place not in redo and (filling is None or self._cuts(self._firsts[place], filling)):
                settled.append(place)
                filling = None
                continue
            for unit, items in groupby(self.leaf(place).items(), lambda item: unit_of(item[0])):
                if filling is None or self._cuts(unit, filling):
                    filling = {}
                    settled.append(filling)
                filling.update(items)
        return settled

    def _cuts(self, unit: str, before: dict[str, Value]) -> bool:
        """Cuts chosen by hash stop an insertion from shifting every later leaf."""
        return len(before) >= self._capacity or crc32(unit.encode()) % (2 * self._capacity) == 0

    def _content(self, place: int) -> dict[str, Value]:
        if place not in self._open:
            self.fetch([place])
        return self._open[place]
