import shutil
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.support import showcase

DAILY = "rule_group=Daily+orders&environment=prod"


@pytest.fixture
def site(shelf):
    return showcase.busy(shelf)


@pytest.fixture
def listing(visit, site, over):
    return lambda query="": visit(site / "results/index.html", query and f"?{query}", over=over)


def ids(page):
    expect(page.locator("#tally")).not_to_have_text("Searching…")
    links = "rows => rows.map(link => link.href.match(/([^/]+).html$/)[1])"
    return page.locator("#results td:nth-child(2) a").evaluate_all(links)


def wanted(site, test):
    return [row["id"] for row in showcase.rows_of(site) if test(row)]


def daily(*days):
    times = [f"2026-03-{day:02}T02:00:00Z" for day in days]
    return lambda row: (
        (row["rule_group"], row["environment"]) == ("Daily orders", "prod")
        and row["run_time"] in times
    )


def test_each_filter_rule(listing, site):
    rows = showcase.rows_of(site)
    group_id = next(filter(daily(1), rows))["rule_group_id"]
    every_day = range(1, 11)
    rules = {
        "rule_group=daily%20ORDERS": lambda row: row["rule_group"] == "Daily orders",
        f"rule_group={group_id}": daily(*every_day),
        "rule_group=nothing": lambda row: False,
        f"{DAILY}&status=fail": daily(3, 6),
        f"{DAILY}&status=FAILED": daily(3, 6),
        f"{DAILY}&status=Passed": daily(1, 2, 4, 5, 7, 8, 9, 10),
        f"{DAILY}&status=pass": daily(1, 2, 4, 5, 7, 8, 9, 10),
        f"{DAILY}&status=constructor": daily(*every_day),
        f"{DAILY}&checkpoint=other&checkpoint_id=7": daily(*every_day),
        f"{DAILY}&start_date=2026-03-03&end_date=2026-03-04": daily(3, 4),
        f"{DAILY}&start_date=2026-03-09T02:00:00Z": daily(9, 10),
        f"{DAILY}&start_date=2026-03-09T02:00:00.000001": daily(10),
        f"{DAILY}&end_date=2026-03-02T02:00": daily(1, 2),
        f"{DAILY}&end_date=2026-03-02T01:59:59": daily(1),
        f"{DAILY}&end_date={quote('2026-03-02T03:59+02:00')}": daily(1),
        f"{DAILY}&end_date=2026-03-02T04:00:00+02:00": daily(1, 2),
        f"{DAILY}&start_date=2026-03-08T21:00-0500": daily(9, 10),
        f"{DAILY}&start_date=2026-02-31&end_date=soon": daily(*every_day),
        "start_date=2026-03-05&end_date=2026-03-05": lambda row: "03-05" in row["run_time"],
        "environment=dev": lambda row: row["environment"] == "dev",
        "workspace=depots": lambda row: row["workspace"] == "Depots",
        "team=Checkout": lambda row: row["team"] == "Checkout",
        "team=workspace_shared": lambda row: row["team"] is None,
        "q=EMAIL": daily(3, 6),
        "q=stock_table+south": lambda row: row["batch"] == "part: south",
        "q=country+always": lambda row: row["batch"] == "part: north",
    }
    for query, test in rules.items():
        assert ids(listing(query)) == wanted(site, test)[:50], query


def test_a_direct_load_fills_in_the_controls(listing, site):
    group_id = next(filter(daily(1), showcase.rows_of(site)))["rule_group_id"]
    page = listing(
        f"rule_group={group_id}&status=FAILED&environment=PROD&workspace=retail&team=Checkout"
        "&start_date=2026-03-01&end_date=2026-03-09T04:00+02:00&q=email"
    )
    for label, value in {
        "Rule group": "Daily orders",
        "Status": "fail",
        "Environment": "prod",
        "Workspace": "Retail",
        "Team": "Checkout",
        "Start date": "2026-03-01",
        "End date": "2026-03-09T04:00+02:00",
        "Search": "email",
    }.items():
        expect(page.get_by_label(label)).to_have_value(value)
    assert ids(page) == wanted(site, daily(3, 6))


