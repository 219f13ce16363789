"""``heatbath clique``."""

from pathlib import Path
from typing import Literal

from heatbath.cli.clique_options import CliqueOptions, MixingOptions, refuse, swept_values
from heatbath.cli.terminal import report, working
from heatbath.errors import InputError

_NO_MODEL, _DEFAULT_MIXING = CliqueOptions(), MixingOptions()


def clique(
    *,
    model: CliqueOptions = _NO_MODEL,
    mixing: MixingOptions = _DEFAULT_MIXING,
    tolerance: float | None = None,
    sweep: str | None = None,
    draws: int | None = None,
    seed: int | None = None,
    figure: Literal["distance", "lambda", "growth", "region", "portraits", "surfaces"] | None = None,
    plot: Path | None = None,
    out: Path | None = None,
    json: bool = False,
) -> None:
    """Give the phase and exact mixing time of a vertex-weighted random graph, or draw from it.

    Parameters
    ----------
    tolerance
        How near a slope must be to 1 for the phase to be critical or spinodal, 1e-9 by default.
    sweep
        Vary n, p, alpha1, alpha2, ..., as n=100,200,500 or as p=FIRST:LAST:COUNT. A range of n is geometric.
    draws
        Make this many exact draws instead.
    seed
        The same seed gives the same draws. Without one, a seed is chosen and printed.
    figure
        What --plot shows: the model's distance curve (the default) or its lambda. The others need no model.
    plot
        A .png, .svg or .pdf file for the picture.
    out
        A .csv file for the sweep's table, the draws, or else the distance curve.
    json
        Print the summary as JSON.
    """
    from heatbath.cli import clique_jobs as jobs

    _require_files(figure, plot, out, draws)
    options = (
        vars(model) | vars(mixing) | {"tolerance": tolerance, "sweep": sweep, "draws": draws, "seed": seed}
    )

    def take_only(owner: str, *names: str, **others: object) -> None:
        refuse(owner, {name: value for name, value in options.items() if name not in names} | others)

    if plot and figure and figure not in ("distance", "lambda"):
        take_only(f"--figure {figure}", out=out)
        with working("Drawing"):
            record, lines = jobs.draw_figure(figure, plot)
    elif draws is not None:
        take_only("--draws", *vars(model), "draws", "seed", plot=plot)
        with working("Sampling", draws) as progress:
            record, lines = jobs.sample(model.build(), draws, seed, out, progress)
    elif sweep is not None:
        take_only("--sweep", *vars(model), *vars(mixing), "sweep", figure=figure)
        name, values = swept_values(sweep)
        with working("Sweeping", len(values)) as progress:
            result = model.build(name).sweep(name, values, progress=progress, **mixing.given())
            origin = model.build(name).record() | {"options": mixing.given()}
            record, lines = jobs.tabulate(result, origin, plot, out)
    else:
        refuse("Without --draws, the command", {"seed": seed})
        with working("Computing"):
            record, lines = jobs.analyse(model.build(), mixing, tolerance, figure, plot, out)
    saved = [path for path in (out, plot) if path]
    report(record | {"out": out, "plot": plot}, lines | {"Saved": saved}, as_json=json)


def _require_files(figure: str | None, plot: Path | None, out: Path | None, draws: int | None) -> None:
    from heatbath.output.pictures import require_picture
    from heatbath.output.tables import require_table

    if plot:
        require_picture(plot)
    elif figure:
        raise InputError("--figure needs --plot, the file for the picture.")
    if out and draws is None:
        require_table(out)
