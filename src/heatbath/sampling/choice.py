"""Which sampler a pairwise field gets.

A sampler refuses a model by raising ``SamplingError`` before its first draw. It judges from the model
and from pilot runs with fixed seeds, so the choice never depends on the user's seed or the draws.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from heatbath.arguments import one_of
from heatbath.errors import InputError, SamplingError
from heatbath.pairwise.model import PairwiseMRF
from heatbath.sampling.bounding import draw_bounding, draw_monotone
from heatbath.sampling.certified import draw_certified
from heatbath.sampling.draws import Draws, Guarantee
from heatbath.sampling.elimination import draw_elimination
from heatbath.sampling.sample import Request, draw_from
from heatbath.sampling.unproved import draw_glauber, draw_swendsen_wang, draw_tempering

Sampler: TypeAlias = Callable[[PairwiseMRF, Request, NDArray[np.uint8]], Guarantee]

SAMPLERS: dict[str, Sampler] = {
    "monotone": draw_monotone,
    "bounding": draw_bounding,
    "elimination": draw_elimination,
    "certified": draw_certified,
    "swendsen-wang": draw_swendsen_wang,
    "glauber": draw_glauber,
    "tempering": draw_tempering,
}

# From the strongest and cheapest on, each with the reason that it would be chosen.
_PROVED: list[tuple[str, Sampler, str]] = [
    ("bounding", partial(draw_bounding, most_sweeps=128), "a pilot run coalesced quickly"),
    ("elimination", draw_elimination, "the treewidth is low, and coupling from the past is slow"),
    ("bounding", draw_bounding, "a pilot run coalesced, and the treewidth is too high for elimination"),
    ("certified", draw_certified, "no exact sampler is affordable"),
]
_UNPROVED: list[tuple[str, Sampler, str]] = [
    ("swendsen-wang", draw_swendsen_wang, "no proof is within reach, and whole clusters can move"),
    ("glauber", draw_glauber, "no proof is within reach, and plain sweeps suffice"),
    ("tempering", draw_tempering, "no proof is within reach, and plain sweeps did not converge"),
]


@draw_from.register
def _draw_pairwise(model: PairwiseMRF, request: Request) -> Draws:
    method = one_of("method", request.method, ("auto", *SAMPLERS))
    if request.epsilon is not None and method not in ("auto", "certified"):
        raise InputError(f"The method {method!r} cannot use epsilon, which is for 'certified' and 'auto'.")
    values = request.empty_values(model.n_nodes)
    try:
        guarantee = SAMPLERS.get(method, _choose)(model, request, values)
    except SamplingError as error:
        if method == "auto":
            raise
        raise SamplingError(f"{error} The method 'auto' tries every sampler.", **error.details) from None
    return Draws(values, model.labels, model.network.ids, guarantee, request.seed)


def _choose(model: PairwiseMRF, request: Request, values: NDArray[np.uint8]) -> Guarantee:
    refusals: dict[str, SamplingError] = {}
    # An epsilon asks for a proof.
    for name, sampler, reason in _PROVED + (_UNPROVED if request.epsilon is None else []):
        try:
            guarantee = sampler(model, request, values)
        except SamplingError as refusal:
            # Without its traceback, which would keep the sampler's arrays alive.
            refusals[name] = refusal.with_traceback(None)
        else:
            details = guarantee.details | {"refused": {name: str(error) for name, error in refusals.items()}}
            return replace(
                guarantee, statement=f"{guarantee.statement} Chosen because {reason}.", details=details
            )
    seen = "".join(f"\n- {refusal}" for refusal in refusals.values())
    advice = "Weaken the coupling, or study the dynamics with Chains, which carry no guarantee."
    if request.epsilon is not None:
        advice = "Leave out epsilon to accept diagnosed draws, or weaken the coupling."
    raise SamplingError(f"No sampler can vouch for draws from this model.{seen}\n{advice}", **refusals)
