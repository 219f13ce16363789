"""Models with known parameters, built without the fitting code, and fits to draws from them."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq

import heatbath as hb

MEAN_DEGREE = 8
RANKS = np.arange(4)


def critical_coupling(pattern):
    """Where order sets in on a tree that branches like the network: an edge passes on 1 / d of a bias."""

    def excess(coupling):
        edge, law = np.exp(coupling * pattern), np.ones(len(pattern))
        for _ in range(200):
            law = (edge @ law) ** MEAN_DEGREE
            law = (law + law[::-1]) / 2 / law.sum()
        channel = edge * law / (edge @ law)[:, None]
        return MEAN_DEGREE * np.sort(np.linalg.eigvals(channel).real)[-2] - 1

    return brentq(excess, 1e-3, 0.4)


def binary(network, x):
    contagion = critical_coupling(np.eye(2))  # twice the coupling of agreement, and half of that
    energy = -np.outer(-0.2 + 0.5 * x - contagion / 2 * network.degrees, [0, 1])
    model = hb.PairwiseMRF(network, np.diag([0, -contagion]), node_energy=energy)
    return model, "y ~ x + activity() + contagion()", [-0.2, 0.5, -contagion / 2, contagion]


def potts(network, x):
    # Rounding would break the symmetry of three labels, so this uses the closed form.
    beta = np.log(1 + 3 / (MEAN_DEGREE - 1)) / 2
    energy = -(np.array([0, 0.1, -0.1]) + np.outer(x, [0, 0.3, -0.3])) / beta
    model = hb.potts(network, n_labels=3, beta=beta, node_energy=energy)
    return model, "y ~ x + homophily()", [0.1, -0.1, 0.3, -0.3, beta]


def ordinal(network, x):
    beta = critical_coupling(-(np.subtract.outer(RANKS, RANKS) ** 2)) / 2
    model = hb.ordinal(network, n_labels=4, beta=beta, node_energy=-np.outer(0.3 * x, RANKS) / beta)
    return model, "y ~ x + distance()", [0, 0, 0, 0.3, -beta]


def standardized_errors(family, n_nodes, n_fits, **options):
    """(estimate - truth) / standard error, with a row for each fit."""
    network = hb.example(f"random:{n_nodes},{MEAN_DEGREE}")
    x = network.attributes["x"] = np.random.default_rng(0).normal(size=n_nodes)
    model, formula, truth = family(network, x)
    draws, rows = hb.sample(model, n_fits, rng=0), []
    assert draws.guarantee.kind == "exact"
    for number in range(n_fits):
        network.attributes["y"] = draws.values[number]
        result = hb.fit(network, formula, rng=number, workers=1, **options)
        rows.append((result.params - truth) / result.bse)
    return pd.DataFrame(rows)
