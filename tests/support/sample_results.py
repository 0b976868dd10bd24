"""Every result that the readers find in the project's samples, and the shared ones if present."""

from functools import cache

from tests.support.paths import DATA, SHARED
from tests.support.reading import read_all
from valet_docs.model import Result
from valet_docs.readers.discovery import discover

SAMPLE_FOLDERS = [
    folder
    for folder in (DATA, SHARED / "samples" / "gx", SHARED / "samples" / "valet")
    if folder.is_dir()
]


@cache
def results_in(source):
    findings = read_all(discover(str(source), {}))
    return [finding for finding in findings if isinstance(finding, Result)]
