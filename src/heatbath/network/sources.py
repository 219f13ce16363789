"""Other libraries' graphs, matrices and tables, each turned into a `RawGraph`."""

import re
import sys
import unicodedata
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from heatbath.arguments import number_array
from heatbath.errors import InputError
from heatbath.network.edges import MOST_NODES, RawGraph, require_size
from heatbath.network.phrases import counted, listed

_END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("ego", "alter"),
    ("sender", "receiver"),
    ("tail", "head"),
    ("node1", "node2"),
    ("id1", "id2"),
    ("fromnodeid", "tonodeid"),
]
_NOT_ENDS = {"weight", "unnamed0", ""}


def raw_graph(graph: object, weight: Hashable, ends: Sequence[Hashable] | None) -> RawGraph:
    if isinstance(graph, pd.DataFrame):
        return _from_table(graph, weight, ends)
    if ends is not None:
        raise InputError("ends names two columns, so it applies only to a table of edges.")
    if sparse.issparse(graph):
        return from_matrix(graph, weight)
    # Whoever holds such a graph has imported its library, and nobody else should wait for that.
    for library, convert in (("networkx", from_networkx), ("igraph", from_igraph)):
        if isinstance(graph, getattr(sys.modules.get(library), "Graph", ())):
            return convert(graph, weight)
    raise InputError(
        "A network is made from a networkx or igraph graph, a SciPy sparse matrix or a DataFrame of edges, "
        f"not from a {type(graph).__name__}. Use read_network for a file, Network.from_edges for index "
        "pairs, and scipy.sparse.csr_array for a dense adjacency matrix."
    )


def plain_name(name: Hashable) -> str:
    """A column's name without what varies from one typist to the next."""
    return re.sub(r"[\W_]", "", str(name)).casefold()


def find_column(columns: Iterable[Hashable], wanted: Hashable, what: str) -> Hashable:
    """The column called ``wanted``, or else the only one that differs just in case and punctuation."""
    columns = list(columns)
    matches = [name for name in columns if name == wanted]
    matches = matches or [name for name in columns if plain_name(name) == plain_name(wanted)]
    if len(matches) != 1:
        raise InputError(
            f"There is {'more than one' if matches else 'no'} {what} {wanted!r}. "
            f"Found: {listed(columns, 20) or 'none'}."
        )
    return matches[0]


def _from_table(table: pd.DataFrame, weight: Hashable, ends: Sequence[Hashable] | None) -> RawGraph:
    if not table.columns.is_unique:
        raise InputError(f"The table of edges has two columns of one name: {listed(table.columns, 20)}.")
    tail, head, weight, notes = choose_columns(list(table.columns), weight, ends)
    empty = table[tail].isna() | table[head].isna()
    if empty.any():
        raise InputError(f"An edge lacks one of its ends, in row {listed(table.index[empty])}.")
    weights = None if weight is None else _weights(table[weight], weight)
    return from_ends(table[tail], table[head], weights, notes)


def choose_columns(
    columns: Sequence[Hashable], weight: Hashable, ends: Sequence[Hashable] | None
) -> tuple[Hashable, Hashable, Hashable, list[str]]:
    """The columns of an edge's two ends and of its weight, and notes on the rest."""
    if weight is True:
        weight = 3 if list(columns) == [1, 2, 3] else "weight"
    if weight is not None:
        weight = find_column(columns, weight, "column")
    others = [name for name in columns if weight is None or name != weight]
    tail, head = _end_columns(others, ends)
    notes = _unused("Columns", [name for name in others if name not in (tail, head)], weight)
    if notes:
        notes.insert(0, f"The ends of each edge are the columns {tail!r} and {head!r}.")
    return tail, head, weight, notes


def familiar_ends(columns: Sequence[Hashable]) -> list[Hashable] | None:
    by_name = {plain_name(name): name for name in columns}
    return next(([by_name[end] for end in pair] for pair in _END_NAMES if set(pair) <= by_name.keys()), None)


def _end_columns(columns: Sequence[Hashable], ends: Sequence[Hashable] | None) -> list[Hashable]:
    if ends is not None:
        chosen = [] if isinstance(ends, str) else [find_column(columns, end, "column") for end in ends]
        if len(chosen) != 2 or chosen[0] == chosen[1]:
            raise InputError(f"ends must name two different columns, not {ends!r}.")
        return chosen
    if familiar := familiar_ends(columns):
        return familiar
    candidates = [name for name in columns if plain_name(name) not in _NOT_ENDS]
    if len(candidates) > 2 and candidates[0] == 1 and isinstance(candidates[1], str):
        del candidates[0]  # R and pandas write row numbers in a first column with no name
    if len(candidates) < 2:
        raise InputError(f"An edge needs a column for each of its two ends. Found: {listed(columns)}.")
    first, second = (plain_name(name) for name in candidates[:2])
    # Names such as user_a and user_b, or no names at all, show that the first two columns belong together.
    if len(candidates) > 2 and (first[:-1] != second[:-1] or (len(candidates) > 4 and first.isdigit())):
        raise InputError(
            f"Which of the columns {listed(columns, 20)} are the two ends of an edge? Name them in ends."
        )
    return candidates[:2]


