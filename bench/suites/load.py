"""Loading a CSV file over CQL, against cqlsh and the server's limit, and what each write option costs."""

from bench.data import ORDERS, READINGS, Dataset
from bench.harness import Bench
from bench.measure import Command, Contender

TIMES_CQLSH = {ORDERS: 4, READINGS: 8}
HEADRACE, LIMIT, CQLSH = "headrace load", "the server's limit", "cqlsh COPY FROM"


def run(bench: Bench) -> None:
    for shape in TIMES_CQLSH:
        bench.create_table(shape, shape.name)
        against_peers(bench, bench.dataset(shape, bench.rows(1_000_000)))
    options(bench, bench.dataset(READINGS, bench.rows(250_000)))
    growth(bench, bench.dataset(READINGS, bench.rows(1_000_000)), bench.dataset(READINGS, bench.rows(10_000_000)))


def load(bench: Bench, data: Dataset, *flags: str) -> Command:
    return [bench.headrace, "load", data.path(), bench.url(data.shape.name), *flags]


def contender(bench: Bench, data: Dataset, name: str, command: Command, table: str = "", **kind: bool) -> Contender:
    table = table or data.shape.name
    return Contender(
        name, command, before=lambda: bench.truncate(table), verify=lambda _: bench.check_table(data, table), **kind
    )


def limit(bench: Bench, data: Dataset) -> Contender:
    place = [f"port={bench.port}", f"keyspace={bench.keyspace}", f"table={data.shape.name}"]
    command: Command = [bench.tool("server_limit"), "load", *place, f"file={data.path('parquet')}"]
    return contender(bench, data, LIMIT, command, self_timed=True)


def against_peers(bench: Bench, data: Dataset) -> None:
    shape = data.shape
    copy = bench.cqlsh(f"COPY {shape.name} ({shape.names}) FROM '{data.path()}' WITH HEADER = true")
    measured = bench.compare(
        [
            contender(bench, data, HEADRACE, load(bench, data)),
            limit(bench, data),
            contender(bench, data, CQLSH, copy, slow=True),
        ]
    )
    ours, title, result = measured[HEADRACE], f"load, {shape.title}", bench.report.result
    bench.report.measurements(title, data.rows, measured)
    result(f"{title}: of the server's limit", 100 * measured[LIMIT].seconds / ours.seconds, "%", at_least=80)
    result(f"{title}: against cqlsh", measured[CQLSH].seconds / ours.seconds, "x", at_least=TIMES_CQLSH[shape])
    result(f"{title}: client CPU a row", ours.cpu_seconds / data.rows * 1e6, "µs", at_most=2)
    result(f"{title}: peak memory", ours.peak_mib, "MiB", at_most=300)


def options(bench: Bench, data: Dataset) -> None:
    shape = data.shape
    markers = ", ".join(f":{column.name}" for column in shape.columns)
    variants = {
        "no option": [],
        "consistency": ["--consistency", "all"],
        "batch_size": ["--batch-size", "50"],
        "batch_timeout": ["--batch-timeout", "5s", "--sub-batch-size", "10"],
        "ttl": ["--ttl", "7d"],
        "timestamp": ["--timestamp", "taken"],
        "mode": ["--mode", "update"],
        "statement": ["--statement", f"INSERT INTO {shape.name} ({shape.names}) VALUES ({markers})"],
        "nulls": ["--nulls", "delete"],
        "rate_limit": ["--rate-limit", "100000000"],
    }
    contenders = [contender(bench, data, name, load(bench, data, *flags)) for name, flags in variants.items()]
    measured = bench.compare(contenders, warm_up=False)
    bench.report.measurements(f"load with options, {shape.title}", data.rows, measured)
    slowest = max(measured, key=lambda name: measured[name].seconds)
    share = 100 * measured["no option"].seconds / measured[slowest].seconds
    bench.report.result(f"speed with the costliest option ({slowest})", share, "%", at_least=50)


def growth(bench: Bench, few: Dataset, many: Dataset) -> None:
    first = bench.compare([contender(bench, few, HEADRACE, load(bench, few))])
    second = bench.compare([contender(bench, many, HEADRACE, load(bench, many), slow=True)])
    bench.report.growth(f"load, {many.shape.title}", {few.rows: first[HEADRACE], many.rows: second[HEADRACE]})
