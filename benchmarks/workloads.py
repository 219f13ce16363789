"""The models that are timed."""

import functools

import heatbath as hb
from benchmarks.harness import Timing, timed

network = functools.cache(hb.example)
RANDOM, HUBS, TORUS = "random:100000,10", "barabasi-albert:100000,5", "torus:256x256"


def update_time(model: hb.PairwiseMRF, n_chains: int, scan: str = "sweep", workers: int = 1) -> Timing:
    chains = hb.Chains(model, n_chains, scan=scan, rng=1, workers=workers)
    chains.run(2)
    sweeps = max(2, round(0.3 / timed(lambda: chains.run(1)).seconds))
    return timed(lambda: chains.run(sweeps), sweeps * n_chains * model.n_nodes)
