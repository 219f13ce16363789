"""Draws, and the guarantee that comes with them."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray


@dataclass(frozen=True)
class Guarantee:
    """How far a set of draws can be trusted.

    Attributes
    ----------
    kind
        ``"exact"``: independent draws from the model itself. ``"certified"``: each is provably within
        total variation ``epsilon`` of it. ``"diagnosed"``: no proof, but chains from opposed starts
        agree. ``"matched"``: each was checked against the requested targets.
    method
        The sampler's name.
    statement
        What was done and why, in plain words.
    rounding_per_update
        A bound on the total variation between one update as computed and as defined.
    details
        The figures behind the statement.
    """

    kind: Literal["exact", "certified", "diagnosed", "matched"]
    method: str
    statement: str
    rounding_per_update: float = 0.0
    epsilon: float | None = None
    details: dict[str, Any] = field(default_factory=dict)

    def __str__(self) -> str:
        return f"{self.kind}: {self.statement}"


@dataclass(frozen=True, eq=False, repr=False)
class Draws:
    """Labelings of a network's nodes.

    Attributes
    ----------
    values
        Shape (draws, nodes): indices into ``labels``, with the nodes in the order of ``ids``.
    seed
        Passing it as ``rng`` gives the same draws again.
    """

    values: NDArray[np.uint8]
    labels: NDArray[Any]
    ids: "pd.Index[Any]"
    guarantee: Guarantee
    seed: int

    def __len__(self) -> int:
        return len(self.values)

    def shares(self) -> "pd.Series[float]":
        """Each label's share of the nodes, over all draws."""
        flat, counts, piece = self.values.reshape(-1), np.zeros(len(self.labels)), 1 << 20
        # bincount widens its input to eight bytes an element.
        for start in range(0, flat.size, piece):
            counts += np.bincount(flat[start : start + piece], minlength=len(counts))
        return pd.Series(counts / flat.size, index=self.labels, name="share")

    def to_frame(self) -> pd.DataFrame:
        """The labels, with a row per node and a column per draw."""
        return pd.DataFrame(self.labels[self.values.T], index=self.ids, columns=self.names())

    def names(self) -> list[str]:
        return [f"draw_{number}" for number in range(len(self))]

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a ``.csv`` or ``.npz`` file. It appears whole or not at all."""
        from heatbath.output.export import save_draws

        save_draws(self, Path(path))

    def __repr__(self) -> str:
        size = f"{len(self):,} draws of {len(self.ids):,} nodes with {len(self.labels)} labels"
        return f"Draws: {size}, seed {self.seed}\n{self.guarantee}"
