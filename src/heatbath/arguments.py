"""Checks of the plain arguments that many public calls share."""

import math
from collections.abc import Collection
from numbers import Integral, Real

import numpy as np
import psutil
from numpy.typing import ArrayLike, NDArray

from heatbath.errors import InputError


def whole_number(name: str, value: object, *, least: int = 0, most: float = math.inf) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not least <= int(value) <= most:
        span = f"of at least {least:,}" if most == math.inf else f"from {least:,} to {most:,}"
        raise InputError(f"{name} must be a whole number {span}, not {value!r}.")
    return int(value)


def finite_number(name: str, value: object, *, least: float = -math.inf) -> float:
    if isinstance(value, bool) or not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}.")
    if float(value) < least:
        raise InputError(f"{name} must be at least {least:g}, not {value!r}.")
    return float(value)


def number_array(name: str, value: ArrayLike) -> NDArray[np.float64]:
    """A private copy, so that later edits by the caller change nothing."""
    try:
        return np.asarray(value).astype(np.float64, casting="unsafe" if np.isrealobj(value) else "safe")
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} must be a rectangular array of real numbers: {error}") from None


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")
    return value


def require_memory(n_bytes: float, what: str, *, advice: str) -> None:
    """Refuse before the work starts, since the system would kill the process only at its end."""
    available = psutil.virtual_memory().available
    if n_bytes > available:
        raise InputError(
            f"{what} would take {n_bytes / 1e9:,.1f} GB of memory, "
            f"and {available / 1e9:,.1f} GB is available. {advice}"
        )
