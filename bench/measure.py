"""Measures commands, alone and against each other."""

import json
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | int | Path]


@dataclass(frozen=True)
class Measurement:
    seconds: float
    cpu_seconds: float
    peak_bytes: float
    output: str = ""  # What the command wrote to stdout.

    @property
    def peak_mib(self) -> float:
        return self.peak_bytes / 2**20

    def then(self, later: "Measurement") -> "Measurement":
        """Both, one after the other."""
        peak = max(self.peak_bytes, later.peak_bytes)
        return Measurement(self.seconds + later.seconds, self.cpu_seconds + later.cpu_seconds, peak)


@dataclass(frozen=True)
class Contender:
    name: str
    command: Command
    before: Callable[[], object] | None = None  # Runs before each run, untimed.
    verify: Callable[[Measurement], object] | None = None  # Runs after each run, untimed. Raises if the rows are wrong.
    self_timed: bool = False  # Its last line of output is the seconds that count, which leaves its preparation out.
    slow: bool = False  # It has no warm-up run. Of several slow ones, only the fastest goes on after the first round.


def measure(command: Command, cwd: Path | None = None) -> Measurement:
    """Runs a command to its end. Raises if it fails."""
    words = [str(word) for word in command]
    with tempfile.NamedTemporaryFile("r") as result:
        probe = [sys.executable, "-I", str(Path(__file__).with_name("probe.py")), result.name]
        done = subprocess.run(probe + words, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        if done.returncode != 0:
            raise RuntimeError(f"{shlex.join(words)} ended with status {done.returncode}:\n{done.stderr[-2000:]}")
        return Measurement(**json.load(result), output=done.stdout)


def compare(contenders: Sequence[Contender], repeats: int, warm_up: bool, cwd: Path) -> dict[str, Measurement]:
    """Each contender's medians. The order turns round each round, so that a drifting server favours nobody."""
    for contender in contenders:
        if warm_up and not contender.slow:
            _run(contender, cwd)
    runs = {contender.name: [_run(contender, cwd)] for contender in contenders}
    beaten = sorted((each for each in contenders if each.slow), key=lambda each: runs[each.name][0].seconds)[1:]
    entrants = [contender for contender in contenders if contender not in beaten]
    for _ in range(1, repeats):
        entrants.reverse()
        for contender in entrants:
            runs[contender.name].append(_run(contender, cwd))
    return {name: _median(measurements) for name, measurements in runs.items()}


def _run(contender: Contender, cwd: Path) -> Measurement:
    if contender.before:
        contender.before()
    measured = measure(contender.command, cwd)
    if contender.self_timed:
        seconds = float(measured.output.splitlines()[-1])
        measured = Measurement(seconds, measured.cpu_seconds, measured.peak_bytes, measured.output)
    print(f"  {contender.name}: {measured.seconds:.2f} s, {measured.cpu_seconds:.2f} s of CPU", file=sys.stderr)
    if contender.verify:
        contender.verify(measured)
    return measured


def _median(runs: Sequence[Measurement]) -> Measurement:
    return Measurement(
        seconds=statistics.median(run.seconds for run in runs),
        cpu_seconds=statistics.median(run.cpu_seconds for run in runs),
        peak_bytes=statistics.median(run.peak_bytes for run in runs),
        output=runs[-1].output,
    )
