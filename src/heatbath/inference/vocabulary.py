"""The network terms that a formula may call."""

from collections.abc import Callable
from functools import cached_property
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from heatbath.arguments import finite_number
from heatbath.errors import InputError
from heatbath.inference.terms import Floats
from heatbath.network.network import Network
from heatbath.network.phrases import listed

NODE_TERMS = "activity", "sender", "receiver", "reciprocity", "neighbours"
EDGE_TERMS = "contagion", "contagion_reciprocity", "homophily", "interaction", "distance"


class EdgeTerm(NamedTuple):
    """A weight for each edge, and for each parameter its name's suffix and a matrix over the labels."""

    weights: Floats
    patterns: dict[str, Floats]


class Vocabulary:
    """
    Attributes
    ----------
    has_activity
        Whether the covariates already account for each node's degree.
    scores
        The labels as numbers, once a term has treated them as ordered.
    """

    def __init__(self, network: Network, labels: pd.CategoricalDtype) -> None:
        self._network, self._labels, self._ordered = network, labels.categories, labels.ordered
        self._weights = np.ones(network.n_edges) if network.weights is None else network.weights
        self.has_activity = False
        self.scores: Floats | None = None

    def functions(self, names: tuple[str, ...]) -> dict[str, Callable[..., Any]]:
        return {name: getattr(self, name) for name in names}

    def activity(self) -> Floats:
        return self.neighbours(np.ones(self._network.n_nodes))

    def neighbours(self, covariate: ArrayLike) -> Floats:
        values = np.asarray(covariate)
        if values.dtype.kind not in "biuf" or values.shape != (self._network.n_nodes,):
            raise InputError("neighbours() needs a number for each node, as in neighbours(sex == 'f').")
        return np.asarray(self._network.adjacency @ values.astype(np.float64))

    def sender(self) -> Floats:
        return self._count(self._arcs("sender")[:, 0])

    def receiver(self) -> Floats:
        return self._count(self._arcs("receiver")[:, 1])

    def reciprocity(self) -> Floats:
        self._arcs("reciprocity")
        return self._count(self._network.edges[self._arcs_per_edge == 2].ravel())

    def contagion(self) -> EdgeTerm:
        if self._network.arcs is None:
            return self._between_ones(self._weights)
        self._arcs("contagion")
        return self._between_ones(self._arcs_per_edge)

    def contagion_reciprocity(self) -> EdgeTerm:
        self._arcs("contagion_reciprocity")
        return self._between_ones(self._arcs_per_edge - 1)

    def homophily(self, *, by_label: bool = False) -> EdgeTerm:
        same = np.eye(len(self._labels))
        each = {f"[{label}]": np.diag(row) for label, row in zip(self._labels, same, strict=True)}
        return EdgeTerm(self._weights, each if by_label else {"": same})

    def interaction(self) -> EdgeTerm:
        """The counts of all cells add up to a constant, and those of a label's row to its activity."""
        patterns = {}
        for a, b in combinations_with_replacement(range(len(self._labels)), 2):
            if a != b or (a > 0 and not self.has_activity):
                cell = patterns[f"[{self._labels[a]}, {self._labels[b]}]"] = np.zeros([len(self._labels)] * 2)
                cell[a, b] = cell[b, a] = 1
        return EdgeTerm(self._weights, patterns)

    def distance(self, power: float = 2) -> EdgeTerm:
        if not 0 < finite_number("power", power) <= 10:
            raise InputError(f"power must be above 0 and at most 10, not {power!r}.")
        if self._ordered:
            self.scores = np.arange(len(self._labels), dtype=np.float64)
        elif pd.api.types.is_numeric_dtype(self._labels):
            self.scores = self._labels.to_numpy(np.float64)
        else:
            raise InputError(
                f"distance() needs to know the order of the labels {listed(self._labels)}. "
                "Give the outcome as numbers, or as an ordered pandas Categorical."
            )
        return EdgeTerm(self._weights, {"": np.abs(self.scores[:, None] - self.scores) ** power})

    def _between_ones(self, weights: Floats) -> EdgeTerm:
        if len(self._labels) != 2:
            raise InputError(
                f"Contagion needs two labels, but the outcome has {len(self._labels)}: "
                f"{listed(self._labels)}. Use homophily(), interaction() or distance()."
            )
        return EdgeTerm(weights, {"": np.diag([0.0, 1.0])})

    def _arcs(self, term: str) -> Any:
        if self._network.arcs is None:
            raise InputError(f"{term}() needs a directed network. Read it with directed=True.")
        if self._network.weights is not None:
            raise InputError(
                f"{term}() counts arcs and cannot use weights. Drop the weights or the direction."
            )
        return self._network.arcs

    @cached_property
    def _arcs_per_edge(self) -> Floats:
        low, high = np.sort(self._arcs("contagion"), axis=1).astype(np.int64).T
        return np.unique(low << 32 | high, return_counts=True)[1].astype(np.float64)

    def _count(self, nodes: Any) -> Floats:
        return np.bincount(nodes, minlength=self._network.n_nodes).astype(np.float64)
