"""The influence certificate's bound on the mixing time, for each scan.

If node v is chosen with probability q[v], a step takes the bounds z on disagreement to z - q (z - C z),
and d(t) is at most their sum. To go many steps at once, that step is written as a stride A = I - (q / p)
(I - C), taken with a probability p above every q[v]. The bound is then the mean of sum(A ** k 1) over a
binomial number k of strides. The first sums are computed, and the rest lie under a geometric series.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.stats import binom

from heatbath.convergence.question import Question
from heatbath.convergence.radius import FLOOR, Radius, affordable_products
from heatbath.pairwise.certificate import certified_sweeps

_OPERATIONS = 2**29


def certified_steps(question: Question, radius: Radius) -> int | None:
    if radius.bound >= 1:
        return None
    if not len(question.part.nodes):
        return 0
    if question.scan == "random":
        return question.first_time(_random_scan(question, radius))
    most = affordable_products(question.influence, 4 * _OPERATIONS)
    sweeps = certified_sweeps(question.model, question.epsilon, most)
    if sweeps is None:
        size = float(radius.witness.sum() / radius.witness.min())
        sweeps = math.ceil(math.log(question.epsilon / size) / math.log(radius.bound))
    return sweeps * question.model.n_nodes


def _random_scan(question: Question, radius: Radius) -> Callable[[int], float]:
    matrix, chances = question.influence, question.free_chances
    stride_chance = min(1, 1.25 * float(chances.max()))
    sums, left = _strides(matrix, chances / stride_chance, question.epsilon)
    last = len(sums) - 1

    def tail(steps: int, height: float, rate: float) -> float:
        """The share of the mean beyond ``last``, if sums fall from ``height`` by ``rate`` for each step."""
        ratio = 1 - rate / stride_chance
        log_mass = binom.logsf(last, steps, stride_chance * ratio / (1 - rate))
        log_size = math.log(height) - last * math.log(ratio) + steps * math.log1p(-rate)
        return math.exp(min(log_size + log_mass, 99))

    envelopes = []
    for witness in (left, radius.witness):
        rate = float((chances * (1 - matrix @ witness / witness)).min())
        if rate > 0:
            height = float((left / witness).max() * witness.sum())
            envelopes.append((height, min(rate, 0.99 * stride_chance)))

    def bound(steps: int) -> float:
        head = binom.pmf(np.arange(len(sums)), steps, stride_chance) @ sums
        return float(head) + min((tail(steps, *envelope) for envelope in envelopes), default=math.inf)

    return bound


def _strides(
    matrix: "csr_array[Any]", shares: NDArray[np.float64], epsilon: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The sums of z after 0, 1, 2, ... strides, and the last z."""
    left, kept = np.ones(len(shares)), 1 - shares
    sums, most = [left.sum()], affordable_products(matrix, _OPERATIONS)
    while sums[-1] > epsilon * 1e-3 and len(sums) <= most:
        left = np.maximum(kept * left + shares * (matrix @ left), FLOOR)
        sums.append(left.sum())
    return np.array(sums), left
