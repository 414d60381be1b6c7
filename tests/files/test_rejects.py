import pytest
from support.files import REJECT_COLUMNS, csv_rows

TYPED = {"schema": {"id": "int", "price": "decimal"}}


def test_no_file_without_a_reject(files):
    files.headrace.write("in.csv", "id\n1\n")
    files.convert("in.csv", "out.csv", "--rejects", "bad.csv")
    assert files.names() == ["in.csv", "job.yaml", "out.csv"]


def test_a_corrected_file_loads_as_it_is_and_can_be_its_own_rejects_file(files):
    files.headrace.write("in.csv", "id,price\n1,2\none,7.50\n3,x\n")
    files.convert("in.csv", "out.csv", "--rejects", "bad.csv", reading=TYPED, status=1)
    bad = files.folder / "bad.csv"
    assert bad.stat().st_mode & 0o777 == 0o600
    assert list(csv_rows(bad)[0]) == ["id", "price", *REJECT_COLUMNS]

    bad.write_text(bad.read_text().replace("\none,", "\n2,"))
    files.convert("bad.csv", "out.csv", "--rejects", "bad.csv", reading=TYPED, status=1)
    assert csv_rows(files.folder / "out.csv") == [{"id": "2", "price": "7.50"}]
    assert [row["id"] for row in csv_rows(bad)] == ["3"]


@pytest.mark.parametrize("separator", ";\t")
def test_rejects_of_a_file_with_decimal_commas_are_not_misread(files, separator):
    files.headrace.write("in.csv", "id;price\n1;2,50\nx;1.234\n".replace(";", separator))
    files.convert("in.csv", "out.csv", "--rejects", "bad.csv", reading=TYPED, status=1)
    assert "--decimal-mark" in files.read_path("bad.csv", status=2, schema={"price": "decimal"}).stderr


@pytest.mark.parametrize("ending", ["csv", "json", "parquet"])
def test_other_columns_get_a_file_of_their_own(files, ending):
    steps = {}
    for name, header in [("first", "a,b"), ("second", "a,b"), ("third", "c,d")]:
        files.headrace.write(f"{name}.csv", f"{header}\n1,2\n3\n")
        steps[name] = {"type": "file_input", "path": f"{name}.csv"}
        steps[f"{name}_out"] = {"type": "file_output", "from": name, "path": f"{name}.jsonl"}
    files.headrace.run_job({"steps": steps}, "--rejects", f"bad.{ending}", status=1)
    assert files.read_path(f"bad.{ending}").rows == [{"a": "3", "b": None}] * 2
    third = files.read_path(f"bad-third.{ending}", keep_reject_columns=True).rows
    assert [(row["c"], int(row["_reject_line"])) for row in third] == [("3", 3)]


def test_typed_and_untyped_rejects_in_one_file_are_not_misread(files):
    rejects = 'price,_reject_reason\n"3,5",x\n1556.91,x\n1.125,x\n'
    reading = files.read(rejects, status=1, schema={"price": "decimal"}, decimal_mark="comma")
    assert (reading.rows, reading.rejected_lines) == ([{"price": 3.5}, {"price": 1556.91}], [4])
    assert "--decimal-mark" in files.read(rejects, status=2, schema={"price": "decimal"}).stderr


def test_rejects_are_not_read_in_the_encoding_of_their_source(files):
    rejects = "name,_reject_reason\nGröße,x\n"
    assert "rejects in UTF-8" in files.read(rejects, status=2, encoding="windows-1252").stderr
    assert files.read(rejects.encode("windows-1252"), encoding="windows-1252").rows == [{"name": "Größe"}]
