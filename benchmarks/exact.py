"""An exact draw against a guessed one: 100 sweeps of the fastest peer."""

from collections.abc import Callable
from functools import partial

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import Timing, at_most, row, table, timed
from benchmarks.workloads import RANDOM, network

DRAWS = 256


def _compare(name: str, build: Callable[[], hb.PairwiseMRF], update: Timing | None, target: float) -> None:
    def draw() -> None:
        # A new model each time, so that its preparation and the pilot run count.
        assert hb.sample(build(), DRAWS, rng=1, workers=1).guarantee.kind == "exact"

    draw()
    ours, guess = timed(draw, DRAWS), update and Timing(100 * build().n_nodes * update.seconds, update.spread)
    row(name, ours, guess or "absent", at_most(ours.seconds / guess.seconds, target) if guess else "no peer")


def run() -> None:
    table(f"An exact draw, in batches of {DRAWS}", "model, peer", "exact draw", "100 of its sweeps", "ratio")
    for net, target in ((network("random:1000,10"), 0.1), (network(RANDOM), 0.2)):
        update = peers.if_present(peers.openjij, net, 0.08)
        _compare(
            f"W1 on {net.n_nodes:,} nodes, openjij", partial(hb.ising, net, coupling=0.08), update, target
        )
    update = peers.if_present(peers.graph_tool, network(RANDOM), 5, 0.2)
    _compare(
        "W2 at beta = 0.2, graph-tool", partial(hb.potts, network(RANDOM), n_labels=5, beta=0.2), update, 0.1
    )
