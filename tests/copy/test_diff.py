import csv
import json
import random

import pytest
from support.cell_times import play_history, twin
from support.proxy import FaultProxy, reads
from support.random_tables import random_schema
from support.random_values import comparable, random_value

AT_ONCE = ["--recheck-after", "0"]


def differences(headrace, *arguments, status=1):
    result = headrace("diff", *arguments, "--output", "-", *AT_ONCE, status=status)
    return list(csv.DictReader(result.stdout.splitlines(keepends=True)))


def summary(rows):
    return sorted((row["difference"], row["key"], row["columns"]) for row in rows)


@pytest.mark.parametrize("seed", range(11, 16))
def test_planted_differences_are_all_found_and_repaired(headrace, cassandra, seed):
    rng = random.Random(seed)
    schema = random_schema(rng, vectors=cassandra.version != "4.1")
    while not schema.having("regular"):
        schema = random_schema(rng, vectors=False)
    source = schema.create(cassandra)
    rows = play_history(rng, schema, source, 240)
    target = twin(source)
    headrace("copy", source.url, target.url)

    keys = schema.having("partition", "clustering")
    where = " AND ".join(f"{column.quoted} = ?" for column in keys)
    stored = [row for row in schema.read(source).values() if all(row[key.name] is not None for key in keys)]
    by_key = {tuple(comparable(c.type, v) for c, v in zip(keys, row, strict=False)): row for row in rows}
    planted = []
    for row in rng.sample(stored, 9):
        key = by_key[tuple(row[column.name] for column in keys)][: len(keys)]
        column = rng.choice(schema.having("regular"))
        value = random_value(rng, column.type)
        if len(planted) % 3 < 2:
            table = (target, source)[len(planted) % 3]
            cassandra.execute(cassandra.session.prepare(f"DELETE FROM {table} WHERE {where}"), key)
            planted.append((("missing", "extra")[len(planted) % 3], ""))
            continue
        update = cassandra.session.prepare(f"UPDATE {target} SET {column.quoted} = ? WHERE {where}")
        before = schema.read(target)
        cassandra.execute(update, [value, *key])
        planted.append(("changed", column.name) if schema.read(target) != before else None)

    found = differences(headrace, source.url, target.url)
    assert sorted((row["difference"], row["columns"]) for row in found) == sorted(filter(None, planted))
    repaired = differences(headrace, source.url, target.url, "--repair")
    assert all((row["repaired"] == "true") == (row["difference"] != "extra") for row in repaired)
    assert [
        row["difference"] for row in differences(headrace, source.url, target.url, "--repair", "--delete-extra")
    ] == ["extra"] * 3
    assert schema.read(target) == schema.read(source)
    assert differences(headrace, source.url, target.url, status=0) == []


COLUMNS = "p int, c int, s text STATIC, price decimal, tags set<text>, PRIMARY KEY (p, c)"


@pytest.fixture
def pair(cassandra, request):
    source, target = cassandra.table(COLUMNS), cassandra.table(COLUMNS, getattr(request, "param", ""))
    for table in (source, target):
        table.insert("p, c, s, price", [(i % 5, i, "s", i) for i in range(50)])
    return source, target


@pytest.mark.parametrize("pair", ["", "CLUSTERING ORDER BY (c DESC)"], indirect=True)
def test_differences_name_their_keys_columns_and_values(headrace, cassandra, pair):
    source, target = pair
    cassandra.execute(f"UPDATE {target} SET price = 7.0, tags = {{'x'}} WHERE p = 2 AND c = 7")
    cassandra.execute(f"UPDATE {target} SET s = 't' WHERE p = 3")
    cassandra.execute(f"DELETE FROM {target} WHERE p = 4 AND c = 9")
    cassandra.execute(f"INSERT INTO {target} (p, s) VALUES (9, 'alone')")
    found = differences(headrace, source.url, target.url)
    assert summary(found) == [
        ("changed", '{"p":2,"c":7}', "price,tags"),
        ("changed", '{"p":3}', "s"),
        ("extra", '{"p":9}', ""),
        ("missing", '{"p":4,"c":9}', ""),
    ]
    [price] = [row for row in found if row["columns"] == "price,tags"]
    assert (price["source"], price["target"]) == ('{"price":7,"tags":null}', '{"price":7.0,"tags":["x"]}')
    result = headrace("diff", source.url, target.url, "--repair", "--delete-extra", *AT_ONCE, status=1)
    assert "1 missing, 1 extra, 2 changed, 4 repaired" in result.stderr
    assert sorted(map(str, target.rows())) == sorted(map(str, source.rows()))


