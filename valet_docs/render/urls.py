"""Where every public file lives. Paths run from the site's root and end in a file name."""

from typing import Literal

File = tuple[str, bytes]
Kind = Literal["result", "series", "group", "shard", "asset", "site"]

OVERVIEW = "index.html"
RESULTS = "results/index.html"
LIST_INDEX = "list/index.js"
ARCHIVE = "archive/index.html"
WORKSPACES = "workspaces.html"
LOG = "log.html"
FEED = "feed.xml"
SITE_BADGE = "badges/site.svg"
API_INDEX = "api/v1/index.json"
ROLL_UPS = "api/v1/roll-ups.json"

# Fixed names in folders that otherwise hold one file for each id.
_RESERVED = frozenset({RESULTS, LIST_INDEX, ARCHIVE, SITE_BADGE})
_FOLDERS: dict[str, Kind] = {
    "results": "result",
    "api/v1/validation-results": "result",
    "checks": "series",
    "groups": "group",
    "badges": "group",
    "api/v1/trends": "group",
    "list": "shard",
    "api/v1/listing": "shard",
    "archive": "shard",
}


def result_page(result_id: str) -> str:
    return f"results/{result_id}.html"


def result_data(result_id: str) -> str:
    return f"api/v1/validation-results/{result_id}.json"


def series_page(series_id: str) -> str:
    return f"checks/{series_id}.html"


def check_page(series_id: str, check_id: str) -> str:
    """A query, not a fragment, so that the link still lands once the check has left the page."""
    return f"{series_page(series_id)}?check={check_id}"


def group_page(group_id: str) -> str:
    return f"groups/{group_id}.html"


def group_badge(group_id: str) -> str:
    return f"badges/{group_id}.svg"


def group_data(group_id: str) -> str:
    return f"api/v1/trends/{group_id}.json"


def shard_script(name: str) -> str:
    return f"list/{name}.js"


def shard_data(name: str) -> str:
    return f"api/v1/listing/{name}.json"


def shard_page(name: str) -> str:
    return f"archive/{name}.html"


def guide_page(name: str) -> str:
    return f"guides/{name}.html"


def asset(hashed_name: str) -> str:
    return f"assets/{hashed_name}"


def root_from(path: str) -> str:
    """The prefix that leads from a page back to the site's root."""
    return "../" * path.count("/")


def section_of(path: str) -> str:
    """The entry of the navigation that a page belongs under."""
    folder = path.partition("/")[0]
    return {"results": RESULTS, "archive": RESULTS, "guides": "guides"}.get(folder, path)


def absolute(base_url: str, path: str) -> str:
    """A full address when the site's is known; otherwise the path as it is."""
    return f"{base_url.rstrip('/')}/{path}" if base_url else path


def owner(path: str) -> tuple[Kind, str]:
    """What produces a path: its kind, and the id or name ("" for assets and site-wide files)."""
    if path.startswith("assets/"):
        return "asset", ""
    folder, _, name = path.rpartition("/")
    if folder in _FOLDERS and path not in _RESERVED:
        return _FOLDERS[folder], name.rpartition(".")[0]
    return "site", ""
