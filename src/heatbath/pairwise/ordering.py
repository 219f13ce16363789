"""Greedy orders for variable elimination.

Eliminating a node joins its remaining neighbours, its separator, to each other. It costs a table with an
entry for each labeling of the node and its separator. The best order is NP-hard to find.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, triu

from heatbath.engine.jit import inline, kernel

# What goes next: the fewest neighbours; the longest wait beside an eliminated node, which suits strips;
# or the fewest new edges, which is often best but is slow to keep track of.
_DEGREE, _FRONT, _FILL = range(3)
_MOST_NODES_BY_FILL = 2**14
_GONE = -1


class Elimination(NamedTuple):
    """Row k of ``separators`` belongs to the node ``order[k]``, and its columns are places in ``order``.

    Its data are the edges' weights, with an explicit 0 for each edge that elimination added.
    """

    order: NDArray[np.int32]
    separators: "csr_array[Any]"
    entries: int


class _Graph(NamedTuple):
    """Edge e has the halves 2e and 2e + 1. ``slots`` is a hash set of edges, for hubs' sake."""

    ends: NDArray[np.int32]
    next_half: NDArray[np.int32]
    first_half: NDArray[np.int32]
    degrees: NDArray[np.int32]
    slots: NDArray[np.int64]


class _Queue(NamedTuple):
    """For each score s, a ring of nodes in order of arrival, through the extra item n_nodes + s."""

    before: NDArray[np.int32]
    after: NDArray[np.int32]
    scores: NDArray[np.int32]


def best_elimination(adjacency: "csr_array[Any]", n_labels: int, most_entries: int) -> Elimination | None:
    n_nodes, best = adjacency.shape[0], None
    for rule in (_DEGREE, _FRONT, _FILL)[: 2 + (n_nodes <= _MOST_NODES_BY_FILL)]:
        if found := _eliminate_by(rule, adjacency, n_labels, most_entries):
            best, most_entries = found, found.entries - 1
            if found.entries <= n_nodes * n_labels**3:  # too little is left to gain
                break
    return best


def _most_edges(n_nodes: int, n_labels: int, most_entries: int) -> int:
    """Each edge, old or new, joins one separator. Tables are smallest if all separators are alike."""
    width, entries = 0, max(n_nodes, 1) * n_labels
    while entries * n_labels <= most_entries:
        width, entries = width + 1, entries * n_labels
    return n_nodes * width + n_nodes * (most_entries - entries) // (entries * (n_labels - 1))


