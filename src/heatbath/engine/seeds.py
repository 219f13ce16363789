"""From the user's ``rng`` to independent streams, each named by a key."""

import secrets
from numbers import Integral
from typing import TypeAlias

import numpy as np

from heatbath.arguments import whole_number
from heatbath.errors import InputError

Rng: TypeAlias = (
    int | np.integer | np.random.Generator | np.random.BitGenerator | np.random.SeedSequence | None
)

# A chosen seed survives JSON readers and spreadsheets, which keep only 15 digits.
_CHOSEN_SEEDS = 10**15


def resolve_seed(rng: Rng) -> int:
    """The integer that is recorded with a result, and that reproduces it when passed as ``rng``."""
    if rng is None:
        return secrets.randbelow(_CHOSEN_SEEDS)
    if isinstance(rng, Integral):
        return whole_number("The seed", rng)
    try:
        return int(np.random.default_rng(rng).integers(_CHOSEN_SEEDS))
    except (TypeError, ValueError):
        raise InputError(f"rng must be a whole number, a NumPy Generator or None, not {rng!r}.") from None


def keyed_generator(seed: int, *key: int) -> np.random.Generator:
    """The same seed and key always give the same stream, whatever else was drawn."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=key))
