import json
import time
from collections import Counter
from datetime import datetime

import pytest

ITEMS = "id int PRIMARY KEY, name text, note text, tags set<text>"
COUNTS = "page text, day int, hits counter, bytes counter, PRIMARY KEY (page, day)"
EVENTS = "p int, c int, v text, extra map<text, text>, PRIMARY KEY (p, c)"


def numbered(count):
    return "id,name\n" + "".join(f"{n},v{n}\n" for n in range(count))


def batches(items):
    """The ids that shared a request, which their write times tell."""
    found = {}
    for number, written in sorted(items.rows("id, writetime(name)")):
        found.setdefault(written, []).append(number)
    return sorted(found.values())


@pytest.mark.parametrize("level", ["any", "one", "quorum", "all", "each_quorum", "local_one"])
def test_consistency(load, table, level):
    items = table(ITEMS)
    load(numbered(3), items, "--consistency", level)
    assert len(items.rows()) == 3


def test_a_level_that_the_keyspace_cannot_meet_is_refused_before_truncating(load, table):
    items = table(ITEMS)
    items.insert("id", [(9,)])
    assert "3 replicas" in load(numbered(3), items, "--consistency", "three", "--truncate", status=2).stderr
    assert len(items.rows()) == 1


def test_default_batches_hold_at_most_ten_partitions(load, table):
    items = table(ITEMS)
    load(numbered(500), items)
    assert max(map(len, batches(items))) == 10


def test_batch_size(load, table):
    items = table(ITEMS)
    load(numbered(500), items, "--batch-size", "25")
    assert Counter(map(len, batches(items))).most_common(1)[0][0] == 25
    assert max(map(len, batches(items))) == 25


def test_logged_batches_hold_exactly_the_rows_in_arrival_order(load, table):
    items = table(ITEMS)
    env = {"HEADRACE_BATCH_ROWS": "3", "HEADRACE_CHECKPOINT_INTERVAL": "1ms"}
    load(numbered(100), items, "--logged", "--batch-size", "7", env=env)
    assert batches(items) == [list(range(first, min(first + 7, 100))) for first in range(0, 100, 7)]


@pytest.mark.parametrize("bad", ["oops,v", f"4,{'x' * 60_000}"], ids=["unfit", "refused"])
def test_a_logged_batch_is_all_or_nothing(load, table, bad):
    items = table(ITEMS)
    rows = numbered(9).replace("4,v4", bad)
    result = load(rows, items, "--logged", "--batch-size", "3", status=1)
    assert sorted(row.id for row in items.rows()) == [0, 1, 2, 6, 7, 8]
    assert [row["_reject_line"] for row in result.rejects] == ["5", "6", "7"]

    load(rows, items, "--logged", "--batch-size", "3", "--sub-batch-size", "1", status=None)
    assert {3, 5} <= {row.id for row in items.rows()}


@pytest.mark.parametrize("flags", [[], ["--logged"]], ids=str)
def test_a_batch_that_is_not_done_in_time_goes_again_as_sub_batches(load, table, flags):
    events = table(EVENTS)
    rows = "p,c,v\n" + "".join(f"1,{n},x\n" for n in range(20_000))
    load(rows, events, "--batch-size", "20000", "--batch-timeout", "1ms", "--sub-batch-size", "100", *flags)
    sizes = Counter(written for (written,) in events.rows("writetime(v)"))
    assert sizes.total() == 20_000 and max(sizes.values()) <= 100


def test_ttl(load, table):
    items = table(ITEMS, "default_time_to_live = 90000")
    load("id,name\n1,a\n", items, "--ttl", "2h")
    result = load("id,name,life\n2,b,600\n3,c,7d\n4,d,\n5,e,0\n6,f,-1\n", items, "--ttl", "life", status=1)
    left = dict(items.rows("id, ttl(name)"))
    for number, seconds in {1: 7200, 2: 600, 3: 604_800, 4: 90_000}.items():
        assert seconds - 300 < left.pop(number) <= seconds
    assert left == {5: None}
    assert "ttl" in result.rejects[0]["_reject_reason"]


def test_timestamp(load, table):
    items = table(ITEMS)
    load("id,name\n1,a\n", items, "--timestamp", "1234")
    load("id,name\n2,b\n", items, "--timestamp", "2001-09-09T01:46:40.000123Z")
    rows = "id,name,at\n3,new,2000\n3,old,1000\n4,d,1970-01-01 00:00:01.5\n5,e,soon\n"
    result = load(rows, items, "--timestamp", "at", status=1)
    assert sorted(items.rows("id, name, writetime(name)")) == [
        (1, "a", 1234),
        (2, "b", 1_000_000_000_000_123),
        (3, "new", 2000),
        (4, "d", 1_500_000),
    ]
    assert [row["at"] for row in result.rejects] == ["soon"]


