"""The same seed gives the same bytes without any vector extension, in Numba or in NumPy."""

import hashlib
import os
import subprocess
import sys

import numpy as np

import heatbath as hb


def digest():
    rng, graph = np.random.default_rng(1), hb.example("random:400,4")
    weighted = hb.Network.from_edges(graph.edges, n_nodes=400, weights=rng.uniform(0.5, 1.5, graph.n_edges))
    ising = hb.ising(weighted, coupling=0.15, field=rng.uniform(-1, 1, 400))
    ordinal = hb.ordinal(weighted, n_labels=5, beta=0.05, power=1.5, node_energy=rng.random((400, 5)))
    potts = hb.potts(graph, n_labels=3, beta=0.3)
    runs = [(ising, "monotone"), (ordinal, "monotone"), (potts, "bounding"), (potts, "swendsen-wang")]
    runs += [(ising, "certified"), (hb.ising(hb.example("cycle:400"), coupling=1, field=0.1), "elimination")]
    values = [hb.sample(model, 500, method=method, rng=1).values for model, method in runs]
    for scan in ("sweep", "random"):
        chains = hb.Chains(ising, scan=scan, rng=1)
        chains.run(1000)
        values.append(chains.values)
    return hashlib.sha256(np.concatenate(values).tobytes()).hexdigest()


def test_a_plain_cpu_gives_the_same_bytes():
    wide = " ".join(np._core._multiarray_umath.__cpu_dispatch__)
    plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NPY_DISABLE_CPU_FEATURES": wide}
    assert subprocess.check_output([sys.executable, __file__], env=plain, text=True).strip() == digest()


if __name__ == "__main__":
    print(digest())
