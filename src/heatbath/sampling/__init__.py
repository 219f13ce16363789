"""Samplers, their guarantees, and the choice between them."""

# Importing these registers the pairwise field with ``sample`` and ``Chains``.
from heatbath.sampling import choice, glauber

__all__ = ["choice", "glauber"]
