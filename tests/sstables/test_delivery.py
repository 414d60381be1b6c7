"""The folder, the schema file and the import."""

import json
import random
import shlex
import zlib

import pytest
from support.program import wait_for
from support.random_tables import random_schema
from support.twins import Twins

COMPONENTS = [
    "CompressionInfo.db",
    "Data.db",
    "Digest.crc32",
    "Filter.db",
    "Index.db",
    "Statistics.db",
    "Summary.db",
    "TOC.txt",
]
NOTES = "CREATE TABLE shop.notes (id int PRIMARY KEY, text text);"


def files_under(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def load_notes(headrace):
    """Writes SSTables into `out`, with no cluster."""
    headrace.write("notes.csv", "id,text\n1,a\n2,b\n")

    def load(*flags, schema=NOTES, source="notes.csv", **options):
        headrace.write("schema.cql", schema)
        return headrace("load", source, "--schema", "schema.cql", "--sstables", "out", *flags, **options)

    return load


def test_a_load_gives_all_components_and_a_second_adds_to_them(headrace, load_notes):
    folder = headrace.cwd / "out/shop/notes"
    result = load_notes()
    assert f"sstableloader -d HOST {folder}\n" in result.stderr
    assert f"nodetool import shop notes {folder}\n" in result.stderr
    assert result.report["steps"]["write"]["rows_out"] == 2
    assert files_under(headrace.cwd / "out") == [f"shop/notes/nb-1-big-{name}" for name in COMPONENTS]
    assert sorted((folder / "nb-1-big-TOC.txt").read_text().split()) == COMPONENTS
    first = (folder / "nb-1-big-Data.db").read_bytes()
    assert (folder / "nb-1-big-Digest.crc32").read_text() == str(zlib.crc32(first))

    assert "It already had 1" in load_notes().stderr
    assert files_under(folder) == [f"nb-{number}-big-{name}" for number in (1, 2) for name in COMPONENTS]
    assert (folder / "nb-1-big-Data.db").read_bytes() == first


def test_no_rows_or_a_dry_run_give_no_files(headrace, load_notes):
    assert load_notes("--dry-run", "--import-with", "false").report["steps"]["write"]["rows_out"] == 2
    assert not (headrace.cwd / "out").exists()
    assert "no rows" in load_notes("--import-with", "false", source=headrace.write("empty.csv", "id,text\n")).stderr
    assert list((headrace.cwd / "out").iterdir()) == []


def test_a_killed_run_leaves_no_sstable_and_the_next_clears_up(headrace, load_notes):
    headrace.write("schema.cql", NOTES)
    headrace.write("many.csv", "id,text\n" + "".join(f"{i},{'x' * 40}\n" for i in range(400_000)))
    out = headrace.cwd / "out"
    running = headrace.spawn("load", "many.csv", "--schema", "schema.cql", "--sstables", out, "--memory-limit", "1MiB")
    wait_for(lambda: any(out.glob(".*/*.Data.partial")))
    running.kill()
    assert {name.rpartition(".")[2] for name in files_under(out)} == {"partial"}
    load_notes()
    assert [path.name for path in out.iterdir()] == ["shop"]


def test_a_failed_run_leaves_nothing(headrace, load_notes):
    load_notes("--max-errors", "0", source=headrace.write("bad.csv", "id,text\n1,a\nx,b\n"), status=3)
    assert list((headrace.cwd / "out").iterdir()) == []


def test_rejects_are_those_of_a_load_over_cql(headrace, cassandra):
    twins = Twins(headrace, cassandra, "id text, n int, body text, PRIMARY KEY (id, n)")
    rows = [
        "a,1,fine",
        "a,x,",
        ",1,",
        '"",1,',
        "a,,no clustering",
        f"{'k' * 65536},1,",
        f"{'k' * 65535},1,{'v' * 200_000}",
    ]
    path = headrace.write("rows.csv", "\n".join(["id,n,body", *rows, f"huge,1,{'x' * (17 << 20)}\n"]))
    rejects = []
    for name, url, flags in [
        ("cql", twins.over_cql.url, []),
        ("sstables", twins.table.url, ["--sstables", twins.root]),
    ]:
        headrace("load", path, url, "--rejects", f"{name}.jsonl", *flags, status=1)
        lines = map(json.loads, (headrace.cwd / f"{name}.jsonl").read_text().splitlines())
        rejects.append({line["_reject_line"]: line["_reject_reason"] for line in lines})
    assert sorted(rejects[0]) == sorted(rejects[1]) == [3, 4, 5, 6, 7, 9]
    assert rejects[0] | {9: ""} == rejects[1] | {9: ""}
    twins.import_files()
    assert twins.assert_same() == 2


def test_what_describe_prints_serves_as_the_schema(headrace, cassandra):
    rng = random.Random(11)
    keyspace = cassandra.create_keyspace()
    schema = random_schema(rng, vectors=cassandra.version != "4.1", every_type=True)
    while not any(column.descending for column in schema.columns):
        schema = random_schema(rng, vectors=cassandra.version != "4.1", every_type=True)
    twins = Twins(headrace, cassandra, schema, "default_time_to_live = 9000 AND comment = 'a; b AND c'", keyspace)
    statements = [row.create_statement for row in cassandra.execute(f"DESCRIBE KEYSPACE {keyspace}")]
    described = headrace.write("described.cql", "\n".join(statements))
    path = headrace.write("rows.csv", schema.as_csv(schema.random_rows(rng, 60, nulls=0)))

    _, result = twins.write(path, only_sstables=["--schema", described, *twins.import_with()])
    assert f"imported into {twins.table}" in result.stderr
    assert twins.assert_same() > 0
    plain = next(column for column in schema.having("regular") if not column.type.elements)
    assert all(8000 < ttl <= 9000 for (ttl,) in twins.table.rows(f"ttl({plain.quoted})"))


def test_a_job_needs_no_cluster_with_a_handwritten_schema(headrace):
    headrace.write(
        "schema.cql",
        """-- The shop; all of it.
        USE Shop;
        CREATE TYPE IF NOT EXISTS "Size" (w int, /* cm */ h int,);
        CREATE TABLE other (id int PRIMARY KEY, n counter);
        ALTER TABLE other ADD m counter;
        create columnfamily Boxes (key text, Day date, size frozen<"Size">, label text MASKED WITH mask_inner(1, null),
            primary key ((key), day)) with clustering order by (day desc) and compaction = {'class': 'x', 'a': 'b'}""",
    )
    headrace.write("boxes.jsonl", '{"key": "a", "day": "2027-01-01", "size": {"h": 2}}\n')
    write = {"type": "sstable_output", "from": "read", "path": "out", "schema": "schema.cql", "table": "boxes"}
    headrace.run_job({"steps": {"read": {"type": "file_input", "path": "boxes.jsonl"}, "write": write}})
    header = (headrace.cwd / "out/shop/boxes/nb-1-big-Statistics.db").read_bytes()
    header = header.replace(b"org.apache.cassandra.db.marshal.", b"")
    assert b"ReversedType(SimpleDateType)" in header
    assert b"FrozenType(UserType(shop,53697a65,77:Int32Type,68:Int32Type))" in header


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        ("CREATE TABLE shop.notes (id int PRIMARY KEY, text counter)", "has counters"),
        ("CREATE TABLE shop.notes (id int PRIMARY KEY, txt text)", 'has no column "text"'),
        ("\n\nCREATE TABLE shop.notes (id int PRIMARY KEY, text txet)", "schema.cql:3"),
        ("CREATE TABLE shop.notes (id int, text text)", "no primary key"),
        ("CREATE TABLE shop.notes (id int, text text, PRIMARY KEY (id, id))", "missing or repeated"),
        ("CREATE TABLE shop.notes (id int PRIMARY KEY, text text", "but found the end"),
        ("CREATE TABLE shop.notes (id int PRIMARY KEY, text 'com.example.Odd')", "custom type"),
        ("CREATE TABLE shop.notes (id int PRIMARY KEY, text text) WITH COMPACT STORAGE", "COMPACT STORAGE"),
        ("CREATE TABLE notes (id int PRIMARY KEY, text text)", "nothing names the keyspace"),
        ('CREATE TABLE shop."../up" (id int PRIMARY KEY, text text)', "only letters, digits"),
        ("CREATE TYPE s.t (inner t); CREATE TABLE s.notes (id int PRIMARY KEY, text t)", "schema.cql:1"),
        (NOTES + "\nALTER TABLE shop.notes WITH default_time_to_live = 5", "schema.cql:2"),
        (NOTES + NOTES.replace("notes", "more"), "several tables"),
        ("", "no CREATE TABLE"),
    ],
)
def test_an_unfit_schema_is_refused_before_anything_is_written(headrace, load_notes, schema, message):
    assert message in load_notes(schema=schema, status=2).stderr
    assert not (headrace.cwd / "out").exists()


