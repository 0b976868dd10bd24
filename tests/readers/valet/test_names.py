"""Names that hold still from run to run."""

import pytest

from valet_docs.readers import paths
from valet_docs.readers.valet import names


@pytest.mark.parametrize(
    ("uris", "name"),
    [
        (["/in/orders.csv"], "orders"),
        (["C:\\in\\orders_2026-03-12.csv.gz"], "orders"),
        (["s3://b/2026-03-12T02-30-00Z_orders.parquet"], "orders"),
        (["s3://b/daily%20orders%2012.03.2026.csv"], "daily orders"),
        (["orders-Mar-2026.csv"], "orders"),
        (["orders_1773282600.ndjson"], "orders"),
        (["orders-3fa85f64-5717-4562-b3fc-2c963f66afa6.csv"], "orders"),
        (["orders_east.csv", "orders_west.csv"], "orders"),
        (["orders-part-001.csv", "orders-part-002.csv"], "orders"),
        (["s3_usage_v2.csv"], "s3_usage_v2"),
        (["part-00000-3fa85f64-5717-4562-b3fc-2c963f66afa6-c000.snappy.parquet"], ""),
        (["/tmp/tmpab12cd34.csv"], ""),
        (["east.csv", "west.csv"], ""),
        ([], ""),
    ],
)
def test_name_of_files(uris, name):
    assert names.name_of_files(uris) == name


@pytest.mark.parametrize(
    ("folders", "name"),
    [
        (["s3://lake/orders/day=2026-03-12"], "orders"),
        (["/lake/orders/2026/03/12"], "orders"),
        (["/lake/orders/east", "/lake/orders/west"], "orders"),
        (["/tmp/tmpab12cd34/out"], ""),
        (["C:\\"], ""),
    ],
)
def test_name_of_folder(folders, name):
    assert names.name_of_folder([paths.steps(folder) for folder in folders]) == name


@pytest.mark.parametrize(
    ("uri", "public"),
    [
        ("s3://key:se/cret@bucket/a.csv", "s3://bucket/a.csv"),
        ("https://host:8443/a@b.csv?sig=1#top", "https://host:8443/a@b.csv"),
        ("/in/what?.csv", "/in/what?.csv"),
    ],
)
def test_public(uri, public):
    assert paths.public(uri) == public


def test_short_names_are_as_long_as_it_takes_to_differ():
    assert names.short_names(["/a/x.csv", "/a/y.csv"]) == ["x.csv", "y.csv"]
    assert names.short_names(["/in/a/x.csv", "/in/b/x.csv"]) == ["a/x.csv", "b/x.csv"]
    assert names.short_names(["/a/x.csv", "/a/x.csv"]) == ["x.csv", "x.csv"]
