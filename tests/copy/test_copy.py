import json
import random
import signal
import time

import pytest
from cassandra.concurrent import execute_concurrent_with_args
from support.cell_times import cells_with_times, play_history, sleep_until, twin
from support.database import Table
from support.program import wait_for
from support.proxy import FaultProxy, disconnect, forge, writes
from support.random_tables import random_schema


def copy_by_file(name):
    def copy(headrace, source, target):
        statement = headrace("describe", source.url).stdout
        source.database.execute(statement[statement.index("CREATE TABLE") :].replace(str(source), str(target)))
        headrace("unload", source.url, name, "--keep-times")
        headrace("load", name, target.url)
        headrace("load", name, target.url)

    return copy


def copy_twice(headrace, source, target):
    headrace("copy", source.url, target.url)
    headrace("copy", source.url, target.url)


@pytest.mark.parametrize(
    ("seed", "copy"),
    [
        *((seed, copy_twice) for seed in range(1, 5)),
        (5, copy_by_file("backup.csv")),
        (6, copy_by_file("backup.jsonl")),
        (7, copy_by_file("backup.parquet")),
    ],
)
def test_a_random_history_arrives_cell_by_cell(headrace, cassandra, seed, copy):
    rng = random.Random(seed)
    schema = random_schema(rng, vectors=cassandra.version != "4.1", every_type=seed in (1, 5))
    source = schema.create(cassandra, "default_time_to_live = 1000")
    play_history(rng, schema, source, 300)
    target = twin(source)
    copy(headrace, source, target)
    assert cells_with_times(schema, target) == cells_with_times(schema, source) != []
    headrace("diff", source.url, target.url)


def test_each_cell_keeps_its_own_write_time_and_ttl_and_a_newer_write_survives(headrace, cassandra):
    source, target = (cassandra.table("id int PRIMARY KEY, a text, b text, c text, l list<text>") for _ in range(2))
    cassandra.execute(f"UPDATE {source} USING TIMESTAMP 1000 SET a = 'old', c = 'old', l = ['p', 'q'] WHERE id = 1")
    cassandra.execute(f"UPDATE {source} USING TIMESTAMP 3000 AND TTL 3600 SET b = 'new' WHERE id = 1")
    cassandra.execute(f"UPDATE {target} USING TIMESTAMP 2000 SET c = 'newer', l = l + ['r'] WHERE id = 1")
    copy_twice(headrace, source, target)
    [row] = target.rows("a, writetime(a), ttl(a), b, writetime(b), c, l, ttl(b)")
    # Before 5.0 the elements' write times are hidden, so the copy cannot tell which came first.
    merged = ["r", "p", "q"] if cassandra.version == "4.1" else ["p", "q", "r"]
    assert row[:-1] == ("old", 1000, None, "new", 3000, "newer", merged)
    assert 3300 < row[-1] <= 3600


@pytest.mark.parametrize("copy", [copy_twice, copy_by_file("backup.csv")])
def test_odd_rows_and_zero_length_values_arrive(headrace, cassandra, copy):
    source = cassandra.table("p int, c int, s text STATIC, n int, t timestamp, x text, PRIMARY KEY (p, c)")
    for values in [
        "(p, c) VALUES (1, 1)",
        "(p, s) VALUES (2, 'only static')",
        "(p, c, n, t, x) VALUES (3, blobAsInt(0x), blobAsInt(0x), blobAsTimestamp(0x), '')",
    ]:
        cassandra.execute(f"INSERT INTO {source} {values}")
    target = twin(source)
    copy(headrace, source, target)
    assert sorted(target.rows("p, intAsBlob(c), s, intAsBlob(n), timestampAsBlob(t), x")) == [
        (1, b"\0\0\0\1", None, None, None, None),
        (2, None, "only static", None, None, None),
        (3, b"", None, b"", b"", ""),
    ]


def test_what_expires_on_the_source_expires_on_the_target_keys_included(headrace, cassandra):
    source = cassandra.table("id int PRIMARY KEY, a text, s set<int>")
    target, restored = (cassandra.table("id int PRIMARY KEY, a text, s set<int>") for _ in range(2))
    for statement in [
        "INSERT INTO {} (id, a, s) VALUES (1, 'goes whole', {{1}}) USING TTL 6",
        "INSERT INTO {} (id) VALUES (2) USING TTL 6",
        "INSERT INTO {} (id) VALUES (3)",
        "INSERT INTO {} (id) VALUES (4)",
        "UPDATE {} USING TTL 6 SET a = 'its key stays' WHERE id = 4",
        "INSERT INTO {} (id) VALUES (5) USING TTL 5000",
        "UPDATE {} USING TTL 6 SET a = 'its key stays longer' WHERE id = 5",
        "INSERT INTO {} (id, s) VALUES (6, {{1}})",
        "UPDATE {} USING TTL 6 SET s = s + {{2}} WHERE id = 6",
    ]:
        cassandra.execute(statement.format(source))
    headrace("copy", source.url, target.url)
    copied = time.time()
    headrace("unload", source.url, "backup.csv", "--keep-times")
    wait_for(lambda: len(source.rows()) == 4 and source.rows("s", "id = 6") == [({1},)])
    sleep_until(copied + 8)
    headrace("load", "backup.csv", restored.url)
    expected = [(3, None, None), (4, None, None), (5, None, None), (6, None, {1})]
    assert sorted(target.rows()) == sorted(restored.rows()) == expected
    # The backup shows when the copy's keys expire.
    backup = headrace("unload", target.url, "-", "--keep-times", "--format", "jsonl").stdout
    expiry = {row["id"]: json.loads(row["_times_v1"])["row"][1] for row in map(json.loads, backup.splitlines())}
    assert expiry == {3: 0, 4: 0, 5: pytest.approx(copied + 5000, abs=120), 6: 0}


