import csv
import io
import random

import pytest
from support.files import conversion, json_lines
from support.program import wait_for

ROWS = [{"id": "1", "name": "Zoë", "city": "Oslo"}, {"id": "2", "name": "a b", "city": None}]
CLEAN = "id,name,city\n1,Zoë,Oslo\n2,a b,\n"

FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": "id,name,city\r\n1,Zoë,Oslo\r2,a b,\n",
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16 with its mark": CLEAN.encode("utf-16"),
    "no final newline": CLEAN[:-1],
    "empty lines": "\n\nid,name,city\n\n1,Zoë,Oslo\n  \n2,a b,\n\n\n",
    "rows of separators": ",,\nid,name,city\n1,Zoë,Oslo\n,,\n2,a b,\n,,\n,,,,\n",
    "quotes everywhere": '"id","name","city"\n"1","Zoë","Oslo"\n"2","a b",\n',
    "spaces outside quotes": '"id", "name", "city"\n"1", "Zoë", "Oslo"\n"2", "a b",\n',
    "spaces around names": CLEAN.replace("id,name,city", " id , name,city  "),
    "an empty last column": CLEAN.replace("\n", ",\n"),
    "an empty last field in the rows only": "id,name,city\n1,Zoë,Oslo,\n2,a b,,\n",
    "a title": "Customers\n" + CLEAN,
    "a title and an empty line": "Customers\n\n" + CLEAN,
    "a padded title": "Customers,,\n,,\n" + CLEAN,
    "a title with a comma": "Customers, March\n" + CLEAN.replace(",", ";"),
    "export details": "Exported by,me\nOn,2027-01-02\nRows,2\nFilter,none\n\n" + CLEAN,
    "a separator line": "sep=;\n" + CLEAN.replace(",", ";"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_rows_of_the_clean_file(files, form):
    assert files.read(FORMS[form]).rows == ROWS


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (CLEAN.replace(",", ":"), {"separator": ":"}),
        ("'id','name','city'\n1,'Zoë',Oslo\n2,'a b',\n", {"quote": "'"}),
        ("id,name,city\n1,Zoë,Oslo\n2,a b,NULL\n", {"null_text": "NULL"}),
        ('# say "what\nid,name,city\n1,Zoë,Oslo\n#3,x,y\n2,a b,\n', {"comment": "#"}),
        ('a,"b,c\n1,2,3\n' + CLEAN, {"skip_rows": 2}),
        (CLEAN + "3,x,y\n4\n", {"limit": 2}),
        ('id,name,city\n 1, Zoë ,Oslo\n2 , "a b" , \n', {"trim": True}),
        (CLEAN.encode("cp1252"), {"encoding": "windows-1252"}),
        (CLEAN.encode("utf-16-be"), {"encoding": "utf-16be"}),
        ("1,Zoë,Oslo\n2,a b,\n", {"header": False, "fields": ["id", "name", "city"]}),
        ("1;Zoë;Oslo\n2;a b;\n", {"header": False, "schema": {"id": "text", "name": "text", "city": "text"}}),
        (CLEAN.replace("city", "name"), {"fields": ["id", "name", "city"]}),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, dict) else "",
)
def test_options(files, content, options):
    assert files.read(content, **options).rows == ROWS


def test_marks_that_other_readers_take_for_syntax_are_data(files):
    content = 'name,id\n#x,1\n\'a\',2\nD:\\new\\table,3\n"ends with \\",4\n5" nail,5\n  padded ,6\n"",7\n\\N,8\n007,9\n'
    expected = ["#x", "'a'", "D:\\new\\table", "ends with \\", '5" nail', "  padded ", "", "\\N", "007"]
    assert [row["name"] for row in files.read(content).rows] == expected


def test_spaces_after_separators_are_text_unless_quotes_show_otherwise(files):
    read = files.read("id, name\n1, x\n")
    assert read.rows == [{"id": "1", "name": " x"}]
    assert "--trim" in read.stderr
    assert [row["name"] for row in files.read('id, name\n1, x\n2, "a,b"\n').rows] == ["x", "a,b"]


def test_an_escape_character(files):
    rows = files.read('a,b\n"say \\"hi\\"",x\\,y\nC:\\temp,\\\\\n', escape="\\").rows
    assert rows == [{"a": 'say "hi"', "b": "x,y"}, {"a": "C:\\temp", "b": "\\"}]


def test_quotes_can_be_ordinary(files):
    assert files.read('a\tb\n"x\ty"\n', quote="none").rows == [{"a": '"x', "b": 'y"'}]


def test_the_header_decides_the_separator(files):
    assert files.read("name,tags\nx,a;b\ny,c;1\n").rows == [{"name": "x", "tags": "a;b"}, {"name": "y", "tags": "c;1"}]
    assert files.read("id;price, net\n1;1,50\n").rows == [{"id": "1", "price, net": "1,50"}]
    assert files.read("note\nplain\na;b\nmore\n").rows == [{"note": "plain"}, {"note": "a;b"}, {"note": "more"}]


