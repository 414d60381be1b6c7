"""Loads, unloads and copies of more shapes and formats, against DSBulk."""

from bench import shapes
from bench.against_dsbulk import Race
from bench.data import ORDERS
from bench.harness import Bench

ROWS = {
    shapes.SORTED: 500_000,
    shapes.ONE_PARTITION: 500_000,
    shapes.MESSAGES: 300_000,
    shapes.NESTED: 200_000,
    shapes.WIDE: 50_000,
    shapes.BLOBS: 20_000,
    shapes.VECTORS: 10_000,
}


def run(bench: Bench) -> None:
    for shape, rows in ROWS.items():
        Race(bench, bench.dataset(shape, bench.rows(rows)), shape.title, with_limit=True).run()
    for ending, name in (("jsonl", "JSON"), ("parquet", "Parquet")):
        Race(bench, bench.dataset(ORDERS, bench.rows(200_000)), name, ending).run()
    Race(bench, bench.dataset(ORDERS, 1000), "1,000 rows", load_times=10, other_times=10).run()