def test_a_write_that_reaches_the_target_a_moment_later_is_no_difference(headrace, cassandra, pair):
    source, target = pair
    cassandra.execute(f"UPDATE {source} SET price = 100 WHERE p = 1 AND c = 1")
    with FaultProxy(cassandra) as proxy:
        catch_up = f"UPDATE {target} SET price = 100 WHERE p = 1 AND c = 1"
        proxy.rule(
            lambda request: reads(request) and "token" not in request.text,
            lambda _: cassandra.execute(catch_up) or None,
        )
        assert differences(headrace, source.url, proxy.url(target), status=0) == []
    assert target.rows("price", "p = 1 AND c = 1") == [(100,)]


def test_a_repair_that_cannot_take_effect_fails(headrace, cassandra, pair):
    source, target = pair
    cassandra.execute(f"DELETE FROM {target} USING TIMESTAMP {2**62} WHERE p = 1 AND c = 1")
    result = headrace("diff", source.url, target.url, "--repair", *AT_ONCE, status=3)
    assert "1 of the repairs did not take effect, the first for" in result.stderr


def test_a_file_is_compared_as_if_it_were_loaded(headrace, cassandra, pair):
    table, _ = pair
    lines = [f"{i % 5},{i},{i}\n" for i in range(1, 51)]
    random.Random(1).shuffle(lines)
    path = headrace.write("in.csv", "p,c,price\n3,3,999\n" + "".join(lines) + "2,2,2.50\n1,1,\n")
    found = differences(headrace, path, table.url, "--memory-limit", "1KiB")
    assert summary(found) == [
        ("changed", '{"p":2,"c":2}', "price"),
        ("extra", '{"p":0,"c":0}', ""),
        ("missing", '{"p":0,"c":50}', ""),
    ]
    assert json.loads(found[[row["difference"] for row in found].index("missing")]["source"]) == {"price": 50}

    bad = headrace.write("bad.csv", path.read_text().replace("4,4,4\n", "4,4,four\n"))
    assert "rejected" in headrace("diff", bad, table.url, "--repair", "--delete-extra", status=3).stderr
    assert len(table.rows()) == 50
    headrace("diff", path, table.url, "--repair", "--delete-extra", *AT_ONCE, status=1)
    assert sorted(table.rows("c, price")) == [(i, 2.5 if i == 2 else i) for i in range(1, 51)]


def test_a_keyspace_diff_names_the_tables_that_one_side_lacks(headrace, cassandra):
    old, new = cassandra.create_keyspace(), cassandra.create_keyspace()
    only_old, only_new = (cassandra.table("id int PRIMARY KEY", keyspace=keyspace) for keyspace in (old, new))
    found = differences(headrace, f"{cassandra.server_url}/{old}", f"{cassandra.server_url}/{new}")
    assert [(row["table"], row["difference"]) for row in found] == [
        (only_old.name, "missing_table"),
        (only_new.name, "extra_table"),
    ]


def test_a_backup_is_compared_but_repairs_nothing(headrace, pair):
    table, _ = pair
    headrace("unload", table.url, "backup.csv", "--keep-times")
    headrace("diff", "backup.csv", table.url)
    assert "restore it with load" in headrace("diff", "backup.csv", table.url, "--repair", status=2).stderr