def from_ends(
    tails: "pd.Series[Any]", heads: "pd.Series[Any]", weights: NDArray[np.float64] | None, notes: list[str]
) -> RawGraph:
    ids, pairs = _number_nodes(tails, heads)
    return RawGraph(ids, pairs, weights, notes=notes, ordered=counts_from(ids) is not None)


def counts_from(ids: "pd.Index[Any]") -> int | None:
    """0 or 1, if the ids are no more than a count from there."""
    return next((start for start in (0, 1) if ids.equals(pd.RangeIndex(start, start + len(ids)))), None)


def _number_nodes(
    tails: "pd.Series[Any]", heads: "pd.Series[Any]"
) -> tuple["pd.Index[Any]", NDArray[np.integer]]:
    """Whole numbers in rising order, so that ids from 0 are positions too; others as they first occur."""
    if tails.dtype != heads.dtype:
        tails, heads = tails.astype(object), heads.astype(object)
    if tails.dtype == "str":  # without making a Python string of each cell
        codes, ids = pd.factorize(pd.concat([tails, heads]))
        codes, order = pd.factorize(codes.reshape(2, -1).T.ravel())
        return ids[order], codes.reshape(-1, 2)
    ends = tails.to_numpy(), heads.to_numpy()
    if ends[0].dtype.kind == "i" and len(tails) and min(map(np.min, ends)) >= 0:
        largest = int(max(map(np.max, ends)))
        if largest < min(8 * len(tails), MOST_NODES):
            return _number_densely(np.array(ends, dtype=np.int32), largest)
    both = np.column_stack(ends).ravel()
    whole = pd.api.types.infer_dtype(both) == "integer"
    codes, ids = pd.factorize(both, sort=whole)
    return _as_index(ids), codes.reshape(-1, 2)


def _number_densely(ends: NDArray[np.int32], largest: int) -> tuple["pd.Index[Any]", NDArray[np.integer]]:
    present = np.zeros(largest + 1, dtype=np.bool_)  # a look-up table beats hashing
    present[ends] = True
    numbered = ends if present.all() else (np.cumsum(present, dtype=np.int32) - 1)[ends]
    return pd.Index(np.flatnonzero(present)), numbered.T


def from_matrix(given: Any, weight: Hashable, *, directed: bool = False) -> RawGraph:
    if given.ndim != 2 or given.shape[0] != given.shape[1]:
        raise InputError(f"An adjacency matrix must be square, not of shape {given.shape}.")
    if weight is not None and weight is not True:
        raise InputError(f"A matrix has no attribute {weight!r}. Set weight to True to use its entries.")
    require_size(given.shape[0], given.nnz / 2)
    matrix: Any = sparse.csr_array(given, copy=True)
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    if np.isnan(matrix.data).any():
        raise InputError("The adjacency matrix holds NaN. Use 0 where there is no edge.")
    directed = directed or bool((matrix != matrix.T).nnz)
    entries = (matrix if directed else sparse.triu(matrix)).tocoo()
    weights = number_array("The matrix", entries.data) if weight else None
    raw = RawGraph(pd.RangeIndex(given.shape[0]), np.column_stack(entries.coords), weights, directed)
    if not weight and (entries.data != 1).any():
        raw.notes.append("The matrix's entries were not used as weights. Set weight to True to use them.")
    return raw


def from_networkx(graph: Any, weight: Hashable) -> RawGraph:
    position = {node: index for index, node in enumerate(graph)}
    edges = list(graph.edges(data=True))
    pairs = np.array([position[end] for edge in edges for end in edge[:2]], dtype=np.int32).reshape(-1, 2)
    names = dict.fromkeys(name for *_, data in edges for name in data)
    weights = None
    if weight is not None:
        weight = find_column(names, "weight" if weight is True else weight, "edge attribute")
        weights = _weights([data.get(weight) for *_, data in edges], weight)
    records = [data for _, data in graph.nodes(data=True)]
    attributes = {
        name: [record.get(name) for record in records]
        for name in dict.fromkeys(name for record in records for name in record)
    }
    notes = _unused("Edge attributes", [name for name in names if name != weight], weight)
    return RawGraph(_as_index(list(graph)), pairs, weights, graph.is_directed(), as_table(attributes), notes)


def from_igraph(graph: Any, weight: Hashable) -> RawGraph:
    attributes = {name: graph.vs[name] for name in graph.vs.attributes()}
    ids = _as_index(attributes.get("name", range(graph.vcount())))
    notes = []
    if ids.is_unique and not ids.hasnans:
        attributes.pop("name", None)
    else:
        ids = pd.RangeIndex(graph.vcount())
        notes.append("Some vertex names are repeated or missing, so the ids are the vertex numbers.")
    weights = None
    if weight is not None:
        weight = find_column(graph.es.attributes(), "weight" if weight is True else weight, "edge attribute")
        weights = _weights(graph.es[weight], weight)
    notes += _unused("Edge attributes", [name for name in graph.es.attributes() if name != weight], weight)
    pairs = np.array(graph.get_edgelist(), dtype=np.int32).reshape(-1, 2)
    return RawGraph(ids, pairs, weights, graph.is_directed(), as_table(attributes), notes)


