"""The other tools. A function that times one gives the time of a single update.

Each raises ImportError if its tool is absent. graph-tool comes from conda, so it runs in the
interpreter that the environment variable GRAPH_TOOL_PYTHON names.
"""

import json
import os
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

import heatbath as hb
from benchmarks.harness import Timing, timed

Result = TypeVar("Result")


def if_present(peer: Callable[..., Result], *arguments: Any) -> Result | None:
    try:
        return peer(*arguments)
    except ImportError as error:
        print(f"(Skipped {peer.__name__}: {error})")
        return None


def openjij_system(edges: np.ndarray, n_nodes: int) -> Any:
    from openjij import cxxjij

    graph = cxxjij.graph.Sparse(n_nodes, int(np.bincount(edges.ravel()).max()) + 1)
    for u, v in edges.tolist():
        graph[u, v] = -1
    return cxxjij.system.make_classical_ising(graph.gen_spin(), graph)


def openjij_sweep(system: Any, coupling: float, sweeps: int) -> None:
    from openjij import cxxjij

    cxxjij.algorithm.Algorithm_SingleSpinFlip_run(system, [(coupling, sweeps)])


def openjij(network: hb.Network, coupling: float) -> Timing:
    system, sweeps = openjij_system(network.edges, network.n_nodes), max(1, 10**7 // network.n_nodes)
    return timed(lambda: openjij_sweep(system, coupling, sweeps), sweeps * network.n_nodes)


def _without_setup(run: Callable[[int], object], sweeps: int, n_nodes: int) -> Timing:
    """For a call that also converts its input: subtract a short run."""
    short, long = timed(lambda: run(2)), timed(lambda: run(2 + sweeps))
    return Timing((long.seconds - short.seconds) / (sweeps * n_nodes), long.spread)


def openjij_quadratic(network: hb.Network, n_labels: int, beta: float) -> Timing:
    from openjij import SASampler

    terms = dict.fromkeys(map(tuple, network.edges.tolist()), -2.0)
    terms |= {(v, v): float(degree) for v, degree in enumerate(network.degrees) if degree}
    bounds = dict.fromkeys(np.flatnonzero(network.degrees).tolist(), (0, n_labels - 1))

    def run(sweeps: int) -> object:
        options = {"beta_min": beta, "beta_max": beta, "updater": "HEAT_BATH"}
        return SASampler().sample_quio(terms, bounds, num_sweeps=sweeps, **options)

    return _without_setup(run, 60, network.n_nodes)


def dwave_random_scan(network: hb.Network, coupling: float) -> Timing:
    import dimod
    from dwave.samplers import SimulatedAnnealingSampler

    quadratic = (*network.edges.T, -np.ones(network.n_edges))
    model = dimod.BQM.from_numpy_vectors(np.zeros(network.n_nodes), quadratic, 0, "SPIN")

    def run(sweeps: int) -> object:
        return SimulatedAnnealingSampler().sample(
            model,
            beta_schedule_type="custom",
            beta_schedule=[coupling],
            num_sweeps_per_beta=sweeps,
            proposal_acceptance_criteria="Gibbs",
            randomize_order=True,
        )

    return _without_setup(run, 80, network.n_nodes)


def mcising_torus(side: int, **options: Any) -> Any:
    from mcising import _core

    return _core.IsingSimulation(side, 1.0, 0.0, 0.0, 0.0, 1, **options)


def mcising(side: int, coupling: float) -> Timing:
    torus, sweeps = mcising_torus(side), 500
    return timed(lambda: torus.sweep(sweeps, temperature=1 / coupling), sweeps * side**2)


def graph_tool(network: hb.Network, n_labels: int, beta: float) -> Timing:
    """The faster of its Glauber and Metropolis samplers for the Potts model."""
    python = os.environ.get("GRAPH_TOOL_PYTHON")
    if not python:
        raise ImportError("set GRAPH_TOOL_PYTHON to an interpreter that has graph-tool")
    with tempfile.TemporaryDirectory() as folder:
        problem = Path(folder, "problem.npz")
        np.savez(problem, edges=network.edges, n_nodes=network.n_nodes, f=-beta * (1 - np.eye(n_labels)))
        script = Path(__file__).with_name("graph_tool_peer.py")
        printed = subprocess.run(
            [python, "-W", "ignore", script, problem], stdout=subprocess.PIPE, check=True
        ).stdout
    return min(map(Timing.of, json.loads(printed)), key=lambda timing: timing.seconds)
