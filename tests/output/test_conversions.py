import networkx as nx
import numpy as np
import pytest
from arviz_stats import ess
from arviz_stats.base import array_stats

import heatbath as hb


@pytest.fixture(scope="module")
def draws():
    graph = nx.Graph([("cy", "ann", {"hours": 2.0}), ("ann", "bo", {"hours": 0.5})])
    graph.add_node("di", age=30)
    model = hb.potts(hb.Network(graph, weight="hours"), n_labels=3, beta=0.5, labels=["a", "b", "c"])
    return hb.sample(model, 200, rng=1)


def test_graphs_carry_ids_weights_attributes_and_labels(draws):
    expected, graph, other = draws.to_frame()["draw_7"], draws.to_networkx(), draws.to_igraph()
    assert dict(graph.nodes(data="draw_7")) == expected.to_dict()
    assert dict(zip(other.vs["name"], other.vs["draw_7"], strict=True)) == expected.to_dict()
    assert graph.edges["bo", "ann"]["weight"] == other["bo", "ann"] == 0.5
    assert nx.get_node_attributes(graph, "age") == {"di": 30}


def test_reordered_attributes_are_not_attached_to_the_wrong_nodes():
    network = hb.example("karate")
    network.attributes = network.attributes.sort_values("club")
    with pytest.raises(hb.InputError, match="no longer those of"):
        hb.sample(hb.ising(network, coupling=0.1), rng=1).to_networkx()


def test_the_edge_index_is_aligned_with_the_values(draws):
    pairs = set(zip(*draws.ids.to_numpy()[draws.edge_index()], strict=True))
    assert pairs == {("cy", "ann"), ("ann", "cy"), ("ann", "bo"), ("bo", "ann")}


def test_xarray_selects_by_id(draws):
    assert draws.to_xarray().sel(node="bo").values.tolist() == draws.to_frame().loc["bo"].tolist()


def test_arviz_takes_draws_and_traces(draws):
    tree = draws.to_arviz()
    assert np.allclose(tree.posterior["share"].mean(("chain", "draw")), draws.shares())
    assert ess(tree)["label_index"].sel(node="bo") == array_stats.ess(draws.values[None, :, 2])
    trace = hb.Chains(hb.ising(hb.example("karate"), coupling=0.05), 32, rng=1).trace(50)
    assert ess(trace.to_arviz())["energy"] == array_stats.ess(trace.energy)
