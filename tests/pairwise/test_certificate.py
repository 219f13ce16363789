import functools
import itertools

import numpy as np
import pytest
from scipy.sparse.linalg import eigsh
from tiny import REFERENCE, all_states, law, node_kernels, random_model, reference_model

import heatbath as hb
from heatbath.pairwise.certificate import certified_sweeps, influence, sweep_bounds
from heatbath.pairwise.conditioning import free_part

KINDS = ["two", "potts", "quadratic", "general"]


def dense_influence(model):
    part = free_part(model)
    matrix = np.zeros((model.n_nodes, model.n_nodes))
    matrix[np.ix_(part.nodes, part.nodes)] = influence(part, model.interaction, model.beta).toarray()
    return matrix


def true_influence(model):
    shape = [model.n_labels] * model.n_nodes
    joint, matrix = law(model).reshape(shape), np.zeros((model.n_nodes, model.n_nodes))
    for node, other in itertools.permutations(range(model.n_nodes), 2):
        with np.errstate(invalid="ignore"):
            given = np.moveaxis(joint / joint.sum(axis=node, keepdims=True), (other, node), (0, -1))
        matrix[node, other] = np.nanmax(np.abs(given[:, None] - given).sum(axis=-1)) / 2
    return matrix


@pytest.mark.parametrize("beta", [0.1, 0.5, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_no_true_influence_exceeds_its_bound(kind, beta):
    for seed in range(15):
        model = random_model(seed, kind, beta=beta)
        strong = hb.PairwiseMRF(
            model.network, model.interaction / 5, beta=beta, node_energy=model.node_energy
        )
        for case in (model, strong):
            assert (true_influence(case) <= dense_influence(case) + 1e-14).all()


@pytest.mark.parametrize("field", [0, 0.2, 3])
def test_the_influence_across_a_lone_edge_is_exact(field):
    model = hb.ising(hb.example("path:2"), coupling=0.3, field=field)
    assert dense_influence(model) == pytest.approx(true_influence(model), abs=1e-11)


@pytest.mark.parametrize("name", REFERENCE)
def test_the_spectral_radius_is_at_most_the_reference_one(name):
    radius = np.abs(np.linalg.eigvals(dense_influence(reference_model(name)))).max()
    assert radius <= REFERENCE[name]["influence_spectral_radius"] + 1e-10


@pytest.mark.parametrize("kind", KINDS)
def test_the_sweep_bound_holds_at_every_time(kind):
    for seed in range(4):
        model = random_model(seed, kind, beta=0.2)
        kernels, target = node_kernels(model), law(model)
        laws = np.eye(len(all_states(model)))[target > 0]
        for bound in itertools.islice(sweep_bounds(model), 5):
            assert np.abs(laws - target).sum(axis=1).max() / 2 <= bound + 1e-14
            laws = functools.reduce(np.matmul, [kernels[node] for node in model.field.order], laws)


@pytest.mark.parametrize(
    "name", ["karate", "star:500", "barabasi-albert:2000,3", "lattice:30x30", "random:900,1"]
)
@pytest.mark.parametrize("radius", [0.2, 0.9, 0.99])
def test_giving_up_early_loses_no_certificate(name, radius):
    network = hb.example(name)
    model = hb.ising(network, coupling=-np.arctanh(radius / top_eigenvalue(network)))
    least = next(sweeps for sweeps, bound in enumerate(sweep_bounds(model)) if bound < 1e-6)
    assert certified_sweeps(model, 1e-6, least) == certified_sweeps(model, 1e-6, 10**9) == least
    assert certified_sweeps(model, 1e-6, least - 1) is None


def top_eigenvalue(network):
    return eigsh(network.adjacency, k=1, which="LA", v0=np.ones(network.n_nodes))[0][0]


def test_what_has_a_certificate():
    torus = hb.example("torus:8x8")
    assert certified_sweeps(hb.ising(torus, coupling=0.26), 1e-6, 10**9) is None
    assert certified_sweeps(hb.ising(torus, coupling=0.26, field=2), 1e-6, 10**9) < 20
    assert certified_sweeps(hb.ising(torus, coupling=0), 1e-6, 10) == 1
    assert certified_sweeps(hb.ising(hb.example("star:99"), coupling=5, fixed={0: 1}), 1e-6, 10) == 1
    assert certified_sweeps(hb.ising(torus, coupling=1, field=np.inf), 1e-6, 10) == 0
