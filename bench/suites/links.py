"""Against DSBulk over a slow link, and on three nodes."""

import subprocess
import sys

from bench.against_dsbulk import Race
from bench.data import ORDERS, READINGS
from bench.harness import ROOT, Bench


def run(bench: Bench) -> None:
    data = bench.dataset(ORDERS, bench.rows(250_000))
    bench.create_table(READINGS, "starts_the_node")
    relay = [sys.executable, str(ROOT / "bench/peers/slow_link.py"), str(bench.port), "0.010"]
    with subprocess.Popen(relay, stdout=subprocess.PIPE, text=True) as link:
        try:
            port = int(link.stdout.readline() if link.stdout else "")
            Race(bench, data, "a link with 20 ms of delay", port=port, url_options="?discover=false").run()
        finally:
            link.kill()
    with bench.own_cluster("--nodes", "3") as three:
        Race(three, three.dataset(READINGS, three.rows(250_000)), "three nodes and replicas").run()
