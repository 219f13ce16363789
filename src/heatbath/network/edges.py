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
    proper = tails != heads
    n_proper = int(np.count_nonzero(proper))
    kept = slice(None) if n_proper == len(proper) else proper
    keys = _pack(np.minimum(tails, heads), np.maximum(tails, heads))[kept]
    if raw.weights is None:
        edges, weights = _distinct_pairs(keys), None
    else:
        edges, weights = _combine(keys, raw.weights[kept], repeats, raw.ids)
    arcs = _distinct_pairs(_pack(tails, heads)[kept]) if raw.directed else None
    cleanup = Cleanup(n_proper - len(edges if arcs is None else arcs), len(proper) - n_proper)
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
    order = np.argsort(keys)
    keys, weights = keys[order], weights[order]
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


def _distinct_pairs(keys: NDArray[np.int64]) -> NDArray[np.int32]:
    keys.sort()  # several times as fast as np.unique, which hashes
    return _unpack(keys[_first_of_run(keys)])


def _first_of_run(values: NDArray[Any]) -> NDArray[np.bool_]:
    first = np.ones(len(values), dtype=np.bool_)
    np.not_equal(values[1:], values[:-1], out=first[1:])
    return first


def _pack(high: NDArray[np.integer], low: NDArray[np.integer]) -> NDArray[np.int64]:
    keys = high.astype(np.int64)
    keys <<= 32
    keys |= low.astype(np.int64, copy=False)
    return keys


def _unpack(keys: NDArray[np.int64]) -> NDArray[np.int32]:
    pairs = np.empty((len(keys), 2), dtype=np.int32)
    pairs[:, 0] = keys >> 32
    pairs[:, 1] = keys  # the cast keeps the low half
    return pairs


def _name(ids: "pd.Index[Any]", pair: NDArray[np.integer]) -> str:
    return " - ".join(map(repr, ids[pair].tolist()))
