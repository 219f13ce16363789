"""A Monte Carlo fit of four parameters, in sweeps of the fastest peer on the same network."""

import numpy as np

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import DATA, at_most, row, table, timed
from benchmarks.workloads import RANDOM, network

FORMULA = "y ~ x + activity() + contagion()"
TRUTH = intercept, slope, activity, contagion = -0.2, 0.5, -0.01, 0.02


def with_outcome(net: hb.Network) -> hb.Network:
    x = np.random.default_rng(0).normal(size=net.n_nodes)
    energy = -np.outer(intercept + slope * x + activity * net.degrees, [0, 1])
    model = hb.PairwiseMRF(net, np.diag([0, -contagion]), node_energy=energy)
    net = hb.Network(net)
    net.attributes = net.attributes.assign(x=x, y=hb.sample(model, rng=0).values[0])
    return net


def _compare(name: str, net: hb.Network, target: float | None) -> None:
    def fit() -> hb.Fit:
        return hb.fit(net, FORMULA, method="monte-carlo", rng=1, workers=1)

    result = fit()
    ours, update = timed(fit), peers.if_present(peers.openjij, net, contagion / 4)
    sweeps = update and round(ours.seconds / (update.seconds * net.n_nodes))
    worst = (result.mcse / result.bse).max(), (abs(result.params - TRUTH) / result.bse).max()
    verdict = at_most(sweeps, target) if sweeps and target else sweeps or "no peer"
    row(name, ours, verdict, *(f"{share:.2f}" for share in worst))


def run() -> None:
    errors = "Monte Carlo error, in SE", "distance from the truth, in SE"
    table(f"Fitting {FORMULA}", "network", "time", "openjij sweeps", *errors)
    if (github := DATA / "github" / "git_edges.csv").exists():
        _compare("GitHub", with_outcome(hb.read_network(github)), 5000)
    else:
        print("(Skipped GitHub: set HEATBATH_DATA to the folder of real networks)")
    for name in ("random:2000,8", RANDOM):
        _compare(name, with_outcome(network(name)), None)
