"""A site shared by three teams in two workspaces, for tests of what each audience may see."""

import valet_docs
from tests.support import runs

CONFIG = """
title = "Acme checks"
owners = ["admin@example.com"]
mask = ["country"]
guides = ["start.md"]

[feeds]
orders_table = ["payroll_table"]

[[rule_groups]]
match = "orders"
workspace = "retail"
team = "sales"

[[rule_groups]]
match = "payroll"
workspace = "retail"
team = "treasury"
owner = "treasury@example.com"

[[rule_groups]]
match = "calendar"
workspace = "retail"

[[rule_groups]]
match = "sensors"
workspace = "foundry"
team = "plant"

[[known_failures]]
column = "wage"
reason = "Treasury is backfilling"
until = 2026-12-31
"""
# Nothing that the sales team is given may hold any of these.
OTHERS = ("payroll", "treasury", "wage", "sensors", "foundry")


def build_organisation(site, folder):
    """Six days of four suites. On the last, payroll fails, and orders an hour after it."""
    (folder / "start.md").write_text("# Start\n\nAsk treasury about payroll.\n")
    (folder / "org.toml").write_text(CONFIG)
    results = []
    for day in range(6):
        last = day == 5
        results += [
            runs.result(day, "payroll", ["id", "wage"] * last, columns=["id", "wage"]),
            runs.result(runs.day(day, 1), "orders", ["id", "country"] * last),
            runs.result(runs.day(day, 2), "calendar"),
            runs.result(runs.day(day, 3), "sensors", ["email"] * (day == 2)),
        ]
    valet_docs.build(results, site, config=folder / "org.toml")
    valet_docs.build([], site, mask=["pin"], reason="Treasury asked")
    for group in ("payroll", "orders"):
        first = valet_docs.list_results(site, rule_group=group)["data"][-1]
        reason = f"A test run of {group}"
        valet_docs.prune(site, ids=[first["id"]], reason=reason, author="admin@example.com")
    return site
