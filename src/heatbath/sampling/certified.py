"""Draws from plain sweeps, run for as long as the influence certificate asks."""

import numpy as np
from numpy.typing import NDArray

from heatbath.engine.layouts import ChainLanes
from heatbath.engine.parallel import Job
from heatbath.errors import SamplingError
from heatbath.pairwise.certificate import certified_sweeps
from heatbath.pairwise.model import PairwiseMRF
from heatbath.sampling.draws import Guarantee
from heatbath.sampling.past import MOST_SWEEPS
from heatbath.sampling.sample import Request
from heatbath.sampling.starts import constant_labeling

DEFAULT_EPSILON = 1e-6


def draw_certified(model: PairwiseMRF, request: Request, values: NDArray[np.uint8]) -> Guarantee:
    epsilon = request.epsilon or DEFAULT_EPSILON
    sweeps = certified_sweeps(model, epsilon, MOST_SWEEPS)
    if sweeps is None:
        raise SamplingError(
            f"The influence certificate does not reach {epsilon:g} in {MOST_SWEEPS:,} sweeps."
        )
    layout = ChainLanes(model.field)
    start = constant_labeling(np.isfinite(model.distinct_node_energy), 0, model.n_nodes)

    def draw(blocks: range) -> Job[None]:
        rows = values[layout.chains_of(blocks)]
        batch = layout.start(np.broadcast_to(start, rows.shape), request.seed, blocks)
        for updates in layout.advance(batch, layout.new_scratch(), 0, sweeps * model.n_nodes):
            yield len(rows) * updates / (sweeps * model.n_nodes)
        rows[:] = layout.unpack(batch[0])[: len(rows)]

    request.run([draw(blocks) for blocks in layout.batches(request.n_draws, request.workers)])
    statement = (
        f"Independent draws, each proved to be within {epsilon:g} of the model in total variation "
        f"after {sweeps:,} sweeps."
    )
    return Guarantee("certified", "certified", statement, layout.rounding, epsilon, {"sweeps": sweeps})
