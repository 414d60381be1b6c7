import bz2
import gzip
import json
import os
import random
import resource

import lz4.frame
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.files import conversion, csv_rows
from support.program import wait_for

AWKWARD = [None, "", " ", "\\N", "NULL", "a,b", "a;b", "a|b", "x\ty", 'say "hi"', '"', "two\r\nlines", "\\",
           "\\\\", "D:\\new", "a\\,b", "#x", "=1+1", "'=x", "'", "-5", "é😀", "\x00", "sep=;"]  # fmt: skip


def numbered(count):
    return [{"id": str(number), "text": f"row {number}"} for number in range(count)]


def test_quotes_only_where_they_are_needed(files):
    rows = [{"a": "plain text", "b": ""}, {"a": None, "b": 'x,"y"'}, {"a": None, "b": None}]
    assert files.write(rows) == b'a,b\nplain text,""\n,"x,""y"""\n\\N,\n'


@pytest.mark.parametrize("columns", [1, 3])
@pytest.mark.parametrize(
    "options",
    [{}, {"separator": "tab"}, {"null_text": "NULL"}, {"comment": "#"}, {"escape": "\\"}, {"quote": "'"},
     {"dialect": "excel"}, {"encoding": "utf-16"}, {"format": "json"}, {"format": "parquet"}, {"format": "arrow"}],
    ids=str,
)  # fmt: skip
def test_what_is_written_reads_back(files, options, columns):
    chance = random.Random(columns)
    rows = [{f"c{i}": value for i in range(columns)} for value in AWKWARD]
    rows += [{f"c{i}": chance.choice(AWKWARD) for i in range(columns)} for _ in range(200)]
    files.write(rows, **options)
    assert files.read_path("out.csv", **options).rows == rows


@pytest.mark.parametrize("dialect", ["cqlsh", "dsbulk"])
def test_other_tools_dialects_read_back(files, dialect):
    rows = [{"id": "1", "text": value} for value in AWKWARD]
    files.write(rows, dialect=dialect)
    assert files.read_path("out.csv", dialect=dialect).rows == rows


def test_excel_gets_a_mark_and_no_formulas(files):
    rows = [{"=name": value} for value in ["=1+1", "+x", "-2+3", "@SUM(A1)", "-1.5", "a=b"]]
    assert (
        files.write(rows, dialect="excel").decode()
        == "\ufeff'=name\r\n'=1+1\r\n'+x\r\n'-2+3\r\n'@SUM(A1)\r\n-1.5\r\na=b\r\n"
    )


def test_json_is_an_array_and_jsonl_is_lines(files):
    rows = numbered(30_000)
    assert json.loads(files.write(rows, "out.json")) == rows
    assert files.write(rows[:1], "out.jsonl") == b'{"id":"0","text":"row 0"}\n'


@pytest.mark.parametrize("ending", ["csv", "json", "jsonl", "parquet", "arrow", "csv.gz", "jsonl.zst"])
def test_no_rows_still_make_a_valid_file(files, ending):
    files.headrace.write("in.csv", "a,b\n")
    files.convert("in.csv", f"out.{ending}")
    assert files.read_path(f"out.{ending}").rows == []


