"""Reads what valet writes: run folders, summaries from stdout and schema reports."""

from valet_docs.readers.valet.plain import read_plain
from valet_docs.readers.valet.reports import read_document, recognises
from valet_docs.readers.valet.runs import read_folder
from valet_docs.readers.valet.verify import Verification, verify_folder

__all__ = [
    "Verification",
    "read_document",
    "read_folder",
    "read_plain",
    "recognises",
    "verify_folder",
]
