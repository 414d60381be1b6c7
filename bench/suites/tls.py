"""What TLS costs a load and an unload, on one node that takes both kinds of connection, and beside DSBulk."""

import re

from cassandra_sandbox.cache import environment

from bench.against_dsbulk import Race
from bench.data import ORDERS, READINGS, Dataset
from bench.harness import Bench
from bench.measure import Contender

PLAIN, TLS = "plain text", "TLS"


def run(bench: Bench) -> None:
    with bench.own_cluster("--tls", "--yaml", "client_encryption_options={optional: true}") as secured:
        (truststore,) = re.findall(rf"^{secured.name}: TLS: truststore=(.*)$", secured.sandbox("status"), re.MULTILINE)
        compare(secured, secured.dataset(ORDERS, secured.rows(500_000)), truststore)
        against_dsbulk(secured, truststore)


def against_dsbulk(bench: Bench, truststore: str) -> None:
    flags = ["--driver.advanced.protocol.compression", "lz4", "--driver.advanced.ssl-engine-factory.class"]
    flags += [
        "DefaultSslEngineFactory",
        "--driver.advanced.ssl-engine-factory.truststore-path",
        java_store(bench, truststore),
    ]
    flags += ["--driver.advanced.ssl-engine-factory.truststore-password", "benchmark"]
    options = f"?truststore={truststore}&compression=lz4"
    data = bench.dataset(READINGS, bench.rows(500_000))
    Race(bench, data, "TLS and LZ4", url_options=options, peer_flags=flags).run()


def java_store(bench: Bench, certificate: str) -> str:
    store = str(bench.scratch / "trusted.p12")
    add = ["-importcert", "-noprompt", "-file", certificate, "-keystore", store, "-storepass", "benchmark"]
    bench.run([environment() / "lib/jvm/bin/keytool", *add])
    return store


def compare(bench: Bench, data: Dataset, truststore: str) -> None:
    table = data.shape.name
    bench.create_table(data.shape, table)
    urls = {PLAIN: bench.url(table), TLS: f"{bench.url(table)}?truststore={truststore}"}
    unloaded = bench.scratch / "unloaded.parquet"

    loads = [
        Contender(
            name,
            [bench.headrace, "load", data.path(), url],
            before=lambda: bench.truncate(table),
            verify=lambda _: bench.check_table(data, table),
        )
        for name, url in urls.items()
    ]
    unloads = [
        Contender(name, [bench.headrace, "unload", url, unloaded], verify=lambda _: data.check_file(unloaded))
        for name, url in urls.items()
    ]
    for title, contenders in (("load", loads), ("unload", unloads)):
        measured = bench.compare(contenders, repeats=3 * bench.repeats)  # The difference is near the noise.
        bench.report.measurements(f"{title} with and without TLS", data.rows, measured)
        cost = 100 * (1 - measured[PLAIN].seconds / measured[TLS].seconds)
        bench.report.result(f"{title}: rate lost to TLS", cost, "%", at_most=15)
