"""Which sampler a pairwise field gets."""

from heatbath.arguments import one_of
from heatbath.errors import SamplingError
from heatbath.pairwise.model import PairwiseMRF
from heatbath.sampling.bounding import bounds_for
from heatbath.sampling.draws import Draws, Guarantee
from heatbath.sampling.monotone import crossed_edges
from heatbath.sampling.past import draw_exactly, run_pilot
from heatbath.sampling.sample import Request, draw_from


@draw_from.register
def _draw_pairwise(model: PairwiseMRF, request: Request) -> Draws:
    one_of("method", request.method, ("auto", "monotone", "bounding"))
    values = request.empty_values(model.n_nodes)
    crossed = crossed_edges(model.field)
    if request.method == "monotone" and (crossed is None or crossed.any()):
        raise SamplingError(
            "The model is not monotone: its weighted interaction is not submodular on every edge."
        )
    bounds = bounds_for(model.field)
    pilot = run_pilot(bounds)
    if not pilot.coalesced:
        raise SamplingError(
            f"After {pilot.sweeps:,} sweeps of a pilot run, chains from the lowest and highest labels still "
            f"differed at {pilot.undecided_share:.1%} of the nodes. Weaken the coupling.",
            pilot=pilot,
        )
    sweeps = draw_exactly(bounds, pilot, request, values)
    statement = "Independent draws from the model itself, by monotone coupling from the past."
    details = {"pilot_sweeps": pilot.sweeps, "most_sweeps": sweeps}
    guarantee = Guarantee("exact", "monotone", statement, bounds.rounding, details=details)
    return Draws(values, model.labels, model.network.ids, guarantee, request.seed)
