"""Sites that the tests of pages share. Each is built once, and must be left as it is."""

import json
from functools import cache

from tests.support import runs
from tests.support.cli import succeed
from tests.support.paths import ROOT

AUTHOR = "analyst@example.com"
SQL = "SELECT *\nFROM orders\nWHERE note <> 'a & b' -- `quoted`"


def markup(field):
    """Text that would show in the page, and say so, if it were ever read as HTML."""
    breakout = """"'></textarea></title><img src=x onerror="document.title='ran'">"""
    return field + breakout + "{{7*7}}%s<0>"


def sql_check(sql=SQL, rows=({"id": 7, "note": "a|b"}, {"id": 8, "note": None})):
    return {
        "success": False,
        "expectation_config": {
            "type": "unexpected_rows_expectation",
            "kwargs": {"unexpected_rows_query": sql},
            "description": "No order has a stray note",
        },
        "result": {"observed_value": len(rows), "details": {"unexpected_rows": list(rows)}},
    }


def mean_check(observed, most=10):
    return {
        "success": observed <= most,
        "expectation_config": {
            "type": "expect_column_mean_to_be_between",
            "kwargs": {"column": "price", "min_value": 1, "max_value": most},
            "meta": {"notes": "Prices are in **euros**."},
        },
        "result": {"observed_value": observed},
    }


def rows_of(site):
    """Every result of a site, newest first, from its static JSON."""
    pages = json.loads((site / "api/v1/index.json").read_text())["listing"]
    return [row for page in pages for row in json.loads((site / page).read_text())["data"]]


@cache
def example(folder):
    source, site = ROOT / "example_site", folder / "example"
    succeed("build", source / "inputs", "--config", source / "valet-docs.toml", "-o", site)
    oldest = rows_of(site)[-1]["id"]
    succeed("prune", site, "--id", oldest, "--reason", "A trial run", "--author", AUTHOR)
    succeed("snapshot", site, "-o", folder / "report.html", "--status", "fail")
    return site


@cache
def story(folder):
    """Six days of one suite. The last has a failure of each kind, a fix and a removed check."""
    days = []
    for number in range(6):
        last = number == 5
        checks = [
            runs.check("id"),
            runs.check("email", 3 if number >= 3 else 0, rows=1200),
            runs.check("country", 9 if number == 4 else 0),
            mean_check(12.3456 if last else 8.5555, most=10 if number >= 2 else 20),
            sql_check() if last else runs.check("legacy", 1 if number == 4 else 0),
        ]
        days.append(runs.result(number, checks=checks))
    succeed("build", runs.write(folder / "story.ndjson", *days), "-o", folder / "story")
    return folder / "story"


@cache
def busy(folder):
    """A group that runs every two minutes, over quieter and older ones, in two environments."""
    config = folder / "busy.toml"
    config.write_text(
        '[[rule_groups]]\nmatch = "Daily orders"\nworkspace = "Retail"\nteam = "Checkout"\n'
        '[[rule_groups]]\nmatch = "ticks"\nworkspace = "Retail"\n'
        '[[rule_groups]]\nmatch = "stock"\nworkspace = "Depots"\nteam = "Shelves"\n'
    )
    ticks = [
        runs.result(runs.day(20, n / 30), "ticks", ["id"] * (n % 10 == 3), columns=["id"])
        for n in range(900)
    ]
    daily = [runs.result(n, "Daily orders", ["email"] * (n in (2, 5))) for n in range(10)]
    stock = [
        runs.result(runs.day(4, 21.75), "stock", ["country"] * (part == "north"), batch=part)
        for part in ("north", "south", "west")
    ]
    site = folder / "busy"
    for environment, results in ("prod", ticks + daily + stock), ("dev", daily[:2]):
        source = runs.write(folder / f"busy-{environment}.ndjson", *results)
        succeed("build", source, "-o", site, "--config", config, "--environment", environment)
    return site


@cache
def crowded(folder):
    """120 rule groups that ran twice. Half are failing, and the last has five suites."""
    results = [
        runs.result(day, f"group_{n:03}", ["id"] * (n < 60), columns=["id"])
        for n in range(119)
        for day in (0, 1)
    ]
    suites = [runs.result(day, f"suite_{n}", columns=["id"]) for n in range(5) for day in (0, 1)]
    config, site = folder / "crowded.toml", folder / "crowded"
    config.write_text('[[rule_groups]]\nmatch = "*"\ncadence = "1d"\nowner = "Depots"\n')
    for source, options in (results, ()), (suites, ("--rule-group", "wide")):
        source = runs.write(folder / "crowded.ndjson", *source)
        succeed("build", source, "-o", site, "--config", config, *options)
    return site


@cache
def marked_up(folder):
    """A site with markup in every field that a user supplies."""
    in_set = runs.check(markup("column"), 1, values=[markup("value")])
    in_set["expectation_config"]["kwargs"]["value_set"] = [markup("allowed")]
    in_set["expectation_config"]["meta"] = {
        "notes": f"{markup('notes')} [link](javascript:alert(1)) ![image](http://example.com/a.png)"
    }
    query = sql_check(markup("sql"), [{markup("header"): markup("cell")}])
    query["expectation_config"]["description"] = markup("description")
    raised = {
        "success": False,
        "expectation_config": {"type": markup("type"), "kwargs": {}},
        "result": {},
        "exception_info": {"raised_exception": True, "exception_message": markup("error")},
    }
    names = {"asset": markup("asset"), "batch": markup("batch"), "checks": [in_set, query, raised]}
    results = [runs.result(number, markup("suite"), **names) for number in (0, 1)]
    (folder / "guide.md").write_text(f"# {markup('guide')}\n\n{markup('prose')}\n")
    settings = [
        f"title = {json.dumps(markup('title'))}",
        'guides = ["guide.md"]',
        "[[rule_groups]]",
        *(f"{key} = {json.dumps(markup(key))}" for key in ("workspace", "team", "owner")),
        f"description = {json.dumps(markup('about'))}",
        "[[known_failures]]",
        f"reason = {json.dumps(markup('known'))}",
        'check = "unexpected_rows_expectation"',
        "until = 2030-01-01",
    ]
    config, site = folder / "marked-up.toml", folder / "marked-up"
    config.write_text("\n".join(settings))
    succeed(
        *("build", runs.write(folder / "marked-up.ndjson", *results), "-o", site),
        *("--config", config, "--environment", markup("environment")),
        *("--rule-group", markup("group"), "--label", f"job={markup('label')}"),
    )
    newest, oldest = (row["id"] for row in rows_of(site))
    comment = f"{markup('comment')} javascript:alert(1) (https://example.com/T-1?a=1&b=2)."
    succeed("comment", "add", site, newest, comment, "--author", AUTHOR)
    succeed("prune", site, "--id", oldest, "--reason", markup("reason"), "--author", AUTHOR)
    succeed("snapshot", site, "-o", site.with_suffix(".html"), "--id", newest)
    return site