def test_filters_survive_reload_and_back(listing, site):
    page = listing()
    page.get_by_label("Rule group").select_option("stock")
    page.get_by_label("Status").select_option("Failed")
    assert page.url.endswith("index.html?rule_group=stock&status=fail")
    failed = wanted(site, lambda row: row["batch"] == "part: north")
    assert ids(page) == failed
    page.reload()
    assert ids(page) == failed
    page.get_by_role("link", name="stock_table").click()
    expect(page.locator("h1")).to_have_text("1 of 3 checks failed on stock_table")
    page.go_back()
    assert ids(page) == failed
    page.go_back()
    expect(page.get_by_label("Status")).to_have_value("")
    assert len(ids(page)) == 3
    page.get_by_label("Search").fill("nowhere")
    expect(page.get_by_text("No result matches these filters")).to_be_visible()
    page.get_by_role("button", name="Clear filters").click()
    expect(page.locator("#tally")).to_have_text("50 of 915 results, newest first")


def test_load_more_walks_the_filtered_history(listing, site):
    page = listing("status=fail")
    failed = wanted(site, lambda row: row["status"] == "fail")
    assert ids(page) == failed[:50]
    more = page.get_by_role("button", name="Load more")
    more.press("Enter")
    expect(page.locator("#tally")).to_have_text("93 matching results, newest first")
    assert ids(page) == failed
    expect(more).to_be_hidden()
    expect(page.locator(":focus")).to_have_attribute("href", f"../results/{failed[50]}.html")


def test_load_more_goes_on_from_the_rows_that_came_with_the_page(listing, site):
    page, everything = listing(), wanted(site, bool)
    assert ids(page) == everything[:50]
    for count in (100, 150):
        page.get_by_role("button", name="Load more").click()
        expect(page.locator("#tally")).to_have_text(f"{count} of 915 results, newest first")
        assert ids(page) == everything[:count]


def test_only_the_needed_shards_are_loaded(listing, site):
    assert len(list((site / "list").iterdir())) > 4
    for query, most in {
        "": 0,
        "status=pass": 2,
        "rule_group=stock": 1,
        "end_date=2026-03-02": 1,
    }.items():
        page = listing(query)
        assert ids(page)
        assert page.locator("script[src^='../list/2']").count() <= most, query


def test_a_runs_results_sit_under_its_totals(listing):
    page = listing("workspace=Depots")
    assert len(ids(page)) == 3
    expect(page.locator("tbody.run .totals")).to_have_text(
        "stock 1 of 3 failed · 8 of 9 checks passed"
    )


def test_the_script_words_a_row_as_the_template_does(visit, shelf):
    def rows(page):
        return [" ".join(text.split()) for text in page.locator("tbody tr").all_text_contents()]

    path = showcase.example(shelf) / "results/index.html"
    scripted = visit(path, "?end_date=9999-01-01")
    ids(scripted)
    assert rows(scripted)[:45] == rows(visit(path, java_script_enabled=False))[:45]


def test_a_shard_that_cannot_be_loaded_is_not_passed_off_as_no_results(
    visit, shelf, tmp_path, faults
):
    site = shutil.copytree(showcase.story(shelf), tmp_path / "site")
    next((site / "list").glob("2*.js")).unlink()
    page = visit(site / "results/index.html", "?status=fail")
    expect(page.get_by_role("alert")).to_contain_text("results may be missing")
    expect(page.get_by_text("No result matches")).to_be_hidden()
    faults.clear()


def test_without_scripts_the_archive_reaches_the_oldest_result(visit, site):
    page = visit(site / "results/index.html", java_script_enabled=False)
    page.get_by_role("link", name="archive", exact=True).click()
    page.locator(".archive a").last.click()
    page.locator("td:nth-child(2) a").last.click()
    expect(page.locator("h1")).to_have_text("All 3 checks passed on Daily orders_table")
    expect(page.get_by_text("Email is always “a” or “b”")).to_be_visible()
