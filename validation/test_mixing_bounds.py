"""The bounds of ``mixing`` against exact mixing times."""

import numpy as np
import pytest
from checks import ALPHA
from scipy.stats import binom
from tiny import random_model, reference_model

import heatbath as hb
from heatbath.convergence.coupling import coupling_bound


@pytest.mark.parametrize("kind", ["two", "potts", "quadratic", "sos", "general"])
def test_every_proved_bound_holds(kind):
    for seed in range(200):
        rng = np.random.default_rng(seed)
        model = random_model(seed, kind, weighted=seed % 4 > 0, beta=10 ** rng.uniform(-2.5, 0.3))
        options = [{}, {"node_weights": rng.uniform(0.1, 1, 5)}, {"scan": "sweep"}][seed % 3]
        result = hb.mixing(model, epsilon=rng.choice([0.7, 0.25, 0.01, 1e-6]), simulate=False, **options)
        assert result.lower_bound <= result.exact.steps <= (result.upper_bound or np.inf)


@pytest.mark.parametrize(("epsilon", "confidence"), [(0.25, 0.5), (0.25, 0.9), (0.02, 0.6)])
@pytest.mark.parametrize(
    "model",
    [
        # Here the time to meet has almost the tail of the distance itself, so the bound has no slack.
        hb.potts(hb.example("path:2"), n_labels=32, beta=0),
        reference_model("ising_cycle"),
        reference_model("general_V_weights_fields"),
    ],
)
def test_the_coupling_bound_covers_at_its_stated_rate(model, epsilon, confidence):
    n_tries, weights = 300, np.r_[0.05, np.ones(model.n_nodes - 1)]
    result = hb.mixing(model, epsilon=epsilon, node_weights=weights, simulate=False)
    found = np.array(
        [coupling_bound(result.question, confidence, None, seed, 1).steps for seed in range(n_tries)]
    )
    misses = (found < result.exact.steps).sum()
    print(f"{misses / n_tries:.1%} missed, and {1 - confidence:.0%} may")
    assert binom.sf(misses - 1, n_tries, 1 - confidence) > ALPHA
