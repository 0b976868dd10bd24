"""Writes the example site's inputs: a month of checks on an invented online shop."""

import os

# GX reports usage unless this is set, and it must be set before GX is imported.
os.environ["GX_ANALYTICS_ENABLED"] = "false"
