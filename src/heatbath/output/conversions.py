"""Results as the objects of other libraries."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from heatbath.arguments import require_memory
from heatbath.errors import HeatbathError, InputError
from heatbath.network.phrases import listed
from heatbath.sampling.chains import Trace
from heatbath.sampling.draws import Draws

if TYPE_CHECKING:
    import networkx

# As Python objects in a dictionary, and then as XML.
GRAPH_BYTES_PER_LABEL = 400


def plain_names(names: Iterable[Any]) -> list[Any]:
    """In one type that any format holds: numbers or flags if all are, else text. Gaps become None."""
    column = pd.Series(names, dtype=getattr(names, "dtype", object))
    kind = pd.api.types.infer_dtype(column.astype(object) if column.dtype == "category" else column)
    convert = {"integer": int, "floating": float, "boolean": bool}.get(kind, str)
    if convert is int and max(map(abs, column.dropna().tolist()), default=0) >= 2**63:
        convert = str
    return [
        None if missing else convert(name)
        for name, missing in zip(column.tolist(), column.isna(), strict=True)
    ]


def _xarray() -> Any:
    try:
        import xarray
    except ImportError:
        raise HeatbathError("This needs xarray: install it with pip install xarray.") from None
    return xarray


def draws_to_xarray(draws: Draws) -> Any:
    coordinates = {"draw": np.arange(len(draws)), "node": draws.ids.to_numpy()}
    attributes = {"seed": draws.seed, "guarantee": str(draws.guarantee)}
    return _xarray().DataArray(draws.labels[draws.values], coordinates, ["draw", "node"], "label", attributes)


def draws_to_arviz(draws: Draws) -> Any:
    counts = np.array([np.bincount(draw, minlength=len(draws.labels)) for draw in draws.values])
    variables = {
        "label_index": (["node"], draws.values[None]),
        "share": (["label"], counts[None] / len(draws.ids)),
    }
    return _posterior(variables, node=draws.ids.to_numpy(), label=draws.labels)


def trace_to_arviz(trace: Trace) -> Any:
    variables = {"energy": ([], trace.energy), "count": (["label_index"], trace.counts)}
    return _posterior(variables, step=("draw", trace.steps))


def _posterior(variables: dict[str, Any], **coordinates: Any) -> Any:
    xarray = _xarray()
    arrays = {name: (["chain", "draw", *more], values) for name, (more, values) in variables.items()}
    posterior = xarray.Dataset(arrays, coordinates)
    numbered = {name: np.arange(posterior.sizes[name]) for name in ("chain", "draw")}
    return xarray.DataTree.from_dict({"posterior": posterior.assign_coords(numbered)})


def _node_columns(draws: Draws, plain: bool = False) -> dict[Any, list[Any]]:
    """The network's attributes and then the draws, with None for what is missing."""
    attributes, names = draws.require_network().attribute_table(), draws.names()
    if taken := [name for name in names if name in attributes.columns]:
        raise InputError(f"The network already has an attribute {listed(taken)}. Rename or drop it first.")
    what = f"{len(draws):,} draws as node attributes"
    require_memory(GRAPH_BYTES_PER_LABEL * len(draws) * len(draws.ids), what, advice="Use fewer draws.")
    labels = np.fromiter(plain_names(draws.labels) if plain else draws.labels.tolist(), object)
    if plain:
        columns = {str(name): plain_names(column) for name, column in attributes.items()}
    else:
        columns = attributes.astype(object).where(attributes.notna(), None).to_dict("list")  # type: ignore[assignment]
    return columns | {name: labels[draw].tolist() for name, draw in zip(names, draws.values, strict=True)}


def to_networkx(draws: Draws, *, plain: bool = False) -> "networkx.Graph[Any]":
    """With ``plain``, attributes have only the types that files hold."""
    import networkx as nx

    network, columns = draws.require_network(), _node_columns(draws, plain)
    ids = network.ids.tolist()
    graph: nx.Graph[Any] = nx.Graph()
    for node, row in zip(ids, zip(*columns.values(), strict=True), strict=True):
        graph.add_nodes_from(
            [(node, {name: cell for name, cell in zip(columns, row, strict=True) if cell is not None})]
        )
    pairs = [(ids[u], ids[v]) for u, v in network.edges.tolist()]
    graph.add_edges_from(pairs)
    if network.weights is not None:
        nx.set_edge_attributes(graph, dict(zip(pairs, network.weights.tolist(), strict=True)), "weight")
    return graph


def to_igraph(draws: Draws) -> Any:
    import igraph

    network, columns = draws.require_network(), _node_columns(draws)
    ids = network.ids.tolist()
    # igraph keeps ids under "name", unless an attribute has taken it.
    columns = {str(name): column for name, column in columns.items()}
    columns["node_id" if columns.get("name", ids) != ids else "name"] = ids
    weights = {} if network.weights is None else {"weight": network.weights.tolist()}
    return igraph.Graph(network.n_nodes, network.edges.tolist(), vertex_attrs=columns, edge_attrs=weights)
