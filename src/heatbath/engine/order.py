"""The order in which a sweep visits the nodes."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from heatbath.engine.jit import kernel


def sweep_order(adjacency: "csr_array[Any]") -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The nodes by colour class and then by degree, and the size of each class.

    The nodes of a class are not adjacent, so their updates can overlap or share lanes. Runs of equal
    degree let the CPU predict where each loop over neighbours ends.
    """
    degrees = np.diff(adjacency.indptr)
    bound = int(degrees.max()) + 1
    colours = np.full(len(degrees), bound, np.int32)
    _colour_greedily(adjacency.indptr, adjacency.indices, colours, np.full(bound + 1, -1, np.int32))
    return np.argsort(colours * np.int64(bound) + degrees, kind="stable"), np.bincount(colours)


@kernel
def _colour_greedily(starts: Any, neighbours: Any, colours: Any, last_seen_by: Any) -> None:
    for node in range(len(colours)):
        for edge in range(starts[node], starts[node + 1]):
            last_seen_by[colours[neighbours[edge]]] = node
        colour = 0
        while last_seen_by[colour] == node:
            colour += 1
        colours[node] = colour
