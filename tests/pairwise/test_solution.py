import networkx as nx
import numpy as np
import pytest
from scipy.special import logsumexp
from tiny import REFERENCE, all_states, law, random_model, reference_model

import heatbath as hb
from heatbath.pairwise.elimination import plan_elimination


def assert_matches_enumeration(model):
    states, solution = all_states(model), hb.solve(model)
    energy = model.energy(states)
    assert solution.log_z == pytest.approx(logsumexp(-model.beta * energy[np.isfinite(energy)]), rel=1e-12)
    marginals = [np.bincount(column, law(model), model.n_labels) for column in states.T]
    assert solution.marginals == pytest.approx(np.array(marginals), abs=1e-10)


@pytest.mark.parametrize("name", REFERENCE)
def test_the_reference_models(name):
    solution = hb.solve(reference_model(name))
    assert solution.log_z == pytest.approx(REFERENCE[name]["log_Z"], abs=1e-10)
    assert solution.marginals == pytest.approx(np.array(REFERENCE[name]["marginals"]), abs=1e-10)


@pytest.mark.parametrize("beta", [0, 0.4, 30, 1e6])
def test_random_models_with_fixed_nodes_and_forbidden_labels(beta):
    for seed in range(15):
        assert_matches_enumeration(random_model(seed, beta=beta))


@pytest.mark.parametrize("n_edges", [0, 8, 14, 24, 45, 66])
def test_graphs_from_empty_to_complete(n_edges):
    for seed in range(5):
        rng = np.random.default_rng(seed)
        pairs = rng.permutation(np.argwhere(np.tri(12, k=-1)))[:n_edges]
        network = hb.Network.from_edges(pairs, n_nodes=12, weights=rng.integers(-2, 3, n_edges))
        assert_matches_enumeration(hb.ising(network, coupling=0.4, field=rng.normal(size=12)))


def test_a_model_with_every_node_fixed():
    assert_matches_enumeration(
        hb.ising(hb.example("path:3"), coupling=0.3, field=1, fixed={0: 1, 1: -1, 2: -1})
    )


@pytest.mark.parametrize("name", ["path:200000", "star:200000", "barabasi-albert:200000,1"])
def test_large_trees_have_their_closed_form(name):
    solution = hb.solve(hb.potts(hb.example(name), n_labels=3, beta=2))
    assert solution.width == 1
    assert solution.log_z == pytest.approx(np.log(3) + 199_999 * np.log(1 + 2 * np.exp(-2)), rel=1e-11)
    assert np.abs(solution.marginals - 1 / 3).max() < 1e-10


@pytest.mark.parametrize("name", ["lattice:10x300", "lattice:300x10"])
def test_a_strip_costs_no_more_than_its_short_side_demands(name):
    assert plan_elimination(hb.ising(hb.example(name), coupling=1)).entries <= 3000 * 2**12


def test_many_leaves_on_a_dense_core_cost_no_more_than_their_own_tables():
    graph = nx.complete_graph(16)
    graph.add_edges_from((hub, leaf) for leaf in range(16, 20_000) for hub in (0, 1))
    assert len(plan_elimination(hb.ising(graph, coupling=0.1)).slices) == 1


@pytest.mark.parametrize("name", ["karate", "lattice:9x9", "path:50", "complete:9"])
def test_the_limit_on_entries_is_kept_to_the_last_one(name):
    model = hb.ising(hb.example(name), coupling=1)
    entries = plan_elimination(model).entries
    assert plan_elimination(model, entries).entries == entries
    assert plan_elimination(model, entries // 2) is None
    assert plan_elimination(model, 0) is None


def read_uai(path):
    """A binary pairwise model as a field, and the constant to add to its log Z."""
    words = iter(path.read_text().split()[1:])
    n_nodes = int(next(words))
    assert {next(words) for _ in range(n_nodes)} == {"2"}
    scopes = [[int(next(words)) for _ in range(int(next(words)))] for _ in range(int(next(words)))]
    energy, pairs, weights, constant = np.zeros((n_nodes, 2)), [], [], 0
    for scope in scopes:
        table = -np.log([float(next(words)) for _ in range(int(next(words)))])
        if len(scope) == 1:
            energy[scope[0]] += table
            continue
        energy[scope, 1] += table[[2, 1]] - table[0]
        pairs.append(scope)
        weights.append(table @ [1, -1, -1, 1])
        constant -= table[0]
    network = hb.Network.from_edges(pairs, n_nodes=n_nodes, weights=weights, repeats="sum")
    return hb.PairwiseMRF(network, [[0, 0], [0, 1]], node_energy=energy), constant


@pytest.mark.parametrize("name", ["Grids_12", "Segmentation_11"])
def test_published_results_of_the_uai_competition(data, name):
    model, constant = read_uai(data / "uai" / f"{name}.uai")
    log10_z, marginals = ((data / "uai" / f"{name}.uai.{kind}").read_text().split() for kind in ("PR", "MAR"))
    solution = hb.solve(model)
    # Both are published to six significant digits.
    assert f"{(solution.log_z + constant) / np.log(10):.6g}" == log10_z[1]
    assert solution.marginals == pytest.approx(np.array(marginals[2:], float).reshape(-1, 3)[:, 1:], abs=1e-6)


def test_marginals_come_back_by_id_and_label():
    solution = hb.solve(hb.ising(nx.Graph([("b", "a")]), coupling=0.5, fixed={"b": -1}))
    assert solution.to_frame().loc["a", -1] == pytest.approx(1 / (1 + np.exp(-1)))
    assert "log Z" in repr(solution)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (hb.ising(hb.example("random:5000,10"), coupling=0.1), "too wide"),
        (hb.potts(hb.example("complete:4"), n_labels=256, beta=1), "too wide"),
        (hb.ising(hb.example("cycle:3"), coupling=-1e300), "too large for floating point"),
        (hb.example("karate"), "needs a pairwise field"),
    ],
)
def test_refusals_name_their_cause(model, message):
    with pytest.raises(hb.InputError, match=message):
        hb.solve(model)
