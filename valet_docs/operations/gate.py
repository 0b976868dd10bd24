"""Whether the results given to a build should fail the job."""

from typing import Literal

from valet_docs.views import Row

FailOn = Literal["never", "failure", "regression"]


def trips(row: Row, fail_on: FailOn) -> bool:
    """Depends only on the result and the run before it, so a retried job gets the same verdict."""
    if fail_on == "regression":
        if row.status == "fail" and not row.failures:  # a bare verdict, with no checks to compare
            return row.change == "new"
        return any(failure.new and not failure.known for failure in row.failures)
    if fail_on == "failure" and row.status == "fail":
        decisive = [failure for failure in row.failures if failure.letter != "w"] or row.failures
        return not (decisive and all(failure.known for failure in decisive))
    return False
