"""Loads, unloads and copies of a million rows, against DSBulk."""

from bench.against_dsbulk import Race
from bench.data import ORDERS, READINGS
from bench.harness import Bench


def run(bench: Bench) -> None:
    for shape, times in ((ORDERS, 2), (READINGS, 4)):
        Race(bench, bench.dataset(shape, bench.rows(1_000_000)), shape.title, load_times=times, with_limit=True).run()
