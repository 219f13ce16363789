"""Positive numbers that may lie beyond floating point."""

import math
import sys
from typing import Self

LOG_LARGEST = math.log(sys.float_info.max)


class Magnitude(float):
    """A float that also holds its logarithms, ``log`` (natural) and ``log10``.

    Beyond floating point the float is ``inf`` or 0, while the logarithms and the printed form stay right.
    """

    log: float

    def __new__(cls, *, log: float) -> Self:
        self = super().__new__(cls, math.exp(log) if log < LOG_LARGEST else math.inf)
        self.log = float(log)
        return self

    def __getnewargs_ex__(self) -> tuple[tuple[()], dict[str, float]]:
        return (), {"log": self.log}

    @property
    def log10(self) -> float:
        return self.log / math.log(10)

    def __repr__(self) -> str:
        if abs(self.log10) < 300 or math.isinf(self.log):
            return f"{float(self):.7g}"
        mantissa, carry = f"{10 ** (self.log10 % 1):.4e}".split("e")
        return f"{mantissa}e{math.floor(self.log10) + int(carry):+d}"


def log10_of(value: float) -> float:
    """For a number that may or may not be a `Magnitude`."""
    if isinstance(value, Magnitude):
        return value.log10
    return math.log10(value) if value else -math.inf
