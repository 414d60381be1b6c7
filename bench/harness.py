"""What a suite works with: the programs, a node, a keyspace and a folder of its own, data, and the report."""

import os
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from cassandra import ConsistencyLevel
from cassandra.cluster import EXEC_PROFILE_DEFAULT, Cluster, ExecutionProfile
from cassandra_sandbox import free_port

from bench import measure
from bench.data import Dataset, Shape
from bench.measure import Command, Contender, Measurement
from bench.report import Report

ROOT = Path(__file__).resolve().parent.parent
HOST = "127.0.0.1"
SANDBOX_PORT = 9042


class Bench:
    """The node starts when a suite first needs it, and stops at the end unless it was up before."""

    scratch: Path  # Emptied after each suite. Commands run in it.

    def __init__(self, report: Report, scale: float, repeats: int, port: int, name: str = "default") -> None:
        self.report = report
        self.scale = scale
        self.repeats = repeats
        self.port = port
        self.name = name  # The sandbox's.
        self.headrace = self.tool("headrace")
        self._run_cleanup = ExitStack()
        self._suite_cleanup = ExitStack()
        self._keyspace: str | None = None
        self._suite = ""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._run_cleanup.close()

    @contextmanager
    def suite(self, name: str) -> Iterator[None]:
        with self._suite_cleanup:
            self._suite = name
            self._keyspace = None
            self.scratch = Path(self._suite_cleanup.enter_context(tempfile.TemporaryDirectory(prefix="headrace-")))
            os.environ["HEADRACE_HOME"] = str(self.scratch / "home")
            yield

    @contextmanager
    def own_cluster(self, *flags: str) -> Iterator["Bench"]:
        """The same suite on nodes of its own, which `sandbox up` starts with these flags."""
        other = Bench(self.report, self.scale, self.repeats, free_port(), f"bench-{os.getpid()}")
        other.sandbox("up", "--port", str(other.port), *flags)
        try:
            with other, other.suite(self._suite):
                yield other
        finally:
            other.sandbox("down")

    def rows(self, at_full_scale: int) -> int:
        return max(1, round(at_full_scale * self.scale))

    def dataset(self, shape: Shape, rows: int) -> Dataset:
        return Dataset(shape, rows)

    def tool(self, name: str) -> Path:
        return ROOT / "build" / "bin" / name

    def run(self, command: Command) -> Measurement:
        """Runs a command once. Raises if it fails."""
        return measure.measure(command, self.scratch)

    def compare(
        self, contenders: Sequence[Contender], warm_up: bool = True, repeats: int = 0
    ) -> dict[str, Measurement]:
        return measure.compare(contenders, repeats or self.repeats, warm_up, self.scratch)

    @cached_property
    def session(self) -> Any:
        """The Python driver's."""
        if not self._node_is_up() and self.port == SANDBOX_PORT:
            self._run_cleanup.callback(self.sandbox, "down")
            self.sandbox("up")
        profile = ExecutionProfile(consistency_level=ConsistencyLevel.LOCAL_QUORUM, request_timeout=120)
        cluster = Cluster([HOST], self.port, execution_profiles={EXEC_PROFILE_DEFAULT: profile})
        self._run_cleanup.callback(cluster.shutdown)
        return cluster.connect()

    @property
    def keyspace(self) -> str:
        """Made on first use, and dropped after the suite."""
        if self._keyspace is None:
            self._keyspace = f"bench_{self._suite}_{os.getpid()}"
            replication = {"class": "SimpleStrategy", "replication_factor": len(self.session.hosts)}
            self.session.execute(f"CREATE KEYSPACE {self._keyspace} WITH replication = {replication}")
            self._suite_cleanup.callback(self.session.execute, f"DROP KEYSPACE {self._keyspace}")
        return self._keyspace

    def url(self, table: str = "", port: int | None = None) -> str:
        return f"cassandra://{HOST}:{port or self.port}/{self.keyspace}/{table}".removesuffix("/")

    def create_table(self, shape: Shape, table: str) -> None:
        for definition in shape.user_types:
            self.session.execute(f"CREATE TYPE IF NOT EXISTS {self.keyspace}.{definition}")
        self.session.execute(shape.create_table(f"{self.keyspace}.{table}"))

    def truncate(self, table: str) -> None:
        self.session.execute(f"TRUNCATE {self.keyspace}.{table}")

    def check_table(self, dataset: Dataset, table: str) -> None:
        """Raises unless the table holds exactly these rows."""
        path = self.scratch / (
            "check.csv" if any(column.reading for column in dataset.shape.columns) else "check.parquet"
        )
        self.run([self.headrace, "unload", self.url(table), path])
        dataset.check_file(path)
        path.unlink()

    def cqlsh(self, statement: str) -> Command:
        """The command that runs a statement in the suite's keyspace, at Headrace's default consistency."""
        script = f"CONSISTENCY LOCAL_QUORUM; {statement}"
        return [self._cqlsh, HOST, self.port, "--keyspace", self.keyspace, "--execute", script]

    def sandbox(self, *arguments: str) -> str:
        command: list[str | Path] = [ROOT / "scripts" / "sandbox", "--name", self.name, *arguments]
        return subprocess.check_output(command, text=True)

    def nodetool(self, *arguments: str) -> None:
        self.sandbox("nodetool", *arguments)

    @cached_property
    def _cqlsh(self) -> Path:
        script = ROOT / "scripts" / "cqlsh"
        subprocess.run([script, "--version"], check=True, stdout=subprocess.DEVNULL)  # Installs it, untimed.
        return script

    def _node_is_up(self) -> bool:
        with socket.socket() as probe:
            return probe.connect_ex((HOST, self.port)) == 0
