"""Reading a built page as a tree, with the standard library's parser."""

from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

_VOID = {"meta", "link", "img", "input", "br", "col", "hr"}


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        names = [name for name, _ in attrs]
        assert len(set(names)) == len(names), f"<{tag}> repeats an attribute"
        self.builder.start(tag, {name: value or "" for name, value in attrs})
        if tag in _VOID:
            self.builder.end(tag)

    def handle_endtag(self, tag):
        if tag not in _VOID:
            assert self.builder.end(tag).tag == tag, f"</{tag}> closes another element"

    def handle_data(self, data):
        self.builder.data(data)


def parse(page):
    """The root of a page given as a path or as text. Badly nested markup fails."""
    reader = _Reader()
    reader.feed((page if isinstance(page, str) else page.read_text("utf-8")).strip())
    return reader.builder.close()


def classed(within, name):
    return [node for node in within.iter() if name in node.get("class", "").split()]


def text(node):
    return " ".join("".join(node.itertext()).split())


def texts(within, name):
    return [text(node) for node in classed(within, name)]
