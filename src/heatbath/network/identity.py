"""What saved results keep of a network: enough to recognise it, and nothing about its people."""

import json
import weakref
from typing import Any

import numpy as np

from heatbath.network.network import Network
from heatbath.storage.records import digest

_DIGESTS: weakref.WeakKeyDictionary[Network, str] = weakref.WeakKeyDictionary()


def network_record(network: Network) -> dict[str, Any]:
    """The hash covers the ids in their order, the edges and their weights."""
    if network not in _DIGESTS:
        if network.ids.dtype.kind == "i":
            ids = network.ids.to_numpy(np.int64)
        else:
            ids = np.frombuffer(json.dumps(list(map(str, network.ids.tolist()))).encode(), np.uint8)
        _DIGESTS[network] = digest(ids, network.edges, network.weights)
    return {"nodes": network.n_nodes, "edges": network.n_edges, "sha256": _DIGESTS[network]}
