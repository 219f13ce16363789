"""What threads gain, and what weights and size cost."""

import tracemalloc
from collections.abc import Callable
from functools import partial

import numpy as np

import heatbath as hb
from benchmarks.harness import at_least, at_most, row, table
from benchmarks.workloads import RANDOM, network, update_time

MODELS: dict[str, Callable[..., hb.PairwiseMRF]] = {
    "W1": partial(hb.ising, coupling=0.08),
    "W2": partial(hb.potts, n_labels=5, beta=0.3),
    "W3": partial(hb.ordinal, n_labels=10, beta=0.02),
}


def _peak_bytes(example: str) -> int:
    edges = network(example).edges
    tracemalloc.start()
    hb.Chains(MODELS["W1"](hb.Network.from_edges(edges)), 32, rng=1).run(1)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def run() -> None:
    plain, large, rng = network(RANDOM), "random:1000000,10", np.random.default_rng(1)
    weights = rng.uniform(0.5, 1.5, plain.n_edges)
    weighted = hb.Network.from_edges(plain.edges, n_nodes=plain.n_nodes, weights=weights)
    table("Threads, weights and size (million updates per second)", "change", "before", "after", "ratio")
    for name, build in MODELS.items():
        one, two = (update_time(build(plain), 64, workers=workers) for workers in (1, 2))
        row(
            f"{name}, 64 chains: two threads",
            one.millions,
            two.millions,
            at_least(one.seconds / two.seconds, 1.8),
        )

    def cost(change: str, before: hb.PairwiseMRF, after: hb.PairwiseMRF) -> None:
        for n_chains in (32, 1):
            old, new = update_time(before, n_chains), update_time(after, n_chains)
            chains = "1 chain" if n_chains == 1 else f"{n_chains} chains"
            row(f"{change}, {chains}", old.millions, new.millions, at_most(new.seconds / old.seconds, 2.5))

    for name, build in MODELS.items():
        model = build(plain)
        energies = rng.normal(size=(model.n_nodes, model.n_labels))
        per_node = {"field": energies[:, 0]} if name == "W1" else {"node_energy": energies}
        cost(f"{name}: weights and node energies", model, build(weighted, **per_node))
    cost("W1: ten times the size", MODELS["W1"](plain), MODELS["W1"](network(large)))
    small, big = _peak_bytes(RANDOM), _peak_bytes(large)
    row(
        "W1: peak memory at ten times the size",
        f"{small / 1e6:.0f} MB",
        f"{big / 1e6:.0f} MB",
        at_most(big / small, 11),
    )
