"""DSBulk as a peer: the real program from Maven Central, at Headrace's default consistency."""

from cassandra_sandbox.cache import environment
from cassandra_sandbox.distribution import maven_jars

from bench.harness import HOST, Bench
from bench.measure import Command

VERSION = "1.11.0"


def tuned(verb: str, columns: int) -> list[str]:
    """Its own advice: batches by replica set, as large as the server takes, and more queries in flight."""
    if verb == "unload":
        return ["--schema.splits", "32", "--engine.maxConcurrentQueries", "8"]
    rows = min(32, 1600 // columns)  # The server counts some 20 bytes more for each cell than DSBulk does.
    batches = [
        "--batch.mode",
        "REPLICA_SET",
        "--batch.maxSizeInBytes",
        "20000",
        "--batch.maxBatchStatements",
        str(rows),
    ]
    return [*batches, "--engine.maxConcurrentQueries", "64"]


def command(bench: Bench, verb: str, table: str, path: object, *flags: str, port: int | None = None) -> Command:
    """`path` is a CSV file or a folder of them to load, or the folder to unload into."""
    [jar] = maven_jars("com.datastax.oss", "dsbulk-distribution", VERSION).glob("dsbulk*")
    java: Command = [environment() / "lib/jvm/bin/java", "-Dfile.encoding=UTF-8", "-jar", jar, verb]
    place: Command = ["-h", HOST, "-port", port or bench.port, "-k", bench.keyspace, "-t", table, "-url", str(path)]
    forms = ["--connector.csv.maxCharsPerColumn", "-1", "--connector.csv.escape", r'"\""', "--codec.binary", "HEX"]
    return [*java, *place, "-cl", "LOCAL_QUORUM", "-logDir", bench.scratch / "logs", *forms, *flags]
