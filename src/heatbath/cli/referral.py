"""``heatbath referral``."""

from dataclasses import asdict, dataclass
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Parameter

import heatbath as hb
from heatbath.cli.cluster import connected
from heatbath.cli.generate import NO_TARGETS, TargetOptions, number
from heatbath.cli.options import DEFAULT_READING, NetworkOptions, network_lines, network_record
from heatbath.cli.terminal import report, working
from heatbath.errors import InputError
from heatbath.storage.atomic import refuse_overwriting

if TYPE_CHECKING:
    import pandas as pd

    from heatbath import Draws, Network
    from heatbath.populations.study import Study


@Parameter(name="*", group="The surveys")
@dataclass(frozen=True, kw_only=True)
class SurveyOptions:
    """
    Attributes
    ----------
    size
        The size of a sample, or several, as 250,500.
    surveys
        How many surveys of each population.
    label
        The label whose share is estimated. With 0 and 1, or no and yes, it is the second.
    method
        How respondents are found; rds by default.
    n_seeds
        How many respondents start a survey; 10 by default.
    seed_by
        How they are drawn; in proportion to degree by default.
    seed_nodes
        Their ids instead, as ann,bob.
    coupons
        How many neighbours each respondent asks; 3 by default.
    response
        The chance that someone who is asked joins; 1 by default.
    replace
        Let people respond more than once.
    die_out
        What to do when no coupons are left; reseed by default.
    seed_bias
        How many times as likely someone with the label is to be a seed.
    recruit_bias
        How many times as likely someone with the label is to be asked.
    degree_bias
        The factor by which those with the label overstate their degree.
    degree_error
        The standard deviation of the error in the logarithm of a reported degree.
    population
        Survey all nodes, which is the default, or only the largest component.
    estimators
        Those to report, as mean,rds1,rds2,successive.
    include_seeds
        Whether the seeds' own answers count.
    bootstrap
        auto is the tree bootstrap, unless a survey is one unbranched chain.
    replicates
        Bootstrap replicates for each survey; 200 by default. 0 skips the coverage, and is much faster.
    level
        The intervals' level; 0.95 by default.
    """

    size: str = "500"
    surveys: int = 100
    label: str | None = None
    method: Literal["rds", "snowball", "walk", "uniform"] | None = None
    n_seeds: int | None = None
    seed_by: Literal["degree", "uniform"] | None = None
    seed_nodes: str | None = None
    coupons: int | None = None
    response: float | None = None
    replace: bool | None = None
    die_out: Literal["reseed", "stop"] | None = None
    seed_bias: float | None = None
    recruit_bias: float | None = None
    degree_bias: float | None = None
    degree_error: float | None = None
    population: Literal["all", "largest"] | None = None
    estimators: str | None = None
    include_seeds: Annotated[bool, Parameter(negative="--no-include-seeds")] = True
    bootstrap: Literal["auto", "tree", "salganik"] | None = None
    replicates: int | None = None
    level: float | None = None

    def keywords(self) -> dict[str, Any]:
        given = {name: value for name, value in asdict(self).items() if value is not None}
        for name in given.keys() & {"size", "seed_nodes", "estimators"}:
            given[name] = [word.strip() for word in given[name].split(",")]
        if not all(word.isdecimal() and word[0] != "0" for word in given["size"]):
            raise InputError(f"Write --size as whole numbers, such as 500 or 250,1000, not {self.size!r}.")
        return given | {"size": list(map(int, given["size"]))}


DEFAULT_SURVEYS = SurveyOptions()


