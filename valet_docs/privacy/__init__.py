"""Keeping credentials and masked values out of the site. Applied before anything is stored."""

from valet_docs.privacy.credentials import scrub
from valet_docs.privacy.results import protect

__all__ = ["protect", "scrub"]
