"""Large rows, broken scans, and servers with unusual settings."""

import os
import random
import signal
from pathlib import Path

import pytest
from support.database import private_database
from support.program import wait_for

OFTEN = {"HEADRACE_CHECKPOINT_INTERVAL": "20ms"}


@pytest.mark.release_build
def test_large_rows_are_not_read_far_ahead(headrace, cassandra):
    table = cassandra.table("id int PRIMARY KEY, body text")
    body = random.Random(1).randbytes(1 << 19).hex()
    for i in range(200):  # Several at once fill the driver's socket, which it takes for an overload.
        table.insert("id, body", [(i, body)])
    reader, writer = os.pipe()
    running = headrace.spawn("unload", table.url, "-", "--no-header", stdout=writer)
    os.close(writer)
    with open(reader) as lines:
        ids = [int(next(lines).removesuffix(f",{body}\n")) for _ in range(190)]
        status = Path(f"/proc/{running.process.pid}/status").read_text()
        ids += [int(line.removesuffix(f",{body}\n")) for line in lines]
    running.wait(0)
    assert sorted(ids) == list(range(200))
    assert int(status.split("VmHWM:")[1].split()[0]) < 200 * 1024


@pytest.fixture(scope="module")
def series(cassandra):
    table = cassandra.table("id int, at int, PRIMARY KEY (id, at)")
    table.insert("id, at", [(i % 30, i) for i in range(3000)])
    return table


def bytes_written(folder):
    return sum(path.stat().st_size for path in folder.iterdir())


@pytest.mark.parametrize("stop", ["kill", "interrupt"])
def test_a_resumed_unload_gives_each_row_once(headrace, series, stop):
    command = ["unload", series.url, "out.csv", "--no-header"]
    for flags, enough in (([], 3000), (["--resume"], 9000)):
        running = headrace.spawn(*command, *flags, "--page-size", 1, "--concurrency", 2, env=OFTEN)
        wait_for(lambda: bytes_written(headrace.cwd) > enough)  # noqa: B023
        getattr(running, stop)()
        assert running.wait().status in (130, -9)
        assert not (headrace.cwd / "out.csv").exists()
    report = headrace(*command, "--resume").report
    assert 0 < report["steps"]["read"]["rows_out"] < 3000
    assert sorted((headrace.cwd / "out.csv").read_text().split()) == sorted(f"{i % 30},{i}" for i in range(3000))


def test_a_scan_that_breaks_never_looks_complete(headrace, cassandra):
    columns = "id int, at int, PRIMARY KEY (id, at)"
    table = cassandra.table(columns)
    table.insert("id, at", [(1, at) for at in range(5000)])
    command = ["unload", table.url, "out.csv", "--page-size", 1]
    running = headrace.spawn(*command, env=OFTEN)
    wait_for(lambda: bytes_written(headrace.cwd) > 100)
    os.kill(running.process.pid, signal.SIGSTOP)
    cassandra.execute(f"DROP TABLE {table}")
    os.kill(running.process.pid, signal.SIGCONT)
    assert f"cannot read {table}" in running.wait(3).stderr
    assert not (headrace.cwd / "out.csv").exists()

    cassandra.execute(f"CREATE TABLE {table} ({columns})")
    assert "made anew" in headrace(*command, "--resume", status=2).stderr


@pytest.fixture(scope="module")
def unusual():
    """A node with another partitioner and a guardrail on the size of pages."""
    yaml = {"partitioner": "org.apache.cassandra.dht.RandomPartitioner", "num_tokens": 1, "initial_token": "0"}
    with private_database(yaml=yaml | {"page_size_fail_threshold": 100}) as database:
        yield database


def test_another_partitioner_and_a_page_size_guardrail(headrace, unusual):
    table = unusual.table("id int PRIMARY KEY")
    table.insert("id", [(i,) for i in range(1000)])
    shares = [headrace("unload", table.url, "-", "--no-header", "--player", f"{i}/2").stdout.split() for i in range(2)]
    assert sorted(map(int, shares[0] + shares[1])) == list(range(1000))
    assert "RandomPartitioner" in headrace("count", table.url, "--token-range", "1:2", status=2).stderr
