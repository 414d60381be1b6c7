import pytest


def write(headrace, database, text, *arguments, status=0, **options):
    steps = {
        "read": {"type": "file_input", "path": str(headrace.write("rows.csv", text))},
        "write": {"type": "database_output", "from": "read", "connection": database.url, "table": "t"} | options,
    }
    return headrace.run_job({"steps": steps}, *arguments, status=status, env={"HEADRACE_BATCH_ROWS": "3"})


def test_with_keys_the_last_record_wins(headrace, database):
    database.execute("CREATE TABLE t (id integer PRIMARY KEY, name text)")
    database.execute("INSERT INTO t VALUES (1, 'stored'), (9, 'kept')")
    result = write(headrace, database, "ID,Name\n1,a\n01,b\n2,c\n2,d\n,e\nx,f\n", keys=["ID"], status=1)
    assert database.execute("SELECT * FROM t ORDER BY id") == [(1, "b"), (2, "d"), (9, "kept")]
    assert "column id: it cannot be null" in result.stderr
    assert '"x" is not a valid' in result.stderr


def test_a_failure_leaves_the_table_as_it_was(headrace, database):
    database.execute("CREATE TABLE t (id integer PRIMARY KEY)")
    database.execute("INSERT INTO t VALUES (7)")
    write(headrace, database, "id\n1\n2\n3\n4\n1\n", truncate=True, status=3)
    write(headrace, database, "id\n1\n", "--dry-run", truncate=True)
    assert 'no column "idd"' in write(headrace, database, "idd\n1\n", truncate=True, status=2).stderr
    assert database.execute("SELECT * FROM t") == [(7,)]
    write(headrace, database, "id\n1\n", truncate=True)
    assert database.execute("SELECT * FROM t") == [(1,)]


def test_nulls_and_values_stay_in_their_rows_across_batches(headrace, database):
    database.execute("CREATE TABLE t (id integer, ok boolean, name text)")
    rows = [(n, None if n % 4 == 0 else n % 3 == 0, None if n % 5 == 0 else f"n{n}") for n in range(20)]
    lines = "".join(",".join("" if cell is None else str(cell) for cell in row) + "\n" for row in rows)
    write(headrace, database, "id,ok,name\n" + lines)
    assert database.execute("SELECT * FROM t ORDER BY id") == rows


def test_a_missing_table_is_made_only_on_request(headrace, database):
    database.execute("CREATE TABLE other (n integer)")
    assert "create_table" in write(headrace, database, "code\n007\n", status=2).stderr
    write(headrace, database, "code\n007\n", create_table=True)
    assert database.execute("SELECT * FROM t") == [("007",)]


@pytest.mark.parametrize(
    ("kind", "column", "fits", "too_much", "reason"),
    [
        ("postgresql", "numeric(5,2)", "1.230", "1.234", "2 digits after the point"),
        ("postgresql", "numeric(5,2)", "999", "1E+3", "3 digits before the point"),
        ("postgresql", "numeric(5,2)[]", "[1.5]", '"[1,1.234]"', "2 digits after the point"),
        ("postgresql", "varchar(3)", "äöü", "abcd", "3 characters"),
        ("postgresql", "timestamp(0)", "2027-01-02 03:04:05", "2027-01-02 03:04:05.6", "0 digits of a second"),
        ("postgresql", "time", "01:02:03.000004", "01:02:03.0000045", "6 digits of a second"),
        ("postgresql", "interval", "1us", "1ns", "6 digits of a second"),
        ("postgresql", "text", "a", "a\0b", "no NUL character"),
        ("postgresql", "integer", "5.0", "5.5", "int"),
        ("duck", "decimal(5,2)", "1.23", "1.234", "2 digits after the point"),
        ("duck", "integer", "5.0", "5.5", "int"),
        ("duck", "timestamp_s", "2027-01-02 03:04:05", "2027-01-02 03:04:05.6", "0 digits of a second"),
        ("sqlite", "decimal(30,2)", "1.23", "12345678901234567.89", "15 digits"),
        ("sqlite", "string", "501", "00501", "only as a number"),
        ("sqlite", "uuid", "1e5x", "1e5", "only as a number"),
        ("sqlite", "json", "1.1", "1.10", "only as a number"),
        ("sqlite", "number", "1.23", "12345678901234567.89", "15 digits"),
        ("sqlite", "real", "1.5", "NaN", "no NaN"),
    ],
)
def test_a_value_that_the_column_would_alter_rejects_its_row(headrace, request, kind, column, fits, too_much, reason):
    database = request.getfixturevalue(kind)
    database.execute(f"CREATE TABLE t (id integer, v {column})")
    assert reason in write(headrace, database, f"id,v\n1,{too_much}\n2,{fits}\n", status=1).stderr
    assert database.execute("SELECT id FROM t WHERE v IS NOT NULL") == [(2,)]


def test_one_job_reads_and_writes_the_same_database(headrace, database):
    database.execute("CREATE TABLE t (n integer)")
    database.execute("INSERT INTO t VALUES (1), (2)")
    side = {"connection": "shop", "table": "t"}
    steps = {"read": {"type": "database_input"} | side, "write": {"type": "database_output", "from": "read"} | side}
    headrace.run_job({"connections": {"shop": database.url}, "steps": steps})
    assert database.execute("SELECT n FROM t ORDER BY n") == [(1,), (1,), (2,), (2,)]


def test_two_steps_write_one_duckdb_file(headrace, duck):
    steps = {"read": {"type": "fixed_input", "values": {"n": "1"}, "rows": 3}}
    for table in "ab":
        steps[table] = {
            "type": "database_output",
            "from": "read",
            "connection": duck.url,
            "table": table,
            "create_table": True,
        }
    headrace.run_job({"steps": steps})
    assert duck.execute("SELECT count(*) FROM a, b") == [(9,)]


def test_players_fill_a_table_that_is_emptied_once(headrace, postgresql):
    postgresql.execute("CREATE TABLE t (id integer PRIMARY KEY); INSERT INTO t VALUES (7)")
    for phase, player in [("prepare", 0), ("rows", 0), ("rows", 1), ("rows", 1)]:
        flags = ["--phase", phase, "--player", f"{player}/2"]
        write(headrace, postgresql, "id\n1\n2\n3\n", *flags, truncate=True, keys=["id"])
    assert postgresql.execute("SELECT id FROM t ORDER BY id") == [(1,), (2,), (3,)]
    assert "unless it has keys" in write(headrace, postgresql, "id\n4\n", "--phase", "prepare", status=2).stderr