def test_a_table_of_only_keys_arrives(headrace, cassandra):
    source = cassandra.table("p int, c int, PRIMARY KEY (p, c)")
    source.insert("p, c", [(i % 40, i) for i in range(600)])
    target = twin(source)
    headrace("copy", source.url, target.url)
    assert target.rows() == source.rows() != []


def counters(cassandra):
    source, target = (
        cassandra.table("p int, c int, s counter STATIC, n counter, PRIMARY KEY (p, c)") for _ in range(2)
    )
    add = cassandra.session.prepare(f"UPDATE {source} SET s = s + 1, n = n + ? WHERE p = ? AND c = ?")
    execute_concurrent_with_args(cassandra.session, add, [(i - 50, i % 7, i) for i in range(100)])
    cassandra.execute(f"UPDATE {target} SET s = s + 1000, n = n + 1000 WHERE p = 1 AND c = 8")
    return source, target


def lists(cassandra):
    source, target = (cassandra.table("id int PRIMARY KEY, l list<text>") for _ in range(2))
    source.insert("id, l", [(i, ["p", "q", "p"]) for i in range(100)])
    cassandra.execute(f"INSERT INTO {target} (id, l) VALUES (1, ['stale']) USING TIMESTAMP 0")
    return source, target


@pytest.mark.parametrize("tables", [counters, lists])
def test_counters_and_lists_end_up_equal_after_unknown_outcomes_and_a_second_copy(headrace, cassandra, tables):
    source, target = tables(cassandra)
    with FaultProxy(cassandra) as proxy:
        proxy.rule(writes, forge("write_timeout", applied=True))
        proxy.rule(writes, forge("write_timeout"))
        proxy.rule(writes, disconnect(applied=True))
        headrace("copy", source.url, proxy.url(target))
        assert len(proxy.struck) == 3
        assert target.rows() == source.rows()
        proxy.requests.clear()
        headrace("copy", source.url, proxy.url(target))
        assert not proxy.sent(lambda request: writes(request) and " + " in request.text)
    assert target.rows() == source.rows()


def test_a_keyspace_arrives_with_its_types_options_and_indexes(headrace, cassandra):
    old = cassandra.create_keyspace()
    new = cassandra.create_keyspace()
    cassandra.execute(f"DROP KEYSPACE {new}")
    for statement in [
        "CREATE TYPE {0}.size (w int, h int)",
        'CREATE TYPE {0}."Box" (sizes frozen<list<size>>)',
        'CREATE TABLE {0}."Shelf" (p int, c int, box "Box", label text, PRIMARY KEY (p, c)) '
        "WITH CLUSTERING ORDER BY (c DESC) AND comment = 'it''s here' AND gc_grace_seconds = 77",
        'CREATE INDEX by_label ON {0}."Shelf" (label)',
        "CREATE TABLE {0}.hits (id int PRIMARY KEY, n counter)",
        """INSERT INTO {0}."Shelf" (p, c, box, label) VALUES (1, 2, {{sizes: [{{w: 3}}]}}, 'x')""",
        "UPDATE {0}.hits SET n = n + 5 WHERE id = 1",
    ]:
        cassandra.execute(statement.format(old))
    urls = [f"{cassandra.server_url}/{keyspace}" for keyspace in (old, new)]
    assert "create_keyspace" in headrace("copy", *urls, status=2).stderr
    result = headrace("copy", *urls, "--create-keyspace", "{class: SimpleStrategy, replication_factor: 1}")
    assert "table 1 of 2: Shelf" in result.stderr

    def schema(keyspace):
        return [
            row.create_statement.replace(keyspace, "") for row in cassandra.execute(f"DESCRIBE KEYSPACE {keyspace}")
        ]

    assert schema(new) == schema(old)
    assert cassandra.execute(f'SELECT box.sizes FROM {new}."Shelf"')[0][0][0].w == 3
    assert cassandra.execute(f"SELECT n FROM {new}.hits") == [(5,)]
    headrace("diff", *urls)

    cassandra.execute(f"TRUNCATE {new}.hits")
    cassandra.execute(f'ALTER TABLE {old}."Shelf" ADD more int')
    assert 'has no column "more"' in headrace("copy", *urls, status=2).stderr
    assert cassandra.execute(f"SELECT n FROM {new}.hits") == []


