import codecs

import pytest

import valet_docs
from tests.support import runs
from tests.support.cli import succeed
from tests.support.sites import holding
from valet_docs.config import load_config

CONFIG = 'title = "Café checks"\n\nmask = ["email"]\n'


@pytest.fixture
def file(tmp_path):
    return tmp_path / "valet-docs.toml"


@pytest.mark.parametrize(
    "saved",
    [
        CONFIG.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + CONFIG.encode(),
        CONFIG.encode("utf-16"),
        f"\n\n{CONFIG.strip()}".encode(),
    ],
    ids=["crlf", "bom", "utf-16", "blank lines"],
)
def test_as_people_save_it(file, saved):
    file.write_bytes(saved)
    config = load_config(file)
    assert (config.settings, config.mask) == ({"title": "Café checks"}, ("email",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('masks = ["email"]', 'unknown key "masks"; did you mean "mask"?'),
        ('base-url = "https://example.com"', 'did you mean "base_url"?'),
        ('[[rule_groups]]\ntaem = "a"', '"taem" in [[rule_groups]]; did you mean "team"?'),
        ('[[rule_groups]]\nmask = ["a"]', "it belongs at the top of the file"),
        ('[feeds]\nmask = ["a"]', "move it above the first [table]"),
        ('[storage.s3]\nmask = ["a"]', "move it above the first [table]"),
        ('[storage.s33]\nkey = "a"', "[storage.s3] or [storage.gs]"),
        ('[rule_groups]\nteam = "a"', "with double brackets"),
        ('mask = "email"', "Expected `array`, got `str` - at `mask`"),
        ('accent = "red; x"', "accent must be a colour"),
        ('[[rule_groups]]\ncadence = "daily"', "is no cadence"),
        (
            '[[known_failures]]\ncolumn = "a"\nreason = "b"\nuntil = "3/4/26"',
            "until must be a date",
        ),
        ('[[known_failures]]\nreason = "b"\nuntil = 2026-03-04', "needs a check or a column"),
        ('base_url = "https://me:pw@example.com"', "cannot hold a login"),
        ('guides = ["absent.md"]', "absent.md (named in"),
        ("title = ", "line 1"),
    ],
)
def test_mistakes_are_named(file, text, message):
    file.write_text(text + "\n")
    with pytest.raises(valet_docs.ValetDocsError) as raised:
        load_config(file)
    assert message in str(raised.value)
    assert "valet-docs.toml" in str(raised.value)


def test_another_encoding_is_named(file):
    file.write_bytes(CONFIG.encode("cp1252"))
    with pytest.raises(valet_docs.ValetDocsError, match="save it as UTF-8"):
        load_config(file)


def test_flags_override_the_file_and_masks_add_up(file, site):
    file.write_text(CONFIG)
    source = runs.write(file.with_name("a.json"), runs.result(0, failing=runs.COLUMNS))
    succeed("build", source, "-o", site, "--title", "Mine", "--mask", "id, x", cwd=file.parent)

    assert (holding(site, "Café"), "index.html" in holding(site, "Mine")) == ([], True)
    assert [c for c in runs.COLUMNS if holding(site, f"bad-{c}")] == ["country"]


def test_a_renamed_group_keeps_its_history(file, site):
    valet_docs.build(runs.result(0, "old", ["id"], asset="t"), site)
    file.write_text('[renamed_suites]\nold = "new"')
    summary = valet_docs.build(runs.result(1, "new", ["id"], asset="t"), site, config=file)

    assert valet_docs.show(site, summary.result_ids[0])["change"] == "still"
    assert valet_docs.list_results(site, rule_group="new")["total_count"] == 2
