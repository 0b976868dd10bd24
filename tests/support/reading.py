"""Reading what was discovered in a source, the way that a build does."""

from valet_docs import readers
from valet_docs.readers.base import ReadOptions


def read_all(discovery, **options):
    options = ReadOptions(**options)
    return [found for item in discovery.items for found in readers.read(item, options, {})]
