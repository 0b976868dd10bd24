"""Stylesheet, scripts, logo and plotly.js, under names that change with their content."""

import re
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from valet_docs.errors import ValetDocsError
from valet_docs.render import urls
from valet_docs.render.templates import Templates
from valet_docs.render.theme import Theme
from valet_docs.render.urls import File
from valet_docs.settings import Settings

# The least contrast that text needs under WCAG AA, with a margin for tinted panels.
_CONTRAST = 5.2
_DARK_PAGE_LUMINANCE = 0.012

Colour = tuple[int, ...]


def build_assets(theme: Theme, settings: Settings) -> tuple[dict[str, str], list[File]]:
    """Each asset's path by its logical name, and the files."""
    Templates(theme, {}).check_custom()
    contents = {name: data for name, data in theme.assets().items() if not name.endswith(".css")}
    contents["plotly.js"] = _plotly()
    paths = {name: _hashed(name, data) for name, data in contents.items()}
    if settings.logo:
        contents["logo"] = settings.logo.content
        paths["logo"] = _hashed(f"logo.{settings.logo.suffix.lstrip('.')}", contents["logo"])
    contents["site.css"] = _link_assets(stylesheet(theme, settings), paths).encode()
    paths["site.css"] = _hashed("site.css", contents["site.css"])
    return paths, list({paths[name]: data for name, data in contents.items()}.items())


def stylesheet(theme: Theme, settings: Settings) -> str:
    """All of a theme's CSS as one sheet, then the accent colour."""
    sheets = [
        data.decode("utf-8-sig", "replace")
        for name, data in theme.assets().items()
        if name.endswith(".css")
    ]
    if settings.accent:
        brand = tuple(bytes.fromhex(settings.accent.removeprefix("#")))
        sheets.append(
            Templates(theme, {}).render(
                "accent.css",
                brand=_spell(brand),
                on_light=_spell(_readable(brand, page=1.0, towards=0)),
                on_dark=_spell(_readable(brand, page=_DARK_PAGE_LUMINANCE, towards=255)),
            )
        )
    return "\n".join(sheets).replace("\r\n", "\n")


def _link_assets(css: str, paths: dict[str, str]) -> str:
    """Point each `url(name)` at that asset's hashed name, which lies beside the stylesheet."""

    def link(match: re.Match[str]) -> str:
        path = paths.get(match[1].removeprefix("./"))
        return f"url({PurePosixPath(path).name})" if path else match[0]

    return re.sub(r"""url\(\s*["']?([^"')]+?)["']?\s*\)""", link, css)


def _hashed(name: str, content: bytes) -> str:
    path = PurePosixPath(name)
    stem = re.sub(r"[^a-z0-9]+", "-", path.stem.lower()).strip("-") or "asset"
    return urls.asset(f"{stem}.{sha256(content).hexdigest()[:12]}{path.suffix.lower()}")


def _plotly() -> bytes:
    # Importing plotly would take longer than most builds.
    spec = find_spec("plotly")
    script = (
        Path(spec.origin).parent / "package_data/plotly.min.js" if spec and spec.origin else None
    )
    if script is None or not script.is_file():
        raise ValetDocsError("plotly.js was not found. Install it with: pip install plotly")
    return script.read_bytes()


def _readable(colour: Colour, page: float, towards: int) -> Colour:
    """The colour, moved towards black or white only as far as text on the page needs."""
    for step in range(21):
        mixed = tuple(round(part + (towards - part) * step / 20) for part in colour)
        darker, lighter = sorted((_luminance(mixed), page))
        if (lighter + 0.05) / (darker + 0.05) >= _CONTRAST:
            break
    return mixed


def _luminance(colour: Colour) -> float:
    shares = [part / 255 for part in colour]
    linear = [s / 12.92 if s <= 0.04045 else ((s + 0.055) / 1.055) ** 2.4 for s in shares]
    return float(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2])


def _spell(colour: Colour) -> str:
    return "#" + bytes(colour).hex()
