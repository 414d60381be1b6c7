import json

import pytest

ROWS = [{"id": "1", "name": "Zoë 😀\n", "tags": None}, {"id": "2", "name": None, "tags": "x"}]
RECORDS = [{"id": 1, "name": "Zoë 😀\n"}, {"tags": "x", "name": None, "id": 2}]
LINES = "".join(json.dumps(record) + "\n" for record in RECORDS)

FORMS = {
    "lines": LINES,
    "CRLF with a mark and blank lines": "\ufeff" + LINES.replace("\n", "\r\n \r\n"),
    "no final newline": LINES[:-1],
    "one array": json.dumps(RECORDS, ensure_ascii=False),
    "a pretty array": json.dumps(RECORDS, indent=2) + "\n",
    "pretty objects": "\n".join(json.dumps(record, indent=2) for record in RECORDS),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_gives_the_same_rows(files, form):
    assert files.read(FORMS[form], "in.json").rows == ROWS
    assert files.read_path("-", format="json", stdin=FORMS[form]).rows == ROWS


def test_numbers_and_nested_values_keep_their_text(files):
    values = ["1" * 44, "7.50", "-1.0E+400", "NaN", "-Infinity", "true", '{"a": [1, "]"]}', "[]"]
    read = files.read("".join(f'{{"v": {value}}}\n' for value in values), "in.jsonl")
    assert [row["v"] for row in read.rows] == values


@pytest.mark.parametrize("form", ["lines", "array", "pretty"])
def test_a_key_first_seen_at_the_end_of_a_large_file(files, form):
    records = [{"id": str(number), "pad": "}\n" * 40} for number in range(40_000)] + [{"id": "last", "late": "yes"}]
    text = (
        "\n".join(map(json.dumps, records))
        if form == "lines"
        else json.dumps(records, indent=1 if form == "pretty" else None)
    )
    assert files.read(text, "in.json").rows == [{"pad": None, "late": None} | record for record in records]


def test_a_broken_line_is_one_reject_that_holds_its_text(files):
    broken = ['{"id": 2, "name": "cut', '{"id": 3,', "[4]", '{"id": 5, "id": 6}', '{"id": "\\ud800"}', "[" * 5000]
    read = files.read("\n".join(['{"id": 1}', *broken, '{"id": 7}', '{"id": 8']), "in.jsonl", status=1)
    assert read.rows == [{"id": "1"}, {"id": "7"}]
    assert read.rejected_lines == [2, 3, 4, 5, 6, 7, 9]
    for reject, text in zip(read.rejects, [*broken, '{"id": 8'], strict=True):
        assert reject["_reject_reason"].endswith(text)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('[{"id": 1},\n{"id": 2}', "in.json:2: invalid JSON: the file ends inside its array"),
        ('[{"id": 1},\n{"id": [2]', "in.json:2: invalid JSON: the file ends inside a record"),
        ('{\n "id": 1\n}\n{\n "id" 2\n}', "in.json:5: invalid JSON: a colon"),
        ('// export\n[\n{"id": 1}\n]', "in.json:1: invalid JSON: a value is expected"),
        ("id,name\n1,x\n", "no line is a JSON object"),
    ],
)
def test_a_broken_document_is_refused(files, content, words):
    assert words in files.read(content, "in.json", status=2).stderr


def test_a_key_outside_the_named_fields_is_not_dropped_in_silence(files):
    read = files.read_path("-", format="jsonl", fields=["id"], stdin='{"id": 1}\n{"id": 2, "x": 3}\n', status=1)
    assert read.rows == [{"id": "1"}]
    assert "--fields" in read.rejects[0]["_reject_reason"]


def test_no_part_of_a_line_that_closes_too_early_is_taken(files):
    reading = files.read('{"id":1}\n{"id":2},"b":3}\n{"id":3} {"id":4}\n', "in.jsonl", status=1)
    assert ([row["id"] for row in reading.rows], reading.rejected_lines) == (["1", "3", "4"], [2])
