"""Random networks, written by other libraries, read back the same."""

import gzip

import igraph
import networkx as nx
import pandas as pd
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from heatbath import read_network

NAMES = st.text("ab07é &<", min_size=1, max_size=4).map(lambda name: f"p{name}".strip()) | st.just("NA")


@st.composite
def graphs(draw):
    ids = draw(st.lists(NAMES, min_size=5, max_size=9, unique=True) | st.permutations(range(6)))
    graph = nx.DiGraph() if draw(st.booleans()) else nx.Graph()
    graph.add_nodes_from((node, {"dorm": draw(st.integers(-1, 3))}) for node in ids)
    ends = st.permutations(ids).map(lambda order: order[:2])
    for tail, head in draw(st.lists(ends, min_size=1, max_size=12, unique_by=frozenset)):
        graph.add_edge(tail, head, weight=draw(st.integers(-99, 99).filter(bool)) / 8)
    return graph


def through_igraph(form):
    def save(graph, path):
        copy = igraph.Graph.from_networkx(nx.relabel_nodes(graph, str), vertex_attr_hashable="name")
        copy.write(str(path), format=form)

    return save


def as_parquet(table, path):
    table.to_parquet(path, index=False)


def as_workbook(table, path):
    with path.open("wb") as file:
        table.to_excel(file, index=False)


def as_semicolons(table, path):
    table.to_csv(path, sep=";", decimal=",", index=False, encoding="utf-16")


def assert_same(net, graph):
    assert net.ids.tolist() == list(graph)
    assert (net.adjacency != nx.to_scipy_sparse_array(graph.to_undirected())).nnz == 0
    arcs = None if net.arcs is None else {tuple(net.ids[arc]) for arc in net.arcs}
    assert arcs == (set(graph.edges) if graph.is_directed() else None)
    assert net.attributes["dorm"].to_dict() == dict(graph.nodes(data="dorm"))


def people(graph):
    return pd.DataFrame(graph.nodes(data="dorm"), columns=["id", "dorm"])


@pytest.mark.parametrize(
    "save", [nx.write_gml, nx.write_graphml, nx.write_gexf, through_igraph("gml"), through_igraph("graphml")]
)
@settings(max_examples=25)
@given(graphs(), st.sampled_from([bytes, gzip.compress]))
def test_graph_files(tmp_path_factory, save, graph, pack):
    save(graph, path := tmp_path_factory.mktemp("round") / "network")
    path.write_bytes(pack(path.read_bytes()))
    assert_same(read_network(path, weight="weight"), graph)


@pytest.mark.parametrize("save", [as_parquet, as_workbook, as_semicolons])
@settings(max_examples=15)
@given(graphs(), st.booleans())
def test_tables(tmp_path_factory, save, graph, as_matrix):
    folder = tmp_path_factory.mktemp("round")
    matrix = nx.to_pandas_adjacency(graph).rename(columns=str).reset_index(names="who")
    save(matrix if as_matrix else nx.to_pandas_edgelist(graph), folder / "network")
    save(people(graph), folder / "people")
    options = {
        "weight": True,
        "directed": graph.is_directed(),
        "decimal": "," if save is as_semicolons else None,
    }
    assert_same(read_network(folder / "network", nodes=folder / "people", **options), graph)


@settings(max_examples=25)
@given(graphs())
def test_pajek_and_matrix_market(tmp_path_factory, graph):
    folder = tmp_path_factory.mktemp("round")
    people(graph).to_csv(folder / "people.csv", index=False)
    nx.write_pajek(type(graph)(nx.to_dict_of_dicts(graph)), folder / "a.net")
    scipy.io.mmwrite(folder / "a.mtx", nx.to_scipy_sparse_array(graph))
    options = {"nodes": folder / "people.csv", "weight": True}
    assert_same(read_network(folder / "a.net", **options), graph)
    assert_same(read_network(folder / "a.mtx", by_order=True, **options), graph)
