"""A load, an unload and a copy as whole processes, beside DSBulk at its defaults and tuned, and the server's limit."""

import shutil
from dataclasses import dataclass, field

from bench import dsbulk
from bench.data import Dataset
from bench.harness import Bench
from bench.measure import Command, Contender, Measurement
from bench.suites import load as load_suite
from bench.suites import unload as unload_suite

HEADRACE, LIMIT = "headrace", load_suite.LIMIT
DEFAULTS, TUNED = "DSBulk", "DSBulk, tuned"
TARGET = "target"


@dataclass
class Race:
    bench: Bench
    data: Dataset
    title: str
    ending: str = "csv"  # DSBulk reads no Parquet, so for that it gets CSV.
    load_times: float = 2  # How many times as fast as DSBulk the load is to be, and the others.
    other_times: float = 2
    with_limit: bool = False
    peers: tuple[str, ...] = (DEFAULTS, TUNED)
    port: int | None = None  # Of a link to the node.
    url_options: str = ""
    peer_flags: list[str] = field(default_factory=list)

    def run(self) -> None:
        bench = self.bench
        for table in (self._table, TARGET):
            bench.create_table(self.data.shape, table)
        load = self._judge("load", bench.compare(self._loads()), self.load_times)
        bench.nodetool("flush", bench.keyspace, self._table)
        unload = self._judge("unload", bench.compare(self._unloads()), self.other_times)
        if self.ending == "csv":  # A copy has no file, so other formats would only repeat it.
            # DSBulk copies by unloading and loading again.
            copies = {**bench.compare([self._copy()]), "DSBulk's best unload and load": unload.then(load)}
            self._judge("copy", copies, self.other_times)
        for table in (self._table, TARGET):
            bench.session.execute(f"DROP TABLE {bench.keyspace}.{table}")

    @property
    def _table(self) -> str:
        return self.data.shape.name

    @property
    def _peer_ending(self) -> str:
        return "csv" if self.ending == "parquet" else self.ending

    def _url(self, table: str) -> str:
        return self.bench.url(table, self.port) + self.url_options

    def _peer(self, name: str, verb: str, path: object) -> Command:
        flags = self.peer_flags + (dsbulk.tuned(verb, len(self.data.shape.columns)) if name == TUNED else [])
        flags += ["-c", "json"] if self.ending == "jsonl" else []
        return dsbulk.command(self.bench, verb, self._table, path, *flags, port=self.port)

    def _loads(self) -> list[Contender]:
        bench, data = self.bench, self.data
        ours: Command = [bench.headrace, "load", data.path(self.ending), self._url(self._table)]
        contenders = [load_suite.contender(bench, data, HEADRACE, ours)]
        for name in self.peers:
            files = data.parts(self._peer_ending) if name == TUNED else data.path(self._peer_ending)
            contenders.append(load_suite.contender(bench, data, name, self._peer(name, "load", files), slow=True))
        return contenders + ([load_suite.limit(bench, data)] if self.with_limit else [])

    def _unloads(self) -> list[Contender]:
        bench, folder = self.bench, self.bench.scratch / "unloaded"

        def empty() -> None:
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()

        def contender(name: str, command: Command, ending: str) -> Contender:
            files = folder / f"*.{ending.replace('jsonl', 'json*')}"
            return Contender(name, command, empty, lambda _: self.data.check_file(files, ending), slow=name != HEADRACE)

        ours: Command = [bench.headrace, "unload", self._url(self._table), folder / f"rows.{self.ending}"]
        contenders = [contender(HEADRACE, ours, self.ending)]
        contenders += [contender(name, self._peer(name, "unload", folder), self._peer_ending) for name in self.peers]
        return contenders + ([unload_suite.limit(bench, self.data)] if self.with_limit else [])

    def _copy(self) -> Contender:
        command: Command = [self.bench.headrace, "copy", self._url(self._table), self._url(TARGET)]
        return load_suite.contender(self.bench, self.data, HEADRACE, command, table=TARGET, slow=True)

    def _judge(self, verb: str, measured: dict[str, Measurement], times: float) -> Measurement:
        """Returns the best peer's figures."""
        title, result = f"{verb}, {self.title}", self.bench.report.result
        self.bench.report.measurements(title, self.data.rows, measured)
        ours, limit = measured.pop(HEADRACE), measured.pop(LIMIT, None)
        best = min(measured.values(), key=lambda peer: peer.seconds)
        result(f"{title}: speed", best.seconds / ours.seconds, "x", at_least=times)
        result(f"{title}: CPU", 100 * ours.cpu_seconds / best.cpu_seconds, "%", at_most=10)
        result(f"{title}: memory", 100 * ours.peak_bytes / best.peak_bytes, "%", at_most=25)
        if limit:
            result(f"{title}: of the server's limit", 100 * limit.seconds / ours.seconds, "%", at_least=90)
        return best