def referral(
    network: str,
    /,
    *,
    assortativity: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    draws: int | None = None,
    attribute: str | None = None,
    populations: Path | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    out: Path | None = None,
    plot: Path | None = None,
    measure: Literal["bias", "rmse", "design_effect", "coverage"] | None = None,
    json: bool = False,
    design: SurveyOptions = DEFAULT_SURVEYS,
    targets: TargetOptions = NO_TARGETS,
    reading: NetworkOptions = DEFAULT_READING,
) -> None:
    """Simulate chain-referral surveys, and report each estimator's bias, error and coverage.

    Parameters
    ----------
    network
        An edge list, or an example such as karate, torus:64x64 or random:1000,10.
    assortativity
        With --shares or --like, the homophily of the populations to generate, or a grid, as 0,0.2,0.4.
    draws
        How many populations to generate for each; 32 by default.
    attribute
        Survey this observed attribute instead.
    populations
        Survey the draws in this file from generate or sample instead.
    seed
        The random seed. Without one, a seed is chosen and printed.
    workers
        Threads; every core by default.
    scheduler
        The address of a Dask scheduler whose workers do the work.
    out
        A .csv file for the table of results.
    plot
        A .png, .svg or .pdf file for the picture.
    measure
        What the picture shows; design_effect by default.
    json
        Print the summary as JSON.
    """
    from heatbath.engine.seeds import resolve_seed
    from heatbath.output.pictures import require_picture, save_picture
    from heatbath.output.tables import require_table

    for path, require in (out, require_table), (plot, require_picture):
        if path:
            require(path)
            refuse_overwriting(path, network, reading.nodes, populations)
    if measure and (not plot or (measure == "coverage" and design.replicates == 0)):
        raise InputError("--measure needs --plot, and coverage needs some --replicates.")
    generating = targets != NO_TARGETS or assortativity is not None or draws is not None
    if generating + (attribute is not None) + (populations is not None) != 1:
        raise InputError(
            "Say what to survey in one way: by --shares or --like, by --attribute, or by --populations."
        )
    net = reading.read(network)
    with connected(scheduler) as executor:
        shared: dict[str, Any] = {"rng": resolve_seed(seed), "workers": workers, "executor": executor}
        options = design.keywords() | shared
        scenarios: dict[Any, Any] = {attribute: attribute}
        n_populations, notes = 1, list(net.notes)
        if populations:
            scenarios = {populations.stem: (saved := _read_draws(populations))}
            n_populations = len(saved) if isinstance(saved, hb.Draws) else saved.shape[1]
        elif generating:
            _rehearse(net, targets.keywords(), options)
            scenarios = _generate(
                net, assortativity, 32 if draws is None else draws, targets.keywords() | shared
            )
            n_populations = sum(map(len, scenarios.values()))
            notes += dict.fromkeys(note for made in scenarios.values() for note in made.notes)
        with working("Surveying", n_populations * design.surveys * len(options["size"])) as progress:
            study = hb.referral_study(net, scenarios, **options, progress=progress)
    if out:
        study.save(out)
    if plot:
        save_picture(study.plot(measure or "design_effect"), plot)
    _report(net, study, [*notes, *study.notes], [path for path in (out, plot) if path], as_json=json)


def _report(net: "Network", study: "Study", notes: list[str], saved: list[Path], *, as_json: bool) -> None:
    from heatbath.output.tables import records

    record = {"network": network_record(net), "label": study.label, "population": study.population}
    record |= {"seed": study.seed, "results": records(study.table), "notes": notes, "saved": saved}
    lines = network_lines(net) | {
        "Note": notes,
        "Truth": f"the share of {study.label!r} among {study.population}",
        "Seed": study.seed,
        "": [*study.summary().to_string().splitlines(), "± is the Monte Carlo standard error."],
        "Saved": saved or "nothing; --out and --plot name files",
    }
    report(record, lines, as_json=as_json)


def _rehearse(net: "Network", targets: dict[str, Any], options: dict[str, Any]) -> None:
    """Two surveys of a stand-in population reveal a bad option before the long work of generating."""
    labels = list(targets.get("shares", ()))
    stand_in = targets.get("like") or list(islice(cycle(labels), net.n_nodes))
    brief: dict[str, Any] = options | {"surveys": min(2, options["surveys"])}
    if stand_in:
        with working("Checking the options"):
            hb.referral_study(net, stand_in, **brief)


def _generate(net: "Network", grid: str | None, draws: int, options: dict[str, Any]) -> dict[Any, Any]:
    values = [None] if grid is None else [number("--assortativity", word) for word in grid.split(",")]
    with working("Generating", draws * len(values)) as progress:
        made = {
            value: hb.generate(net, draws, assortativity=value, **options, progress=progress)
            for value in values
        }
    return {"generated" if value is None else value: populations for value, populations in made.items()}


def _read_draws(path: Path) -> "Draws | pd.DataFrame":
    """A table without a record, such as one edited by hand, has a row per node with its id first."""
    import pandas as pd

    from heatbath.network.layout import Hints
    from heatbath.network.tables import Table
    from heatbath.storage.records import has_record

    if path.suffix.lower() in (".npz", ".parquet", ".graphml") or has_record(path):
        from heatbath.output.saving import load

        draws: Draws = load(path)
        return draws
    table = Table(path, Hints(header=True))
    ids, *names = table.columns
    return pd.DataFrame({name: table.values(name).array for name in names}, index=pd.Index(table.ids(ids)))
