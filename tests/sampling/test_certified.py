import numpy as np
import pytest
from checks import ALPHA, chi_square_p
from tiny import REFERENCE, assert_follows, law, random_model, reference_model, state_numbers

import heatbath as hb
from heatbath.sampling import certified

COVERED = [name for name, case in REFERENCE.items() if case["influence_spectral_radius"] < 1]


def draw(model, draws=100_000, **options):
    return hb.sample(model, draws, method="certified", rng=1, **options)


@pytest.mark.parametrize("name", COVERED)
def test_draws_follow_the_reference_laws(name):
    draws = draw(reference_model(name))
    assert (draws.guarantee.kind, draws.guarantee.epsilon) == ("certified", 1e-6)
    assert_follows(reference_model(name), draws.values)


@pytest.mark.parametrize("kind", ["two", "potts", "general"])
@pytest.mark.parametrize("seed", range(3))
def test_draws_follow_random_models(kind, seed):
    model = random_model(seed, kind, beta=0.15)
    assert_follows(model, draw(model).values)


def test_the_check_rejects_too_short_a_run(monkeypatch):
    monkeypatch.setattr(certified, "certified_sweeps", lambda *_: 3)
    model = reference_model("ising_cycle")
    assert chi_square_p(state_numbers(model, draw(model).values), law(model)) < ALPHA


def test_a_smaller_epsilon_costs_more_sweeps():
    model = reference_model("ising_cycle")
    loose, tight = (draw(model, 1, epsilon=epsilon).guarantee.details["sweeps"] for epsilon in (1e-2, 1e-12))
    assert 3 * loose < tight


def test_a_model_past_the_certificate_is_refused():
    with pytest.raises(hb.SamplingError, match="certificate"):
        draw(reference_model("ising_cold_clique"))


def test_a_draw_depends_only_on_its_number():
    model = hb.potts(hb.example("random:300,4"), n_labels=3, beta=0.1)
    assert np.array_equal(draw(model, 45, workers=2).values, draw(model, 300, workers=1).values[:45])