def test_a_column_without_a_name_is_kept(files):
    assert files.read(",name\n0,x\n").rows == [{"column1": "0", "name": "x"}]
    assert files.read("id,name,\n1,x,y\n2,z,\n").rows[0] == {"id": "1", "name": "x", "column3": "y"}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("a,b|c\n1,2|3\n", "--separator"),
        ("name\nSmith, John\nDoe, Jane\n", "--skip-rows"),
        ("id,name,id\n1,2,3\n", '"id" is repeated'),
        ("id,name\n1,x\n2,Zoë\n".encode("latin1"), "in.csv:3: this line is not valid utf-8"),
        ("id,prénom\n1,x\n".encode("latin1"), "--encoding"),
        ('id,name\n1,"open\n2,x\n3,y\n', "in.csv:2: a quote"),
        ('{"id": 1}\n', "--format"),
        ("", "is empty"),
        (",".join(f"c{i}" for i in range(20000)) + "\n", "more than 16384 columns"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_in_doubt_is_refused(files, content, words):
    assert words in files.read(content, status=2).stderr


def test_bytes_outside_the_stated_encoding_name_their_line(files):
    assert "in.csv:3: this line is not valid ascii" in files.read("a\nx\né\n", encoding="ascii", status=2).stderr


def test_malformed_rows_are_rejected_with_all_their_text(files):
    read = files.read('id,a,b\n1,"x\ny",y\n2,x\n\n3,x,y,"z,"\n4,"a"b,c\n5,p,q\n6,r,"open\n', status=1)
    assert [row["id"] for row in read.rows] == ["1", "5"]
    assert read.rejected_lines == [4, 6, 7, 9]
    assert [(row["id"], row["a"], row["b"]) for row in read.rejects] == [
        ("2", "x", None),
        ("3", "x", 'y,"z,"'),
        ("4", '"a"b', "c"),
        ("6", "r", '"open'),
    ]


def test_blank_rows_are_counted(files):
    assert '"blank_rows": 3' in str(files.read("a,b\n1,2\n\n,\n3,4\n\n").result.report).replace("'", '"')


def test_a_record_past_the_limit_is_refused(files):
    content = 'a,b\n1,2\n3,4\n5,"' + "x\n" * 3_000_000
    assert (
        "in.csv:4: the record that starts here is longer"
        in files.read(content, max_record_size="1MiB", status=None).stderr
    )


def test_a_field_longer_than_several_blocks(files):
    long = 'line "one"\r\n' * 700_000
    assert files.read('a,b\n1,"' + long.replace('"', '""') + '"\n2,x\n').rows == [
        {"a": "1", "b": long},
        {"a": "2", "b": "x"},
    ]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=repr)
def test_rows_and_lines_are_exact_across_blocks(files, line_end):
    chance = random.Random(6)
    text = io.StringIO(newline="")
    writer = csv.writer(text, lineterminator=line_end, quoting=csv.QUOTE_NOTNULL)
    writer.writerow(["id", "note"])
    pieces = ["word " * 20, "é", ",", '"', "", "1,x" + line_end, "\n"]
    rows, ragged_lines, line = [], [], 2
    for number in range(40_000):
        note = "".join(chance.choices(pieces, k=8))
        if number % 1000 == 999:
            writer.writerow([number, note, "extra"])
            ragged_lines.append(line)
        else:
            writer.writerow([number, note])
            rows.append({"id": str(number), "note": note})
        line += 1 + note.replace("\r\n", "\n").replace("\r", "\n").count("\n")
    read = files.read(text.getvalue(), status=1)
    assert read.rows == rows
    assert read.rejected_lines == ragged_lines


@pytest.mark.parametrize(
    ("form", "first", "second"), [("csv", "id,name\n1,a\n", "2,b\n"), ("jsonl", '{"id":1}\n', '{"id":2}\n')]
)
def test_a_trickle_is_passed_on_before_the_input_ends(headrace, form, first, second):
    job = headrace.write("job.yaml", conversion("-", "-", {"format": form}, {"format": "jsonl"}))
    output = headrace.cwd / "output"
    with output.open("wb") as stdout:
        running = headrace.spawn("run", job, stdout=stdout)
    for count, text in enumerate([first, second], 1):
        running.feed(text)
        wait_for(lambda count=count: output.read_bytes().count(b"\n") == count)
    running.wait(0)
    assert [row["id"] for row in json_lines(output.read_bytes())] == ["1", "2"]


def test_a_footer_is_not_taken_for_the_header(files):
    reading = files.read("id,name\n1,a\n2,b\n\nExported by,admin,today\n", status=1)
    assert (reading.rows, reading.rejected_lines) == ([{"id": "1", "name": "a"}, {"id": "2", "name": "b"}], [5])


def test_describe_infers_what_a_load_would(files):
    files.headrace.write("in.csv", "id;amount\n1;5\n2;1.200\n")
    assert "amount text" in files.headrace("describe", "in.csv").stdout
