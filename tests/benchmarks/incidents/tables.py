"""Synthetic tables. Every design names its own column for each role."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from random import Random

ROLES = ("key", "group", "label", "code", "amount", "ceiling", "score", "note", "day", "stamp")


@dataclass(frozen=True)
class Design:
    asset: str
    names: str  # the columns, in the order of ROLES
    rows: int
    weekend: float  # share of the usual rows on Saturday and Sunday
    labels: tuple[str, ...]
    new_label: str
    prefix: str
    amount: float
    skew: float  # of the amounts
    top_score: int
    blanks: float  # usual share of blank notes

    def __getitem__(self, role):
        if role == "rest":  # what the score leaves of the top score
            return f"{self['score']}_left"
        return self.names.split()[ROLES.index(role)]


def _design(asset, names, rows, weekend, labels, *rest):
    *known, new = labels.split(",")
    return Design(asset, names, rows, weekend, tuple(known), new, *rest)


# fmt: off
DEVELOPMENT = (
    _design("parcels", "parcel_no depot service barcode weight_g limit_g zone phone packed scanned",
            420, 0.55, "ground,air,freight,drone", "PX", 1500, 0.35, 9, 0.04),
    _design("claims", "claim branch state policy paid reserve risk adjuster filed updated",
            300, 1, "Open,Closed,In Review,Denied,Appealed", "POL", 8200, 0.6, 100, 0.02),
    _design("calls", "call_id tower network imsi seconds billed quality agent billed_on ended",
            650, 0.7, "LTE,NR,GSM,WIFI,SAT", "IM", 95, 0.5, 5, 0.06),
    _design("assays", "sample lab method lot dose max_dose purity analyst drawn logged",
            240, 1, "hplc,elisa,pcr,nmr", "LOT", 0.042, 0.12, 100, 0.03),
    _design("flights", "leg hub cabin tail fuel_kg tank_kg delay gate serviced landed",
            360, 1, "Economy,Business,First,Premium Plus", "TN", 5400, 0.25, 180, 0.05),
    _design("payroll", "slip office grade staff_no net gross hours manager hired posted",
            520, 0.45, "JUNIOR,SENIOR,LEAD,EXEC,INTERN", "EMP", 2750, 0.3, 60, 0.015),
    _design("meters", "reading substation tariff serial kwh cap_kwh signal fitter fitted read_at",
            800, 1, "flat,day_night,dynamic,prepaid,social,ev", "MT", 7.8, 0.45, 31, 0.08),
    _design("loans", "loan library medium shelf fine fine_cap renewals clerk due issued",
            280, 0.62, "book,dvd,journal,ebook", "SH", 0.9, 0.55, 12, 0.03),
)
HELD_OUT = (
    _design("harvests", "crate field crop tag yield_t quota_t brix picker sown weighed",
            330, 0.8, "Wheat,Barley,Oil Seed,Rye,Spelt", "FLD", 3.4, 0.4, 40, 0.025),
    _design("trades", "trade_id desk side isin notional limit_usd rating broker settles booked",
            610, 0.35, "BUY,SELL,SHORT,COVER", "XS", 2_400_000, 0.7, 21, 0.01),
    _design("visits", "visit ward triage wristband wait_min target_min pain nurse born admitted",
            190, 1, "red,amber,green,blue,white", "WB", 47, 0.5, 10, 0.07),
    _design("uploads", "object_no bucket codec etag size_kb cap_kb retries author made stored",
            740, 1, "h264,vp9,av1,mpeg-2,prores,hevc", "OBJX", 88_000, 0.3, 250, 0.045),
)
# fmt: on

GROUPS = ("north", "south", "east", "west", "centre", "coast", "hills", "islands")


def healthy(design: Design, time: datetime, seed: int) -> list[dict]:
    """One day's rows, oldest first."""
    rng = Random(f"{design.asset} {time.date()} {seed}")
    count = round(design.rows * rng.gauss(1, 0.03) * (design.weekend if time.weekday() > 4 else 1))
    weights = [1 / (place + 1) for place in range(len(design.labels))]
    level = design.amount * rng.gauss(1, 0.01)
    rows = []
    for place, age in enumerate(
        sorted((rng.randrange(86_400) for _ in range(count)), reverse=True)
    ):
        amount = level * rng.lognormvariate(0, design.skew)
        cells = (
            time.toordinal() % 1000 * 10_000 + place,
            rng.choice(GROUPS),
            rng.choices(design.labels, weights)[0],
            f"{design.prefix}-{rng.randrange(10**6):06}",
            float(f"{amount:.5g}"),
            float(f"{amount * rng.uniform(1.05, 1.6):.5g}"),
            rng.randint(0, design.top_score),
            None if rng.random() < design.blanks else f"user{rng.randrange(60)}",
            str(time.date() - timedelta(days=rng.randrange(400))),
            (time - timedelta(seconds=age)).isoformat(),
        )
        row = dict(zip(design.names.split(), cells, strict=True))
        row[design["rest"]] = design.top_score - row[design["score"]]
        # A column that never varies must not be mistaken for a segment.
        rows.append({**row, "tenant": "main"})
    return rows
