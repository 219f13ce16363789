"""Populations to order against sweeps of the fastest peer, and surveys against a plain networkx loop."""

import random
from collections import deque

import networkx as nx

import heatbath as hb
from benchmarks import peers
from benchmarks.harness import DATA, at_least, at_most, row, table, timed

LASTFM = DATA / "lastfm-asia" / "lastfm_asia_edges.csv"
TARGETS = {"shares": {"yes": 0.3, "no": 0.7}, "assortativity": 0.3, "rng": 1, "workers": 1}
DRAWS, SIZE, SEEDS, COUPONS = 128, 500, 10, 3


def _networkx_survey(graph: nx.Graph, ends: list, has_trait: dict) -> float:
    """The same design as ours: seeds by degree, no replacement, a new seed if recruitment dies out."""
    sampled, waiting = set(), deque()
    while len(sampled) < SIZE:
        if len(sampled) < SEEDS or not waiting:
            recruits = {random.choice(ends)} - sampled
        else:
            free = [other for other in graph[waiting.popleft()] if other not in sampled]
            recruits = random.sample(free, min(COUPONS, len(free), SIZE - len(sampled)))
        sampled.update(recruits)
        waiting.extend(recruits)
    weights = {node: 1 / graph.degree[node] for node in sampled}
    return sum(weight for node, weight in weights.items() if has_trait[node]) / sum(weights.values())


def _compare(name: str, net: hb.Network) -> None:
    one = hb.generate(net, 1, **TARGETS)
    ours, update = (
        timed(lambda: hb.generate(net, DRAWS, **TARGETS), DRAWS),
        peers.if_present(peers.openjij, net, 0.05),
    )
    ratio = at_most(ours.seconds / (update.seconds * net.n_nodes), 400) if update else "no peer"
    sweep = f"{update.seconds * net.n_nodes * 1e3:.3g} ms" if update else "absent"
    row(name, f"a population, in a batch of {DRAWS}", ours, f"an openjij sweep: {sweep}", ratio)

    def study(surveys: int, replicates: int) -> object:
        design = {"size": SIZE, "n_seeds": SEEDS, "coupons": COUPONS, "estimators": ["rds2"]}
        return hb.referral_study(net, one, surveys=surveys, replicates=replicates, rng=1, workers=1, **design)

    study(2, 0)
    graph, ends = nx.Graph(net.edges.tolist()), net.edges.ravel().tolist()
    has_trait = dict(enumerate((one.values[0] == 0).tolist()))
    ours = timed(lambda: study(20_000, 0), 20_000)
    loop = timed(lambda: [_networkx_survey(graph, ends, has_trait) for _ in range(500)], 500)
    job = f"a survey of {SIZE} with RDS-II"
    row(name, job, ours, f"networkx: {loop}", at_least(loop.seconds / ours.seconds, 50))
    row(name, "the same with 200 bootstrap replicates", timed(lambda: study(300, 200), 300), "", "")


def run() -> None:
    table("Populations and surveys, on one core", "network", "job", "heatbath", "compared with", "ratio")
    if LASTFM.exists():
        _compare("LastFM", hb.read_network(LASTFM))
    else:
        print("(Skipped LastFM: set HEATBATH_DATA to the folder of real networks)")
    _compare("barabasi-albert:2000,5", hb.example("barabasi-albert:2000,5"))
