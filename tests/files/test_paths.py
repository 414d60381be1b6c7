import gzip
import io
import os
import threading

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq
import pytest


def ids(rows):
    return [int(row["id"]) for row in rows]


def test_a_folder_is_read_in_the_order_of_its_numbers(files):
    write = files.headrace.write
    write("in/part-10.CSV", "id\n3\n")
    write("in/part-2.csv.gz", gzip.compress(b"id\n2\n"))
    write("in/part-1.jsonl", '{"id": 1}')
    for other in ["_SUCCESS", ".part-1.crc", "README.md"]:
        write(f"in/{other}", "not rows")
    read = files.read_path("in")
    assert ids(read.rows) == [1, 2, 3]
    assert "README.md" in read.stderr
    assert ids(files.read_path(["in/part-10*", "in/*.gz"]).rows) == [3, 2]


def test_files_are_matched_by_their_own_headers(files):
    files.headrace.write("a.csv", "id,name\n1,x\n")
    files.headrace.write("b.csv", "Name;extra;ID\ny;e;2\nz\n")
    read = files.read_path("*.csv", status=1)
    assert read.rows == [{"id": "1", "name": "x", "extra": None}, {"id": "2", "name": "y", "extra": "e"}]
    assert (os.path.basename(read.rejects[0]["_reject_source"]), read.rejected_lines) == ("b.csv", [3])


def test_a_name_with_wildcards_is_first_taken_as_it_is(files):
    assert ids(files.read("id\n1\n", "export [1], 10:30.csv").rows) == [1]


def test_partition_folders_are_columns(files):
    table = pa.table({"id": [1, 2, 3], "city": ["a/b", "Oslo", None]})
    pq.write_to_dataset(table, files.folder / "set", partition_cols=["city"])
    assert sorted(files.read_path("set").rows, key=lambda row: row["id"]) == table.to_pylist()


def test_types_that_differ_between_files_are_widened_or_refused(files):
    pq.write_table(pa.table({"id": pa.array([1], pa.int8())}), files.folder / "a.parquet")
    pq.write_table(pa.table({"id": [2**40]}), files.folder / "b.parquet")
    assert ids(files.read_path("*.parquet").rows) == [1, 2**40]
    pq.write_table(pa.table({"id": ["x"]}), files.folder / "c.parquet")
    assert "c.parquet" in files.read_path("*.parquet", status=2).stderr


@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("no.csv", "there is no file"),
        ("*.tsv", "no file matches"),
        ("bad.parquet", "cannot read"),
        ("bad.arrow", "cannot read"),
        ("bad.xlsx", "save or unpack it"),
    ],
)
def test_what_cannot_be_read_is_refused(files, path, words):
    for ending in ["parquet", "arrow", "xlsx"]:
        files.headrace.write(f"bad.{ending}", "id,name\n1,not what the ending says\n")
    assert words in files.read_path(path, status=2).stderr


def test_columnar_formats_through_standard_streams(files):
    table = pa.table({"id": range(100_000)})
    parquet = io.BytesIO()
    pq.write_table(table, parquet)
    stream = files.convert(
        "-", "-", reading={"format": "parquet"}, writing={"format": "arrow"}, stdin=parquet.getvalue()
    )
    assert pa.ipc.open_stream(stream.stdout_bytes).read_all() == table
    back = files.convert(
        "-", "-", reading={"format": "arrow"}, writing={"format": "parquet"}, stdin=stream.stdout_bytes
    )
    assert pq.read_table(io.BytesIO(back.stdout_bytes)) == table


def test_arrows_file_format(files):
    pyarrow.feather.write_feather(pa.table({"id": [1, 2]}), files.folder / "in.arrow")
    assert ids(files.read_path("in.arrow").rows) == [1, 2]


def test_a_named_pipe(files):
    pipe = files.folder / "pipe"
    os.mkfifo(pipe)
    threading.Thread(target=pipe.write_text, args=("id\n1\n2\n",), daemon=True).start()
    assert ids(files.read_path("pipe").rows) == [1, 2]


@pytest.mark.parametrize("source", ["lone.csv", "many*.csv", "groups.parquet", "one_group.parquet"])
def test_players_read_each_row_once_and_write_their_own_files(files, source):
    files.headrace.write("lone.csv", "id\n" + "".join(f"{number}\n" for number in range(1000)))
    for part in range(4):
        files.headrace.write(f"many{part}.csv", "id\n" + "".join(f"{number}\n" for number in range(part, 1000, 4)))
    pq.write_table(pa.table({"id": range(1000)}), files.folder / "groups.parquet", row_group_size=100)
    pq.write_table(pa.table({"id": range(1000)}), files.folder / "one_group.parquet")
    for player in range(3):
        report = files.convert(source, "out.csv", "--player", f"{player}/3").report
        assert report["steps"]["read"]["rows_out"] >= 250
    assert sorted(ids(files.read_path("out-player*.csv").rows)) == list(range(1000))


def test_a_folder_whose_name_looks_like_a_pattern_is_taken_as_it_is(files):
    files.headrace.write("j[1]/a.csv", "id\n1\n")
    files.headrace.write("j1/a.csv", "id\n2\n")
    assert files.read_path("j[1]/*.csv").rows == [{"id": "1"}]


def test_arrow_streams_joined_end_to_end_are_not_read_in_part(files):
    stream = files.write([{"id": "1"}], "one.arrow")
    files.headrace.write("two.arrow", stream * 2)
    assert "more data follows" in files.read_path("two.arrow", status=2).stderr


def test_types_are_inferred_from_many_small_files(files):
    for number in range(30):
        files.headrace.write(f"in/{number}.csv", f"n\n{number if number < 29 else 1.5}\n")
    assert files.read_path("in/", schema="infer").rows[-1] == {"n": 1.5}


def test_notes_beyond_the_first_ten_are_counted(files):
    for number in range(12):
        files.headrace.write(f"in/{number}.csv", "Report\n\nid,name\n1,a\n")
    assert "3 more files have notes" in files.read_path("in/").stderr


@pytest.mark.parametrize(
    "contents",
    [
        {"1.csv": "id,p\n1,1.234\n", "2.csv": "id;p\n2;1,5\n3;2,5\n"},
        {"1.jsonl": '{"p":1.234}\n{"p":"2,5"}\n'},
        {"1.tsv": "p\tq\n2.5\t1\n", "2.tsv": "p\tq\n1.234\t1\n", "3.tsv": "p\tq\n" + "1,5\t1\n" * 3},
    ],
    ids=["two separators", "JSON", "after a point has been seen"],
)
def test_decimal_commas_elsewhere_do_not_multiply_a_number_by_a_thousand(files, contents):
    for name, text in contents.items():
        files.headrace.write(f"in/{name}", text)
    assert "--decimal-mark" in files.read_path("in/", status=2, schema={"p": "decimal"}).stderr
