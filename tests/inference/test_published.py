"""Real networks. The karate and s50 figures are exact maxima, computed apart from this code."""

import igraph
import numpy as np
import pandas as pd
import pytest
from checks import ALPHA
from real_networks import real_network
from scipy import stats

import heatbath as hb

KARATE = {"Intercept": (0.5351, 0.942), "activity()": (-0.8319, 0.295), "contagion()": (1.4606, 0.394)}
S50 = {
    "Intercept": (-2.0525, 1.854),
    "sender()": (0.2615, 0.453),
    "reciprocity()": (-1.0475, 0.725),
    "sport": (-0.6382, 0.788),
    "alcohol": (0.8194, 0.374),
    "contagion()": (0.6601, 0.472),
    "contagion_reciprocity()": (-0.4035, 1.212),
}
# A Monte Carlo error comes from 64 chains.
LIMIT = stats.t.isf(ALPHA / 2, 63)


@pytest.fixture(params=["karate", "s50"])
def case(request, data):
    if request.param == "karate":
        network = hb.Network(igraph.Graph.Read_Pajek(str(data / "karate/karate.net")))
        network.attributes["y"] = pd.read_csv(data / "karate/karate_outcome.txt")["faction"].to_numpy()
        published, llf, observed = KARATE, -12.016, [18, 80, 35]
    else:
        arcs = np.argwhere(np.loadtxt(data / "s50/s50-friendships-adjmatrix.txt"))
        network = hb.Network.from_edges(arcs, n_nodes=50, directed=True)
        network.attributes = pd.read_csv(data / "s50/s50-contattr.txt", sep="\t")
        network.attributes["y"] = pd.read_csv(data / "s50/s50-outcome.txt")["smoke"]
        published, llf, observed = S50, -23.5368, [17, 43, 26, 28, 59, 25, 7]
    formula = "y ~ " + " + ".join(list(published)[1:])
    return network, formula, pd.DataFrame(published, ["params", "bse"]).T, llf, observed


def test_the_exact_fit_matches_to_three_decimals(case):
    network, formula, published, llf, observed = case
    result = hb.fit(network, formula, rng=1)
    assert result.method == "exact"
    assert result.params.to_dict() == pytest.approx(published["params"].to_dict(), abs=1e-4)
    assert result.bse.to_dict() == pytest.approx(published["bse"].to_dict(), abs=1e-3)
    assert result.llf == pytest.approx(llf, abs=1e-4)
    assert result.gof().table["observed"].iloc[: len(observed)].tolist() == observed
    assert ("two modes" in result.summary()) == (network.n_nodes == 34)


def test_monte_carlo_matches_within_its_stated_error(case):
    network, formula, published, llf, _ = case
    result = hb.fit(network, formula, method="monte-carlo", rng=1)
    assert (result.mcse < result.bse / 10).all()
    assert (abs(result.params - published["params"]) < LIMIT * result.mcse).all()
    assert abs(result.llf - llf) < LIMIT * result.llf_error


def test_caltech_gender_converges_with_its_missing_values(data):
    result = hb.fit(real_network(data, "caltech"), "gender ~ activity() + contagion()", rng=1)
    table = result.gof().table
    assert result.nobs == 703
    assert result.tvalues["contagion()"] > 5
    assert (table.loc[table["in_model"], "t_ratio"].abs() < LIMIT / np.sqrt(200) + LIMIT / 20).all()
