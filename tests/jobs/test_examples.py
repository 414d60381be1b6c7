import shutil
from datetime import date
from decimal import Decimal

import pytest
from support.program import ROOT


@pytest.fixture
def examples(headrace):
    return shutil.copytree(ROOT / "examples", headrace.cwd / "examples")


def test_two_linked_caches_give_all_their_rows_in_order(headrace, examples):
    headrace("run", examples / "linked-caches.yaml")
    assert (examples / "insurances.csv").read_text() == "ID;ID_Insurance\n" + "1;3\n" * 50_000 + "2;4\n" * 50_000


def test_a_cache_without_append_keeps_the_last_pass(headrace, examples):
    table = "+------+\n| Name |\n+------+\n| Marx |\n+------+\n"
    assert headrace("run", examples / "loop-cache.yaml").stdout == table
    assert headrace("run", examples / "loop-cache.yaml", "--set", "names.append=true").stdout.count("Marx") == 2


def test_one_template_loads_many_files_into_many_tables(headrace, examples, cassandra):
    keyspace = cassandra.create_keyspace(1)
    url = f"{cassandra.server_url}/{keyspace}"
    headrace("run", examples / "load-many/load-all.yaml", "--param", f"url={url}")

    def rows(columns, table):
        return sorted(tuple(row) for row in cassandra.execute(f"SELECT {columns} FROM {keyspace}.{table}"))

    prices = [("007", Decimal("7.50")), ("012", Decimal("24.00")), ("031", Decimal("1.95"))]
    assert rows("sku, price", "catalogue") == prices
    assert rows("store, city", "stores") == [(1, "Bergen"), (2, "Porto")]
    assert rows("sku, quantity, counted", "stock WHERE store = 2") == [
        ("007", 45, date(2027, 1, 5)),
        ("031", 300, date(2027, 1, 5)),
    ]
