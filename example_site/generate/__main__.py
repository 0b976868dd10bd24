"""Replace example_site/inputs with a month of results that ends on a given day."""

import argparse
import gzip
import json
import re
import shutil
from collections.abc import Iterable
from datetime import date, timedelta
from pathlib import Path

from example_site.generate import checkpoints, gx_runs, pipelines, service, valet_folders
from example_site.generate.days import days_until

SITE = Path(__file__).parent.parent
KNOWN_FAILURE_LASTS = timedelta(days=14)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m example_site.generate", description=__doc__)
    parser.add_argument(
        "--end",
        type=date.fromisoformat,
        default="2027-01-01",
        metavar="DATE",
        help="the last day, as YYYY-MM-DD (default: %(default)s)",
    )
    end = parser.parse_args().end
    days = days_until(end)

    # GX runs first, so that a failure in it leaves the old inputs in place.
    files = {"service/finance-export.ndjson": _ndjson(service.export(days))}
    for checkpoint in checkpoints.RUN_BY_THE_SHOP:
        content = _ndjson(result for _, result in gx_runs.run(checkpoint, days))
        name = checkpoint.name.lower().replace(" ", "-")
        files[f"gx/{name}.ndjson.gz"] = gzip.compress(content, mtime=0)

    inputs = SITE / "inputs"
    if inputs.exists():
        shutil.rmtree(inputs)
    for name, content in files.items():
        (inputs / name).parent.mkdir(parents=True, exist_ok=True)
        (inputs / name).write_bytes(content)
    for run in pipelines.runs(days):
        valet_folders.write(run, inputs / "valet")
    _move_known_failure(end + KNOWN_FAILURE_LASTS)


def _ndjson(documents: Iterable[gx_runs.Document]) -> bytes:
    return "".join(json.dumps(each, separators=(",", ":")) + "\n" for each in documents).encode()


def _move_known_failure(until: date) -> None:
    """The config's only date has to move with the runs that it covers."""
    config = SITE / "valet-docs.toml"
    text = re.sub(r"(?m)^until = \S+", f"until = {until}", config.read_text(encoding="utf-8"))
    config.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main()
