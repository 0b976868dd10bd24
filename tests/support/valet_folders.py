"""Writing valet run folders of any shape: a small run, reworked and then sealed again."""

import csv
import hashlib
import json
from contextlib import suppress
from datetime import UTC, datetime

from example_site.generate import valet_folders
from example_site.generate.valet_rules import Rule, Run

STARTED = datetime(2026, 3, 12, 2, 30, tzinfo=UTC)
FIELDS = {"order_id": "utf8", "email": "utf8", "country": "utf8", "quantity": "int64"}
RULES = [
    Rule("EMAIL_FORMAT", "email", "matches_pattern", {"pattern": "@"}),
    Rule("QUANTITY_POSITIVE", "quantity", "valid_range", {"min": 1}),
    Rule("COUNTRY_SERVED", "country", "valid_values", {"values": ["DE", "FR"]}, level="warn"),
]
KINDS = ("pass", "warn", "error", "issues", "rejects", "evidence")


def order(number, **cells):
    """A row of `FIELDS` that passes `RULES`, but for the cells that are given."""
    sound = [f"ORD-{number}", f"shopper{number}@example.com", "DE", "1"]
    return list((dict(zip(FIELDS, sound, strict=True)) | cells).values())


def write_run(parent, rows, rules=RULES, fields=FIELDS, name="Orders", started=STARTED):
    """Judge `rows`, a list or a list for each input's URI, and return the run's folder."""
    files = rows if isinstance(rows, dict) else {"s3://landing/orders.csv": rows}
    before = set(parent.glob(pattern := f"{started:%Y%m%dT%H%M%SZ}-*"))
    valet_folders.write(Run(name, "", started, fields, rules, [], files), parent)
    (folder,) = set(parent.glob(pattern)) - before
    return folder


def part_path(folder, kind, number, format):
    (folder / kind).mkdir(exist_ok=True)
    return folder / kind / f"part-{number:06}.{format}"


def go_json(document):
    text = json.dumps(document, separators=(",", ":"), ensure_ascii=False)
    return text.translate(valet_folders.GO_ESCAPES).encode(errors="backslashreplace") + b"\n"


def edit(path, change):
    """Apply `change` to each JSON record in a file."""
    records = [json.loads(line) for line in path.read_bytes().splitlines()]
    for record in records:
        change(record)
    path.write_bytes(b"".join(map(go_json, records)))


def split(folder, kind, size):
    """Spread a kind's one CSV or NDJSON part over parts of `size` records, each of one line."""
    (path,) = (folder / kind).iterdir()
    lines = path.read_bytes().splitlines(keepends=True)
    header = [lines.pop(0)] if path.suffix == ".csv" else []
    for number, start in enumerate(range(0, len(lines), size), 1):
        content = b"".join(header + lines[start : start + size])
        part_path(folder, kind, number, path.suffix[1:]).write_bytes(content)


def to_parquet(folder, group_rows=65_536):
    """Turn the CSV buckets into Parquet ones, which like valet's have no statistics."""
    import pyarrow.compute
    import pyarrow.csv
    import pyarrow.parquet

    fields = json.loads((folder / "rules.json").read_bytes())["fields"]
    types = {field["name"]: field["type"] for field in fields}
    options = {
        "read_options": pyarrow.csv.ReadOptions(block_size=16 << 20),
        "parse_options": pyarrow.csv.ParseOptions(newlines_in_values=True),
        "convert_options": pyarrow.csv.ConvertOptions(
            column_types=types, null_values=[valet_folders.NULL], strings_can_be_null=True
        ),
    }
    for path in folder.glob("*/*.csv"):
        pyarrow.parquet.write_table(
            pyarrow.csv.read_csv(path, **options),
            path.with_suffix(".parquet"),
            row_group_size=group_rows,
            use_dictionary=False,
            write_statistics=False,
        )
        path.unlink()


def seal(folder, index=True):
    """Record the files as they now are. Without `index`, leave `artifacts.ndjson` as it is."""
    manifest = json.loads((folder / "manifest.json").read_bytes())
    base = manifest["summary"]["uri"].removesuffix("summary.json")

    def ref(path):
        with path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256").hexdigest()
        uri = base + path.relative_to(folder).as_posix()
        return {"uri": uri, "size": path.stat().st_size, "sha256": digest, "count": _count(path)}

    if index:
        parts = [
            valet_folders.VERSION | ref(path) | {"kind": kind, "format": path.suffix[1:]}
            for kind in KINDS
            for path in sorted(folder.glob(f"{kind}/*"))
        ]
        (folder / "artifacts.ndjson").write_bytes(b"".join(map(go_json, parts)))
    names = ("inputs.ndjson", "rules.json", "artifacts.ndjson")
    refs = {name.partition(".")[0]: ref(folder / name) for name in names}
    with suppress(ValueError, AttributeError):  # It may have been spoiled on purpose.
        edit(folder / "summary.json", lambda summary: summary.update(refs))
    refs["summary"] = ref(folder / "summary.json")
    (folder / "manifest.json").write_bytes(go_json(manifest | refs))


def _count(path):
    if path.suffix == ".parquet":
        import pyarrow.parquet

        try:
            return pyarrow.parquet.read_metadata(path).num_rows
        except (ValueError, OSError):  # It was spoiled on purpose.
            return 0
    if path.suffix == ".csv":
        csv.field_size_limit(max(csv.field_size_limit(), 1 << 26))
        with path.open(encoding="latin-1", newline="") as text:
            return sum(1 for _ in csv.reader(text)) - 1
    with path.open("rb") as file:
        return sum(1 for _ in file)
