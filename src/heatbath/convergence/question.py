"""What every bound is about: a model, a scan and a distance.

d(t) is the largest total variation between the model and a chain after t steps, over all starts that the
model allows. The mixing time is the least t with d(t) <= epsilon. For sweeps, t is a multiple of the nodes.
"""

import bisect
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from heatbath.pairwise.certificate import influence
from heatbath.pairwise.conditioning import FreePart, free_part
from heatbath.pairwise.model import PairwiseMRF

MOST_STEPS = 2**62


@dataclass(frozen=True, eq=False)
class Question:
    """``chances`` has each node's probability of being chosen, or is None if they are equal."""

    model: PairwiseMRF
    epsilon: float
    scan: str
    chances: NDArray[np.float64] | None

    @cached_property
    def part(self) -> FreePart:
        return free_part(self.model)

    @cached_property
    def influence(self) -> "csr_array[Any]":
        return influence(self.part, self.model.interaction, self.model.beta)

    @property
    def free_chances(self) -> NDArray[np.float64]:
        if self.chances is None:
            return np.full(len(self.part.nodes), 1 / self.model.n_nodes)
        return self.chances[self.part.nodes]

    def at(self, beta: float) -> Self:
        model, energy = self.model, self.model.distinct_node_energy.squeeze()
        return replace(
            self, model=PairwiseMRF(model.network, model.interaction, beta=beta, node_energy=energy)
        )

    def first_time(self, distance: Callable[[int], float]) -> int | None:
        """A time at which ``distance`` is at most epsilon, and one step before which it is not."""
        if distance(0) <= self.epsilon:
            return 0
        late = 1
        while not distance(late) <= self.epsilon:
            if (late := 2 * late) > MOST_STEPS:
                return None
        return bisect.bisect_left(
            range(late), True, late // 2, key=lambda time: distance(time) <= self.epsilon
        )


@dataclass(frozen=True)
class Bound:
    """A proved upper bound on the mixing time.

    Attributes
    ----------
    steps
        The bound, or None where it does not apply.
    beta_limit
        The beta below which it applies, with all else unchanged. None if it does not fit the model or scan.
    needs
        The condition that fails, where one does.
    """

    name: str
    steps: int | None
    beta_limit: float | None
    needs: str | None = None

    @property
    def applies(self) -> bool:
        return self.steps is not None
