"""The statistics of many labelings at once, with a labeling in each lane."""

import itertools
from typing import Any

import numpy as np

from heatbath.engine.gather import LOOKAHEAD, Graph, count_labels
from heatbath.engine.jit import kernel
from heatbath.engine.lanes import WIDTH, aligned_zeros, cast, load, store, where
from heatbath.engine.layouts import SLICE_COST
from heatbath.engine.parallel import Job, run_jobs
from heatbath.engine.update import Scratch, new_scratch
from heatbath.inference.terms import Floats, Labelings, Terms


class Tally:
    """Sums each feature over the nodes of each label. An edge is a feature of one of its ends only."""

    def __init__(self, terms: Terms) -> None:
        self._loadings = terms.loadings
        self._graphs = [
            Graph(
                half.indptr.astype(np.uint32),
                np.pad(half.indices.astype(np.uint32), (0, LOOKAHEAD)),
                None if (half.data == 1).all() else half.data,
            )
            for half in terms.triangles
        ]
        covariates = np.ascontiguousarray(terms.covariates)
        self._covariates = [covariates, *[np.empty((len(covariates), 0))] * (len(self._graphs) - 1)]
        n_nodes, n_edges = terms.network.n_nodes, terms.network.n_edges
        self.cost = len(terms.labels) * n_edges + 8 * terms.loadings[0].size * n_nodes
        self._cuts = np.linspace(0, n_nodes, 2 + self.cost // SLICE_COST).astype(int).tolist()

    def __call__(self, values: Labelings) -> Floats:
        """From shape (labelings, nodes) to (labelings, terms)."""
        jobs = [self.block(values[first : first + WIDTH]) for first in range(0, len(values), WIDTH)]
        return np.concatenate(run_jobs(jobs))

    def block(self, values: Labelings) -> Job[Floats]:
        """Likewise, for at most WIDTH labelings."""
        n_terms, n_labels, _ = self._loadings.shape
        state, parts = aligned_zeros((values.shape[1], WIDTH), np.uint8), []
        state[:, : len(values)] = values.T
        scratch = new_scratch(n_labels, np.float64, (WIDTH,))
        for graph, covariates in zip(self._graphs, self._covariates, strict=True):
            sums = aligned_zeros((n_labels * (covariates.shape[1] + n_labels), WIDTH), np.float64)
            for first, last in itertools.pairwise(self._cuts):
                _sum_features(graph, covariates, state, scratch, sums, first, last)
                yield 0
            parts.append(sums.reshape(n_labels, -1, WIDTH))
        by_lane = np.hstack(parts).reshape(-1, WIDTH).T[: len(values)]
        return np.asarray(by_lane @ self._loadings.reshape(n_terms, -1).T)


@kernel
def _sum_features(
    graph: Graph, covariates: Any, state: Any, scratch: Scratch, sums: Any, first: int, last: int
) -> None:
    n_labels, n_columns = len(scratch.counts), covariates.shape[1]
    for node in range(first, last):
        count_labels(graph, state, node, scratch.counts, scratch.rows)
        for label in range(n_labels):
            holds = cast(where(load(state, node) == label, np.float32(1), 0), np.float64)
            row = label * (n_columns + n_labels)
            for column in range(n_columns):
                store(sums, row + column, load(sums, row + column) + holds * covariates[node, column])
            row += n_columns
            for other in range(n_labels):
                store(sums, row + other, load(sums, row + other) + holds * load(scratch.counts, other))
