"""The cluster move of Swendsen and Wang ("Nonuniversal critical dynamics in Monte Carlo simulations", 1987).

Each edge in its preferred state becomes a bond with probability 1 - 2 ** -|coupling|. All the labels of
a cluster of bonded nodes are then shifted together, modulo their number, by an amount drawn from the
heat-bath law of the cluster's node energies. This is valid for two labels with couplings of any sign,
and for Potts models that attract.
"""

from typing import Any, NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from heatbath.engine.field import Field
from heatbath.engine.gather import Graph
from heatbath.engine.jit import inline, kernel
from heatbath.engine.lanes import WIDTH, aligned_zeros, first, load, maximum, store, view
from heatbath.engine.layouts import Batch, WholeSweeps
from heatbath.engine.streams import Stream, uniform
from heatbath.engine.sweeps import sweep_block
from heatbath.engine.update import Form, Scratch, choose, exp2


class _Edges(NamedTuple):
    """Shape (groups, WIDTH). A coupling is in bits, and is negative if the ends prefer to differ."""

    heads: NDArray[np.uint32]
    tails: NDArray[np.uint32]
    couplings: NDArray[np.float32]


class _Forest(NamedTuple):
    """Work space. A parent never comes after its child, so one pass in order reaches a whole cluster."""

    parents: NDArray[np.uint32]
    shifts: NDArray[np.uint8]
    energies: NDArray[np.float64]
    cumulative: NDArray[np.float32]


class Clusters(WholeSweeps):
    """One chain to a block. Node energies can pin large clusters, so with them a sweep follows each move."""

    lanes = ()

    def __init__(self, field: Field) -> None:
        terms = field.terms()
        self.terms = np.broadcast_to(terms, (field.n_nodes, field.n_labels)).copy() if terms.any() else None
        super().__init__(field)
        heads, tails, weights = field.edges()
        couplings = field.in_bits(field.interaction)[0, 1] * (
            np.ones(len(heads)) if weights is None else weights
        )
        columns = heads, tails, couplings.astype(np.float32)
        self.edges = _Edges(
            *(np.pad(column, (0, -len(column) % WIDTH)).reshape(-1, WIDTH) for column in columns)
        )
        self.cost = 12 * len(heads) / field.n_nodes + 10 + (0 if self.terms is None else 2 * field.cost)

    def new_scratch(self) -> Any:
        n_groups, per_label = -(-self.n_rows // WIDTH), (self.field.n_labels, WIDTH)
        forest = _Forest(
            np.empty(self.n_rows, np.uint32),
            np.empty(n_groups * WIDTH, np.uint8),
            aligned_zeros((1 if self.terms is None else n_groups, *per_label), np.float64),
            aligned_zeros(per_label, np.float32),
        )
        return forest, super().new_scratch()

    def _move(self, block: Batch, scratch: Any, first: int, last: int) -> None:
        (state, stream), (forest, for_sweeps) = block, scratch
        sweep = None if self.terms is None else (self.rule, self.graph, for_sweeps)
        _run_clusters(self.edges, self.terms, sweep, state, stream, forest, last - first)


@kernel
def _run_clusters(
    edges: _Edges,
    terms: NDArray[np.float64] | None,
    sweep: tuple[Form, Graph, Scratch] | None,
    state: Any,
    stream: Stream,
    forest: _Forest,
    moves: int,
) -> None:
    one_lane = np.empty(4, np.uint32)
    for _ in range(moves):
        _bond(edges, state, stream, forest.parents)
        if terms is not None:
            _sum_energies(terms, state, forest)
        _shift(state, stream, forest)
        if sweep is not None:
            for word in range(4):
                one_lane[word] = stream[word, 0]
            sweep_block(sweep[0], sweep[1], sweep[2], state, one_lane, 0, len(state))
            for word in range(4):
                stream[word, 0] = one_lane[word]


@inline
def _bond(edges: _Edges, state: Any, stream: Stream, parents: Any) -> None:
    for node in range(len(parents)):
        parents[node] = node
    for group in range(len(edges.heads)):
        coupling = load(edges.couplings, group)
        agree = load(state, load(edges.heads, group)) == load(state, load(edges.tails, group))
        bonds = (agree == (coupling > 0)) & (uniform(stream) > exp2(0 - maximum(coupling, 0 - coupling)))
        waiting = np.uint64(first(view(bonds, np.uint32)))
        while waiting:
            lane = trailing_zeros(waiting)
            waiting &= waiting - np.uint64(1)
            _join(parents, edges.heads[group, lane], edges.tails[group, lane])


@inline
def _join(parents: Any, one: Any, other: Any) -> None:
    # Two steps up nearly always reach the root, and a branch that seldom fires is cheap.
    left, right = parents[parents[one]], parents[parents[other]]
    while (parents[left] != left) | (parents[right] != right):
        parents[left], parents[right] = parents[parents[left]], parents[parents[right]]
        left, right = parents[left], parents[right]
    parents[left] = parents[right] = parents[one] = parents[other] = min(left, right)


@inline
def _sum_energies(terms: NDArray[np.float64], state: Any, forest: _Forest) -> None:
    """Leave at each root its cluster's energy under every shift."""
    n_nodes, n_labels = terms.shape
    for node in range(n_nodes):
        root = forest.parents[node] = forest.parents[forest.parents[node]]
        label: Any = np.intp(state[node])
        for shift in range(n_labels):
            forest.energies[node // WIDTH, shift, node % WIDTH] = 0
            forest.energies[root // WIDTH, shift, root % WIDTH] += terms[node, label]
            label = label + 1 if label + 1 < n_labels else 0


@inline
def _shift(state: Any, stream: Stream, forest: _Forest) -> None:
    shifts, n_labels = forest.shifts, len(forest.cumulative)
    for group in range(len(shifts) // WIDTH):
        energies = forest.energies[min(group, len(forest.energies) - 1)]
        store(shifts, group, choose(energies, uniform(stream), forest.cumulative, 1))
    for node in range(len(state)):
        shifts[node] = shifts[forest.parents[node]]
    for node in range(len(state)):
        label = np.intp(state[node]) + np.intp(shifts[node])
        state[node] = label if label < n_labels else label - n_labels
