"""Tiny pairwise fields, and their laws by listing every state."""

import json
from pathlib import Path

import numpy as np
from checks import assert_law
from scipy.special import softmax

import heatbath as hb

REFERENCE = {
    case["name"]: case
    for case in json.loads((Path(__file__).parent / "reference" / "pairwise.json").read_text())["models"]
}


def reference_model(name, beta_factor=1):
    case = REFERENCE[name]
    edges = np.array(case["edges"])
    network = hb.Network.from_edges(edges[:, :2].astype(int), n_nodes=case["n"], weights=edges[:, 2])
    return hb.PairwiseMRF(network, case["V"], beta=case["beta"] * beta_factor, node_energy=case["fields"])


def random_model(seed, kind="general", *, signed=True, weighted=True, beta=0.4):
    """Five nodes with node energies, a forbidden label and a fixed node."""
    rng = np.random.default_rng(seed)
    n_labels = 2 if kind == "two" else int(rng.integers(3, 5))
    distance = np.abs(np.subtract.outer(np.arange(n_labels), np.arange(n_labels)))
    noise, diagonal = rng.normal(size=(n_labels, n_labels)), rng.normal(size=n_labels)
    shapes = {"two": distance, "potts": distance > 0, "quadratic": distance**2 / 4, "sos": distance}
    interaction = shapes.get(kind, (noise + noise.T) / 2) + np.add.outer(diagonal, diagonal)
    pairs = np.argwhere(np.triu(rng.random((5, 5)) < 0.7, 1))
    weights = rng.uniform(0.3, 1.5, len(pairs)) * (rng.choice([-1, 1], len(pairs)) if signed else 1)
    network = hb.Network.from_edges(pairs, n_nodes=5, weights=weights if weighted else None)
    energy = rng.normal(size=(5, n_labels))
    fixed, restricted = rng.permutation(5)[:2]
    if n_labels > 2:
        energy[restricted, rng.integers(n_labels)] = np.inf
    return hb.PairwiseMRF(
        network, interaction, beta=beta, node_energy=energy, fixed={fixed: rng.integers(n_labels)}
    )


def all_states(model):
    return np.indices([model.n_labels] * model.n_nodes).reshape(model.n_nodes, -1).T


def state_numbers(model, values):
    return np.ravel_multi_index(values.T, [model.n_labels] * model.n_nodes)


def law(model):
    energy = model.energy(all_states(model))
    return softmax(np.where(np.isinf(energy), -np.inf, -model.beta * np.nan_to_num(energy, posinf=0)))


def assert_follows(model, values):
    assert_law(state_numbers(model, values), law(model))


def node_kernels(model):
    """For each node, the transition matrix of its update."""
    states, probabilities = all_states(model), law(model)
    kernels = []
    for node in range(model.n_nodes):
        others = np.delete(states, node, axis=1)
        weights = (others[:, None] == others).all(axis=2) * probabilities
        kernels.append(weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))
    return kernels
