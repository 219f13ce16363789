"""Labelings for chains to start from.

``allowed`` has a column per label, and a row per node or one row for all.
"""

import numpy as np
from numpy.typing import NDArray


def constant_labeling(allowed: NDArray[np.bool_], label: int, n_nodes: int) -> NDArray[np.uint8]:
    """``label`` at every node that can have it, and the nearest allowed label elsewhere."""
    n_labels = allowed.shape[1]
    distance = np.abs(np.arange(n_labels, dtype=np.int16) - label)
    return np.broadcast_to(np.where(allowed, distance, n_labels).argmin(axis=1).astype(np.uint8), n_nodes)


def random_labelings(
    allowed: NDArray[np.bool_], shape: tuple[int, int], generator: np.random.Generator
) -> NDArray[np.uint8]:
    """Each node gets one of the labels in its row of ``allowed``, uniformly."""
    if allowed.all():
        return generator.integers(allowed.shape[1], size=shape, dtype=np.uint8)
    ranks = generator.integers(allowed.sum(axis=1), size=shape, dtype=np.uint8)
    allowed_first = np.argsort(~allowed, axis=1, kind="stable").astype(np.uint8)
    return allowed_first[np.arange(len(allowed)), ranks]
