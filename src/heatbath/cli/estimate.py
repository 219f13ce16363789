"""``heatbath estimate``."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import heatbath as hb
from heatbath.cli.terminal import report, working


def estimate(
    table: Path,
    trait: str = "trait",
    *,
    label: str | None = None,
    degree: str = "degree",
    recruiter: str = "recruiter",
    id_column: str = "id",
    missing: list[str] | None = None,
    fill_degree: float | None = None,
    include_seeds: Annotated[bool, Parameter(negative="--no-include-seeds")] = True,
    population_size: int | None = None,
    bootstrap: Literal["auto", "tree", "salganik"] = "auto",
    replicates: int = 1000,
    level: float = 0.95,
    seed: int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    comments: Annotated[bool | None, Parameter(negative="--no-comments")] = None,
    json: bool = False,
) -> None:
    """Estimate a trait's share of a population from a chain-referral survey.

    Parameters
    ----------
    table
        A text, Excel or Parquet table with a header and a row per respondent.
    trait
        The column of answers.
    label
        The answer whose share is wanted. With 0 and 1, or no and yes, it is the second.
    degree
        The column of reported degrees.
    recruiter
        The column of recruiters' ids, which for a seed is empty or a mark such as seed or 0.
    id_column
        The column of respondents' ids.
    missing
        A code for a missing answer. May be repeated.
    fill_degree
        The degree to assume where it is missing or 0.
    include_seeds
        Whether the seeds' own answers count.
    population_size
        Needed for the successive-sampling estimate.
    bootstrap
        auto is the tree bootstrap, unless the survey is one unbranched chain.
    replicates
        The number of bootstrap replicates.
    level
        The intervals' level.
    seed
        The bootstrap's random seed. Without one, a seed is chosen and printed.
    separator
        The file's separator, if it cannot be worked out.
    decimal
        The decimal mark.
    comments
        Whether lines that start with # or % are comments.
    json
        Print the summary as JSON.
    """
    from heatbath.output.tables import records

    with working("Estimating"):
        result = hb.referral_estimate(
            table,
            trait,
            label=label,
            degree=degree,
            recruiter=recruiter,
            id_column=id_column,
            missing=missing,
            fill_degree=fill_degree,
            include_seeds=include_seeds,
            population_size=population_size,
            bootstrap=bootstrap,
            replicates=replicates,
            level=level,
            rng=seed,
            separator=separator,
            decimal=decimal,
            comments=comments,
        )
    record = vars(result) | {"estimates": dict(zip(result, records(result.table), strict=True))}
    del record["table"]
    how = f"{level * 100:g}%, {result.bootstrap} bootstrap, {replicates:,} replicates, seed {result.seed}"
    lines = {
        "Survey": f"{result.n_respondents:,} respondents, of whom {result.n_seeds:,} are seeds",
        "Trait": f"{trait} is {result.label}",
        "": result.table.to_string(float_format="{:.4f}".format, index_names=False).splitlines(),
        "Intervals": how if replicates else None,
        "Note": result.notes,
    }
    report(record, lines, as_json=json)
