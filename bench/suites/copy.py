"""Copying and comparing a table, against the server's limit and two unloads."""

import shlex

from bench.data import SHAPES, Dataset
from bench.harness import Bench
from bench.measure import Command, Contender
from bench.suites import load, unload

COPY, READS, WRITES = "headrace copy", "the server's limit, reads", "the server's limit, writes"
DIFF, UNLOADS = "headrace diff", "two headrace unloads"
TARGET = "target"


def run(bench: Bench) -> None:
    for shape in SHAPES:
        bench.create_table(shape, shape.name)
        bench.create_table(shape, TARGET)
        data = unload.fill(bench, bench.dataset(shape, bench.rows(500_000)))
        copy(bench, data)
        diff(bench, data)
        bench.session.execute(f"DROP TABLE {bench.keyspace}.{TARGET}")


def in_turn(*commands: Command) -> Command:
    return ["sh", "-c", " && ".join(shlex.join(map(str, command)) for command in commands)]


def copy(bench: Bench, data: Dataset) -> None:
    shape = data.shape

    values = [column.name for column in shape.columns if column.name not in shape.key]
    selection = shape.names + "".join(f", writetime({name}), ttl({name})" for name in values)
    limit, place = bench.tool("server_limit"), [f"port={bench.port}", f"keyspace={bench.keyspace}"]
    reads = [f"table={shape.name}", f"key={shape.key[0]}", f"columns={selection}", "in_flight=4", "ranges=32"]
    writes = [f"table={TARGET}", f"file={data.path('parquet')}", "own_times=true"]
    measured = bench.compare(
        [
            load.contender(
                bench, data, COPY, [bench.headrace, "copy", bench.url(shape.name), bench.url(TARGET)], TARGET
            ),
            Contender(READS, [limit, "scan", *place, *reads], self_timed=True),
            load.contender(bench, data, WRITES, [limit, "load", *place, *writes], TARGET, self_timed=True),
        ]
    )
    ours, title = measured[COPY].seconds, f"copy, {shape.title}"
    bench.report.measurements(title, data.rows, measured)
    # One node does both halves, so the times add up.
    share = 100 * (measured[READS].seconds + measured[WRITES].seconds) / ours
    bench.report.result(f"{title}: of the server's limit", share, "%", at_least=80)


def diff(bench: Bench, data: Dataset) -> None:
    urls = [bench.url(data.shape.name), bench.url(TARGET)]
    unloads = in_turn(*([str(bench.headrace), "unload", url, "rows.csv"] for url in urls))
    measured = bench.compare([Contender(DIFF, [bench.headrace, "diff", *urls]), Contender(UNLOADS, unloads)])
    title = f"diff, {data.shape.title}"
    bench.report.measurements(title, data.rows, measured)
    bench.report.result(
        f"{title}: its time over that of two unloads",
        measured[DIFF].seconds / measured[UNLOADS].seconds,
        "x",
        at_most=1.2,
    )
