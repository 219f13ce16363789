"""Glauber dynamics as the papers define it: each step updates a node chosen at random."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heatbath.engine.field import Field
from heatbath.engine.gather import Graph, write
from heatbath.engine.jit import inline, kernel
from heatbath.engine.lanes import WIDTH, aligned_zeros, cast, load, prefetch, store
from heatbath.engine.layouts import Batch, Layout
from heatbath.engine.streams import Stream, random_bits, uniform
from heatbath.engine.update import Form, Scratch, heat_bath


class RandomScan(Layout):
    """One chain to a block, one node at a time: chains that choose their own nodes cannot share loads."""

    lanes = ()

    def __init__(self, field: Field) -> None:
        super().__init__(field, field.form(), field.graph(), field.position, field.n_nodes)

    def start(self, values: NDArray[np.uint8], seed: int, blocks: range) -> Batch:
        ahead = (aligned_zeros((len(blocks), WIDTH), dtype) for dtype in (np.uint32, np.float32))
        return *super().start(values, seed, blocks), *ahead

    def _run(self, batch: Batch, scratch: Scratch, done: int, count: int) -> None:
        _random_scan(self.rule, self.graph, scratch, batch[0], batch[1], Ahead(*batch[2:]), done, count)


class Ahead(NamedTuple):
    """A chain's next WIDTH nodes and uniforms, which are drawn in lanes and used one at a time."""

    nodes: NDArray[np.uint32]
    uniforms: NDArray[np.float32]


@kernel
def _random_scan(
    form: Form, graph: Graph, scratch: Scratch, states: Any, streams: Any, ahead: Ahead, done: int, count: int
) -> None:
    """Make the ``count`` steps that follow the first ``done``, each at a uniformly chosen node."""
    for chain in range(len(states)):
        own = Ahead(ahead.nodes[chain], ahead.uniforms[chain])
        _scan_chain(form, graph, scratch, states[chain], streams[chain], own, done, count)


@inline
def _scan_chain(
    form: Form,
    graph: Graph,
    scratch: Scratch,
    state: Any,
    stream: Stream,
    ahead: Ahead,
    done: int,
    count: int,
) -> None:
    for step in range(done, done + count):
        turn = step & (WIDTH - 1)
        if turn == 0:
            _draw_ahead(graph, stream, ahead)
        node = np.intp(ahead.nodes[turn])
        write(state, node, heat_bath(form, graph, state, node, load(ahead.uniforms, turn), scratch))


@inline
def _draw_ahead(graph: Graph, stream: Stream, ahead: Ahead) -> None:
    # A fraction of 64 bits, since 32 would favour some nodes of a large network.
    n_nodes = len(graph.starts) - 1
    high, low = cast(random_bits(stream), np.uint64) * n_nodes, cast(random_bits(stream), np.uint64) * n_nodes
    store(ahead.nodes, 0, (high + (low >> 32)) >> 32)
    store(ahead.uniforms, 0, uniform(stream))
    for node in ahead.nodes:
        prefetch(graph.neighbours, graph.starts[node])
        prefetch(graph.neighbours, graph.starts[node + 1])
