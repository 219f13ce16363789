"""``heatbath mixing``."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

import heatbath as hb
from heatbath.cli.options import DEFAULT_READING, ModelOptions, NetworkOptions, network_lines, network_record
from heatbath.cli.terminal import report, working
from heatbath.storage.atomic import refuse_overwriting

if TYPE_CHECKING:
    from heatbath.convergence.question import Bound


def mixing(
    network: str,
    /,
    *,
    model: ModelOptions,
    epsilon: float = 0.25,
    scan: Literal["random", "sweep"] = "random",
    node_weights: str | None = None,
    simulate: Annotated[bool | None, Parameter(negative="--no-simulate")] = None,
    confidence: float = 0.99,
    most_sweeps: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    plot: Path | None = None,
    json: bool = False,
    reading: NetworkOptions = DEFAULT_READING,
) -> None:
    """Bound the time that a model's Glauber dynamics take to forget their start.

    Parameters
    ----------
    network
        An edge list, or an example such as karate, torus:64x64 or random:1000,10.
    epsilon
        The distance from equilibrium, in total variation.
    scan
        Update a random node at each step, or all nodes in turn.
    node_weights
        Choose nodes in proportion to their degree, or to the attribute with this name.
    simulate
        Run coupled chains, for a bound with a stated confidence. By default only if no bound is proved.
    confidence
        The confidence of that bound.
    most_sweeps
        When to give up on the coupled chains.
    seed
        The seed of the coupled chains. Without one, a seed is chosen and printed.
    workers
        Threads; every core by default.
    plot
        A .png, .svg or .pdf file for a picture of the bounds against beta.
    json
        Print the summary as JSON.
    """
    from heatbath.output.pictures import require_picture, save_picture

    if plot:
        require_picture(plot)
        refuse_overwriting(plot, network, reading.nodes, model.interaction, model.node_energy)
    with working("Bounding"):
        net = reading.read(network)
        result = hb.mixing(
            model.build(net, reading.decimal),
            epsilon=epsilon,
            scan=scan,
            node_weights=node_weights,
            simulate=simulate,
            confidence=confidence,
            most_sweeps=most_sweeps,
            rng=seed,
            workers=workers,
        )
        if plot:
            save_picture(result.plot(), plot)
    record = {
        "network": network_record(net),
        "model": {"name": model.model, **model.given},
        **{
            name: getattr(result, name)
            for name in ("scan", "epsilon", "upper_bound", "lower_bound", "radius")
        },
        "bounds": [_bound_record(bound) for bound in result.bounds],
        "coupling_bound": result.coupling_bound and asdict(result.coupling_bound),
        "exact": result.exact and asdict(result.exact),
        "plot": plot,
    }
    # An Ising model has beta = 1, and no option for it.
    summary = result.lines("coupling", model.coupling) if model.coupling else result.lines()
    limits = (
        "are for a field that keeps its ratio to the coupling" if model.coupling and model.field else None
    )
    lines = network_lines(net) | {"Model": model} | summary | {"Limits": limits, "Saved": plot}
    report(record, lines, as_json=json)


def _bound_record(bound: "Bound") -> dict[str, object]:
    """JSON has no infinity."""
    limit = "inf" if bound.beta_limit == math.inf else bound.beta_limit
    return asdict(bound) | {"applies": bound.applies, "beta_limit": limit}
