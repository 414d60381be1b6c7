"""A job in the hands of several processes, as any scheduler would run them."""

import csv
import json
from pathlib import Path

import pytest

URL = "cassandra://127.0.0.1:1/shop"
ROWS = {"type": "file_input", "path": "rows.csv"}


def play(headrace, player, phase="rows", status=0):
    home = headrace.cwd / (f"player-{player}" if phase == "rows" else phase)
    flags = ["--phase", phase, "--player", f"{player}/3", "--resume"]
    return headrace("run", "job.yaml", *flags, env={"HEADRACE_HOME": str(home)}, status=status)


def test_one_time_work_is_done_once_and_the_players_merge_into_one_run(headrace, cassandra):
    times = cassandra.table("what text PRIMARY KEY, n counter")
    members = cassandra.table("id int PRIMARY KEY, name text")
    copies = cassandra.table("id int PRIMARY KEY, name text")
    copies.insert("id", [(-1,)])
    headrace.write("names.csv", "id,name\n" + "".join(f"{i},n{i}\n" for i in range(30)) + "ragged\n")
    headrace.write("rows.csv", "id\n" + "".join(f"{i}\n" for i in range(30)) + "x\ny\n")
    count = f"UPDATE {times} SET n = n + 1 WHERE what = 'before';"
    steps = {
        "first": {"type": "cql", "connection": cassandra.url, "script": f"TRUNCATE {members};"},
        "names": {"type": "file_input", "path": "names.csv", "after": "first"},
        "known": {"type": "cache_output", "from": "names"},
        "rows": ROWS | {"after": "known", "schema": {"id": "int"}},
        "named": {"type": "lookup", "from": "rows", "cache": "known", "keys": ["id"]},
        "new": {"type": "cassandra_writer", "from": "named", "connection": members.url, "keys": ["id"]},
        "copy": {
            "type": "cassandra_output",
            "from": "named",
            "connection": copies.url,
            "truncate": True,
            "before": count,
        },
    }
    headrace.write("job.yaml", {"steps": steps})
    assert "--phase prepare" in headrace("run", "job.yaml", "--player", "0/3", status=2).stderr

    play(headrace, 0, "prepare")
    assert copies.rows() == []
    play(headrace, 0, status=1)
    play(headrace, 0, "prepare")
    play(headrace, 1, status=1)
    assert "player 2 is missing" in headrace("merge", "player-0", "player-1", status=2).stderr
    for _ in range(2):
        play(headrace, 2)
    assert sorted(members.rows()) == sorted(copies.rows()) == [(i, f"n{i}") for i in range(30)]
    assert times.rows() == [("before", 1)]

    for _ in range(2):
        report = headrace("merge", "player-2", "player-1", "player-0", "--report", "all.json", status=1).report
    counts = {name: (step["rows_out"], step["rows_rejected"]) for name, step in report["steps"].items()}
    assert (counts["names"], counts["rows"], counts["copy"]) == ((30, 1), (30, 2), (30, 0))
    rejects = [list(csv.DictReader(Path(name).read_text().splitlines())) for name in report["reject_files"]]
    assert [[row["id"] for row in rows] for rows in rejects] == [["ragged"], ["x", "y"]]
    records = [json.loads(line) for line in headrace("history", "last", "--export").stdout.splitlines()]
    assert sorted((record["line"], record["source"]) for record in records) == [
        (line, str(headrace.cwd / "rows.csv")) for line in range(2, 32)
    ]
    assert report["run"] in headrace("history", "--key", "17").stdout


def write(table, source="rows", **options):
    return {"type": "cassandra_output", "from": source, "connection": URL, "table": table} | options


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ({"total": {"type": "sql", "from": "rows", "query": "SELECT count(*) FROM rows"}}, "needs all the rows"),
        ({"a": write("a"), "c": {"type": "cache_output", "from": "rows"}}, "needs the whole cache"),
        (
            {"a": write("a"), "c": {"type": "cql", "connection": URL, "script": "TRUNCATE b;", "after": "a"}},
            "wait for a",
        ),
        (
            {"a": write("a"), "c": {"type": "cassandra_input", "connection": URL, "table": "a", "after": "a"}},
            "wait for a",
        ),
        (
            {
                "old": {"type": "cassandra_input", "connection": URL, "table": "a"},
                "kept": {"type": "cache_output", "from": "old"},
                "a": write("a", truncate=True, after="kept"),
            },
            "wait for old",
        ),
        ({"c": {"type": "fixed_input", "values": {"n": "${steps.rows.rows}"}, "after": "rows"}}, "one share only"),
        ({"c": {"type": "fixed_input", "values": {"n": "${steps.rows.rows:-0}"}, "after": "rows"}}, "one share only"),
        ({"twice": {"type": "loop", "end": 2}, "a": write("a", iterate="twice")}, "writes in a loop"),
    ],
)
def test_a_job_that_would_be_wrong_when_split_is_refused(headrace, steps, reason):
    headrace.write("job.yaml", {"steps": {"rows": ROWS} | steps})
    assert reason in play(headrace, 0, "prepare", status=2).stderr


def test_counters_are_refused_before_anything_is_truncated(headrace, cassandra):
    table = cassandra.table("id int PRIMARY KEY, n counter")
    cassandra.execute(f"UPDATE {table} SET n = n + 5 WHERE id = 1")
    headrace.write("rows.csv", "id,n\n1,1\n")
    result = headrace("load", "rows.csv", table.url, "--truncate", "--phase", "prepare", status=2)
    assert "tried again would not be exact" in result.stderr
    assert table.rows() == [(1, 5)]


def test_fewer_players_leave_none_of_the_files_of_more(headrace):
    headrace.write("rows.csv", "id\n1\n2\n3\n")
    headrace.write(
        "job.yaml", {"steps": {"rows": ROWS, "out": {"type": "file_output", "from": "rows", "path": "o.csv"}}}
    )
    for player in ("0/3", "1/3", "2/3", "0/2", "1/2"):
        headrace("run", "job.yaml", "--player", player)
    assert sorted(path.name for path in headrace.cwd.glob("o-*")) == ["o-player0.csv", "o-player1.csv"]


def test_a_dry_run_is_no_finished_share(headrace):
    headrace.write("rows.csv", "id\n1\n2\n")
    job = {"steps": {"rows": ROWS, "out": {"type": "file_output", "from": "rows", "path": "o.csv"}}}
    for player, flags in enumerate([[], ["--dry-run"]]):
        headrace.run_job(job, "--player", f"{player}/2", *flags, env={"HEADRACE_HOME": f"home-{player}"})
    assert "was a dry run" in headrace("merge", "home-0", "home-1", status=2).stderr
