"""Vertex-weighted exponential random graphs: phases, exact mixing times, exact draws and dynamics."""

# Importing chains and draws registers the models with ``Chains`` and ``sample``.
from heatbath.clique import chains, draws
from heatbath.clique.bounds import MixingBounds
from heatbath.clique.graphs import weight_densities
from heatbath.clique.magnitude import Magnitude
from heatbath.clique.mixing import DistanceCurve, MixingTime
from heatbath.clique.model import VertexERGM
from heatbath.clique.multitype import MultitypeERGM
from heatbath.clique.phases import FixedPoint, critical_curve, spinodal_surface
from heatbath.clique.sweep import Sweep

__all__ = [
    "DistanceCurve",
    "FixedPoint",
    "Magnitude",
    "MixingBounds",
    "MixingTime",
    "MultitypeERGM",
    "Sweep",
    "VertexERGM",
    "chains",
    "critical_curve",
    "draws",
    "spinodal_surface",
    "weight_densities",
]
