"""The Fulfilment team's valet pipelines, their files, and the incidents that befall them."""

from collections.abc import Iterator
from datetime import time

from example_site.generate.days import Day
from example_site.generate.tables import product
from example_site.generate.valet_rules import DatasetRule, Rule, Run

LANDING = "s3://example-shop-landing"

# Each event's place in the story, in days before the end.
CUSTOMS_STATUS_ALLOWED = 0
CUSTOMS_STATUS_SENT_SINCE = 2
BAD_CARRIER_FILE = 8
SLOW_DELIVERIES = (4, 5)
TRACKING_CHECKED_SINCE = 15
STOCK_FILE_CUT_SHORT = 14

CARRIERS = {"swiftpost": 420, "parcelway": 240, "eurolink": 60}  # name -> parcels a day
PARCEL_STATUSES = ["COLLECTED", "IN_TRANSIT", "DELIVERED", "RETURNED"]
WAREHOUSES = ["leeds", "venlo"]


def runs(days: list[Day]) -> Iterator[Run]:
    for day in days:
        if day.ago <= TRACKING_CHECKED_SINCE:
            yield _carrier_tracking(day)
        if day.ago % 7 == 0:
            yield _stock_count(day)


def _carrier_tracking(day: Day) -> Run:
    edited = day.ago <= CUSTOMS_STATUS_ALLOWED
    statuses = [*PARCEL_STATUSES, "AT_CUSTOMS"] if edited else PARCEL_STATUSES
    return Run(
        name="Carrier tracking",
        folder="parcels",
        version="1.1" if edited else "1.0",
        started=day.at(time(20, 30)),
        fields={
            "parcel_id": "utf8",
            "carrier": "utf8",
            "status": "utf8",
            "scanned_on": "date32",
            "days_in_transit": "int64",
            "delivered_to": "utf8",
        },
        rules=[
            Rule("PARCEL_UNIQUE", "parcel_id", "is_unique"),
            Rule("STATUS_KNOWN", "status", "valid_values", {"values": statuses}),
            Rule("SCAN_DATED", "scanned_on", "not_null"),
            Rule("PROOF_OF_DELIVERY", "delivered_to", "not_null", when=("status", "DELIVERED")),
            Rule(
                "DELIVERY_PROMISE",
                "days_in_transit",
                "valid_range",
                {"max": 5},
                message="Parcels spend at most the promised five days in transit",
                level="warn",
            ),
        ],
        dataset_rules=[DatasetRule("ENOUGH_PARCELS", "row_count", minimum=450)],
        files={
            f"{LANDING}/parcels/{day.date}/{carrier}.csv": _parcels(day, carrier)
            for carrier in CARRIERS
        },
    )


def _parcels(day: Day, carrier: str) -> list[list[str]]:
    random = day.random(carrier)
    bad_file = carrier == "eurolink" and day.ago == BAD_CARRIER_FILE
    lines = []
    for number in random.sample(range(10**7), day.volume(f"{carrier} count", CARRIERS[carrier])):
        status = random.choices(PARCEL_STATUSES, [15, 35, 48, 2])[0]
        if day.ago <= CUSTOMS_STATUS_SENT_SINCE and random.random() < 0.04:
            status = "AT_CUSTOMS"
        slow = day.ago in SLOW_DELIVERIES and random.random() < 0.02
        lines.append(
            [
                f"{carrier[:2].upper()}{number:07}",
                carrier,
                status,
                f"{day.date:%d/%m/%Y}" if bad_file else day.date.isoformat(),
                str(random.randint(6, 9) if slow else random.randint(0, 4)),
                random.choice(["door", "locker", "neighbour"]) if status == "DELIVERED" else "",
            ]
        )
    if bad_file:
        lines[-1] = lines[-1][:3]  # the upload broke off mid-line
    return lines


def _stock_count(day: Day) -> Run:
    return Run(
        name="Weekly stock count",
        folder="stock",
        started=day.at(time(19, 0)),
        fields={"sku": "utf8", "warehouse": "utf8", "shelf": "utf8", "on_hand": "int64"},
        rules=[
            Rule("SKU_PRESENT", "sku", "not_null"),
            Rule("WAREHOUSE_KNOWN", "warehouse", "valid_values", {"values": WAREHOUSES}),
            Rule(
                "SHELF_FORMAT",
                "shelf",
                "matches_pattern",
                {"pattern": r"^[A-H]-\d\d$"},
                message="A shelf is an aisle and a number, such as C-07",
            ),
            Rule("STOCK_NOT_NEGATIVE", "on_hand", "valid_range", {"min": 0}),
        ],
        dataset_rules=[
            DatasetRule("EVERY_SHELF_COUNTED", "row_count", minimum=1500),
            DatasetRule("TOTAL_STOCK", "sum", minimum=55_000, maximum=85_000, column="on_hand"),
        ],
        files={
            f"{LANDING}/stock/{day.date}/{warehouse}.csv": _shelves(day, warehouse)
            for warehouse in WAREHOUSES
        },
    )


def _shelves(day: Day, warehouse: str) -> list[list[str]]:
    random = day.random(warehouse)
    cut_short = warehouse == "venlo" and day.ago == STOCK_FILE_CUT_SHORT
    return [
        [
            product(number)["sku"],
            warehouse,
            f"{random.choice('ABCDEFGH')}-{random.randint(1, 40):02}",
            str(random.randint(0, 80)),
        ]
        for number in range(100 if cut_short else random.randint(840, 860))
    ]
