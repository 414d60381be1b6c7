"""What checkpoints cost a load. That is less than the noise of one run, so this suite has three times the repeats."""

from bench.data import ORDERS
from bench.harness import Bench
from bench.measure import Command
from bench.suites.load import contender, load

WITH, WITHOUT = "with checkpoints", "without"


def run(bench: Bench) -> None:
    data = bench.dataset(ORDERS, bench.rows(1_000_000))
    bench.create_table(ORDERS, ORDERS.name)
    never: Command = ["env", "HEADRACE_CHECKPOINT_INTERVAL=1h", *load(bench, data)]
    ways = [contender(bench, data, WITH, load(bench, data)), contender(bench, data, WITHOUT, never)]
    measured = bench.compare(ways, repeats=3 * bench.repeats)
    bench.report.measurements(f"load, {ORDERS.title}", data.rows, measured)
    cost = 100 * (1 - measured[WITHOUT].seconds / measured[WITH].seconds)
    bench.report.result("rate lost to checkpoints", cost, "%", at_most=3)
