import networkx as nx
import numpy as np
import pytest
from checks import assert_law

import heatbath as hb


@pytest.mark.parametrize(
    ("name", "graph"),
    [
        ("karate", nx.karate_club_graph()),
        ("lattice:3x4", nx.grid_2d_graph(3, 4)),
        ("lattice:1x1", nx.empty_graph(1)),
        ("Torus: 3 X 4", nx.grid_2d_graph(3, 4, periodic=True)),
        ("path:5", nx.path_graph(5)),
        ("cycle:6", nx.cycle_graph(6)),
        ("star:7", nx.star_graph(6)),
        ("complete:6", nx.complete_graph(6)),
        ("random:6,5", nx.complete_graph(6)),
        ("random:7,6", nx.complete_graph(7)),
    ],
)
def test_examples_equal_their_networkx_twins(name, graph):
    net = hb.example(name)
    assert (net.adjacency.toarray() == nx.to_numpy_array(graph, weight=None)).all()
    assert net.notes == ()


@pytest.mark.parametrize(("name", "n_edges"), [("random:1000,2.5", 1250), ("barabasi-albert:1000,5", 4975)])
def test_a_name_and_seed_fix_a_random_network(name, n_edges):
    net = hb.example(name)
    assert (net.n_nodes, net.n_edges, net.notes) == (1000, n_edges, ())
    assert np.array_equal(net.edges, hb.example(name).edges)
    assert np.array_equal(hb.example(f"{name},7").edges, hb.example(name, rng=7).edges)
    assert not np.array_equal(net.edges, hb.example(name, rng=7).edges)


def test_attachment_is_in_proportion_to_degree():
    # The first three nodes form a path, whose middle the fourth joins half the time.
    networks = (hb.example("barabasi-albert:4,1", rng=seed) for seed in range(1200))
    assert_law([int(net.degrees.max() == 3) for net in networks], [0.5, 0.5])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("dolphins", "The examples are karate, lattice:ROWSxCOLUMNS"),
        ("torus:64", "as torus:ROWSxCOLUMNS"),
        ("karate:3", "as karate"),
        ("torus:2x5", "at least 3"),
        ("path:2.5", "whole number"),
        ("random:5,9", "at most 4"),
        ("barabasi-albert:3,3", "at least 4"),
        ("complete:1000000", "at most"),
        ("path:1000000000000", "at most"),
    ],
)
def test_a_bad_name_is_explained(name, message):
    with pytest.raises(hb.InputError, match=message):
        hb.example(name)
