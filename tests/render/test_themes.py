import re

import pytest

from tests.support import runs, showcase
from tests.support.cli import run
from tests.support.markup import classed, parse, text, texts
from tests.support.paths import ROOT
from valet_docs.render.assets import stylesheet
from valet_docs.render.theme import load_theme
from valet_docs.settings import Settings


@pytest.fixture
def build(tmp_path, site):
    def with_theme(files, *options):
        for name, content in files.items():
            (tmp_path / "mine" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "mine" / name).write_text(content)
        source = runs.write(tmp_path / "in.ndjson", runs.result(0, failing=["id"]))
        return run("build", source, "-o", site, *(options or ("--theme", tmp_path / "mine")))

    return with_theme


def test_a_theme_overrides_a_block_a_template_a_macro_and_assets(build, site):
    ran = build(
        {
            "base.html": '{% extends "default/base.html" %}'
            '{% block footer %}<footer class="ours">{{ settings.title }}</footer>{% endblock %}',
            "log.html": "<p>Ours</p>",
            "parts/check.html": "{% macro about(face) %}{% endmacro %}"
            "{% macro row(face, status, series, label, text, known, open, outcome, strip, panel) %}"
            '<li class="own">100% {{ outcome }} {{ status }} {{ outcome }}</li>{% endmacro %}',
            "assets/extra.css": "h1 { background: url(dot.svg); }",
            "assets/dot.svg": "<svg/>",
            "assets/print.css": "/* no print rules */",
        }
    )
    assert ran.code == 0, ran.stderr
    page = parse(site / showcase.rows_of(site)[0]["page"])
    assert texts(page, "ours") == ["Data quality"]
    assert texts(page, "own") == ["100% 5 of 100 rows fail 5 of 100 rows", "100% pass", "100% pass"]
    assert text(parse(site / "log.html")) == "Ours"
    css = next(site.glob("assets/site.*.css")).read_text()
    assert css.endswith(f"url({next(site.glob('assets/dot.*')).name}); }}")
    assert "@page" not in css


@pytest.mark.parametrize(
    ("template", "source", "message"),
    [
        ("log.html", "\n\n{% if %}", "log.html, line 3: Expected an expression"),
        ("guide.html", "\n{% endfor %}", "guide.html, line 2: Encountered unknown tag"),
        ("result.html", "\n{{ nothing }}", "result.html, line 2: 'nothing' is undefined"),
        ("group.html", '\n{% extends "no.html" %}', "group.html, line 2: there is no template"),
        (
            "parts/scope.html",
            "{% macro crumbs(scope) %}\n{{ 1 / 0 }}{% endmacro %}",
            "scope.html, line 2: ZeroDivisionError",
        ),
        ("theme.toml", 'extends = "nothing"', "theme.toml: cannot use extends"),
    ],
)
def test_an_error_names_its_file_and_line(build, site, template, source, message):
    ran = build({template: source})
    assert ran.code == 2
    assert message in " ".join(ran.stderr.split())
    assert not (site / "index.html").exists()


def test_title_logo_and_accent_need_only_the_config(build, site, tmp_path):
    config = 'title = "Ours"\nlogo = "logo.svg"\naccent = "#ffcc00"\n'
    files = {"logo.svg": "<svg/>", "config.toml": config}
    assert build(files, "--config", tmp_path / "mine/config.toml").code == 0
    (brand,) = classed(parse(site / "index.html"), "brand")
    assert text(brand) == "Ours"
    assert (site / brand.find("img").get("src")).read_text() == "<svg/>"
    assert "--brand: #ffcc00" in next(site.glob("assets/site.*.css")).read_text()


@pytest.mark.parametrize(
    ("accent", "pair"), [("#ffcc00", "#806600, #ffcc00"), ("#000000", "#000000, #999999")]
)
def test_an_accent_is_moved_until_it_is_readable(accent, pair):
    css = stylesheet(load_theme("default"), Settings(accent=accent))
    assert re.findall(r"--accent: light-dark\((.*)\)", css)[-1] == pair


def test_the_manual_names_every_template_and_block():
    manual = (ROOT / "docs/themes.md").read_text()
    for path in ROOT.glob("themes/*/**/*.html"):
        for name in (path.name, *re.findall(r"{%-? block (\w+)", path.read_text())):
            assert f"`{name}`" in manual, path
