"""How likely a random scan is to choose each node."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatbath.arguments import one_of
from heatbath.errors import InputError
from heatbath.network.network import Network
from heatbath.network.phrases import listed
from heatbath.pairwise.model import PerNode, per_node


def node_chances(network: Network, scan: str, node_weights: PerNode | None) -> NDArray[np.float64] | None:
    """Probabilities in proportion to ``node_weights``, or None without any."""
    if node_weights is None:
        return None
    if scan == "sweep":
        raise InputError("A sweep visits every node once, so it takes no node_weights. Use the random scan.")
    if isinstance(node_weights, str):
        node_weights = _named_weights(network, node_weights)
    weights = per_node(network, "node_weights", node_weights)
    if weights.shape != (network.n_nodes,):
        raise InputError(f"node_weights must have shape ({network.n_nodes},), not {weights.shape}.")
    if len(bad := np.flatnonzero(~((weights > 0) & (weights < np.inf)))):
        raise InputError(
            "node_weights must be finite and above 0, or some node would never be updated. "
            f"They are not at the node {listed(network.ids[bad])}."
        )
    weights /= weights.max()
    return np.asarray(weights / weights.sum())


def _named_weights(network: Network, name: str) -> "NDArray[np.integer] | pd.Series[float]":
    one_of("node_weights, unless it gives numbers,", name, ["degree", *network.attributes.columns])
    if name != "degree":
        return network.attributes[name]
    if name in network.attributes:
        raise InputError(
            "node_weights='degree' could mean the number of neighbours or the attribute of that name. "
            "Rename the attribute, or give the numbers themselves."
        )
    return np.maximum(np.diff(network.adjacency.indptr), 1)