def join_nodes(raw: RawGraph, table: pd.DataFrame, *, keep_unmatched: bool) -> RawGraph:
    """Attach a table indexed by id. Its order leads, and nodes that only it lists become isolates."""
    if not isinstance(table, pd.DataFrame):
        raise InputError(f"nodes must be a DataFrame indexed by id, not a {type(table).__name__}.")
    if table.index.has_duplicates:
        raise InputError(f"The node table repeats the id {listed(table.index[table.index.duplicated()])}.")
    position = positions(table.index, raw.ids)
    unlisted = raw.ids[position < 0]
    n_isolates = len(table) - int(np.count_nonzero(position >= 0))
    if len(unlisted) and n_isolates and not keep_unmatched:
        raise InputError(
            f"The ids do not match: the edges alone have {counted(len(unlisted), 'node')} "
            f"({listed(unlisted)}), and the node table alone has {n_isolates:,} "
            f"({listed(table.index.delete(position[position >= 0]))}). Check the table's id column, and "
            "whether both count from the same number. If they are right, set keep_unmatched."
        )
    position[position < 0] = len(table) + np.arange(len(unlisted))
    ids = table.index.append(unlisted) if len(unlisted) else table.index
    notes = list(raw.notes)
    if n_isolates:
        notes.append(f"Added {counted(n_isolates, 'isolated node')} from the node table.")
    if len(unlisted):
        notes.append(f"The node table has no row for {counted(len(unlisted), 'node')}: {listed(unlisted)}.")
    attributes = _spread(table, np.arange(len(table)), len(ids))
    if raw.attributes is not None:
        if len(shared := table.columns.intersection(raw.attributes.columns)):
            raise InputError(
                f"The graph and the node table both have the attribute {listed(shared, 20)}. "
                "Rename or delete it in the table."
            )
        attributes = _spread(raw.attributes, position, len(ids)).join(attributes)
    return RawGraph(ids, position[raw.pairs], raw.weights, raw.directed, attributes, notes)


def positions(index: "pd.Index[Any]", wanted: Iterable[Hashable]) -> NDArray[np.intp]:
    """Where each wanted id is, or -1. Failing an exact match, ids that read the same do, as 7 and "7"."""
    wanted = wanted if isinstance(wanted, pd.Index) else _as_index(list(wanted))
    found = index.get_indexer(wanted)
    lost = found < 0
    if lost.any() and not index.dtype.kind == wanted.dtype.kind == "i":
        written = _as_written(index)
        if written.is_unique:
            found[lost] = written.get_indexer(_as_written(wanted[lost]))
    return found


def _as_written(ids: "pd.Index[Any]") -> "pd.Index[str]":
    """Some systems save é as one character and others as two."""
    return pd.Index([unicodedata.normalize("NFC", str(name)) for name in ids.tolist()], dtype=object)


def _spread(table: pd.DataFrame, rows: NDArray[np.intp], n_rows: int) -> pd.DataFrame:
    if len(rows) < n_rows:  # gaps must not turn whole numbers into floats
        table = table.astype(table.select_dtypes(["integer", "bool"]).convert_dtypes().dtypes.to_dict())
    return table.set_axis(rows).reindex(pd.RangeIndex(n_rows))


def _as_index(ids: Any) -> "pd.Index[Any]":
    index: pd.Index[Any] = pd.Index(ids, dtype=getattr(ids, "dtype", object), tupleize_cols=False)
    return index.infer_objects() if index.inferred_type in ("integer", "string") else index


def as_table(columns: dict[Any, list[Any]]) -> pd.DataFrame | None:
    def as_column(values: list[Any]) -> "pd.Series[Any]":
        column = pd.Series(values, dtype=object)
        if not (column.hasnans and pd.api.types.infer_dtype(column) in ("integer", "boolean")):
            return column.infer_objects()
        # The gaps come last, since pandas would take long integers with gaps through floats.
        return column.dropna().infer_objects().convert_dtypes().reindex(column.index)

    return pd.DataFrame({name: as_column(values) for name, values in columns.items()}) if columns else None


def _weights(values: Any, name: Hashable) -> NDArray[np.float64]:
    try:
        return pd.to_numeric(pd.Series(values)).to_numpy(dtype=np.float64, na_value=np.nan, copy=True)
    except (TypeError, ValueError) as error:
        raise InputError(f"The weight {name!r} must hold numbers. {error}.") from None


def _unused(kind: str, names: list[Hashable], weight: Hashable) -> list[str]:
    advice = " To weigh the edges by one, name it as the weight." if weight is None else ""
    return [f"{kind} not used: {listed(names, 20)}.{advice}"] if names else []
