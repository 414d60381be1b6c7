import datetime
import os
import shutil
import subprocess
import sys
import uuid
from decimal import Decimal

import headrace as library
import pandas
import polars
import psutil
import pyarrow
import pytest
from support.program import BINARY, ROOT
from support.proxy import FaultProxy, forge, reads

ID = uuid.UUID(int=7)
MOMENT = datetime.datetime(2027, 1, 2, 3, 4, 5, 678000)


@pytest.fixture(autouse=True)
def program_on_path(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", f"{BINARY.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HEADRACE_HOME", str(tmp_path / "home"))


@pytest.fixture(scope="module")
def shared_table(cassandra):
    return cassandra.table("n int PRIMARY KEY, id uuid, at timestamp, total decimal, tags list<text>")


@pytest.fixture
def table(cassandra, shared_table):
    cassandra.execute(f"TRUNCATE {shared_table}")
    return shared_table


COLUMNS = {
    "n": [1, 2],
    "id": [str(ID), None],
    "at": [MOMENT, None],
    "total": [Decimal("7.50"), None],
    "tags": [["a"], None],
}


@pytest.mark.parametrize(
    "data",
    [
        pandas.DataFrame(COLUMNS, index=[5, 3]),
        pandas.DataFrame(COLUMNS).set_index("n"),
        polars.DataFrame(COLUMNS),
        pyarrow.table(COLUMNS).to_reader(1),
    ],
    ids=["pandas", "pandas with an index", "polars", "a stream"],
)
def test_frames_and_streams_are_written(table, data):
    assert library.write(data, table.url, ttl=datetime.timedelta(hours=2))["steps"]["write"]["rows_out"] == 2
    assert sorted(table.rows("n, id, at, total, tags")) == [(1, ID, MOMENT, Decimal("7.50"), ["a"]), (2, *[None] * 4)]
    assert 7000 < table.rows("ttl(id)", "n = 1")[0][0] <= 7200


def test_a_table_is_read_as_a_stream(table):
    table.insert("n, id, total", [(i, ID, Decimal("7.50")) for i in range(100)])
    batches = list(library.read(table.url, columns=["n", "id", "total"], page_size=7))
    assert len(batches) > 1
    rows = sorted(pyarrow.Table.from_batches(batches).to_pylist(), key=lambda row: row["n"])
    assert rows == [{"n": i, "id": ID, "total": "7.50"} for i in range(100)]
    assert library.read(table.url, where="n = -1").read_pandas().shape == (0, 5)


def test_failures_and_rejected_rows_raise_with_their_diagnostics(table):
    with pytest.raises(library.HeadraceError, match="did you mean") as caught:
        library.read(table.url, columns=["totl"])
    assert caught.value.diagnostics[0]["option"] == "columns"
    with pytest.raises(library.HeadraceError, match="other"):
        library.write(pyarrow.table({"n": range(10**6), "other": range(10**6)}), table.url)
    with pytest.raises(library.RejectedRows, match="not a valid int") as rejected:
        library.write(pyarrow.table({"n": ["1", "x"]}), table.url)
    assert "x" in rejected.value.files[0].read_text()
    assert table.rows("n") == [(1,)]


def test_a_scan_that_breaks_raises(cassandra, table):
    table.insert("n", [(i,) for i in range(100)])
    with FaultProxy(cassandra) as proxy, pytest.raises(library.HeadraceError, match="permission"):
        proxy.rule(reads, forge("unauthorized"), times=None, after=8)
        library.read(proxy.url(table), page_size=3).read_all()


@pytest.mark.parametrize(
    ("login", "query"), [("someone:hunter2@", ""), ("u:p@s/hunter2@", ""), ("", "?password=hunter2")]
)
def test_a_reader_that_is_let_go_ends_its_process_which_shows_no_password(table, login, query):
    table.insert("n, tags", [(i, ["x" * 1000]) for i in range(500)])
    before = set(psutil.Process().children())
    reader = library.read(table.url.replace("://", f"://{login}") + query)
    [process] = set(psutil.Process().children()) - before
    assert "hunter2" not in " ".join(process.cmdline())
    del reader
    assert not process.is_running()


def test_a_job_runs_with_parameters(tmp_path):
    job = tmp_path / "job.yaml"
    job.write_text(
        "params: {all: []}\nsteps:\n  each: {type: loop, list: '${all}'}\n"
        "  rows: {type: fixed_input, values: {a: 1}, iterate: each}\n"
    )
    assert library.run(job, params={"all": ["a,b", "c"]}, set={"rows.rows": 5})["steps"]["rows"]["rows_out"] == 10
    assert library.run(job, params={"all": ["a"]}, set={"rows.rows": None})["steps"]["rows"]["rows_out"] == 1


def test_the_package_installs_with_its_types(tmp_path):
    source = shutil.copytree(ROOT / "python", tmp_path / "source")
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--target", tmp_path / "site"]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    assert (tmp_path / "site/headrace/py.typed").exists()