def test_update_makes_no_row_of_its_own(load, table, cassandra):
    items = table(ITEMS)
    load("id,name\n1,a\n2,\n", items, "--mode", "update")
    assert items.rows("id, name") == [(1, "a")]
    cassandra.execute(f"DELETE name FROM {items} WHERE id = 1")
    assert items.rows() == []


def test_deleting(load, table):
    events = table(EVENTS)
    events.insert("p, c, v, extra", [(1, c, "v", {"k": "x"}) for c in range(4)])
    result = load("p,c,extra\n1,0,whatever\n1,,\n", events, "--mode", "delete_rows", status=1)
    assert len(result.rejects) == 1
    load("p,c,extra\n1,1,whatever\n1,2,\n", events, "--mode", "delete_columns")
    assert events.rows("c, v, extra") == [(1, "v", None), (2, "v", None), (3, "v", {"k": "x"})]

    assert '"c"' in load("p\n1\n", events, "--mode", "delete_rows", status=2).stderr
    assert "only the key" in load("p,c\n1,3\n", events, "--mode", "delete_columns", status=2).stderr
    assert len(events.rows()) == 3


def test_counters_are_added_to(load, table):
    counts = table(COUNTS)
    load("page,day,hits,bytes\n" + "home,1,1,\nhome,2,2,-5\nhelp,1,,7\n" * 200, counts)
    load("page,day,hits\nnone,1,\n", counts)
    load("page,day,hits\nnone,1,\nnone,2,\nhome,1,1\n", counts, "--mode", "update")
    load(
        "page,day,n\nhome,1,3\n",
        counts,
        "--statement",
        f"UPDATE {counts} SET hits = hits - :n WHERE page = ? AND day = ?",
    )
    assert sorted(counts.rows("page, day, hits, bytes")) == [
        ("help", 1, None, 1400),
        ("home", 1, 198, None),
        ("home", 2, 400, -1000),
    ]
    load("page,day\nhome,1\nhelp,1\n", counts, "--mode", "delete_rows")
    assert counts.rows("page, day") == [("home", 2)]
    assert "counters" in load("page,day,hits\nx,1,1\n", counts, "--ttl", "5", status=2).stderr


def test_statement(load, table, cassandra):
    items = table(ITEMS)
    statement = f"INSERT INTO {items.name} (id, name, note) VALUES (:key, :word, :word) USING TTL :life;"
    load("word,key,life\nit's,1,900\n", cassandra.url, "--statement", statement)
    [row] = items.rows("id, name, note, ttl(name)")
    assert row[:3] == (1, "it's", "it's") and 600 < row[3] <= 900
    assert '"life"' in load("word,key\na,1\n", items, "--statement", statement, status=2).stderr
    assert "nothere" in load("id\n1\n", items, "--statement", "DELETE FROM nothere WHERE id = :id", status=2).stderr


def test_a_statement_with_a_condition(load, table):
    items = table(ITEMS)
    statement = f"INSERT INTO {items} (id, name) VALUES (:id, :name) IF NOT EXISTS"
    result = load("id,name\n1,first\n2,b\n1,second\n", items, "--statement", statement)
    assert sorted(items.rows("id, name")) == [(1, "first"), (2, "b")]
    assert sum(step.get("not_applied", 0) for step in result.report["steps"].values()) == 1


def test_a_statement_that_is_a_batch(load, table, cassandra):
    items, events = table(ITEMS), table(EVENTS)
    statement = (
        f"BEGIN BATCH INSERT INTO {items} (id, name) VALUES (:id, :name); "
        f"INSERT INTO {events} (p, c, v) VALUES (0, :id, :name); APPLY BATCH"
    )
    load("id,name\n1,z\n1,a\n", cassandra.url, "--statement", statement)
    assert (items.rows("id, name"), events.rows("c, v")) == ([(1, "a")], [(1, "a")])


