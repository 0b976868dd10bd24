"""Finding each code's issues in parts that may hold many millions of them."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import msgspec

from valet_docs.readers.valet.documents import INGEST, DatasetResult, Issue, Record, Summary
from valet_docs.readers.valet.folder import RunFolder

SURVEY_ISSUES = 50_000  # how many are decoded, evenly spaced, to see where failures lie
SURVEY_BYTES = 256 << 20  # beyond this, reading stops as soon as every sample is full
RARE_ISSUES = 2_000  # a code with no more than this has them all found, however large the run
LEADING_ISSUES = 200  # enough to fill a sample, even with many bad cells in each row
MOST_SEARCHES = 4  # decoding a block's codes costs about as much as searching it this many times


class _Coded(Record, kw_only=True):
    code: str


_CODES = msgspec.json.Decoder(_Coded)
_ISSUES = msgspec.json.Decoder(Issue)
_GO_ESCAPES = {ord(character): f"\\u{ord(character):04x}" for character in "<>&\u2028\u2029"}

ByCode = defaultdict[str, list[Issue]]


class Listing(NamedTuple):
    """What was found of one code's row issues."""

    leading: list[Issue]  # the first ones, in row order
    surveyed: list[Issue]  # all of them, or an even spread, or none if neither could be had
    complete: bool  # whether `surveyed` is all of them


def list_issues(folder: RunFolder, totals: dict[str, int]) -> dict[str, Listing]:
    """Look for the row issues that `totals` counts by code."""
    parts = folder.of_kind("issues")
    share = SURVEY_ISSUES / max(sum(part.records for part in parts), SURVEY_ISSUES)
    affordable = sum(part.size for part in parts) <= SURVEY_BYTES
    quotas = {code: n if n <= RARE_ISSUES else LEADING_ISSUES for code, n in totals.items()}
    leading: ByCode = defaultdict(list)
    surveyed: ByCode = defaultdict(list)
    parts_read = 0
    for part in parts:
        wanted = {c: n - len(leading[c]) for c, n in quotas.items() if len(leading[c]) < n}
        if not wanted and not affordable:
            break
        if found := folder.scan(part, partial(_sift, wanted, share)):
            parts_read += 1
            for kept, more in zip((leading, surveyed), found, strict=True):
                for code, issues in more.items():
                    kept[code] += issues
    listings = {}
    for code, total in totals.items():
        fullest = max(leading[code], surveyed[code], key=len)
        if len(fullest) == total:
            listings[code] = Listing(leading[code], fullest, True)
        else:
            # A survey of only some parts would make the failures look gathered in those.
            even = surveyed[code] if parts_read == len(parts) else []
            listings[code] = Listing(leading[code], even, False)
    return listings


def _sift(wanted: dict[str, int], share: float, blocks: Iterator[bytes]) -> tuple[ByCode, ByCode]:
    """Decode the first `share` of each block, and search the rest for codes still wanted."""
    leading: ByCode = defaultdict(list)
    surveyed: ByCode = defaultdict(list)
    for block in blocks:
        cut = block.find(b"\n", int(len(block) * share)) + 1 or len(block)
        head = _by_code(_ISSUES.decode_lines(block[:cut]))
        for code, issues in head.items():
            surveyed[code] += issues
        short = [code for code, count in wanted.items() if len(leading[code]) < count]
        rest = _pick(block[cut:], set(short)) if len(short) > MOST_SEARCHES else None
        for code in short:
            room = wanted[code] - len(leading[code])
            later = _search(block, cut, code) if rest is None else rest[code]
            leading[code] += [*head[code], *islice(later, room)][:room]
    return leading, surveyed


def _by_code(issues: list[Issue]) -> ByCode:
    grouped: ByCode = defaultdict(list)
    for issue in issues:
        if issue.scope == "row":
            grouped[issue.code].append(issue)
    return grouped


def _pick(block: bytes, codes: set[str]) -> ByCode:
    found = [at for at, line in enumerate(_CODES.decode_lines(block)) if line.code in codes]
    lines = block.split(b"\n") if found else []
    return _by_code([_ISSUES.decode(lines[at]) for at in found])


def _search(block: bytes, start: int, code: str) -> Iterator[Issue]:
    needle = f'"code":{json.dumps(code, ensure_ascii=False).translate(_GO_ESCAPES)}'.encode()
    while (at := block.find(needle, start)) >= 0:
        start = block.find(b"\n", at) + 1 or len(block)
        issue = _ISSUES.decode(block[block.rfind(b"\n", 0, at) + 1 : start])
        if issue.code == code and issue.scope == "row":
            yield issue


def recount(folder: RunFolder, verdict: Summary) -> Summary | None:
    """Rebuild a lost summary's failures from the issues, if every one of them can be trusted."""
    parts = folder.of_kind("issues")
    tallies = [tally for part in parts if (tally := folder.scan(part, _tally))]
    if not folder.intact(parts):
        return None
    counts = sum((rows for rows, _ in tallies), Counter[str]())
    others = [issue for _, issues in tallies for issue in issues]
    dataset = [issue for issue in others if issue.scope == "dataset"]
    return msgspec.structs.replace(
        verdict,
        rule_counts={code: n for code, n in counts.items() if not code.startswith(INGEST)},
        ingest_counts={code: n for code, n in counts.items() if code.startswith(INGEST)},
        schema_issues=[issue for issue in others if issue.scope == "schema"],
        dataset_issues=dataset,
        dataset_results=[
            DatasetResult(code=issue.code, status="fail", reason=issue.reason) for issue in dataset
        ],
    )


def _tally(blocks: Iterator[bytes]) -> tuple[Counter[str], list[Issue]]:
    rows = Counter[str]()
    others: dict[tuple[str, str, str], Issue] = {}
    for block in blocks:
        issues = _ISSUES.decode_lines(block)
        rows.update(issue.code for issue in issues if issue.scope == "row")
        others.update(((i.code, i.column, i.reason), i) for i in issues if i.scope != "row")
    return rows, list(others.values())
