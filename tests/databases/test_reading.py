import json

import pytest


def read(headrace, database, query, *arguments, status=0, **options):
    steps = {
        "read": {"type": "database_input", "connection": database.url, "query": query} | options,
        "write": {"type": "file_output", "from": "read", "path": "-", "format": "jsonl"},
    }
    result = headrace.run_job({"steps": steps}, *arguments, status=status)
    return [json.loads(line, parse_float=str) for line in result.stdout.splitlines()], result.stderr


def test_rows_keep_their_order_and_a_variable_stays_a_value(headrace, database):
    database.execute("CREATE TABLE t (n integer, name text)")
    database.execute("INSERT INTO t VALUES (1, 'a'), (3, 'b'), (2, 'c'), (4, 'x'' OR ''1')")
    query = 'SELECT name, n AS "The N" FROM t WHERE name <> ${name} ORDER BY n DESC -- newest first\n;'
    rows, _ = read(headrace, database, query, "--param", "name=x' OR '1")
    assert [list(row.items()) for row in rows] == [
        [("name", name), ("The N", n)] for name, n in zip("bca", (3, 2, 1), strict=True)
    ]
    assert read(headrace, database, "SELECT * FROM t WHERE n < 0")[0] == []


def test_a_query_cannot_write_and_a_wrong_one_is_refused(headrace, database):
    database.execute("CREATE TABLE t (n integer)")
    database.execute("INSERT INTO t VALUES (1)")
    read(headrace, database, "DELETE FROM t RETURNING n", status=2)
    assert "missing" in read(headrace, database, "SELECT missing FROM t", status=2)[1]
    assert database.execute("SELECT n FROM t") == [(1,)]


def test_a_query_that_fails_late_never_looks_complete(headrace, database):
    database.execute("CREATE TABLE t (n bigint)")
    database.execute(
        "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 500) "
        "INSERT INTO t SELECT a.n * 1000 + b.n FROM c a, c b"
    )
    database.execute(f"INSERT INTO t VALUES (-{2**63 - 1} - 1)")
    read_all = {"type": "database_input", "connection": database.url, "query": "SELECT abs(n) AS n FROM t"}
    steps = {"read": read_all, "write": {"type": "file_output", "from": "read", "path": "out.csv"}}
    result = headrace.run_job({"steps": steps}, status=None)
    assert result.status in (2, 3), result
    assert not (headrace.cwd / "out.csv").exists()


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("'infinity'::date", "no field can hold infinity"),
        ("'-infinity'::timestamptz", "no field can hold -infinity"),
        ("'{infinity}'::timestamp[]", "no field can hold {infinity}"),
        ("'{{1,2},{3,4}}'::int[]", "no field can hold {{1,2},{3,4}}"),
        ("'NaN'::numeric", '"NaN" is not a valid decimal'),
    ],
)
def test_a_value_of_postgresql_that_would_change_rejects_its_row(headrace, postgresql, value, reason):
    rows, messages = read(headrace, postgresql, f"SELECT * FROM (VALUES (1, {value}), (2, NULL)) t(n, v)", status=1)
    assert rows == [{"n": 2, "v": None}]
    assert f"column v: {reason}" in messages


def test_sqlite_columns_take_their_type_from_all_their_rows(headrace, sqlite):
    sqlite.execute("CREATE TABLE t (n, late, mixed)")
    sqlite.execute("""WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < 3000)
        INSERT INTO t SELECT n, NULL, 9007199254740993 FROM c""")
    sqlite.execute("INSERT INTO t VALUES (3001, 'here', 0.30000000000000004), (3002, NULL, x'cafe')")
    rows, _ = read(headrace, sqlite, "SELECT * FROM t")
    assert (len(rows), rows[0]) == (3002, {"n": 1, "late": None, "mixed": "9007199254740993"})
    assert (rows[-2]["late"], float(rows[-2]["mixed"]), rows[-1]["mixed"]) == ("here", 0.30000000000000004, "0xcafe")


def test_duckdb_gives_its_own_types(headrace, duck):
    duck.execute("CREATE TABLE t (n integer)")
    query = (
        f"SELECT {2**127 - 1}::hugeint AS big, 7.50 AS total, {{'a': [true]}} AS nested, 'b'::enum('a', 'b') AS word"
    )
    rows, _ = read(headrace, duck, query)
    assert rows == [{"big": 2**127 - 1, "total": "7.50", "nested": {"a": [True]}, "word": "b"}]
    assert "no field can hold infinity" in read(headrace, duck, "SELECT 'infinity'::date AS d", status=1)[1]


def test_a_missing_file_is_not_made(headrace, sqlite, duck):
    for database in (sqlite, duck):
        assert "no such database file" in read(headrace, database, "SELECT 1", status=2)[1]
        assert not database.path.exists()


@pytest.mark.parametrize("tail", ["{port}/postgres", "{port}/none", "{port}/postgres?what", "1/postgres"])
def test_no_password_is_shown_or_stored(headrace, postgresql, tail):
    class Wrong:
        url = f"postgresql://owner:hunter@2%x@127.0.0.1:{tail.format(port=postgresql.port)}"

    _, messages = read(headrace, Wrong, "SELECT 1", status=2)
    assert "cannot connect to the database" in messages
    printed = headrace("run", "job.yaml", "--print-job").stdout
    stored = b"".join(path.read_bytes() for path in headrace.home.rglob("*") if path.is_file())
    assert not [part for part in ("hunter", "2%x") if part in messages + printed or part.encode() in stored]


def test_values_inside_others_come_from_duckdb_unchanged(headrace, duck):
    duck.execute("CREATE TABLE t (n integer)")
    [row], _ = read(
        headrace, duck, f"SELECT [[{2**128 - 1}::uhugeint]] AS big, {{'t': '12:00:00+05'::timetz}} AS zoned"
    )
    assert row["big"] == f"[[{2**128 - 1}]]" and "12:00:00+05" in row["zoned"]
    assert "no field can hold" in read(headrace, duck, "SELECT {'d': 'infinity'::date} AS s", status=1)[1]
