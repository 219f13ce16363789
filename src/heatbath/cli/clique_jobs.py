"""What ``heatbath clique`` does in each of its uses. Each gives a record for JSON and lines for people."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeAlias

import heatbath as hb
from heatbath.cli.clique_options import MixingOptions
from heatbath.clique import Magnitude, Sweep, VertexERGM
from heatbath.clique.magnitude import log10_of
from heatbath.clique.phases import TOLERANCE, classify
from heatbath.engine.parallel import Progress
from heatbath.output.pictures import save_picture
from heatbath.output.tables import save_table

Summary: TypeAlias = tuple[dict[str, Any], dict[str, Any]]


def analyse(
    model: VertexERGM,
    mixing: MixingOptions,
    tolerance: float | None,
    figure: str | None,
    plot: Path | None,
    out: Path | None,
) -> Summary:
    tolerance = TOLERANCE if tolerance is None else tolerance
    parts = [_describe(model), _phases(model, tolerance), _equilibrium(model), _mixing(model, mixing)]
    if plot and figure == "lambda":
        save_picture(model.plot(tolerance=tolerance), plot)
    if out or (plot and figure != "lambda"):
        curve = model.distance(**mixing.given("epsilon"))
        if out:
            save_table(curve.to_frame(), out, model.record() | {"options": mixing.given()})
        if plot and figure != "lambda":
            save_picture(curve.plot(), plot)
    records, lines = (
        {key: value for part in side for key, value in part.items()} for side in zip(*parts, strict=True)
    )
    return records, lines


def tabulate(sweep: Sweep, origin: dict[str, Any], plot: Path | None, out: Path | None) -> Summary:
    if out:
        save_table(sweep.table, out, origin | {"parameter": sweep.parameter})
    if plot:
        save_picture(sweep.plot(), plot)
    rows = [{name: _finite(cell) for name, cell in row.items()} for row in sweep.table.to_dict("records")]
    record = {
        "parameter": sweep.parameter,
        "epsilon": sweep.epsilon,
        "continuous": sweep.continuous,
        "rows": rows,
    }
    return record, {"Sweep": f"\n{sweep!r}"}


def sample(
    model: VertexERGM, draws: int, seed: int | None, out: Path | None, progress: Progress | None
) -> Summary:
    result = hb.sample(model, draws, rng=seed, out=out, progress=progress)
    record, lines = _describe(model)
    share = result.shares()[1]
    record |= {
        "draws": draws,
        "seed": result.seed,
        "guarantee": asdict(result.guarantee),
        "share_of_ones": share,
    }
    lines |= {
        "Draws": f"{draws:,}, seed {result.seed}",
        "Guarantee": result.guarantee,
        "Ones": f"{share:.1%}",
    }
    return record, lines


def draw_figure(figure: str, plot: Path) -> Summary:
    from heatbath.output import clique_mixing, clique_phases

    draw = {
        "growth": clique_mixing.plot_growth,
        "region": clique_phases.plot_density_region,
        "portraits": clique_phases.plot_phase_portraits,
        "surfaces": clique_phases.plot_phase_surfaces,
    }
    save_picture(draw[figure](), plot)
    return {"figure": figure}, {}


def _describe(model: VertexERGM) -> Summary:
    alphas = ", ".join(f"{alpha:g}" for alpha in model.alphas) or "none"
    return {"model": asdict(model)}, {"Model": f"{model.n:,} vertices, p {model.p:g}, alphas {alphas}"}


def _phases(model: VertexERGM, tolerance: float) -> Summary:
    points = model.fixed_points(tolerance=tolerance)
    record: dict[str, Any] = {"phase": classify(points), "tolerance": tolerance}
    record |= {"fixed_points": list(map(asdict, points)), "barrier": model.barrier()}
    lines: dict[str, Any] = {
        "Phase": f"{classify(points)} (tolerance {tolerance:g})",
        "Fixed point": [
            f"{at.kind} at c = {at.c:.6g}, slope {at.slope:.6g}, phi {at.phi:.6g}" for at in points
        ],
    }
    if model.barrier():
        record["escape_time"] = _sized(model.escape_time())
        lines["Barrier"] = f"{model.barrier():.6g} a vertex; mean escape in {model.escape_time()} steps"
    return record, lines


def _equilibrium(model: VertexERGM) -> Summary:
    names = ["ones", "edges", "triangles"][: model.n]
    densities = {name: model.clique_density(size) for size, name in enumerate(names, 1)}
    text = ", ".join(f"{name} {density:.6g}" for name, density in densities.items())
    return {"log_z": model.log_z(), "densities": densities}, {
        "Log Z": f"{model.log_z():.10g}",
        "Densities": text,
    }


def _mixing(model: VertexERGM, mixing: MixingOptions) -> Summary:
    time, bounds = model.mixing_time(**mixing.given()), model.mixing_bounds(**mixing.given("starts"))
    gap, bottleneck = model.spectral_gap(), model.bottleneck_ratio()
    burn_in = {"zeros": model.burn_in_time(0), "ones": model.burn_in_time(model.n)}
    record = {
        "spectral_gap": _sized(gap),
        "bottleneck_ratio": _sized(bottleneck),
        "burn_in_time": {start: _sized(steps) for start, steps in burn_in.items()},
        "mixing_time": {name: _finite(value) for name, value in vars(time).items()},
        "lower_bounds": {name: _sized(steps) for name, steps in bounds.lower.items()},
        "upper_bounds": {name: _sized(steps) for name, steps in bounds.upper.items()},
        "absent_bounds": bounds.absent,
    }
    return record, {
        "Gap": f"{gap}; bottleneck ratio {bottleneck}",
        "Burn-in": f"mean {burn_in['zeros']} steps from all zeros, {burn_in['ones']} from all ones",
        "Mixing time": time,
        "Bounds": repr(bounds).splitlines(),
    }


def _sized(number: int | Magnitude) -> dict[str, Any]:
    underflows = number == 0 and math.isfinite(log10_of(number))
    return {"value": None if underflows else _finite(number), "log10": _finite(log10_of(number))}


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value
