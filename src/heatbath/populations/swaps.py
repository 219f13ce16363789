"""Metropolis swaps of two nodes' labels, with a chain in each lane.

Swaps keep the labels' counts. Every other statistic has a *gap*, its distance from its target in units
of a width, and a *pull*. A labeling's energy is the sum over the statistics of gap^2 / 2 + pull * gap.
Row 0 of the gaps and pulls is the homophily, and row 1 + k is the degree total of label k.

All lanes propose the same pair, so that they share their loads, and each accepts or rejects by itself.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from heatbath.engine.gather import CHUNK, Graph, edges_of, neighbour_labels, sum_labels
from heatbath.engine.jit import by_type, inline, kernel
from heatbath.engine.lanes import Lanes, cast, full, load, minimum, store, where
from heatbath.engine.streams import Stream, uniform
from heatbath.engine.update import exp2

# This many consecutive nodes are paired with as many others. Nodes are sorted by degree, so along a run
# the CPU can predict the length of both loops over neighbours.
RUN = 32
_LOG2_E = math.log2(math.e)

Floats = NDArray[np.float32]


class Chains(NamedTuple):
    """``labels`` and ``scores`` have a row per node. Nominal labels have no scores."""

    labels: NDArray[np.uint8]
    scores: Floats | None
    gaps: Floats
    pulls: Floats
    stream: Stream


class Slopes(NamedTuple):
    """How the gaps respond to the distance along one edge, and to one edge end of each label."""

    homophily_per_distance: np.float32
    homophily_per_end: Floats
    total_per_end: Floats


@kernel
def run_sweeps(
    graph: Graph,
    chains: Chains,
    slopes: Slopes,
    n_free: int,
    partners: NDArray[np.uint32],
    drift: Floats,
    gain: float,
) -> None:
    """A sweep for each row of ``partners``, which holds the first partner of each run.

    Only the first ``n_free`` nodes swap. After a sweep the targets move by ``drift``, and the pulls adapt.
    """
    for sweep in range(len(partners)):
        one = 0
        for run in range(partners.shape[1]):
            other = int(np.intp(partners[sweep, run]))
            for _ in range(min(RUN, n_free)):
                _try_swap(graph, chains, slopes, one, other)
                one = one + 1 if one + 1 < n_free else 0
                other = other + 1 if other + 1 < n_free else 0
        for row in range(len(chains.gaps)):
            gap = load(chains.gaps, row)
            store(chains.pulls, row, load(chains.pulls, row) + gap * gain)
            store(chains.gaps, row, gap + load(drift, row))


@inline
def _try_swap(graph: Graph, chains: Chains, slopes: Slopes, one: int, other: int) -> None:
    labels, gaps, pulls = chains.labels, chains.gaps, chains.pulls
    a, b = load(labels, one), load(labels, other)
    noise = uniform(chains.stream)
    step = _swap_distance(chains.scores, labels, graph, one, other, noise) * slopes.homophily_per_distance
    energy = full(np.float32(0), noise)
    moved = np.float32(_degree(graph, one) - _degree(graph, other))  # edge ends that pass from a to b
    n_changed = len(slopes.total_per_end) if moved else 0
    for label in range(n_changed):
        step += _signed(a, b, label, moved * slopes.homophily_per_end[label])
        change = _signed(a, b, label, moved * slopes.total_per_end[label])
        energy += _energy_change(gaps, pulls, 1 + label, change)
    energy += _energy_change(gaps, pulls, 0, step)

    accepted = (noise < exp2(minimum(energy * -_LOG2_E, 1))) & (a != b)
    store(gaps, 0, load(gaps, 0) + where(accepted, step, 0))
    for label in range(n_changed):
        change = _signed(a, b, label, moved * slopes.total_per_end[label])
        store(gaps, 1 + label, load(gaps, 1 + label) + where(accepted, change, 0))
    _exchange(labels, one, other, accepted)
    _exchange(chains.scores, one, other, accepted)


@inline
def _degree(graph: Graph, node: int) -> int:
    start, stop = edges_of(graph, node)
    return int(stop - start)


@inline
def _signed(loser: Lanes, winner: Lanes, label: int, amount: np.float32) -> Lanes:
    return where(winner == label, amount, np.float32(0)) - where(loser == label, amount, np.float32(0))


@inline
def _energy_change(gaps: Floats, pulls: Floats, row: int, change: Lanes) -> Lanes:
    return change * (load(gaps, row) + load(pulls, row) + change * 0.5)


@by_type
def _exchange(state: Any, one: Any, other: Any, accepted: Any) -> Any:
    def exchange(state: Any, one: int, other: int, accepted: Lanes) -> None:
        a, b = load(state, one), load(state, other)
        store(state, one, where(accepted, b, a))
        store(state, other, where(accepted, a, b))

    return (lambda state, one, other, accepted: None) if state == types.none else exchange


@by_type
def _swap_distance(scores: Any, labels: Any, graph: Any, one: Any, other: Any, like: Any) -> Any:
    """The change in the sum of distances. Half the swap is made first, in case the two are neighbours."""

    def nominal(scores: None, labels: Any, graph: Graph, one: int, other: int, like: Lanes) -> Lanes:
        a, b = load(labels, one), load(labels, other)
        change = _add_disagreements(full(np.float32(0), like), graph, labels, one, a, b)
        store(labels, one, b)
        change = _add_disagreements(change, graph, labels, other, b, a)
        store(labels, one, a)
        return change

    def numeric(scores: Any, labels: Any, graph: Graph, one: int, other: int, like: Lanes) -> Lanes:
        x, y, zero = load(scores, one), load(scores, other), full(np.float32(0), like)
        around_one = sum_labels(graph, scores, one, zero, np.float32)
        store(scores, one, y)
        around_other = sum_labels(graph, scores, other, zero, np.float32)
        store(scores, one, x)
        moved = np.float32(_degree(graph, one) - _degree(graph, other))
        return (y - x) * ((x + y) * moved - (around_one - around_other) * 2)

    return nominal if scores == types.none else numeric


@inline
def _add_disagreements(total: Lanes, graph: Graph, labels: Any, node: int, old: Lanes, new: Lanes) -> Lanes:
    """``total`` plus the number of neighbours with the old label, less those with the new."""
    start, stop = edges_of(graph, node)
    while start < stop:
        end = min(start + CHUNK, stop)
        with_old = with_new = full(np.uint8(0), total)
        for edge in range(start, end):
            held = neighbour_labels(graph, labels, edge)
            with_old, with_new = with_old + (held == old), with_new + (held == new)
        total += cast(with_old, np.float32) - with_new
        start = end
    return total
