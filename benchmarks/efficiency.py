"""Effective samples per second, since a Metropolis update and a heat-bath update are not worth the same.

Each sampler's series, recorded after every sweep, gives effective samples per update. Its rate of
updates is timed apart, with nothing recorded.
"""

import numpy as np
from arviz_stats.base import array_stats

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import Timing, row, table
from benchmarks.workloads import RANDOM, TORUS, network, update_time

BURN_IN, SWEEPS = 500, 4000


def _ours(model: hb.PairwiseMRF) -> tuple[np.ndarray, np.ndarray]:
    chains = hb.Chains(model, 32, rng=1, workers=1)
    chains.run(BURN_IN)
    trace = chains.trace(SWEEPS // 4)
    return trace.energy, trace.counts[..., 1]


def _openjij(net: hb.Network, coupling: float) -> tuple[np.ndarray, np.ndarray]:
    system = peers.openjij_system(net.edges, net.n_nodes)
    peers.openjij_sweep(system, coupling, BURN_IN)
    series = np.empty((2, 1, SWEEPS))
    for sweep in range(SWEEPS):
        peers.openjij_sweep(system, coupling, 1)
        spins = system.spin[: net.n_nodes]
        series[:, 0, sweep] = spins @ (net.adjacency @ spins), spins.sum()
    return series[0], series[1]


def _mcising(side: int, coupling: float) -> tuple[np.ndarray, np.ndarray]:
    torus = peers.mcising_torus(side)
    torus.sweep(BURN_IN, temperature=1 / coupling)
    series = np.empty((2, 1, 3 * SWEEPS))
    for sweep in range(3 * SWEEPS):
        torus.sweep(1, temperature=1 / coupling)
        series[:, 0, sweep] = torus.energy(), torus.magnetization()
    return series[0], series[1]


def _per_second(series: np.ndarray, n_nodes: int, update: Timing) -> float:
    return float(array_stats.ess(series, method="mean")) / (series.size * n_nodes * update.seconds)


def run() -> None:
    table("Effective samples per second", "workload", "statistic", "peer", "32 chains", "1 chain")
    for name, net, coupling, peer_time, peer_series, graph in (
        ("W1, openjij", network(RANDOM), 0.08, peers.openjij, _openjij, network(RANDOM)),
        ("W5, mcising", network(TORUS), 0.4, peers.mcising, _mcising, 256),
    ):
        if not (update := peers.if_present(peer_time, graph, coupling)):
            continue
        model = hb.ising(net, coupling=coupling)
        times = update_time(model, 32), update_time(model, 1)
        statistics = zip(("energy", "magnetisation"), peer_series(graph, coupling), _ours(model), strict=True)
        for statistic, theirs, ours in statistics:
            peer, rates = (
                _per_second(theirs, net.n_nodes, update),
                [_per_second(ours, net.n_nodes, t) for t in times],
            )
            row(name, statistic, f"{peer:,.0f}", *(f"{rate:,.0f} ({rate / peer:.1f}x)" for rate in rates))
