"""Run in graph-tool's own environment. Prints seconds per update: three tries for each of its samplers."""

import json
import sys
import timeit

import numpy as np
from graph_tool.all import Graph, PottsGlauberState, PottsState

problem = np.load(sys.argv[1])
n_nodes, sweeps = int(problem["n_nodes"]), 10
graph = Graph(n_nodes, directed=False)
graph.add_edge_list(problem["edges"])
glauber, metropolis = PottsGlauberState(graph, f=problem["f"]), PottsState(graph, f=problem["f"])
runs = lambda: glauber.iterate_async(sweeps * n_nodes), lambda: metropolis.mcmc_sweep(beta=1, niter=sweeps)
tries = [timeit.repeat(run, number=1, repeat=3) for run in runs]
print(json.dumps([[seconds / (sweeps * n_nodes) for seconds in three] for three in tries]))
