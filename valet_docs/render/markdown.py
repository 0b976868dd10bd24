"""Authors' Markdown as HTML that runs nothing, loads nothing and links only where it is safe."""

from collections.abc import Iterable
from functools import cache, lru_cache
from pathlib import PurePosixPath
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import unquote

from markupsafe import Markup

from valet_docs.render import urls
from valet_docs.settings import Guide, is_web_address

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


class Article(NamedTuple):
    title: str  # of its opening heading, if it has one
    html: Markup
    sections: list[tuple[str, str]]  # the id and text of each main heading


@lru_cache(1024)
def notes(text: str, links: bool = True) -> Markup:
    """Notes on a check. Their headings stay out of the page's outline."""
    tokens = _parser().parse(text)
    for token in tokens:
        if token.type.startswith("heading_"):
            token.tag = "p"
        if token.type == "heading_open":
            token.attrSet("class", "heading")
    return _render(tokens, {}, links)


def article(text: str, guides: Iterable[Guide]) -> Article:
    """A guide, whose links may also lead to its own headings and to other guides."""
    tokens = _parser().parse(text)
    title = ""
    if tokens and tokens[0].tag == "h1":
        title, tokens = _plain(tokens[1]), tokens[3:]
    targets = {f"{guide.name}.md": f"../{urls.guide_page(guide.name)}" for guide in guides}
    sections = []
    above: list[str] = []  # the levels, as written, of the headings that enclose this one
    for place, token in enumerate(tokens):
        if token.type != "heading_open":
            continue
        above = [*(level for level in above if level < token.tag), token.tag]
        token.tag = tokens[place + 2].tag = f"h{min(len(above) + 1, 6)}"
        heading = _plain(tokens[place + 1])
        slug = "".join(c for c in heading.lower().replace(" ", "-") if c.isalnum() or c in "-_")
        # The prefix keeps an author's heading from taking an id that the page uses.
        anchor = f"s-{slug}-{place}" if f"#{slug}" in targets else f"s-{slug}"
        targets.setdefault(f"#{slug}", f"#{anchor}")
        token.attrSet("id", anchor)
        if token.tag == "h2":
            sections.append((anchor, heading))
    return Article(title, _render(tokens, targets, links=True), sections)


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])


def _plain(inline: "Token") -> str:
    return "".join(child.content for child in inline.children or ())


def _render(tokens: list["Token"], targets: dict[str, str], links: bool) -> Markup:
    for token in tokens:
        # A table's alignment arrives as an inline style, which the pages' policy forbids.
        if style := token.attrs.pop("style", None):
            token.attrSet("class", str(style).rpartition(":")[2])
        if token.type == "table_open":
            token.attrSet("tabindex", "0")
        if token.children:
            token.children = _safe_inline(token.children, targets, links)
    parser = _parser()
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _safe_inline(tokens: list["Token"], targets: dict[str, str], links: bool) -> list["Token"]:
    """Keep only the text of a link that leads nowhere safe, and turn an image into a link."""
    from markdown_it.token import Token

    safe = []
    in_link = False
    for token in tokens:
        if token.type == "link_open":
            address = _address(str(token.attrs["href"]), targets) if links else ""
            in_link = bool(address)
            if in_link:
                safe.append(Token("link_open", "a", 1, attrs={"href": address}))
        elif token.type == "link_close":
            if in_link:
                safe.append(token)
            in_link = False
        elif token.type == "image":
            source = str(token.attrs["src"])
            label = Token("text", "", 0, content=_plain(token) or "image")
            if links and not in_link and is_web_address(source):
                opening = Token("link_open", "a", 1, attrs={"href": source})
                safe += [opening, label, Token("link_close", "a", -1)]
            else:
                safe.append(label)
        else:
            safe.append(token)
    return safe


def _address(href: str, targets: dict[str, str]) -> str:
    if is_web_address(href):
        return href
    href = unquote(href).lower()
    name = href if href.startswith("#") else PurePosixPath(href.partition("#")[0]).name
    return targets.get(name, "")
