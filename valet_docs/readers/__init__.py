"""Turning producers' files and objects into results. Analysis and pages see only the model."""

from valet_docs.readers.items import read
from valet_docs.readers.objects import read_object

__all__ = ["read", "read_object"]
