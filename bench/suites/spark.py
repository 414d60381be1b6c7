"""Parquet to a table and back on Spark, against the Spark Cassandra Connector, and what splitting a job costs."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

from cassandra_sandbox.distribution import maven_jars

from bench.data import ORDERS, READINGS, Dataset, cache_folder
from bench.harness import ROOT, Bench
from bench.measure import Command, Contender
from bench.suites import load

CONNECTOR = "Spark Cassandra Connector"
WAYS = {"headrace.spark.run": "job", 'format("headrace")': "source", CONNECTOR: "connector"}


def run(bench: Bench) -> None:
    for shape in (ORDERS, READINGS):
        bench.create_table(shape, shape.name)
    against_the_connector(bench, bench.dataset(ORDERS, bench.rows(500_000)))
    splitting(bench, bench.dataset(READINGS, bench.rows(1_000_000)))


def spark_for_the_connector() -> Path:
    """The connector has no release for Spark 4."""
    folder = cache_folder() / "spark-3.5"
    if not folder.exists():
        partial = folder.with_name("spark-partial")
        install = ["-m", "pip", "install", "--quiet", "--upgrade", "--target", str(partial), "pyspark==3.5.*"]
        subprocess.run([sys.executable, *install], check=True)
        partial.rename(folder)
    return folder


def on_spark(bench: Bench, way: str, verb: str, table: str, path: Path) -> Command:
    variables, jar = [f"JAVA_HOME={sys.prefix}/lib/jvm", "SPARK_LOCAL_IP=127.0.0.1"], []
    if way == "connector":
        spark = spark_for_the_connector()
        variables += [f"PYTHONPATH={spark}", f"SPARK_HOME={spark}/pyspark"]
        jars = maven_jars("com.datastax.spark", "spark-cassandra-connector-assembly_2.12", "3.5.1")
        jar = list(jars.glob("spark-cassandra-connector-assembly*"))
    return [
        "env",
        *variables,
        sys.executable,
        ROOT / "bench/peers/on_spark.py",
        way,
        verb,
        bench.url(table),
        path,
        *jar,
    ]


def against_the_connector(bench: Bench, data: Dataset) -> None:
    table, folder = data.shape.name, bench.scratch / "unloaded"
    parts = data.parts("parquet")
    loads = [
        load.contender(bench, data, name, on_spark(bench, way, "load", table, parts), self_timed=True)
        for name, way in WAYS.items()
    ]
    unloads = [
        Contender(
            name,
            on_spark(bench, way, "unload", table, folder),
            before=lambda: shutil.rmtree(folder, ignore_errors=True),
            verify=lambda _: data.check_file(folder / "*.parquet"),
            self_timed=True,
        )
        for name, way in WAYS.items()
    ]
    for title, contenders in (("load on Spark", loads), ("unload on Spark", unloads)):
        measured = bench.compare(contenders, warm_up=False)
        bench.report.measurements(title, data.rows, measured)
        peer = measured.pop(CONNECTOR).seconds
        for name, ours in measured.items():
            bench.report.result(f"{title}, {name}: against the connector", peer / ours.seconds, "x", at_least=2)
        bench.nodetool("flush", bench.keyspace)


def splitting(bench: Bench, data: Dataset) -> None:
    """All the players run at once on this machine, so any extra time is what splitting costs."""
    url, folder = bench.url(data.shape.name), bench.scratch / "shares"

    def players(count: int, *words: str | Path) -> Command:
        command = shlex.join(map(str, [bench.headrace, *words]))
        return ["sh", "-c", f"seq 0 {count - 1} | xargs -P {count} -I @ {command} --player @/{count}"]

    def unload(count: int) -> Contender:
        return Contender(
            f"players: {count}",
            players(count, "unload", url, f"{folder}/"),
            before=lambda: shutil.rmtree(folder, ignore_errors=True),
            verify=lambda _: data.check_file(folder / "*.csv"),
        )

    counts = (1, 2, 8)
    loads = [load.contender(bench, data, f"players: {n}", players(n, "load", data.parts("csv"), url)) for n in counts]
    bench.report.measurements("a split load", data.rows, bench.compare(loads))
    bench.nodetool("flush", bench.keyspace)
    bench.report.measurements("a split unload", data.rows, bench.compare([unload(n) for n in counts]))
