"""The options that design a simulated survey."""

from dataclasses import asdict, dataclass
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from heatbath.errors import InputError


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
        auto is the tree bootstrap, unless a survey hardly branches.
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
