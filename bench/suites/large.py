"""Ten million rows, against DSBulk. Only its tuned run takes part, as each load takes it minutes."""

from bench.against_dsbulk import TUNED, Race
from bench.data import READINGS
from bench.harness import Bench


def run(bench: Bench) -> None:
    data = bench.dataset(READINGS, bench.rows(10_000_000))
    Race(bench, data, f"ten million rows of the {READINGS.title}", load_times=4, peers=(TUNED,)).run()
