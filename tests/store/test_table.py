import random

import pytest

from valet_docs.store.format import Leaf, Ref
from valet_docs.store.table import Table, unit_of


class Shelf:
    """Keeps a table's leaves between commits."""

    def __init__(self):
        self.leaves, self.files = [], []

    def open(self):
        return Table(self.leaves, lambda refs: [dict(self.files[ref.size]) for ref in refs], 4)

    def commit(self, table):
        self.leaves = [
            table.leaves[piece] if isinstance(piece, int) else self._write(piece)
            for piece in table.settle()
        ]

    def contents(self):
        return [self.files[leaf.ref.size] for leaf in self.leaves]

    def _write(self, piece):
        self.files.append(piece)
        return Leaf(unit_of(next(iter(piece))), Ref("", len(self.files) - 1, ""))


@pytest.mark.parametrize("seed", range(40))
def test_leaves_depend_on_the_keys_alone(seed):
    chance, shelf, expected = random.Random(seed), Shelf(), {}
    for _ in range(12):
        table = shelf.open()
        for _ in range(chance.randrange(25)):
            key = f"{chance.randrange(60):02} {chance.randrange(2)}"
            if chance.random() < 0.4:
                table.delete(key)
                expected.pop(key, None)
            else:
                expected[key] = chance.random()
                table.put(key, expected[key])
        shelf.commit(table)

        clean = Shelf()
        whole = clean.open()
        for key, value in expected.items():
            whole.put(key, value)
        clean.commit(whole)
        assert shelf.contents() == clean.contents()
        assert list(shelf.open().items()) == sorted(expected.items())


def test_a_new_last_key_rewrites_one_leaf():
    shelf = Shelf()
    for number in range(100):
        table, before = shelf.open(), len(shelf.files)
        table.put(f"{number:03}", number)
        shelf.commit(table)
        assert len(shelf.files) - before <= 2  # the last leaf, and the one that it spills into
