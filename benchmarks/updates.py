"""Updates per second, on one core."""

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import Timing, at_least, row, table
from benchmarks.workloads import HUBS, RANDOM, TORUS, network, update_time


def _beside(ours: Timing, peer: Timing | None, target: float) -> tuple[str, str]:
    return ours.millions, at_least(peer.seconds / ours.seconds, target) if peer else "no peer"


def run() -> None:
    random, hubs, torus = map(network, (RANDOM, HUBS, TORUS))
    ising = hb.ising(random, coupling=0.08)
    workloads = [
        ("W1", ising, (peers.openjij, random, 0.08), 24, 5),
        ("W2", hb.potts(random, n_labels=5, beta=0.3), (peers.graph_tool, random, 5, 0.3), 80, 20),
        (
            "W3",
            hb.ordinal(random, n_labels=10, beta=0.02),
            (peers.openjij_quadratic, random, 10, 0.02),
            35,
            6,
        ),
        ("W4", hb.ising(hubs, coupling=0.02), (peers.openjij, hubs, 0.02), 20, 5),
        ("W5", hb.ising(torus, coupling=0.4), (peers.mcising, 256, 0.4), 7, 2),
    ]
    table(
        "Million updates per second", "workload", "peer", "its rate", "32 chains", "ratio", "1 chain", "ratio"
    )
    for name, model, call, target_32, target_1 in workloads:
        peer = peers.if_present(*call)
        many, one = (
            _beside(update_time(model, 32), peer, target_32),
            _beside(update_time(model, 1), peer, target_1),
        )
        row(name, call[0].__name__, peer.millions if peer else "absent", *many, *one)
    peer = peers.if_present(peers.dwave_random_scan, random, 0.08)
    one = _beside(update_time(ising, 1, "random"), peer, 4)
    row("W1, random scan", "dwave-samplers", peer.millions if peer else "absent", "", "", *one)
