import numpy as np
import pytest
from checks import ALPHA, assert_law, chi_square_p
from tiny import REFERENCE, assert_follows, law, random_model, reference_model, state_numbers

import heatbath as hb


def draw(model, n_draws=100_000, workers=2, progress=None):
    draws = hb.sample(model, n_draws, method="elimination", rng=1, workers=workers, progress=progress)
    assert draws.guarantee.kind == "exact"
    return draws.values


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_laws(name):
    model = reference_model(name)
    assert_follows(model, draw(model))


@pytest.mark.parametrize("beta", [0, 0.7, 500])
@pytest.mark.parametrize("seed", range(5))
def test_random_models_with_fixed_nodes_and_forbidden_labels(seed, beta):
    model = random_model(seed, beta=beta)
    assert_follows(model, draw(model))


def test_the_check_rejects_a_beta_that_is_slightly_wrong():
    model, wrong = reference_model("ising_cycle"), reference_model("ising_cycle", beta_factor=1.05)
    assert chi_square_p(state_numbers(model, draw(wrong)), law(model)) < ALPHA


def test_steps_along_a_long_path_with_256_labels_are_independent():
    values = draw(hb.potts(hb.example("path:200"), n_labels=256, beta=5), 2000)
    weights = np.r_[1, np.full(255, np.exp(-5))]
    assert_law(np.diff(values).ravel(), weights / weights.sum())


def test_a_draw_depends_on_neither_the_workers_nor_the_number_of_draws():
    model, amounts = hb.potts(hb.example("lattice:4x900"), n_labels=3, beta=1, fixed={7: 2}), []
    assert np.array_equal(draw(model, 700, 2)[:45], draw(model, 45, 1, amounts.append))
    assert sum(amounts) == pytest.approx(45)


def test_a_model_with_every_node_fixed():
    assert (draw(hb.ising(hb.example("path:2"), coupling=1, fixed={0: 1, 1: -1}), 3) == [1, 0]).all()
