"""When choosing hubs more often helps. These are counts of steps, the same on every machine."""

import numpy as np

import heatbath as hb
from benchmarks.harness import row, table
from benchmarks.workloads import network
from heatbath.convergence.coupling import coupling_bound

POWERS = (0, 0.5, 1)
RUNS = 200
# Each network with its couplings, as multiples of the certificate's limit.
CASES = {
    "random:1000,8": (0.5, 1),
    "barabasi-albert:1000,4": (0.5, 1, 1.3, 1.6),
    "star:1000": (0.5, 1, 2),
}


def _times(model: hb.PairwiseMRF, power: float) -> list[np.ndarray]:
    weights = np.maximum(np.diff(model.network.adjacency.indptr), 1.0) ** power
    question = hb.mixing(model, node_weights=weights, simulate=False).question
    # At this confidence, a bound is the time of one run.
    meeting = [coupling_bound(question, 0.2, None, seed, 1).steps for seed in range(RUNS)]
    chains = hb.Chains(model, RUNS, scan="random", node_weights=weights, start=0, rng=1)
    return [np.array(meeting), chains.hitting_times(1, at_least=model.n_nodes // 2), chains.cover_times()]


def run() -> None:
    table(
        f"Mean steps per node in {RUNS} runs, choosing nodes by degree to the powers {POWERS}",
        *("network", "coupling / limit", "meeting", "hitting", "cover", "largest standard error"),
    )
    for name, multiples in CASES.items():
        net = network(name)
        limit = hb.mixing(hb.ising(net, coupling=1), simulate=False).bounds[0].beta_limit
        for multiple in multiples:
            model = hb.ising(net, coupling=multiple * limit)
            times = np.array([_times(model, power) for power in POWERS]) / net.n_nodes
            means = times.mean(axis=2)
            cells = (" / ".join(f"{mean:.1f}" for mean in column) for column in means.T)
            row(name, multiple, *cells, f"{(times.std(axis=2) / means).max() / RUNS**0.5:.0%}")
