"""Labelings judged without heatbath: by networkx, and by listing all of them."""

import itertools

import networkx as nx
import numpy as np
from checks import chi_square_p

import heatbath as hb

TINY = hb.Network.from_edges(
    [(0, 1), (0, 2), (0, 3), (1, 2), (2, 3), (3, 4), (4, 5), (4, 6), (5, 6), (6, 7), (7, 8), (1, 8)]
)
TINY_TARGETS = [
    {"shares": {"a": 4 / 9, "b": 5 / 9}, "assortativity": 0.1, "tolerance": 0.15, "degree_tolerance": 0.1},
    {"shares": {"a": 4 / 9, "b": 5 / 9}, "assortativity": 0.16},
    {"shares": {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}, "edge_share": 0.25},
    {"shares": {0: 1 / 3, 1: 1 / 3, 5: 1 / 3}, "assortativity": -0.3, "numeric": True, "tolerance": 0.1},
    {"shares": {"a": 1 / 3, "b": 1 / 3, "c": 1 / 3}, "edge_share": 0.25, "fixed": {0: "a", 5: "b"}},
]


def assert_on_target(net, populations, *, counts, value, ratios=None, numeric=False, tolerances=(0.01, 0.02)):
    """Every draw, as networkx measures it among the labelled nodes."""
    whole = nx.empty_graph(net.n_nodes)
    whole.add_edges_from(net.edges.tolist())
    known = np.flatnonzero(populations.values[0] < len(counts))
    graph = whole.subgraph(known.tolist()).copy()
    degrees = np.array([graph.degree[node] for node in known])
    measure = nx.numeric_assortativity_coefficient if numeric else nx.attribute_assortativity_coefficient
    for codes, reported in zip(populations.values[:, known], populations.achieved.iloc[:, 0], strict=True):
        assert np.bincount(codes).tolist() == list(counts)
        nx.set_node_attributes(
            graph, dict(zip(known.tolist(), populations.labels[codes], strict=True)), "label"
        )
        measured = measure(graph, "label")
        assert abs(measured - value) <= tolerances[0]
        assert abs(measured - reported) < 1e-9
        found = np.bincount(codes, degrees) / np.array(counts) / degrees.mean()
        assert np.all(
            np.abs(found / (1 if ratios is None else np.array(ratios)) - 1) <= tolerances[1] + 1e-12
        )


def uniformity_p(populations, fixed=None, tilt=1.0):
    """The p-value that draws on TINY are uniform among the labelings with equal statistics.

    With a `tilt`, the law tested instead favours the labelings in which nodes 0 and 1 agree.
    """
    n_labels = len(populations.labels)
    states = np.array(list(itertools.product(range(n_labels), repeat=TINY.n_nodes)))
    drawn = populations.values @ n_labels ** np.arange(TINY.n_nodes)[::-1]
    one, other = states[:, TINY.edges[:, 0]], states[:, TINY.edges[:, 1]]
    numeric = "numeric_assortativity" in populations.achieved
    statistics = [
        ((populations.labels[one] - populations.labels[other]) ** 2 if numeric else one != other).sum(axis=1)
    ]
    statistics += [
        (states == label) @ by for label in range(n_labels) for by in (TINY.degrees, np.ones(TINY.n_nodes))
    ]
    statistics += [states[:, node] for node in fixed or ()]
    group = np.unique(np.transpose(statistics), axis=0, return_inverse=True)[1]
    weights = np.where(states[:, 0] == states[:, 1], tilt, 1.0)
    share = np.bincount(group[drawn], minlength=group.max() + 1) / len(drawn)
    law = weights * (share / np.bincount(group, weights))[group]
    assert np.count_nonzero(law) >= 2 * np.count_nonzero(share), "too few labelings to tell anything"
    return chi_square_p(drawn, law)