def _eliminate_by(
    rule: int, adjacency: "csr_array[Any]", n_labels: int, most_entries: int
) -> Elimination | None:
    n_nodes = adjacency.shape[0]
    room = _most_edges(n_nodes, n_labels, most_entries)
    if adjacency.nnz // 2 > room:
        return None
    edges = triu(adjacency, format="coo")
    sizes = np.array([n_labels**power for power in range(1, 32) if n_labels**power <= most_entries], np.int64)
    graph = _Graph(
        np.empty(2 * room, np.int32),
        np.empty(2 * room, np.int32),
        np.full(n_nodes, _GONE, np.int32),
        np.zeros(n_nodes, np.int32),
        np.zeros(1 << (room + room // 4).bit_length(), np.int64),
    )
    rings = np.arange(n_nodes + len(sizes) ** 2 + 2, dtype=np.int32)
    queue = _Queue(rings, rings.copy(), np.full(n_nodes, _GONE, np.int32))
    order, starts, halves = (np.zeros(size, np.int32) for size in (n_nodes, n_nodes + 1, room + 64))
    pairs = np.column_stack(edges.coords).astype(np.int32)
    entries = _eliminate(rule, pairs, graph, queue, sizes, most_entries, order, starts, halves)
    if entries > most_entries:
        return None
    halves, place = halves[: starts[-1]], np.empty_like(order)
    place[order] = np.arange(n_nodes)
    weights = np.append(edges.data, 0)[np.minimum(halves >> 1, edges.nnz)]
    separators = csr_array((weights, place[graph.ends[halves]], starts), shape=adjacency.shape)
    separators.sort_indices()
    return Elimination(order, separators, entries)


@kernel
def _eliminate(
    rule: int,
    pairs: Any,
    graph: _Graph,
    queue: _Queue,
    sizes: Any,
    most_entries: int,
    order: Any,
    starts: Any,
    halves: Any,
) -> int:
    """Returns the total size of the tables, or more than ``most_entries`` as soon as that is certain."""
    n_edges = entries = 0
    for pair in range(len(pairs)):
        n_edges = _link(graph, pairs[pair, 0], pairs[pair, 1], n_edges)
    for node in range(len(order)):
        _move(queue, node, 1 + _score(rule, graph, node, len(sizes), halves))
    for turn in range(len(order)):
        node = order[turn] = _pop(queue)
        width = graph.degrees[node]
        if width >= len(sizes) or entries + sizes[width] > most_entries:
            return most_entries + 1
        entries += sizes[width]
        start = starts[turn]
        stop = starts[turn + 1] = start + width
        _list_halves(graph, node, halves[start:])
        graph.degrees[node] = _GONE
        for one in range(start, stop):
            graph.degrees[graph.ends[halves[one]]] -= 1
            for other in range(start, one):
                n_edges = _link(graph, graph.ends[halves[one]], graph.ends[halves[other]], n_edges)
        if 2 * n_edges > len(graph.ends):
            return most_entries + 1
        for one in range(start, stop):
            node = int(graph.ends[halves[one]])
            score = 0 if rule == _FRONT else 1 + _score(rule, graph, node, len(sizes), halves[stop:])
            _move(queue, node, score)
    return entries


@inline
def _score(rule: int, graph: _Graph, node: int, too_wide: int, halves: Any) -> int:
    degree = int(graph.degrees[node])
    if degree >= too_wide:
        return too_wide * too_wide
    if rule != _FILL:
        return degree
    _list_halves(graph, node, halves)
    missing = 0
    for one in range(degree):
        for other in range(one):
            missing += graph.slots[_find(graph, graph.ends[halves[one]], graph.ends[halves[other]])[0]] == 0
    return missing


@inline
def _find(graph: _Graph, one: int, other: int) -> tuple[int, int]:
    """The slot that holds this edge or is free for it, and the edge's key."""
    key, mask = min(one, other) << 32 | max(one, other), len(graph.slots) - 1
    slot = (key * 0x5851F42D4C957F2D >> 32) & mask
    while graph.slots[slot] != 0 and graph.slots[slot] != key:
        slot = (slot + 1) & mask
    return slot, key


@inline
def _link(graph: _Graph, one: int, other: int, n_edges: int) -> int:
    """Add the edge if it is new and there is room. Returns the count of edges, with any that had none."""
    slot, key = _find(graph, one, other)
    if graph.slots[slot] == key:
        return n_edges
    if 2 * n_edges < len(graph.ends):
        graph.slots[slot] = key
        for half, node, end in ((2 * n_edges, one, other), (2 * n_edges + 1, other, one)):
            graph.ends[half], graph.next_half[half] = end, graph.first_half[node]
            graph.first_half[node] = half
            graph.degrees[node] += 1
    return n_edges + 1


@inline
def _list_halves(graph: _Graph, node: int, halves: Any) -> None:
    """Those that lead to nodes not yet eliminated."""
    half, count = graph.first_half[node], 0
    while count < graph.degrees[node]:
        if graph.degrees[graph.ends[half]] != _GONE:
            halves[count] = half
            count += 1
        half = graph.next_half[half]


@inline
def _move(queue: _Queue, node: int, score: int) -> None:
    if queue.scores[node] != score:
        _unlink(queue, node)
        ring = len(queue.scores) + score
        last = queue.before[ring]
        queue.before[node], queue.after[node], queue.scores[node] = last, ring, score
        queue.after[last] = queue.before[ring] = node


@inline
def _pop(queue: _Queue) -> int:
    ring = len(queue.scores)
    while queue.after[ring] == ring:
        ring += 1
    node = int(queue.after[ring])
    _unlink(queue, node)
    return node


@inline
def _unlink(queue: _Queue, node: int) -> None:
    queue.after[queue.before[node]], queue.before[queue.after[node]] = queue.after[node], queue.before[node]
