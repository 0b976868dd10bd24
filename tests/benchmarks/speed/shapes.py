"""Every other command, on sites of several sizes and shapes. These figures have no target."""

import valet_docs
from tests.benchmarks import valet_runs
from tests.benchmarks.speed.measuring import Figure, seconds
from tests.support import runs

AUTHOR = ("--author", "bench@example.com")


def commands(projects, scratch):
    shapes = {
        "100 results": (100, 10),
        "10,000 results": (10_000, 10),
        "10,000 results in 1,000 rule groups": (10_000, 1000),
        "50,000 runs of one rule group": (50_000, 1),
    }
    for shape, (count, groups) in shapes.items():
        project = projects.make(scratch / shape, count, groups)
        site = scratch / shape / "site"
        timed = {"first build": seconds("build", project / "gx", "-o", site)}
        newest = valet_docs.list_results(site, limit=1)["data"][0]
        late = projects.add(project, count + 1, groups, minutes=5 * count + 1)
        for name, arguments in {
            "one more": ("build", projects.add(project, count, groups), "-o", site),
            "late result": ("build", late, "-o", site),
            "list": ("list", site),
            "show": ("show", site, newest["id"]),
            "comment": ("comment", "add", site, newest["id"], "Seen", *AUTHOR),
            "verify": ("verify", site),
            "snapshot of a day": (
                *("snapshot", site, "-o", project / "day.zip"),
                *("--start-date", newest["run_time"][:10]),
            ),
            "prune a day": ("prune", site, "--before", "2025-01-01T12:00", *AUTHOR),
            "theme change": ("build", "-o", site, "--theme", "audit"),
        }.items():
            timed[name] = seconds(*arguments)
        yield Figure(shape, ", ".join(f"{name} {took:.2f} s" for name, took in timed.items()))


def valet_store(_, scratch):
    store, site = scratch / "store", scratch / "site"
    valet_runs.write_history(store, 1000)
    first, again = (seconds("build", store, "-o", site) for _ in range(2))
    yield Figure("1,000 valet run folders", f"first build {first:.2f} s, again {again:.2f} s")


def wide_rows(_, scratch):
    rows = [{f"c{n}": f"value {row} {n}" for n in range(300)} for row in range(200)]
    check = runs.check("c0", failed=len(rows), rows=1000)
    check["result"]["unexpected_rows"] = rows
    for day in range(200):
        runs.write(scratch / "results" / f"{day}.json", runs.result(day, checks=[check]))
    took = seconds("build", scratch / "results", "-o", scratch / "site")
    yield Figure("200 results, each with 200 failing rows of 300 columns", f"{took:.2f} s")
