"""A field without its fixed nodes, whose edges become node energies of their neighbours."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from heatbath.pairwise.model import PairwiseMRF


@dataclass(frozen=True, eq=False)
class FreePart:
    """
    Attributes
    ----------
    nodes
        The positions of the nodes that have more than one possible label.
    adjacency
        The nonzero weights between them.
    node_energy
        Shape (free nodes, labels), or (1, labels) where all are alike.
    held
        For every node of the model, its first possible label.
    constant
        The energy among the fixed nodes.
    """

    nodes: NDArray[np.intp]
    adjacency: "csr_array[Any]"
    node_energy: NDArray[np.float64]
    held: NDArray[np.uint8]
    constant: float


def free_part(model: PairwiseMRF) -> FreePart:
    adjacency, energy = model.network.adjacency.copy(), model.distinct_node_energy.copy()
    adjacency.eliminate_zeros()
    allowed = np.isfinite(energy)
    is_free = np.broadcast_to(allowed.sum(axis=1) > 1, model.n_nodes)
    held = np.broadcast_to(allowed.argmax(axis=1).astype(np.uint8), model.n_nodes)
    free, fixed = np.flatnonzero(is_free), np.flatnonzero(~is_free)
    if not len(fixed):
        return FreePart(free, adjacency, energy, held, 0.0)

    links = adjacency[fixed].tocoo()
    labels, ends = held[fixed][links.row], links.col
    pull = np.column_stack(
        [np.bincount(ends, links.data * row[labels], model.n_nodes) for row in model.interaction]
    )
    constant = math.fsum((model.node_energy[fixed, held[fixed]] + pull[fixed, held[fixed]] / 2).tolist())
    return FreePart(free, adjacency[free][:, free], model.node_energy[free] + pull[free], held, constant)
