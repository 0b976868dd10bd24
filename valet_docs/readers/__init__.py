"""Turning producers' files and objects into results. No other package knows a producer's keys."""

from valet_docs.readers.items import read
from valet_docs.readers.objects import read_object

__all__ = ["read", "read_object"]
