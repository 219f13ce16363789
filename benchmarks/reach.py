"""How far in beta each kind of guarantee reaches on real networks. Nothing here is timed."""

import itertools
from collections.abc import Callable
from functools import partial

import numpy as np

import heatbath as hb
from benchmarks.harness import DATA, row, table

NETWORKS = {
    "LastFM": "lastfm-asia/lastfm_asia_edges.csv",
    "Caltech": "caltech/socfb-Caltech36.mtx",
    "polblogs": "polblogs/polblogs.gml",
}
# Two labels with this V at beta are an Ising model with a coupling of beta / 2, or minus that.
MODELS = {"Ising": 1 - np.eye(2), "3-label Potts": 1 - np.eye(3), "antiferromagnetic Ising": np.eye(2)}
MULTIPLES = 2, 4, 8, 16, 64, 1024


def _accepts(build: Callable[..., hb.PairwiseMRF], method: str, beta: float) -> bool:
    try:
        hb.sample(build(beta=beta), method=method, rng=1)
    except hb.SamplingError:
        return False
    return True


def _exact_limit(accepts: Callable[[float], bool], start: float) -> float:
    low, high = start / 2, 4 * start
    for _ in range(6):
        middle = (low * high) ** 0.5
        low, high = (middle, high) if accepts(middle) else (low, middle)
    return low


def _diagnosed_limit(accepts: Callable[[float], bool], start: float) -> str:
    for reached, beta in itertools.pairwise(start * np.array([1, *MULTIPLES])):
        if not accepts(beta):
            return f"{reached:.2g}, but not {beta:.2g}"
    return f"all tried, to {beta:.2g}"


def run() -> None:
    table("The largest beta", "network", "model", "maximum-degree bound", "certified", "exact", "diagnosed")
    for name, file in NETWORKS.items():
        if not (DATA / file).exists():
            print(f"(Skipped {name}: set HEATBATH_DATA to the folder that holds {file})")
            continue
        network = hb.read_network(DATA / file)
        for family, interaction in MODELS.items():
            build = partial(hb.PairwiseMRF, network, interaction)
            limits = hb.mixing(build(beta=1e-6), simulate=False).to_frame()["beta_limit"]
            certified, by_degree = limits.max(), limits.drop(limits.idxmax()).max()
            exact = _exact_limit(partial(_accepts, build, "bounding"), certified)
            diagnosed = _diagnosed_limit(partial(_accepts, build, "auto"), certified)
            row(name, family, *(f"{beta:.2g}" for beta in (by_degree, certified, exact)), diagnosed)
