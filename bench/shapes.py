"""More shapes of table, beyond the two that most suites use."""

from dataclasses import replace

from bench.data import ORDERS, READINGS, Column, Shape

_ID = ORDERS.columns[0]

SORTED = replace(
    READINGS,
    name="sorted",
    title="sorted time series",
    columns=(
        Column("sensor", "uuid", "random_uuid(seed || ':' || i // 200)"),
        Column("taken", "timestamp", "epoch_ms(1735689600000 + i % 200 * 10000)"),
        *READINGS.columns[2:],
    ),
)
ONE_PARTITION = replace(
    READINGS,
    name="one_partition",
    title="one huge partition",
    columns=(
        Column("sensor", "uuid", "random_uuid('one')"),
        Column("taken", "timestamp", "epoch_ms(1735689600000 + i * 1000)"),
        *READINGS.columns[2:],
    ),
)
WIDE = Shape(
    "wide",
    "100 columns",
    (
        _ID,
        *(Column(f"n{n}", "int", f"draw(i, seed + {n}, 100000)") for n in range(50)),
        *(Column(f"t{n}", "text", f"'text ' || draw(i, seed + {n}, 1000)") for n in range(49)),
    ),
    ("id",),
)
BLOBS = Shape(
    "blobs",
    "10 KB blobs",
    (_ID, Column("body", "blob", "'0x' || array_to_string([md5(i || '/' || n) for n in range(640)], '')", "lower({})")),
    ("id",),
)
NESTED = Shape(
    "nested",
    "collections and user types",
    (
        _ID,
        Column(
            "tags",
            "set<text>",
            "to_json(['a' || draw(i, seed, 50), 'b' || draw(i, seed + 1, 50), 'c' || draw(i, seed + 2, 50)])",
            "{}::JSON::VARCHAR[]",
        ),
        Column("scores", "list<int>", "to_json([draw(i, seed + n, 100) for n in range(5)])", "{}::JSON::INTEGER[]"),
        Column(
            "stock",
            "map<text, int>",
            "to_json({'north': draw(i, seed + 3, 500), 'south': draw(i, seed + 4, 500)})",
            "{}::JSON::STRUCT(north INTEGER, south INTEGER)",
        ),
        Column(
            "home",
            "frozen<address>",
            "to_json({'street': 'Road ' || draw(i, seed + 5, 900), 'zip': draw(i, seed + 6, 99999)})",
            "{}::JSON::STRUCT(street VARCHAR, zip INTEGER)",
        ),
    ),
    ("id",),
    ("address (street text, zip int)",),
)
VECTORS = Shape(
    "vectors",
    "768-dimension vectors",
    (
        _ID,
        Column(
            "embedding",
            "vector<float, 768>",
            "[(draw(i, seed + n, 2000000) - 1000000) / 1000000 for n in range(768)]",  # DSBulk needs its spaces.
            "{}::JSON::DOUBLE[]::FLOAT[]",
        ),
    ),
    ("id",),
)
MESSAGES = Shape(
    "messages",
    "messages in skewed partitions",
    (
        Column("channel", "text", "'channel-' || draw(i, seed, 1 + draw(i, seed + 1, 1 + draw(i, seed + 2, 200000)))"),
        Column("number", "bigint", "i"),
        Column("author", "uuid", "random_uuid('user' || draw(i, seed + 3, 9000))"),
        Column(
            "body", "text", "repeat('well, \"so\" it goes; ', 1 + draw(i, seed + 4, 1 + draw(i, seed + 5, 30))) || i"
        ),
        Column("edited", "boolean", "draw(i, seed + 6, 20) = 0"),
    ),
    ("channel", "number"),
)
