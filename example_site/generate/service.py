"""The Finance team's results, as a validation service would export them."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from example_site.generate import gx_runs
from example_site.generate.checkpoints import REFUND_REVIEW, SETTLEMENT, Checkpoint
from example_site.generate.days import Day, stable_id
from example_site.generate.gx_runs import Document
from example_site.generate.tables import FEE_TAKEN_TWICE_SINCE

SAMPLE_ROWS = 10
# The first refund checkpoint was deleted and made again this many days before the end.
REFUND_CHECKPOINT_REPLACED = 24

# (checkpoint, days before the end) -> (hours after the run, author, text)
COMMENTS = {
    (SETTLEMENT.name, FEE_TAKEN_TWICE_SINCE): [
        (
            11,
            "oncall@example.com",
            "Every failing payment went through Tillbridge, and each is short by exactly one fee. "
            "Customers were charged the right amount.",
        ),
        (
            17,
            "finance@example.com",
            "Tillbridge confirms that it takes its fee twice, and will repay the difference. "
            "Tracked in https://tickets.example.com/FIN-482",
        ),
    ],
    (SETTLEMENT.name, 1): [
        (13, "finance@example.com", "Their fix is due in two weeks. Marked as a known failure."),
    ],
}


def export(days: list[Day]) -> Iterator[Document]:
    for checkpoint in (SETTLEMENT, REFUND_REVIEW):
        for day, result in gx_runs.run(checkpoint, days):
            yield _row(checkpoint, day, result)


def _row(checkpoint: Checkpoint, day: Day, result: Document) -> Document:
    started = day.at(checkpoint.start)
    asset = result["meta"]["active_batch_definition"]["data_asset_name"]
    for check in result["results"]:
        _record_sql(check, asset)
    # The row names the checkpoint, and forgets it and its team once it is deleted.
    result["meta"]["checkpoint_id"] = None
    del result["meta"]["checkpoint_name"]
    deleted = checkpoint is REFUND_REVIEW and day.ago > REFUND_CHECKPOINT_REPLACED
    return {
        "id": stable_id("result", checkpoint.name, day.date),
        **_named("checkpoint", None if deleted else checkpoint.name),
        **_named("rule_suite", result["suite_name"]),
        **_named("rule_group", checkpoint.name),
        **_named("workspace", "Commerce"),
        **_named("team", None if deleted else "Finance"),
        "asset_name": asset,
        "success": result["success"],
        "run_time": _stamp(started),
        "created_at": _stamp(started + timedelta(seconds=4)),
        "comments": [
            {
                "author_email": author,
                "body": body,
                "created_at": _stamp(started + timedelta(hours=hours)),
            }
            for hours, author, body in COMMENTS.get((checkpoint.name, day.ago), [])
        ],
        "result": result,
    }


def _record_sql(check: Document, table: str) -> None:
    """For custom SQL the service keeps the query that ran, a count and a few rows."""
    if template := check["expectation_config"]["kwargs"].get("unexpected_rows_query"):
        found = check["result"]
        check["result"] = {
            "rendered_sql": template.format(batch=table),
            "unexpected_count": found["observed_value"],
            "unexpected_rows": found["details"]["unexpected_rows"][:SAMPLE_ROWS],
        }


def _named(kind: str, name: str | None) -> Document:
    return {f"{kind}_id": name and stable_id(kind, name), f"{kind}_name": name}


def _stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
