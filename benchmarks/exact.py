"""An exact draw against a guessed one: 100 sweeps of the fastest peer."""

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import Timing, at_most, row, table, timed
from benchmarks.workloads import RANDOM, network

DRAWS = 256


def _draw_time(net: hb.Network) -> Timing:
    def draw() -> None:
        # A new model each time, so that its preparation and the pilot run count.
        assert hb.sample(hb.ising(net, coupling=0.08), DRAWS, rng=1, workers=1).guarantee.kind == "exact"

    draw()
    return timed(draw, DRAWS)


def run() -> None:
    table(f"An exact draw, in batches of {DRAWS}", "model", "exact draw", "100 sweeps of the peer", "ratio")
    for example, target in (("random:1000,10", 0.1), (RANDOM, 0.2)):
        net = network(example)
        ours, update = _draw_time(net), peers.if_present(peers.openjij, net, 0.08)
        guess = update and Timing(100 * net.n_nodes * update.seconds, update.spread)
        ratio = at_most(ours.seconds / guess.seconds, target) if guess else "no peer"
        row(f"W1 on {net.n_nodes:,} nodes, openjij", ours, guess or "absent", ratio)
