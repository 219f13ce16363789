"""Glauber dynamics of a pairwise field."""

from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from heatbath.arguments import one_of, require_memory
from heatbath.engine.lanes import aligned_copy
from heatbath.engine.layouts import Batch, sweep_layout
from heatbath.engine.measure import Meter
from heatbath.engine.parallel import Job, run_jobs
from heatbath.engine.random_scan import RandomScan
from heatbath.engine.seeds import Rng, keyed_generator
from heatbath.errors import InputError
from heatbath.network.phrases import listed
from heatbath.pairwise.model import PairwiseMRF
from heatbath.sampling.chains import Chains, Trace, chains_class
from heatbath.sampling.starts import constant_labeling, random_labelings


class GlauberChains(Chains):
    """What ``Chains`` is for a pairwise field."""

    def __init__(
        self,
        model: PairwiseMRF,
        chains: int = 1,
        *,
        scan: Literal["sweep", "random"] = "sweep",
        start: ArrayLike = "random",
        rng: Rng = None,
        workers: int | None = None,
    ) -> None:
        super().__init__(model.n_nodes, model.labels, chains, rng=rng, workers=workers)
        self.model, self.scan = model, one_of("scan", scan, ("sweep", "random"))
        # The states are held up to three times over, and a chain of a random scan has its own streams.
        n_bytes = self.n_chains * (3 * self.n_nodes + 1600 * (scan == "random"))
        require_memory(
            n_bytes, f"{self.n_chains:,} chains of {self.n_nodes:,} nodes", advice="Run fewer chains."
        )
        layout = self._layout = (
            sweep_layout(model.field, self.n_chains) if scan == "sweep" else RandomScan(model.field)
        )
        values = _start_values(model, start, self.n_chains, self.seed)
        self._blocks = layout.batches(self.n_chains, self.workers)
        self._batches = [
            layout.start(values[layout.chains_of(blocks)], self.seed, blocks) for blocks in self._blocks
        ]

    @property
    def values(self) -> NDArray[np.uint8]:
        values = np.empty((self.n_chains, self.n_nodes), np.uint8)
        for blocks, batch in zip(self._blocks, self._batches, strict=True):
            rows = values[self._layout.chains_of(blocks)]
            rows[:] = self._layout.unpack(batch[0])[: len(rows)]
        return values

    @property
    def order(self) -> NDArray[np.intp]:
        """The positions of the nodes, in the order in which a sweep visits them."""
        return self.model.field.order.copy()

    @cached_property
    def _meter(self) -> Meter:
        return Meter(self._layout)

    def _advance(self, steps: int, trace: Trace | None) -> None:
        meter = self._meter if trace else None

        def advance(blocks: range, batch: Batch) -> Job[Batch]:
            # A copy, so that Ctrl-C cannot leave the chains at different times.
            batch, scratch, done = tuple(map(aligned_copy, batch)), self._layout.new_scratch(), self.steps
            for record, time in enumerate(map(int, trace.steps) if trace else [done + steps]):
                yield from self._layout.advance(batch, scratch, done, time - done)
                done = time
                if trace and meter:
                    chains = self._layout.chains_of(blocks)
                    energy, counts = (table[: self.n_chains - chains.start] for table in meter(batch[0]))
                    trace.energy[chains, record], trace.counts[chains, record] = energy, counts
            return batch

        self._batches = run_jobs(list(map(advance, self._blocks, self._batches)), self.workers)


chains_class.register(PairwiseMRF, lambda model: GlauberChains)


def _start_values(model: PairwiseMRF, start: ArrayLike, n_chains: int, seed: int) -> NDArray[np.uint8]:
    shape = n_chains, model.n_nodes
    allowed = np.isfinite(model.distinct_node_energy)
    if isinstance(start, str):
        one_of("start, unless it gives indices into the labels,", start, ("random",))
        return random_labelings(allowed, shape, keyed_generator(seed, 0))
    values = model.indices(start, "start")
    if values.shape not in (shape, shape[1:]):
        raise InputError(f"start must have shape {shape[1:]} or {shape}, not {values.shape}.")
    if np.ndim(start) == 0:
        values = constant_labeling(allowed, int(values[0]), model.n_nodes)
    elif not allowed.all():
        forbidden = np.isinf(model.node_energy)[np.arange(model.n_nodes), np.atleast_2d(values)].any(axis=0)
        if len(nodes := np.flatnonzero(forbidden)):
            raise InputError(
                f"start gives the node {listed(model.network.ids[nodes])} a label that it cannot have, "
                "since it is fixed or its node energy is infinite."
            )
    return np.broadcast_to(values, shape)
