"""Double-precision functions made of sums and products, so that every CPU gives the same bits.

Those of NumPy and the C library choose their code by the instruction set, and differ in the last digit.
"""

import math

import numpy as np

from heatbath.engine.jit import inline

# ln 2 in two parts. The first has so few digits that its whole multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10
_EXP_SERIES = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_ARTANH_SERIES = tuple(1 / power for power in range(21, 0, -2))
_ROOT_TWO = math.sqrt(2)


@inline
def exp(x: float) -> float:
    """Within 2 ** -51 relatively. It is 0 below -708, and infinite above 709."""
    if not -708 <= x <= 709:
        return 0.0 if x < 0 else math.inf
    doublings = math.floor(x * (1 / _LN2_HIGH) + 0.5)
    rest, total = x - doublings * _LN2_HIGH - doublings * _LN2_LOW, 0.0
    for coefficient in _EXP_SERIES:
        total = total * rest + coefficient
    return total * float(np.int64((doublings + 1023) << 52).view(np.float64))


@inline
def log(x: float) -> float:
    """For finite x of at least 1, within 2 ** -51 relatively."""
    halvings = 0
    while x > _ROOT_TWO:
        x, halvings = x / 2, halvings + 1
    ratio, total = (x - 1) / (x + 1), 0.0
    for coefficient in _ARTANH_SERIES:
        total = total * (ratio * ratio) + coefficient
    return halvings * _LN2_HIGH + (2 * ratio * total + halvings * _LN2_LOW)