def test_unfit_flags_are_refused(headrace, load_notes):
    assert "no program" in load_notes("--import-with", "./missing/nodetool", status=2).stderr
    assert "only the cluster knows" in load_notes("--split-by-replica", status=2).stderr
    assert "--batch-size does not go" in load_notes("--batch-size", "5", status=2).stderr
    headrace.write("out", "a file")
    assert "cannot write to" in load_notes(status=2).stderr


def test_compact_storage_is_refused(headrace, cassandra):
    compact = cassandra.table("id int PRIMARY KEY, v int", "COMPACT STORAGE")
    refused = headrace("load", "-", compact.url, "--sstables", "out", stdin="id,v\n1,2\n", status=2)
    assert "COMPACT STORAGE" in refused.stderr


def test_the_printed_command_works_from_any_folder(headrace, cassandra):
    table = cassandra.table("id int PRIMARY KEY")
    result = headrace("load", "-", table.url, "--sstables", "it's $HOME", stdin="id\n7\n")
    words = shlex.split(result.stderr.partition("on the node: ")[2].splitlines()[0])
    cassandra.tool(*words)
    assert table.rows() == [(7,)]


def test_a_failed_import_fails_the_run_and_shows_no_password(headrace, load_notes):
    tool = headrace.write("my tools/nodetool", '#!/bin/sh\necho "got $# words, then $3 $4 $5"\nexit 7\n')
    tool.chmod(0o755)
    command = f"{shlex.quote(str(tool))} -pw hunter2"
    result = load_notes("--import-with", command, status=3)
    assert "got 6 words, then import shop notes" in result.stderr
    assert "its exit status was 7" in result.stderr and "-pw PASSWORD import shop notes" in result.stderr
    assert len(files_under(headrace.cwd / "out")) == len(COMPONENTS)
    kept = b"".join(path.read_bytes() for path in headrace.home.rglob("*") if path.is_file())
    printed = load_notes("--import-with", command, "--print-job").stdout
    assert "hunter2" not in result.stderr + json.dumps(result.report) + printed and b"hunter2" not in kept


def test_a_command_of_the_users_own_is_not_shown(headrace, load_notes):
    result = load_notes("--import-with", "sh -c 'false -pw hunter2 {folder}'", status=3)
    assert f"sh ... for {headrace.cwd}/out/shop/notes" in result.stderr
    assert "hunter2" not in result.stderr + json.dumps(result.report)


def test_a_view_in_the_schema_file_rules_out_nodetool(headrace, load_notes):
    view = """CREATE MATERIALIZED VIEW shop.by_text AS SELECT * FROM shop.notes
        WHERE text IS NOT NULL AND id IS NOT NULL PRIMARY KEY (text, id);"""
    headrace.write("nodetool", "#!/bin/sh\n").chmod(0o755)
    assert (
        "would not update the views" in load_notes("--import-with", "./nodetool", schema=NOTES + view, status=2).stderr
    )
    assert "nodetool" not in load_notes(schema=NOTES + view).stderr
