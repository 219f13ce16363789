"""From pairs of node indices, as they came, to the edges of a simple graph."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatbath.arguments import one_of, require_memory
from heatbath.errors import InputError

# Both directions of every edge must be countable in 32 bits.
MOST_NODES = 10**9
MOST_EDGES = 10**9

_COMBINERS = {"sum": np.add, "mean": np.add, "min": np.minimum, "max": np.maximum}


@dataclass
class RawGraph:
    """A graph as its source gave it. ``pairs`` holds positions in ``ids``, with repeats and self-loops."""

    ids: "pd.Index[Any]"
    pairs: NDArray[np.integer]
    weights: NDArray[np.float64] | None = None
    directed: bool = False
    attributes: pd.DataFrame | None = None
    notes: list[str] = field(default_factory=list)
    named: bool = True
    """False if the ids are only the numbers of rows, which a node table may count otherwise or name."""
    ordered: bool = True
    """False if the order of the ids is an accident of the order of the edges."""


class Cleanup(NamedTuple):
    """What was dropped. In a directed input, an arc and its reverse are not repeats."""

    repeats: int
    self_loops: int


class SimpleEdges(NamedTuple):
    edges: NDArray[np.int32]
    weights: NDArray[np.float64] | None
    arcs: NDArray[np.int32] | None
    cleanup: Cleanup


def require_size(n_nodes: int, n_edges: float) -> None:
    if n_nodes > MOST_NODES or n_edges > MOST_EDGES:
        raise InputError(
            f"A network can have at most {MOST_NODES:,} nodes and {MOST_EDGES:,} edges, "
            f"not {n_nodes:,} and {round(n_edges):,}."
        )
    require_memory(16 * n_nodes + 64 * n_edges, "The network", advice="Use a smaller network.")


def simplify(raw: RawGraph, repeats: str | None) -> SimpleEdges:
    """Edges come out sorted, so that the order of the input changes no result."""
    if repeats is not None:
        one_of("repeats", repeats, _COMBINERS)
        if raw.weights is None:
            raise InputError("repeats says how to combine weights, but no weight was chosen.")
    _require_finite_weights(raw)
    tails, heads = raw.pairs.T
    loops = np.flatnonzero(tails == heads)
    keys = _pack(tails, heads, loops, directed=False)
    if raw.weights is None:
        edges, weights = _distinct_pairs(keys, len(loops)), None
    else:
        order = np.argsort(keys)[len(loops) :]
        keys.sort()  # faster than following the order around memory
        edges, weights = _combine(keys[len(loops) :], raw.weights[order], repeats, raw.ids)
    arcs = _distinct_pairs(_pack(tails, heads, loops, directed=True), len(loops)) if raw.directed else None
    cleanup = Cleanup(len(tails) - len(loops) - len(edges if arcs is None else arcs), len(loops))
    return SimpleEdges(edges, weights, arcs, cleanup)


def _require_finite_weights(raw: RawGraph) -> None:
    if raw.weights is not None and not np.isfinite(raw.weights).all():
        row = np.flatnonzero(~np.isfinite(raw.weights))[0]
        raise InputError(
            f"The edge {_name(raw.ids, raw.pairs[row])} has no finite weight: found {raw.weights[row]}."
        )


def _combine(
    keys: NDArray[np.int64], weights: NDArray[np.float64], repeats: str | None, ids: "pd.Index[Any]"
) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    first = _first_of_run(keys)
    if first.all():
        return _unpack(keys), weights
    if repeats is None:
        clashes = np.flatnonzero(~first & _first_of_run(weights))
        if len(clashes):
            at = clashes[0]
            raise InputError(
                f"The edge {_name(ids, _unpack(keys[[at]])[0])} is given more than once, with the weights "
                f"{weights[at - 1]} and {weights[at]}. Say how to combine them: "
                f"set repeats to {', '.join(map(repr, _COMBINERS))}."
            )
        return _unpack(keys[first]), weights[first]
    # Sorting within each edge fixes the order of addition, which a CPU's own sorting routine would not.
    weights = weights[np.lexsort((weights, keys))]
    starts = np.flatnonzero(first)
    combined = _COMBINERS[repeats].reduceat(weights, starts)
    if repeats == "mean":
        combined /= np.diff(starts, append=len(keys))
    return _unpack(keys[first]), combined


def _distinct_pairs(keys: NDArray[np.int64], n_loops: int) -> NDArray[np.int32]:
    keys.sort()  # several times as fast as np.unique, which hashes
    return _unpack(keys[n_loops:][_first_of_run(keys[n_loops:])])


def _first_of_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    first = np.ones(len(values), dtype=np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def _pack(
    tails: NDArray[np.integer], heads: NDArray[np.integer], loops: NDArray[np.intp], *, directed: bool
) -> NDArray[np.int64]:
    """Keys that sort as the pairs do, with self-loops first. Temporary arrays would double the time."""
    halves = np.empty((len(tails), 2), dtype="<i4")
    if directed:
        halves[:, 1], halves[:, 0] = tails, heads
    else:
        np.minimum(tails, heads, out=halves[:, 1], casting="unsafe")
        np.maximum(tails, heads, out=halves[:, 0], casting="unsafe")
    halves[loops] = -1
    return halves.view("<i8").ravel()


def _unpack(keys: NDArray[np.int64]) -> NDArray[np.int32]:
    """In place, so the keys are lost."""
    pairs = keys.view("<i4").reshape(-1, 2)
    for at in range(0, len(pairs), 2**16):
        block = pairs[at : at + 2**16]
        block[:, 0], block[:, 1] = block[:, 1].copy(), block[:, 0].copy()
    return pairs


def _name(ids: "pd.Index[Any]", pair: NDArray[np.integer]) -> str:
    return " - ".join(map(repr, ids[pair].tolist()))
