"""The exact likelihood, by variable elimination."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from heatbath.engine.jit import kernel
from heatbath.inference.newton import Local
from heatbath.inference.tally import Tally
from heatbath.inference.terms import Flags, Floats, Outcome, Terms
from heatbath.pairwise.conditioning import free_part
from heatbath.pairwise.elimination import Buckets, Plan, plan_elimination, table_of
from heatbath.pairwise.model import PairwiseMRF
from heatbath.pairwise.solution import joint_tables

# The step of a difference quotient, in standard errors under uniformly random labels.
_STEP = 1e-3


class _Partition:
    """log Z and its gradient, the mean statistics, over the labelings that are ``allowed``."""

    def __init__(self, terms: Terms, allowed: Flags, plan: Plan) -> None:
        self._terms, self._allowed, self._plan = terms, allowed, plan
        self._edges = plan.buckets.weights.astype(np.intp) - 1
        self._layers = np.vstack([terms.layers, np.zeros(terms.layers.shape[1])])[self._edges]
        self._outside = np.setdiff1d(np.flatnonzero(terms.layers.any(axis=1)), self._edges)

    @classmethod
    def planned(cls, terms: Terms, allowed: Flags, most_entries: int) -> Self | None:
        """One plan serves all parameters. Its weights number the edges from 1, to show where each lies."""
        numbers = np.arange(1.0, len(terms.layers) + 1) * terms.layers.any(axis=1)
        blank = np.zeros((len(terms.labels),) * 2)
        shape = PairwiseMRF(terms.weighted(numbers), blank, node_energy=np.where(allowed, 0, np.inf))
        plan = plan_elimination(shape, most_entries)
        return cls(terms, allowed, plan) if plan else None

    def __call__(self, theta: Floats) -> tuple[float, Floats]:
        terms, model = self._terms, self._terms.model(theta, allowed=self._allowed)
        weights = np.ones(len(terms.layers)) if model.network.weights is None else model.network.weights
        buckets = self._plan.buckets._replace(weights=np.append(weights, 0)[self._edges])
        tables, log_z, marginals = joint_tables(
            model, replace(self._plan, part=free_part(model), buckets=buckets)
        )
        # An edge outside the tables has an end that never changes, so its ends are independent.
        heads, tails = marginals[terms.network.edges[self._outside].T]
        pairs = np.array([(heads.T * weights) @ tails for weights in terms.layers[self._outside].T])
        for first, last in self._plan.slices:
            _add_pairs(buckets, tables, self._layers, pairs, first, last)
        of_nodes = np.tensordot(terms.on_nodes, marginals.T @ terms.covariates, 2)
        return log_z, of_nodes + np.tensordot(terms.on_edges, pairs, 3)


@kernel
def _add_pairs(buckets: Buckets, tables: Any, layers: Any, pairs: Any, first: int, last: int) -> None:
    """Add the law of each edge's two labels, times its weights. This uses the tables up."""
    n_labels = buckets.n_labels
    for table in range(first, last):
        start, size = table_of(buckets, table)
        # The last member is the highest digit. Once read, it is summed out.
        for member in range(buckets.starts[table + 1] - 1, buckets.starts[table] - 1, -1):
            size //= n_labels
            for other in range(n_labels):
                for label in range(n_labels):
                    probability = 0.0
                    for entry in range(start + label, start + size, n_labels):
                        probability += tables[other * size + entry]
                        if other:
                            tables[entry] += tables[other * size + entry]
                    for layer in range(len(pairs)):
                        pairs[layer, other, label] += layers[member, layer] * probability


class ExactLikelihood:
    """log Z over the labelings that agree with all that was observed, less log Z over all of them."""

    def __init__(self, free: _Partition, given: "_Partition | Floats", directions: Floats) -> None:
        self._free, self._given, self._directions = free, given, directions

    @classmethod
    def planned(cls, terms: Terms, outcome: Outcome, basis: Floats, most_entries: int) -> Self | None:
        """None if the network is too wide."""
        if not (free := _Partition.planned(terms, outcome.allowed(outcome.fixed), most_entries)):
            return None
        given = (
            _Partition.planned(terms, outcome.allowed(~outcome.missing), most_entries)
            if outcome.missing.any()
            else Tally(terms)(outcome.values[None])[0]
        )
        return None if given is None else cls(free, given, basis * _STEP)

    def __call__(self, theta: Floats) -> Local:
        return Local(*self._evaluate(theta), lambda: self._information(theta))

    def _evaluate(self, theta: Floats) -> tuple[float, Floats]:
        log_z, mean = self._free(theta)
        given = self._given
        given_log_z, given_mean = given(theta) if callable(given) else (float(theta @ given), given)
        return given_log_z - log_z, given_mean - mean

    def _information(self, theta: Floats) -> Floats:
        """Central differences of the exact gradient."""
        steps = self._directions.T
        changes = [self._evaluate(theta - step)[1] - self._evaluate(theta + step)[1] for step in steps]
        information = np.linalg.solve(2 * steps, changes)
        return np.asarray((information + information.T) / 2)
