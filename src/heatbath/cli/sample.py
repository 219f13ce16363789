"""``heatbath sample``."""

from dataclasses import asdict
from pathlib import Path

import heatbath as hb
from heatbath.cli.cluster import connected
from heatbath.cli.options import DEFAULT_READING, ModelOptions, NetworkOptions, network_lines, network_record
from heatbath.cli.terminal import report, working
from heatbath.storage.atomic import refuse_overwriting


def sample(
    network: str,
    /,
    *,
    model: ModelOptions,
    draws: int = 1,
    method: str = "auto",
    epsilon: float | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    out: Path | None = None,
    json: bool = False,
    reading: NetworkOptions = DEFAULT_READING,
) -> None:
    """Draw labels for a network's nodes from a model, with a guarantee.

    Parameters
    ----------
    network
        An edge list, or an example such as karate, torus:64x64 or random:1000,10.
    draws
        How many independent labelings.
    method
        auto, monotone, bounding, elimination, certified, swendsen-wang, glauber or tempering.
    epsilon
        The total variation that a certified draw may be from the model, 1e-6 by default.
        Giving it rules out diagnosed draws.
    seed
        The same seed gives the same draws. Without one, a seed is chosen and printed.
    workers
        Threads; every core by default.
    scheduler
        The address of a Dask scheduler whose workers do the work.
    out
        A .csv, .parquet, .npz or .graphml file for the draws. Repeating an interrupted command resumes it.
    json
        Print the summary as JSON.
    """
    if out:
        refuse_overwriting(out, network, reading.nodes, model.interaction, model.node_energy)
    with working("Sampling", draws) as progress, connected(scheduler) as executor:
        net = reading.read(network)
        result = hb.sample(
            model.build(net, reading.decimal),
            draws,
            method=method,
            epsilon=epsilon,
            rng=seed,
            workers=workers,
            executor=executor,
            out=out,
            progress=progress,
        )
    shares, guarantee = result.shares(), result.guarantee
    record = {
        "network": network_record(net),
        "model": {"name": model.model, **model.given},
        "draws": len(result),
        "seed": result.seed,
        "guarantee": asdict(guarantee),
        "shares": {str(label): share for label, share in shares.items()},
        "out": out,
    }
    lines = network_lines(net) | {
        "Model": model,
        "Draws": f"{len(result):,}, seed {result.seed}",
        "Guarantee": guarantee,
        "Rounding": f"at most {guarantee.rounding_per_update:.1e} in total variation per update",
        "Shares": ", ".join(f"{label}: {share:.1%}" for label, share in shares.items()),
        "Saved": out or "nothing; --out names a file for the draws",
    }
    report(record, lines, as_json=json)
