"""The automatic choice on real networks, and the diagnosed samplers at a length that shows small biases."""

import numpy as np
import pytest
from checks import ALPHA
from real_networks import real_network
from scipy import stats
from tiny import REFERENCE, assert_follows, random_model, reference_model

import heatbath as hb

NETWORKS = ["lastfm", "caltech", "polblogs"]
FAMILIES = {
    "ising": lambda network, beta: hb.ising(network, coupling=beta / 2),
    "potts": lambda network, beta: hb.potts(network, n_labels=3, beta=beta),
}


def certificate_limit(network):
    """As the beta of a Potts model, which is twice an Ising coupling."""
    bounds = hb.mixing(hb.potts(network, n_labels=2, beta=1e-6), simulate=False).to_frame()
    return bounds["beta_limit"].max()


@pytest.mark.parametrize("multiple", [0.5, 1.1, 1.4, 1.7, 2, 3, 6, 20, 100, 10_000])
@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("name", NETWORKS)
def test_attracting_models_succeed_from_weak_to_frozen(data, name, family, multiple):
    network = real_network(data, name)
    draws = hb.sample(FAMILIES[family](network, multiple * certificate_limit(network)), 256, rng=1)
    # By symmetry, the best-connected node has every label equally often.
    counts = np.bincount(draws.values[:, network.degrees.argmax()], minlength=len(draws.labels))
    assert stats.chisquare(counts).pvalue > ALPHA


@pytest.mark.parametrize("multiple", [0.5, 1, 1.5, 2])
@pytest.mark.parametrize("name", NETWORKS)
def test_antiferromagnets_succeed_to_twice_the_certificates_limit(data, name, multiple):
    network = real_network(data, name)
    draws = hb.sample(hb.ising(network, coupling=-multiple * certificate_limit(network) / 2), 256, rng=1)
    assert stats.binomtest(int(draws.values[:, network.degrees.argmax()].sum()), 256).pvalue > ALPHA


@pytest.mark.parametrize("method", ["swendsen-wang", "glauber", "tempering"])
def test_diagnosed_draws_match_exact_ones_near_the_transition(data, method):
    network = real_network(data, "caltech")
    model = hb.ising(network, coupling=0.55 * certificate_limit(network), field=0.002)
    exact, diagnosed = (hb.sample(model, 3000, method=each, rng=1).values for each in ("monotone", method))
    for statistic in (model.energy, lambda values: values.sum(axis=1)):
        assert stats.ks_2samp(statistic(exact), statistic(diagnosed)).pvalue > ALPHA


@pytest.mark.parametrize("method", ["swendsen-wang", "glauber", "tempering"])
def test_diagnosed_draws_follow_tiny_models(method):
    models = [*map(reference_model, REFERENCE), *(random_model(seed, beta=1) for seed in range(4))]
    if method == "swendsen-wang":
        models = [model for model in models if model.n_labels == 2] + [reference_model("potts3")]
    for model in models:
        assert_follows(model, hb.sample(model, 100_000, method=method, rng=2, workers=1).values)
