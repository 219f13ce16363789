import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import heatbath as hb

PAIRS = st.lists(st.tuples(st.integers(0, 11), st.integers(0, 11)), max_size=40)


def named_edges(net):
    return {frozenset(net.ids[pair]) for pair in net.edges}


@given(PAIRS, st.booleans())
def test_pairs_become_the_simple_graph_that_networkx_makes(pairs, directed):
    net = hb.Network.from_edges(pairs, n_nodes=12, directed=directed)
    proper = [(u, v) for u, v in pairs if u != v]
    graph = nx.empty_graph(12)
    graph.add_edges_from(proper)
    assert net.edges.tolist() == sorted(sorted(edge) for edge in graph.edges)
    assert net.degrees.tolist() == [graph.degree[node] for node in range(12)]
    assert (net.adjacency.toarray() == nx.to_numpy_array(graph)).all()
    assert net.adjacency.has_sorted_indices
    assert net.adjacency.indices.dtype == net.adjacency.indptr.dtype == net.edges.dtype == np.int32
    kept = len(set(proper)) if directed else graph.number_of_edges()
    assert net.cleanup == (len(proper) - kept, len(pairs) - len(proper))
    assert net.arcs.tolist() == sorted(map(list, set(proper))) if directed else net.arcs is None


def test_every_source_gives_the_same_weighted_network():
    graph = nx.karate_club_graph()
    networks = [
        hb.Network(graph, weight="weight"),
        hb.Network(igraph.Graph.from_networkx(graph), weight="weight"),
        hb.Network(nx.to_scipy_sparse_array(graph), weight=True),
        hb.Network(nx.to_pandas_edgelist(graph).sample(frac=1, random_state=1), weight="Weight"),
        hb.Network(hb.Network(graph, weight="weight")),
    ]
    for net in networks:
        assert net.ids.tolist() == list(range(34))
        assert (net.adjacency.toarray() == nx.to_numpy_array(graph)).all()
        assert net.notes == ()
    assert networks[1].attributes["club"].tolist() == [club for _, club in graph.nodes(data="club")]


@pytest.mark.parametrize(
    "convert", [nx.Graph, igraph.Graph.from_networkx, nx.to_scipy_sparse_array, nx.to_pandas_edgelist]
)
def test_unused_weights_are_reported(convert):
    triangle = nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": 1}), (0, 2, {"weight": 10})])
    net = hb.Network(convert(triangle))
    assert net.weights is None
    assert "not used" in net.notes[-1]
    assert net.notes[-1] in repr(net)


@pytest.mark.parametrize("ids", [[(0, 1), (1, 0), (2, 2)], [1, 2.5, "1"], ["NA", "007", "7"], [2**70, 1, 2]])
def test_ids_come_back_as_given(ids):
    net = hb.Network(nx.path_graph(ids))
    assert [(node, type(node)) for node in net.ids.tolist()] == [(node, type(node)) for node in ids]
    assert net.index_of(ids[::-1]).tolist() == [2, 1, 0]


def test_index_of_reads_text_and_names_unknown_nodes():
    net = hb.Network(nx.path_graph([10, 20, 30]))
    assert net.index_of(["30", 10]).tolist() == [2, 0]
    assert net.index_of([]).tolist() == []
    with pytest.raises(hb.InputError, match="no node 'zed', 4"):
        net.index_of([10, "zed", 4])


def test_whole_number_attributes_with_gaps_stay_whole():
    graph = nx.path_graph(3)
    nx.set_node_attributes(graph, {0: 5, 2: 7}, "dorm")
    assert hb.Network(graph).attributes["dorm"].astype(str).fillna("").tolist() == ["5", "", "7"]


@pytest.mark.parametrize(("repeats", "weight"), [("sum", 5), ("mean", 2.5), ("min", 2), ("max", 3)])
def test_differing_weights_are_combined_only_on_request(repeats, weight):
    pairs, weights = [(0, 1), (1, 2), (1, 0)], [2, 7, 3]
    with pytest.raises(hb.InputError, match=r"0 - 1 is given more than once.*repeats"):
        hb.Network.from_edges(pairs, weights=weights)
    assert hb.Network.from_edges(pairs, weights=weights, repeats=repeats).weights.tolist() == [weight, 7]


