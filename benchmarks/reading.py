"""Reading an edge list of ten million rows."""

import tempfile
import timeit
from functools import partial
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

import heatbath as hb
from benchmarks.harness import Timing, at_most, row, table, timed

N_ROWS, N_NODES = 10**7, 10**6
KINDS = ["integer ids", "integer ids and weights", "text ids"]


def write_edges(path: Path, kind: str, n_rows: int) -> None:
    rng = np.random.default_rng(1)
    ids = pa.array([f"user{at}" for at in range(N_NODES)] if kind == "text ids" else np.arange(N_NODES))
    tails, heads = rng.integers(N_NODES, size=(2, n_rows))
    columns = {"source": ids.take(tails), "target": ids.take(heads)}
    if "weights" in kind:
        columns["weight"] = (tails + heads) % 997 / 8  # the same for each repeat of an edge
    csv.write_csv(pa.table(columns), path, csv.WriteOptions(quoting_style="none"))


def read_with_networkx(path: Path, kind: str) -> None:
    with path.open("rb") as file:
        file.readline()
        nx.read_edgelist(
            file, delimiter=",", nodetype=None if kind == "text ids" else int, data=[("weight", float)]
        )


def compare(kind: str, n_rows: int = N_ROWS) -> None:
    with tempfile.TemporaryDirectory() as folder:
        write_edges(path := Path(folder, "edges.csv"), kind, n_rows)
        ours = timed(partial(hb.read_network, path, weight="weight" if "weights" in kind else None))
        ids = "str" if kind == "text ids" else "int64"
        pandas = timed(partial(pd.read_csv, path, dtype={"source": ids, "target": ids, "weight": "float64"}))
        networkx = Timing.of([timeit.timeit(partial(read_with_networkx, path, kind), number=1)])
    ratios = at_most(ours.seconds / pandas.seconds, 2), at_most(ours.seconds / networkx.seconds, 0.2)
    row(kind, ours, pandas, ratios[0], f"{networkx.seconds:.3g} s", ratios[1])


def run() -> None:
    columns = "columns", "read_network", "pandas.read_csv", "ratio", "networkx, once", "ratio"
    table(f"Reading {N_ROWS:,} edges among {N_NODES:,} nodes", *columns)
    for kind in KINDS:
        compare(kind)
