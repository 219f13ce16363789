"""The spectral radius of the influence matrix C, and the beta at which it reaches 1."""

import functools
import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.sparse import csr_array

from heatbath.convergence.question import Question
from heatbath.pairwise.certificate import influence

# Raising a vector's entries to this keeps every ratio defined, in components that fade too.
FLOOR = 1e-150
_LIMIT_TOLERANCE = 1e-5


class Radius(NamedTuple):
    """C y <= bound * y for the positive y = ``witness``, which proves the bound (Collatz and Wielandt)."""

    bound: float
    witness: NDArray[np.float64]


def affordable_products(matrix: "csr_array[Any]", operations: int) -> int:
    """How many products with a vector that many operations pay for, with Python's overhead."""
    return max(48, operations // (matrix.nnz + 4 * matrix.shape[0] + 2**13))


def spectral_radius(
    matrix: "csr_array[Any]", start: NDArray[np.float64] | None = None, tolerance: float = 1e-10
) -> Radius:
    """By power iteration. Stopping it early costs tightness, and never the proof."""
    vector = np.ones(matrix.shape[0]) if start is None else start
    best = Radius(math.inf, vector)
    for _ in range(affordable_products(matrix, 2**26)):
        image = matrix @ vector
        best = min(
            best, Radius(float((image / vector).max(initial=0)), vector), key=lambda radius: radius.bound
        )
        if not best.bound:
            break
        estimate = math.sqrt(np.square(image).sum() / np.square(vector).sum())
        if abs(best.bound - estimate) <= estimate * tolerance:
            break
        # Without a shift the vector would swing for ever between the sides of a bipartite graph.
        image += estimate / 8 * vector
        vector = np.maximum(image / image.max(), FLOOR)
    return best


def beta_limit(question: Question, radius: Radius) -> float:
    """The first beta at which the certificate fails, looking up from the model's own if it holds there.

    Under strong fields it can hold again further on, or never fail.
    """
    part, interaction, beta = question.part, question.model.interaction, question.model.beta
    spread = max(np.ptp(interaction - row, axis=1).max() for row in interaction)
    if not (spread and part.adjacency.nnz):
        return math.inf
    weights = np.abs(part.adjacency.data)

    @functools.cache
    def excess(beta: float) -> float:
        nonlocal radius
        radius = spectral_radius(influence(part, interaction, beta), radius.witness, _LIMIT_TOLERANCE)
        return radius.bound - 1

    # Here no row of C can sum to more than 1 / 2.
    low = 2 / (spread * abs(part.adjacency).sum(axis=1).max())
    if radius.bound < 1 and beta > low and excess(beta) < 0:
        low = beta
    # The radius grows at most in proportion to beta, so only the least step can pass over a failure.
    while excess(high := low * max(1.05, 1 / max(1 + excess(low), 0.01))) < 0:
        if (low := high) * spread * weights.min() > 1e3:  # every influence has settled
            return math.inf
    return float(brentq(excess, low, high, xtol=low * _LIMIT_TOLERANCE))
