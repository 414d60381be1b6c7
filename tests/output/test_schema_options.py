from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from cassandra_sandbox import free_port

ITEMS = "id int PRIMARY KEY, name text, note text, tags set<text>"


def columns(database, keyspace, name):
    query = "SELECT * FROM system_schema.columns WHERE keyspace_name = %s AND table_name = %s"
    rows = database.execute(query, (keyspace, name))
    return {row.column_name: (row.type, row.kind, row.position, row.clustering_order) for row in rows}


def test_a_missing_keyspace_and_table_are_created(headrace, cassandra):
    keyspace = f"{cassandra.keyspace}_new"
    rows = pa.table(
        {
            "Shop": ["a"],
            "day": pa.array([3], pa.int32()),
            "n": [7],
            "total": [Decimal("7.50")],
            "size": [{"w": 1, "tags": ["x"]}],
            "life": [5000],
        }
    )
    pq.write_table(rows, headrace.cwd / "rows.parquet")
    command = ["load", "rows.parquet", f"{cassandra.server_url}/{keyspace}/made", "--ttl", "life", "--create-table"]
    command += ["--partition-key", "shop,day", "--clustering-key", "n desc", "--with", "comment = 'a; b'"]
    assert "create_keyspace" in headrace(*command, status=2).stderr
    try:
        for _ in range(2):
            headrace(*command, "--create-keyspace", "{class: SimpleStrategy, replication_factor: 1}")
        assert columns(cassandra, keyspace, "made") == {
            "Shop": ("text", "partition_key", 0, "none"),
            "day": ("int", "partition_key", 1, "none"),
            "n": ("bigint", "clustering", 0, "desc"),
            "total": ("decimal", "regular", -1, "none"),
            "size": ("frozen<made_size>", "regular", -1, "none"),
        }
        assert cassandra.execute(f"SELECT total, size.w, size.tags FROM {keyspace}.made") == [
            (Decimal("7.50"), 1, ["x"])
        ]
        query = "SELECT comment FROM system_schema.tables WHERE keyspace_name = %s"
        assert cassandra.execute(query, (keyspace,)) == [("a; b",)]
    finally:
        cassandra.execute(f"DROP KEYSPACE IF EXISTS {keyspace}")


def test_a_table_is_not_created_from_options_that_are_wrong(load, cassandra):
    url = f"{cassandra.url}/never"
    assert 'did you mean "id"' in load("id\n1\n", url, "--create-table", "--partition-key", "idd", status=2).stderr
    assert "with" in load("id\n1\n", url, "--create-table", "--partition-key", "id", "--with", "a b c", status=2).stderr
    assert columns(cassandra, cassandra.keyspace, "never") == {}


def test_truncate_waits_for_every_check(headrace, load, table):
    items = table(ITEMS)
    items.insert("id", [(9,)])
    headrace("load", "missing.csv", items.url, "--truncate", status=2)
    load("id,surprise\n1,x\n", items, "--truncate", status=2)
    load("id\n1\n", items, "--truncate", "--before", "CREATE INDX ON t (c);", status=2)
    load("id\n1\n", items, "--truncate", "--ttl", "soon", status=2)
    pq.write_table(pa.table({"id": [[1]]}), headrace.cwd / "lists.parquet")
    assert "int" in headrace("load", "lists.parquet", items.url, "--truncate", status=2).stderr
    assert items.rows("id") == [(9,)]

    load("id\n1\n", items, "--truncate")
    assert items.rows("id") == [(1,)]


def test_columns_are_added_and_then_the_statements_before_are_run(load, cassandra):
    items = cassandra.table("id int PRIMARY KEY, name text")
    items.insert("id", [(9,)])
    before = f"""
        CREATE INDEX ON {items.name} ("Colour");  -- not; this
        INSERT INTO {items.name} (id, name) VALUES (1, 'overwritten'); /* nor; this */
        INSERT INTO {items.name} (id, name) VALUES (2, 'it''s; here');
    """
    flags = ["--unknown-fields", "add", "--truncate", "--before", before]
    load("id,name,Colour\n1,a,red\n", items, *flags, "--schema-host", f"{cassandra.host}:{cassandra.port}")
    assert sorted(items.rows('id, name, "Colour"')) == [(1, "a", "red"), (2, "it's; here", None)]
    query = "SELECT options FROM system_schema.indexes WHERE keyspace_name = %s AND table_name = %s"
    assert cassandra.execute(query, (items.keyspace, items.name)) == [({"target": '"Colour"'},)]


def test_schema_changes_go_to_the_schema_host(load, table, cassandra):
    items = table(ITEMS)
    closed = f"{cassandra.host}:{free_port()}"
    result = load("id,new\n1,x\n", items, "--unknown-fields", "add", "--schema-host", closed, status=None)
    assert result.status in (2, 3) and closed in result.stderr
    assert "new" not in columns(cassandra, items.keyspace, items.name)


def test_the_cql_step_runs_a_script(headrace, cassandra):
    name = cassandra.unique_name()
    headrace.write(
        "more.cql", f"BEGIN BATCH INSERT INTO {name} (id) VALUES (2); DELETE FROM {name} WHERE id = 3; APPLY BATCH"
    )
    script = f"CREATE TABLE {name} (id int PRIMARY KEY, v text); INSERT INTO {name} (id, v) VALUES (1, ${{v}});"
    steps = {
        "create": {"type": "cql", "connection": cassandra.url, "script": script},
        "more": {"type": "cql", "connection": cassandra.url, "path": "more.cql", "after": "create"},
    }
    job = {"params": {"v": "x'); DROP TABLE t; --"}, "steps": steps}
    headrace.run_job(job, "--dry-run")
    assert columns(cassandra, cassandra.keyspace, name) == {}
    headrace.run_job(job)
    assert sorted(cassandra.execute(f"SELECT id, v FROM {name}")) == [(1, "x'); DROP TABLE t; --"), (2, None)]
    assert "statement 1 of script" in headrace.run_job(job, status=None).stderr


def test_a_factor_that_no_quorum_could_meet_is_refused_at_once(headrace, cassandra):
    url = f"{cassandra.server_url}/{cassandra.unique_name(cassandra.keyspace)}/notes"
    flags = ["--create-keyspace", "3", "--create-table", "--partition-key", "id"]
    assert "more nodes" in headrace("load", "-", url, *flags, stdin="id\n1\n", status=2).stderr
