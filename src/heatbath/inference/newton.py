"""Newton's method for a log-likelihood, exact or approximate, that may have no finite maximum."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from heatbath.inference.terms import Flags, Floats

_MOST_STEPS, _MOST_HALVINGS = 100, 30
# A step this short, in standard errors, ends the search.
_TOLERANCE = 1e-6
# On the way to infinity the information falls as fast as the squared step does, so it ends below this.
_FLAT = 1e-8


class Local(NamedTuple):
    """A log-likelihood at one point. ``information``, minus its Hessian, is computed only if called."""

    value: float
    gradient: Floats
    information: Callable[[], Floats]


Objective: TypeAlias = Callable[[Floats], Local]


class Maximum(NamedTuple):
    theta: Floats
    value: float
    covariance: Floats


class NoMaximum(Exception):
    """The objective is flat, or rises for ever, in a direction that involves these ``terms``."""

    def __init__(self, terms: Flags) -> None:
        self.terms = terms


def whitening(covariance: Floats) -> Floats:
    """Columns that combine the statistics into uncorrelated ones of unit variance."""
    spread = np.sqrt(np.maximum(np.diag(covariance), 0))
    if not spread.all():
        raise NoMaximum(spread == 0)
    values, vectors = np.linalg.eigh(covariance / np.outer(spread, spread))
    if values[0] < 1e-12:
        raise NoMaximum(np.abs(vectors[:, 0]) > 1e-5)
    return np.asarray(vectors / np.sqrt(values) / spread[:, None])


def maximize(objective: Objective, theta: Floats, basis: Floats) -> Maximum:
    """Search along the columns of ``basis``, which whiten the information of a typical point."""
    here = objective(theta)
    for _ in range(_MOST_STEPS):
        curvatures, axes = np.linalg.eigh(basis.T @ here.information() @ basis)
        axes = basis @ axes
        slopes = here.gradient @ axes
        # With missing outcomes the likelihood need not be concave. The absolute value keeps a step uphill.
        lengths = slopes / np.maximum(np.abs(curvatures), _FLAT * 1e-4)
        if slopes @ lengths < _TOLERANCE**2 or not (better := _climb(objective, theta, here, axes @ lengths)):
            if (curvatures > _FLAT).all():
                return Maximum(theta, here.value, axes / curvatures @ axes.T)
            break
        theta, here = better
    flat = axes[:, : max(1, np.count_nonzero(curvatures <= _FLAT))]
    # A term's part in a direction is measured against its spread at the typical point.
    parts = np.linalg.norm(flat, axis=1) * np.linalg.norm(np.linalg.pinv(basis), axis=0)
    raise NoMaximum(parts > 0.01 * parts.max())


def _climb(objective: Objective, theta: Floats, here: Local, step: Floats) -> tuple[Floats, Local] | None:
    for _ in range(_MOST_HALVINGS):
        there = objective(theta + step)
        # Near the top the gain is lost in the value's rounding.
        if there.value >= here.value - 1e-12 * (1 + abs(here.value)):
            return theta + step, there
        step = step / 2
    return None
