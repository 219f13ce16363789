"""Whether a fitted model ever gives labelings like the data. ``simulated`` has its draws' statistics."""

import numpy as np

from heatbath.errors import SamplingError
from heatbath.inference.terms import Floats, Outcome, Terms

ADVICE = (
    "One coupling for the whole network often cannot explain labels that follow its communities. "
    "Add covariates that mark them, condition on some nodes with fixed, or use generate to match the data."
)
MIRRORED = (
    "The model has several wells, through {}, with different shares of the labels, and plain chains do not "
    "pass between them. The estimate holds, since the wells have the same statistics."
)
# A fifth of a normal law lies within the window, which is in standard deviations.
_WINDOW, _LEAST_IN_WINDOW = 0.25, 0.02
# With this many draws and none in the window, a model is degenerate.
CONCLUSIVE_DRAWS = 2048
_MOST_DEVIATIONS = 5


def two_modes(terms: Terms, outcome: Outcome, theta: Floats, simulated: Floats) -> str | None:
    """A model can match the data on average by mixing labelings that are unlike them. If so, say how."""
    gaps = np.abs(simulated - simulated.mean(axis=0))
    # A gap that one node's change can cross is only granularity.
    features = np.abs(terms.features(outcome.shares(~outcome.missing))).max(axis=0)
    window = np.maximum(_WINDOW * simulated.std(axis=0), np.ptp(terms.loadings, axis=1) @ features)
    near = (gaps <= window).mean(axis=0)
    if near.min() >= _LEAST_IN_WINDOW:
        return None
    column = simulated[:, near.argmin()]
    low, high = (np.median(column[side]) for side in (column < column.mean(), column > column.mean()))
    seen = (
        f"through {terms.named(terms.couples)}: its draws put the statistic of "
        f"{terms.names[near.argmin()]!r} near {low:,.6g} or near {high:,.6g}, "
        f"and {near.min():.1%} of them near the mean"
    )
    if not near.min() and len(simulated) >= CONCLUSIVE_DRAWS:
        raise SamplingError(f"The fitted model is degenerate, {seen}. {ADVICE}", theta=theta)
    return f"The model has two modes, {seen}. It fits poorly, and Wald intervals are rough."


def require_resemblance(terms: Terms, theta: Floats, simulated: Floats, observed: Floats) -> None:
    """Maximum likelihood makes the mean statistics equal the observed ones. Other estimates may not."""
    mean = simulated.mean(axis=0)
    far = np.abs(observed - mean) > _MOST_DEVIATIONS * simulated.std(axis=0)
    for term in np.flatnonzero(far)[-1:]:
        raise SamplingError(
            f"The pseudo-likelihood estimate gives a model whose draws are nothing like the data in "
            f"{terms.named(far)}: the statistic of {terms.names[term]!r} averages {mean[term]:,.6g}, against "
            f"{observed[term]:,.6g} observed. Try maximum likelihood, which is the default method.",
            theta=theta,
        )
