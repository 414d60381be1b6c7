"""The same load and unload from the command line, from a job file and from Python, each as a whole process."""

import sys

from bench.data import READINGS, Dataset
from bench.harness import Bench
from bench.measure import Command, Contender
from bench.suites import load

COMMAND_LINE, JOB_FILE, PYTHON = "command line", "job file", "Python"
IN_PYTHON = {
    "load": "headrace.write(pyarrow.csv.open_csv(sys.argv[1]), sys.argv[2])",
    "unload": "pyarrow.parquet.write_table(headrace.read(sys.argv[1]).read_all(), sys.argv[2])",
}


def run(bench: Bench) -> None:
    bench.create_table(READINGS, READINGS.name)
    for rows in (1000, bench.rows(1_000_000)):
        compare(bench, bench.dataset(READINGS, rows))


def ways(bench: Bench, verb: str, source: object, target: object) -> dict[str, Command]:
    command: Command = [bench.headrace, verb, str(source), str(target)]
    job = bench.scratch / f"{verb}.yaml"
    job.write_text(bench.run([*command, "--print-job"]).output)
    script = f"import sys, headrace, pyarrow.csv, pyarrow.parquet; {IN_PYTHON[verb]}"
    return {
        COMMAND_LINE: command,
        JOB_FILE: [bench.headrace, "run", job],
        PYTHON: [sys.executable, "-c", script, str(source), str(target)],
    }


def compare(bench: Bench, data: Dataset) -> None:
    url, unloaded = bench.url(data.shape.name), bench.scratch / "rows.parquet"
    loads = [load.contender(bench, data, *way) for way in ways(bench, "load", data.path(), url).items()]
    bench.report.measurements("load", data.rows, bench.compare(loads))
    unloads = [
        Contender(name, command, lambda: unloaded.unlink(missing_ok=True), lambda _: data.check_file(unloaded))
        for name, command in ways(bench, "unload", url, unloaded).items()
    ]
    bench.report.measurements("unload", data.rows, bench.compare(unloads))
