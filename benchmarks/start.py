"""The time before the first update."""

import os
import subprocess
import sys
import tempfile

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import at_most, row, table, timed
from benchmarks.workloads import RANDOM, network

COMMAND = "-m heatbath sample karate --model ising --coupling 0.1 --draws 100 --seed 1"


def _python(*arguments: str, **environment: str) -> None:
    subprocess.run(
        [sys.executable, *arguments], check=True, capture_output=True, env=os.environ | environment
    )


def _command_with_empty_cache() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _python(*COMMAND.split(), NUMBA_CACHE_DIR=folder)


def run() -> None:
    edges, n_nodes = network(RANDOM).edges, network(RANDOM).n_nodes
    table("Start-up", "job", "heatbath", "compared with", "ratio")
    peer = peers.if_present(peers.openjij_system, edges, n_nodes) and timed(
        lambda: peers.openjij_system(edges, n_nodes)
    )
    for n_chains in (32, 1):

        def set_up(n_chains: int = n_chains) -> None:
            model = hb.ising(hb.Network.from_edges(edges, n_nodes=n_nodes), coupling=0.08)
            hb.Chains(model, n_chains, rng=1).run(steps=1)

        set_up()
        ours = timed(set_up)
        ratio = at_most(ours.seconds / peer.seconds, 1) if peer else "no peer"
        row(f"W1 from arrays, chains: {n_chains}", ours, f"openjij's set-up: {peer or 'absent'}", ratio)

    _python(*COMMAND.split())
    ours, imports = (
        timed(lambda: _python(*COMMAND.split())),
        timed(lambda: _python("-c", "import numba, scipy.sparse, pandas")),
    )
    ratio = at_most(ours.seconds / imports.seconds, 2)
    row("a small `heatbath sample`", ours, f"importing numba, scipy.sparse and pandas: {imports}", ratio)
    row("the same, compiling", timed(_command_with_empty_cache), "", "")
