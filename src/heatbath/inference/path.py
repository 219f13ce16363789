"""The log-likelihood by path sampling (Gelman and Meng 1998).

Its slope along a line is a difference of mean statistics. That is integrated by Simpson's rule, on
pieces that are halved while the rule's error shows above the noise.
"""

from collections import defaultdict
from functools import cache

import numpy as np

from heatbath.errors import SamplingError
from heatbath.inference.newton import Maximum
from heatbath.inference.simulation import Simulator, Unmixed
from heatbath.inference.terms import Floats

# Over five points: the rule, and its difference from the rule over three.
_RULE, _CHANGE = np.array([[1, 4, 2, 4, 1], [1, -4, 6, -4, 1]]) / 12
_TOLERANCE, _SHORTEST = 0.05, 2**-6


def path_sample(simulate: Simulator, known: Maximum, theta: Floats) -> tuple[float, float]:
    """The log-likelihood at ``theta``, from a point where it is known, and its standard error."""
    direction = theta - known.theta

    @cache
    def slope(time: float) -> tuple[float, float]:
        """With its variance."""
        try:
            free, given = simulate(known.theta + time * direction)
        except Unmixed as fault:
            raise SamplingError(
                f"There is no log-likelihood: on the way from independence, {fault}."
            ) from None
        variance = sum(sample.error(sample.flat @ direction)[0] ** 2 for sample in (free, given))
        return float((given.mean - free.mean) @ direction), float(variance)

    weights: defaultdict[float, float] = defaultdict(float)
    pieces, bias = [(0.5, 0.5), (0.0, 0.5)], 0.0
    while pieces:
        first, length = pieces.pop()
        times = first + length * np.linspace(0, 1, 5)
        values, variances = np.array([slope(time) for time in times]).T
        change, noise = length * abs(_CHANGE @ values), length * np.sqrt(_CHANGE**2 @ variances)
        if change > _TOLERANCE + 3 * noise and length > _SHORTEST:
            pieces += [(first + length / 2, length / 2), (first, length / 2)]
        else:
            bias += change / 15
            for time, weight in zip(times, length * _RULE, strict=True):
                weights[time] += weight
    values, variances = np.array([slope(time) for time in weights]).T
    rule = np.array(list(weights.values()))
    return known.value + float(rule @ values), float(np.sqrt(rule**2 @ variances + bias**2))
