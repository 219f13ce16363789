"""Bounds from the maximum degree, by path coupling (Bubley and Dyer, 1997).

Measure the distance between labelings as the sum of |x_v - y_v|, which is at most n (m - 1). Suppose that
moving a label by 1 changes each conditional probability of a neighbour by a factor of at most exp(beta K).
That costs at most m (exp(beta K) - 1) in distance. So with maximum degree Delta, a step of the uniform
random scan shrinks the expected distance by the share (1 - Delta m (exp(beta K) - 1)) / n.
"""

import math

import numpy as np

from heatbath.convergence.question import Bound, Question


def degree_bounds(question: Question) -> list[Bound]:
    interaction = question.model.interaction
    mixed = np.diff(np.diff(interaction, axis=0), axis=1)
    is_quadratic = np.ptp(mixed) <= 1e-12 * np.abs(mixed).max()
    swings = {
        "general": 4 * float(np.abs(interaction).max()),
        "shifted": 2 * float(np.ptp(interaction)),
        "quadratic": len(mixed) * float(np.abs(mixed).max()) if is_quadratic else None,
    }
    return [_bound(question, f"degree, {name}", swing) for name, swing in swings.items()]


def _bound(question: Question, name: str, swing: float | None) -> Bound:
    """``swing`` is K on an edge of weight 1."""
    if question.scan != "random" or question.chances is not None:
        return Bound(name, None, None, "the uniform random scan")
    if swing is None:
        return Bound(name, None, None, "a quadratic interaction")
    model, links = question.model, question.model.network.adjacency
    swing *= float(np.abs(links.data).max(initial=0))
    pull = int(np.diff(links.indptr).max()) * model.n_labels
    limit = math.log1p(1 / pull) / swing if swing else math.inf
    if model.beta >= limit or (shrinkage := 1 - pull * math.expm1(model.beta * swing)) <= 0:
        return Bound(name, None, limit, "a lower beta")
    diameter = model.n_nodes * (model.n_labels - 1)
    return Bound(name, math.ceil(model.n_nodes * math.log(diameter / question.epsilon) / shrinkage), limit)
