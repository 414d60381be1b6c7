"""One run of the program."""

import ctypes
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import weakref
from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

Report = dict[str, Any]


class HeadraceError(Exception):
    """A run that did not succeed. `diagnostics` are the report's errors, each with at least a `message`."""

    def __init__(self, message: str, report: Report | None = None) -> None:
        super().__init__(message)
        self.report = report or {}
        self.diagnostics: list[dict[str, Any]] = self.report.get("errors", [])


class RejectedRows(HeadraceError):
    """The run is done, but for the rows in `files`."""

    @property
    def files(self) -> list[Path]:
        return [Path(name) for name in self.report["reject_files"]]


def text_of(value: Any) -> str:
    if isinstance(value, timedelta):
        return f"{value // timedelta(milliseconds=1)}ms"
    return (
        json.dumps(value, default=str, ensure_ascii=False)
        if isinstance(value, bool | list | tuple | dict)
        else str(value)
    )


def job_words(job: str | os.PathLike[str], params: Mapping[str, Any] | None, options: dict[str, Any]) -> list[str]:
    """The arguments of `run`, with its repeated flags. Takes `set` out of `options`."""
    assignments = {"param": params or {}, "set": options.pop("set", {})}
    given = [(flag, *pair) for flag, each in assignments.items() for pair in each.items()]
    words = [f"--{flag}={name}={text_of(value)}" for flag, name, value in given if value is not None]
    return [os.path.abspath(job), *words]


def _end_with_parent() -> None:
    set_parent_death_signal = 1
    ctypes.CDLL(None).prctl(set_parent_death_signal, signal.SIGKILL)


def _without_passwords(url: str) -> tuple[str, dict[str, str]]:
    """A password may hold any character unescaped, so it runs to the last `@` before the options."""
    address, *query = re.split(r"\?(?=[a-z_-]+=)", url, maxsplit=1)
    passwords, others = {}, []
    if login := re.fullmatch(r"(\w+://[^:/]*):(.*)(@[^@]*)", address, re.DOTALL):
        address, passwords["password"] = login[1] + login[3], unquote(login[2])
    for option in re.split(r"&(?=[a-z_-]+=)", query[0]) if query else []:
        name, _, value = option.partition("=")
        if name.endswith("password"):
            passwords[name.replace("-", "_")] = unquote(value)
        else:
            others.append(option)
    return address + ("?" if others else "") + "&".join(others), passwords


class Process:
    """With a `url`, rows travel through stdout if it comes first, and else through stdin.

    The process is killed if it is let go before `finish`, so that a stream that was cut short is never taken for whole.
    One `in_task` also ends when this thread is killed, so that a new attempt can take over. That takes a fork, which on
    Spark's driver would close the other threads' links to the JVM.
    """

    def __init__(
        self,
        command: str,
        words: list[str],
        options: Mapping[str, Any],
        url: str | None = None,
        url_first: bool = False,
        home: Path | None = None,
        in_task: bool = False,
    ) -> None:
        program = shutil.which("headrace")
        if program is None:
            raise HeadraceError("the headrace program is not on PATH")
        options, environment = dict(options), dict(os.environ)
        if home is not None:
            environment["HEADRACE_HOME"] = str(home)
        if url is not None:
            # Every user of the machine can read a process's arguments, so passwords go by its environment.
            url, passwords = _without_passwords(url)
            words = [url, *words] if url_first else [*words, url]
            options.update(passwords)
        for name in [name for name in options if name.endswith("password") and options[name] is not None]:
            environment[f"HEADRACE_{name.upper()}"] = str(options.pop(name))

        self._folder = Path(tempfile.mkdtemp(prefix="headrace-"))
        flags = [f"--{name.replace('_', '-')}={text_of(value)}" for name, value in options.items() if value is not None]
        with (self._folder / "messages").open("wb") as messages:
            self._process = subprocess.Popen(
                [program, command, *words, *flags, "--quiet", f"--report={self._folder / 'report'}"],
                stdin=subprocess.PIPE if url is not None and not url_first else subprocess.DEVNULL,
                stdout=subprocess.PIPE if url_first else None,
                stderr=messages,
                env=environment,
                preexec_fn=_end_with_parent if in_task else None,
            )
        self.close = weakref.finalize(self, _release, self._process, self._folder)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def stdin(self) -> IO[bytes] | None:
        return self._process.stdin

    @property
    def stdout(self) -> IO[bytes] | None:
        return self._process.stdout

    def finish(self) -> Report:
        """Waits for the end. Raises unless all went well."""
        with self:
            self._process.communicate()
            status, path = self._process.returncode, self._folder / "report"
            report: Report = json.loads(path.read_bytes() or b"{}") if path.exists() else {}
            if status == 0 or (status == 1 and not report["unclaimed_rejects"]):
                return report
            message = (self._folder / "messages").read_text(errors="replace").strip() or f"exit status {status}"
            raise (RejectedRows if status == 1 else HeadraceError)(message, report)


def _release(process: "subprocess.Popen[bytes]", folder: Path) -> None:
    process.kill()
    process.wait()
    for pipe in filter(None, (process.stdin, process.stdout)):
        with suppress(OSError):
            pipe.close()
    shutil.rmtree(folder, ignore_errors=True)