@pytest.mark.parametrize(
    ("ending", "opener"),
    [("gz", gzip.open), ("bz2", bz2.open), ("lz4", lz4.frame.open), ("zst", pa.input_stream)],
)
def test_compression(files, ending, opener):
    rows = numbered(60_000)
    plain = files.write(rows)
    packed = files.write(rows, f"out.csv.{ending}")
    assert opener(str(files.folder / f"out.csv.{ending}")).read() == plain
    assert files.read_path(f"out.csv.{ending}").rows == rows
    cut_short = files.read(packed[: len(packed) // 2], f"cut.csv.{ending}", status=None)
    assert cut_short.result.status in (2, 3)
    assert "cannot read" in cut_short.stderr


def test_parquet_is_compressed_inside(files):
    files.write(numbered(3), "out.parquet", file_compression="zstd")
    assert pq.read_metadata(files.folder / "out.parquet").row_group(0).column(0).compression == "ZSTD"


def test_encodings(files):
    rows = numbered(60_000)
    assert files.write(rows, encoding="utf-16").decode("utf-16") == files.write(rows).decode()
    assert files.write([{"a": "é€"}], encoding="windows-1252") == b"a\n\xe9\x80\n"
    assert '"😀" does not exist in latin1' in files.write([{"a": "x😀"}], encoding="latin1", status=3)


def test_append_follows_the_file_that_is_there(files):
    files.headrace.write("out.csv", "B;A\n1;2")
    assert files.write([{"a": "x;", "b": "y"}], append=True) == b'B;A\n1;2\ny;"x;"\n'
    assert "it has the columns B, A" in files.write([{"a": "x", "c": "y"}], append=True, status=2)
    assert "part_size" in files.write([{"a": "x"}], "out.parquet", append=True, status=2)


@pytest.mark.parametrize("name", ["out.csv.gz", "out.jsonl"])
def test_append_twice(files, name):
    for _ in range(2):
        files.write(numbered(2), name, append=True)
    assert files.read_path(name).rows == numbered(2) * 2


@pytest.mark.parametrize("ending", ["csv", "json", "parquet", "arrow"])
def test_parts_by_size(files, ending):
    files.write(numbered(40_000), f"out.{ending}", part_size="64KiB")
    rows = numbered(20_000)
    files.write(rows, f"out.{ending}", part_size="64KiB")
    parts = sorted(files.folder.glob("out*"))
    assert parts[0].name == f"out-part00001.{ending}"
    assert len(parts) > 3
    assert all(32_000 < part.stat().st_size < 75_000 for part in parts[:-1])
    assert files.read_path(f"out-*.{ending}").rows == rows


def test_append_adds_parts_to_a_folder(files):
    for _ in range(2):
        files.write(numbered(2), "parts/", format="parquet", part_size="1MB", append=True)
    assert files.names("parts") == ["part00001.parquet", "part00002.parquet"]


def test_a_replaced_file_keeps_its_mode_and_its_link(files):
    files.headrace.write("real.csv", "old").chmod(0o600)
    (files.folder / "out.csv").symlink_to("real.csv")
    files.write([{"a": "1"}])
    assert csv_rows(files.folder / "real.csv") == [{"a": "1"}]
    assert (files.folder / "real.csv").stat().st_mode & 0o777 == 0o600


def test_two_steps_cannot_write_one_file(files):
    files.headrace.write("in.csv", "a\n1\n")
    job = conversion("in.csv", "out.csv")
    job["steps"]["again"] = dict(job["steps"]["write"])
    result = files.headrace.run_job(job, status=None)
    assert result.status in (2, 3)
    assert "another step or run is writing it" in result.stderr


@pytest.mark.parametrize(
    ("name", "words"),
    [("missing/out.csv", "No such file"), (".rows.jsonl/out.csv", "Not a directory"), ("out.xlsx", "names no format")],
)
def test_a_path_that_cannot_be_written_is_refused(files, name, words):
    assert words in files.write(numbered(1), name, status=2)


@pytest.mark.parametrize("ending", ["csv", "parquet", "arrow"])
def test_running_out_of_room_leaves_the_old_file(files, ending):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    files.headrace.write("in.csv", "a\n" + "".join(f"{random.Random(n).randbytes(500).hex()}\n" for n in range(4000)))
    old = files.headrace.write(f"out.{ending}", "old")
    result = files.convert("in.csv", old.name, status=3, preexec_fn=limit_file_size)
    assert f"{old.name}: File too large" in result.stderr
    assert old.read_text() == "old"


def test_a_closed_pipe_is_a_failure(files):
    files.headrace.write("in.csv", "a\n1\n")
    reading, writing = os.pipe()
    os.close(reading)
    result = files.convert("in.csv", "-", status=3, stdout=writing)
    os.close(writing)
    assert "the pipe was closed" in result.stderr


def test_a_dry_run_writes_nothing(files):
    files.headrace.write("in.csv", "a\n1\n")
    files.convert("in.csv", "out.csv", "--dry-run")
    assert files.names() == ["in.csv", "job.yaml"]


@pytest.mark.parametrize("options", [{}, {"part_size": "400B"}], ids=["into the first part", "after the last"])
def test_append_keeps_every_part_that_is_there(files, options):
    rows = [{"id": f"{i:04}"} for i in range(300)]
    files.write(rows, "out/", format="csv", part_size="400B")
    moved = csv_rows((files.folder / "out/part00002.csv").rename(files.folder / "moved.csv"))
    files.write([{"id": "last"}], "out/", format="csv", append=True, **options)
    assert sorted(row["id"] for row in files.read_path("out/").rows + moved) == [row["id"] for row in rows] + ["last"]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("options", [{}, {"encoding": "utf-16"}])
def test_append_keeps_the_byte_order(files, encoding, options):
    files.headrace.write("out.csv", "\ufeffid\n1\n".encode(encoding))
    assert files.write([{"id": "é"}], append=True, **options) == "\ufeffid\n1\né\n".encode(encoding)


def test_a_second_run_cannot_take_over_the_finished_parts_of_the_first(files):
    job = files.headrace.write("first.yaml", conversion("-", "out/", writing={"format": "csv", "part_size": "400B"}))
    first = files.headrace.spawn("run", job, env={"HEADRACE_CHECKPOINT_INTERVAL": "0"})
    first.feed("id\n" + "1234\n" * 1000)
    wait_for((files.folder / "out/.part00003.csv.partial").exists)
    assert "another step or run" in files.write([{"id": "2"}], "out/", status=3, format="csv")
    first.wait(0)
    assert len(files.read_path("out/").rows) == 1000


def test_waiting_for_the_reader_of_a_pipe_can_be_interrupted(files):
    os.mkfifo(files.folder / "pipe.csv")
    files.headrace.write("in.csv", "id\n1\n")
    run = files.headrace.spawn("run", files.headrace.write("job.yaml", conversion("in.csv", "pipe.csv")))
    wait_for((files.headrace.home / "runs.db").exists)
    run.interrupt()
    wait_for(lambda: "Stopping" in run.stderr or run.process.poll() is not None)
    run.interrupt()
    run.wait(130, timeout=30)