@pytest.fixture(scope="module")
def numbers(cassandra):
    table = cassandra.table("id int PRIMARY KEY, n int")
    table.insert("id, n", [(i, i % 10) for i in range(2000)])
    return table


@pytest.mark.parametrize(
    ("columns", "reason"),
    [
        ("id int PRIMARY KEY, n bigint", '"n" is bigint there, and int in the source'),
        ("id int, n int, PRIMARY KEY (id, n)", '"n" is clustering column 1 there'),
    ],
)
def test_a_target_that_does_not_fit_is_refused(headrace, cassandra, numbers, columns, reason):
    target = cassandra.table(columns)
    assert reason in headrace("copy", numbers.url, target.url, status=2).stderr
    assert target.rows() == []
    assert "the same table" in headrace("copy", numbers.url, cassandra.url, status=2).stderr


def test_where_rename_token_range_and_players(headrace, cassandra, numbers):
    target = twin(numbers)
    options = ["--where", "n = 3", "--rename", "n=Digit", "--token-range", f"0:{2**63 - 1}"]
    copied = [
        headrace("copy", numbers.url, target.url, *options, "--player", f"{i}/3").report["steps"]["copy"]["rows_out"]
        for i in range(3)
    ]
    expected = numbers.rows("id, n", "token(id) > 0 AND n = 3 ALLOW FILTERING")
    assert target.rows('id, "Digit"') == expected
    assert sum(copied) == len(expected) and all(copied)


def test_without_times_cells_are_new_and_take_the_default_ttl(headrace, cassandra, numbers):
    target = cassandra.table("id int PRIMARY KEY, n int", "default_time_to_live = 5000")
    before = time.time()
    headrace("copy", numbers.url, target.url, "--no-keep-times")
    rows = target.rows("writetime(n), ttl(n)")
    assert len(rows) == 2000
    assert all(written > before * 1e6 and 4000 < ttl <= 5000 for written, ttl in rows)


def test_a_killed_copy_resumes(headrace, cassandra, numbers):
    target = cassandra.table("id int PRIMARY KEY, n int")
    with FaultProxy(cassandra) as proxy:
        command = ["copy", numbers.url, proxy.url(target)]
        proxy.rule(writes, lambda _: copy.process.send_signal(signal.SIGKILL), after=100)
        copy = headrace.spawn(*command, "--rate-limit", "1000", env={"HEADRACE_CHECKPOINT_INTERVAL": "1ms"})
        copy.wait(-signal.SIGKILL)
        assert 0 < headrace(*command, "--resume").report["steps"]["copy"]["rows_out"] < 2000
    assert target.rows() == numbers.rows()


def test_from_one_release_to_the_next(headrace, cassandra_41, cassandra):
    rng = random.Random(41)
    schema = random_schema(rng, vectors=False, every_type=True)
    source = schema.create(cassandra_41)
    play_history(rng, schema, source, 200)
    target = Table(cassandra, cassandra.keyspace, cassandra.unique_name())
    copy_twice(headrace, source, target)
    assert cells_with_times(schema, target, elements=False) == cells_with_times(schema, source) != []


def test_the_expiry_of_elements_is_found_where_the_server_hides_it(headrace, cassandra_41, cassandra):
    source = cassandra_41.table("id int PRIMARY KEY, m map<int, int>, l list<int>")
    for ttl, element in [(0, 1), (5000, 2), (90000, 3)]:
        change = f"m = m + {{{element}: 0}}, l = l + [{element}]"
        cassandra_41.execute(f"UPDATE {source} USING TTL {ttl} SET {change} WHERE id = 1")
    written = time.time()
    backup = json.loads(headrace("unload", source.url, "-", "--keep-times", "--format", "jsonl").stdout)
    cells = json.loads(backup["_times_v1"])["cells"]
    assert cells["m"][1::2] == cells["l"][1::2] == pytest.approx([0, written + 5000, written + 90000], abs=30)


def test_a_list_that_was_written_again_takes_its_new_ttl(headrace, cassandra):
    source, target = (cassandra.table("id int PRIMARY KEY, v text, l list<text>") for _ in range(2))
    for ttl in (3600, 7200):
        cassandra.execute(f"INSERT INTO {source} (id, v, l) VALUES (1, 'x', ['a']) USING TTL {ttl}")
        headrace("copy", source.url, target.url)
    assert target.rows("l") == [(["a"],)]
    if cassandra.version != "4.1":  # That release hides when elements were written, so they stay as they are.
        assert target.rows("ttl(l)")[0][0][0] > 3600


def test_lists_end_up_equal_when_a_batch_runs_out_of_replicas_halfway(headrace, cassandra):
    source, target = lists(cassandra)
    with FaultProxy(cassandra) as proxy:
        proxy.rule(writes, forge("unavailable", applied=True))
        headrace("copy", source.url, proxy.url(target))
        assert len(proxy.struck) == 1
    assert target.rows() == source.rows()
