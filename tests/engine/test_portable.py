import numpy as np
import pytest

from heatbath.engine.jit import kernel
from heatbath.engine.portable import exp, log


@kernel
def both(x):
    return exp(x), log(1 + abs(x))


def test_exp_and_log_are_right_to_rounding():
    points = np.r_[np.linspace(-708, 709, 2001), np.linspace(-1, 1, 2001)]
    expected = np.column_stack([np.exp(points), np.log(1 + np.abs(points))])
    assert np.array([both(x) for x in points]) == pytest.approx(expected, rel=2**-51, abs=0)
    assert (both(-800.0)[0], both(800.0)[0], both(0.0)) == (0, np.inf, (1, 0))