@pytest.mark.parametrize(
    ("rows", "flags"),
    [
        ("key,Label,note\n1,a,b\n", ["--mapping", "key=id,Label=name"]),
        ("id,note,name\n1,a,b\n", ["--mapping", "note=name,name=note"]),
        ("x,y,z,w\nb,1,junk,a\n", ["--mapping", "0=note,1=id,2=-,3=name"]),
        ("1,junk,a,b\n", ["--no-header", "--mapping", "id,-,name,note"]),
    ],
    ids=["by name", "swapped", "by position", "as a list"],
)
def test_mapping(load, table, rows, flags):
    items = table(ITEMS)
    load(rows, items, *flags)
    assert items.rows("id, name, note") == [(1, "a", "b")]


def test_unknown_fields_are_ignored_or_collected(load, table):
    events = table(EVENTS)
    rows = 'p,c,zone,age\n1,1,"",7\n1,2,,\n'
    load(rows, events, "--unknown-fields", "ignore")
    assert events.rows("c, extra") == [(1, None), (2, None)]
    load(rows, events, "--unknown-fields", "collect", "--collect-into", "extra")
    assert events.rows("c, extra") == [(1, {"age": "7", "zone": ""}), (2, None)]
    assert (
        "map<text, text>" in load(rows, events, "--unknown-fields", "collect", "--collect-into", "v", status=2).stderr
    )


def test_json(load, table):
    docs = table('id int PRIMARY KEY, "Name" text, at timestamp, tags set<text>, extra map<text, text>')
    docs.insert('id, "Name", tags', [(1, "old", {"kept"})])
    texts = [
        {"id": 1, '"Name"': "new", "tags": None},
        {"id": "2", "at": 1500, "tags": ["b", "a"]},
        {"id": 3, "surprise": {"a": 1}},
        {"Name": "no key"},
    ]
    rows = [{"doc": json.dumps(text)} for text in texts] + [{"doc": '{"id": 4'}, {"doc": '{"id": 5} x'}]
    rows += [{"doc": '{"id": 6, "Name": tru}'}]
    result = load(rows, docs, "--json", status=1)
    assert sorted(docs.rows('id, "Name", at, tags')) == [
        (1, "new", None, {"kept"}),
        (2, None, datetime(1970, 1, 1, 0, 0, 1, 500_000), {"a", "b"}),
    ]
    assert [row["_reject_line"] for row in result.rejects] == ["3", "4", "5", "6", "7"]

    load(rows[:3], docs, "--json", "--nulls", "delete", "--unknown-fields", "collect", "--collect-into", "extra")
    assert docs.rows("tags", "id = 1") == [(None,)]
    assert docs.rows("extra", "id = 3") == [({"surprise": '{"a": 1}'},)]


def test_rate_limit(load, table):
    items = table(ITEMS)
    start = time.monotonic()
    load(numbered(300), items, "--rate-limit", "200")
    assert time.monotonic() - start > 1.3
    times = sorted(written for (written,) in items.rows("writetime(name)"))
    assert len(times) == 300
    assert all(later - earlier > 800_000 for earlier, later in zip(times, times[200:], strict=False))


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"batch_timeout": "30s"}, "below request_timeout"),
        ({"batch_size": 5, "sub_batch_size": 6}, "more than batch_size"),
        ({"consistency": "serial"}, "serial"),
        ({"json": True, "mode": "update"}, "json cannot be used"),
        ({"statement": "SELECT * FROM t"}, "INSERT, UPDATE"),
        ({"statement": "DELETE FROM t WHERE id = :id", "ttl": "5"}, "USING TTL"),
        ({"unknown_fields": "collect"}, "collect_into"),
        ({"create_table": True}, "partition_key"),
        ({"with": "comment = 'x'"}, "without create_table"),
        ({"before": "DROP TABLE 'open;"}, "closing '"),
    ],
)
def test_check_refuses_options_that_contradict(headrace, cassandra, options, words):
    headrace.write("rows.csv", "id\n1\n")
    steps = {
        "read": {"type": "file_input", "path": "rows.csv"},
        "write": {"type": "cassandra_output", "from": "read", "connection": f"{cassandra.url}/t", **options},
    }
    stderr = headrace("check", headrace.write("job.yaml", {"steps": steps}), status=2).stderr
    assert words in stderr and "job.yaml:" in stderr


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--ttl", "lif"], 'did you mean "life"'),
        (["--ttl", "8000d", "--mapping", "life=-"], "20 years"),
        (["--mapping", "life=nope"], 'no column "nope"'),
        (["--mapping", "7=name"], "count from 0"),
    ],
)
def test_options_that_do_not_fit_the_input_are_refused(load, table, flags, words):
    assert words in load("id,life\n1,5\n", table(ITEMS), *flags, status=2).stderr