def test_an_edge_listed_both_ways_keeps_its_weight_even_zero():
    net = hb.Network.from_edges([(0, 1), (1, 0), (1, 2)], weights=[2, 2, 0])
    assert net.weights.tolist() == [2, 0]
    assert np.diff(net.adjacency.indptr).tolist() == net.degrees.tolist()


@pytest.mark.parametrize("convert", [nx.DiGraph, igraph.Graph.from_networkx, nx.to_scipy_sparse_array])
def test_a_directed_source_keeps_its_arcs(convert):
    net = hb.Network(convert(nx.DiGraph([(0, 1), (1, 0), (2, 1)])))
    assert net.arcs.tolist() == [[0, 1], [1, 0], [2, 1]]
    assert (net.n_edges, net.cleanup.repeats) == (2, 0)


def test_a_node_table_sets_the_order_and_adds_isolates():
    edges = pd.DataFrame({"when": [1, 2], "to": ["b", "c"], "from": ["a", "b"]})
    net = hb.Network(edges, nodes=pd.DataFrame({"age": [4, 3, 2, 1]}, index=list("dcba")), directed=True)
    assert net.attributes["age"].to_dict() == {"d": 4, "c": 3, "b": 2, "a": 1}
    assert net.arcs.tolist() == [[2, 1], [3, 2]]


def test_tables_that_count_from_different_numbers_are_refused():
    edges, nodes = pd.DataFrame([(1, 2), (2, 3)]), pd.DataFrame({"age": [7, 8, 9]})
    with pytest.raises(hb.InputError, match=r"ids do not match.*keep_unmatched"):
        hb.Network(edges, nodes=nodes)
    net = hb.Network(edges, nodes=nodes, keep_unmatched=True)
    assert named_edges(net) == {frozenset({1, 2}), frozenset({2, 3})}
    assert net.attributes["age"].tolist() == [7, 8, 9, pd.NA]


def test_arrays_are_read_only_and_private():
    pairs, weights = np.array([[0, 1]]), np.array([2.0])
    net = hb.Network.from_edges(pairs, weights=weights)
    pairs[:], weights[:] = 5, 5
    assert (net.edges.tolist(), net.weights.tolist()) == ([[0, 1]], [2])
    assert not any(array.flags.writeable for array in (net.edges, net.weights, net.degrees))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: hb.Network("edges.csv"), "read_network"),
        (lambda: hb.Network(nx.Graph()), "no nodes"),
        (lambda: hb.Network(nx.path_graph(2), weight="w"), "no edge attribute 'w'"),
        (lambda: hb.Network(nx.path_graph(2), repeats="sum"), "no weight"),
        (lambda: hb.Network(nx.path_graph(2), directed=True), "undirected"),
        (lambda: hb.Network(nx.Graph([(0, 1, {"w": 1}), (1, 2)]), weight="w"), "1 - 2 has no finite weight"),
        (lambda: hb.Network(sparse.csr_array((2, 3))), "square"),
        (lambda: hb.Network(pd.DataFrame({"a": [1, None], "b": [2, 3]})), "row 1"),
        (lambda: hb.Network(pd.DataFrame({"time": [1], "i": [2], "j": [3]})), "Name them in ends"),
        (lambda: hb.Network(pd.DataFrame({"a": [1], "b": [2], "w": ["x"]}), weight="w"), "hold numbers"),
        (lambda: hb.Network.from_edges([(0, 3)], n_nodes=3), "node 3"),
        (lambda: hb.Network.from_edges([(0, -1)]), "node -1"),
        (lambda: hb.Network.from_edges([(0, 1.5)]), "whole numbers"),
        (lambda: hb.Network.from_edges([(0, 1, 2)]), "shape"),
        (lambda: hb.Network.from_edges([(0, 1)], weights=[1, 2]), "one per pair"),
        (lambda: hb.Network.from_edges([(0, 10**12)]), "at most"),
    ],
)
def test_bad_input_names_its_cause(build, message):
    with pytest.raises(hb.InputError, match=message):
        build()
