"""Why a run failed: likely causes, ranked, from the results that the site holds."""

from valet_docs.analysis.causes.detectors import TITLES
from valet_docs.analysis.causes.detectors.upstream import may_explain
from valet_docs.analysis.causes.diagnosis import diagnose

__all__ = ["TITLES", "diagnose", "may_explain"]
