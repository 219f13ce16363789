"""``generate``: populations with the shares, homophily and degree ratios that were asked for."""

import math
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatbath.arguments import finite_number, require_memory, whole_number
from heatbath.engine.lanes import WIDTH
from heatbath.engine.parallel import Progress, resolve_workers, run_jobs
from heatbath.engine.seeds import Rng, resolve_seed
from heatbath.errors import InputError, SamplingError
from heatbath.network.homophily import Attribute, as_network, mixing_shares, read_attribute
from heatbath.network.network import Network
from heatbath.network.phrases import counted, listed
from heatbath.populations.annealing import Annealer, Outcomes, Tolerances, smallest_steps
from heatbath.populations.targets import ByLabel, Targets, make_targets
from heatbath.sampling.draws import Draws, Guarantee

DEFAULT_TOLERANCE = 0.01
DEFAULT_DEGREE_TOLERANCE = 0.02

# A target is out of reach if no chain hits it in this many proposals (but from 2 to 8 blocks of chains).
_FIRST_PROPOSALS = 3 * 10**7
# Once some chain has, only so many misses in a row end the search.
_MOST_MISSES = 128 * WIDTH
# The tolerances must not depend on the user's seed, so the trials that choose them have their own.
_PILOT_SEED = 0
_BLOCKS_PER_WORKER = 32


@dataclass(frozen=True, eq=False, repr=False)
class Populations(Draws):
    """Draws that were each checked against the targets. Nodes left without a label have the label ``None``.

    Attributes
    ----------
    targets
        A row per statistic, with the ``requested`` value and its ``tolerance``, both in its own units.
    achieved
        A row per draw: the same statistics, and the number of ``attempts`` that it took. With ``like``, also
        ``agreement``, the share of nodes with their observed label, and ``mixing_distance``, the total
        variation between the draw's mixing matrix and the observed one.
    counts
        The number of nodes with each label, which is the same in every draw.
    notes
        What was widened, left out or not used.
    """

    targets: pd.DataFrame
    achieved: pd.DataFrame
    counts: "pd.Series[int]"
    notes: tuple[str, ...]

    def summary(self) -> pd.DataFrame:
        """What was requested, beside the range of what was achieved."""
        spread = self.achieved.agg(["min", "mean", "max"]).T
        return self.targets.reindex(spread.index).join(spread)

    def save(self, path: str | os.PathLike[str]) -> None:
        """As for any draws, with the empty string for a missing label."""
        missing = self.labels[-1] is None
        Draws.save(replace(self, labels=np.append(self.labels[:-1], [""])) if missing else self, path)

    def __repr__(self) -> str:
        table = self.summary().to_string(max_rows=24, na_rep="", float_format="{:.4f}".format)
        return "\n".join([super().__repr__(), *self.notes, table])


def generate(
    network: object,
    draws: int = 1,
    *,
    shares: ByLabel | None = None,
    assortativity: float | None = None,
    edge_share: float | None = None,
    numeric: bool = False,
    degree_ratios: ByLabel | None = None,
    like: object = None,
    fixed: object = None,
    tolerance: float | None = None,
    degree_tolerance: float | None = None,
    sweeps: int = 2000,
    rng: Rng = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Populations:
    """Label the nodes at random, subject to the labels' shares, homophily and mean degrees.

    Parameters
    ----------
    shares
        Each label's share of the nodes. They sum to 1, and are met up to rounding.
    assortativity, edge_share
        The homophily, as one of these two. The edge share is that of edges whose ends agree.
    numeric
        Set the numeric assortativity. Labels that are not numbers count in the order of ``shares``.
    degree_ratios
        A label's mean degree over that of all nodes. It is 1 by default, and the labels that are not named
        make up for those that are.
    like
        An observed attribute, as for `homophily`, that supplies the shares and any target that is not given.
    fixed
        Known labels, as a mapping by id or an attribute with gaps. They count towards the shares.
    tolerance, degree_tolerance
        How far the homophily may be off (0.01), and each degree ratio relative to its target (0.02).
        The defaults are widened where a small network cannot meet them, but given values never are.
    sweeps
        The length of each draw's chain, in proposed swaps per node.
    rng, workers, progress
        As for `sample`.

    Raises
    ------
    SamplingError
        If the targets are out of reach. ``details["closest"]`` holds the nearest statistics reached.
    """
    network, n_draws = as_network(network), whole_number("The number of draws", draws, least=1)
    seed, workers, sweeps = (
        resolve_seed(rng),
        resolve_workers(workers),
        whole_number("sweeps", sweeps, least=4),
    )
    observed = None if like is None else read_attribute(network, like)
    targets = make_targets(
        network,
        observed,
        shares=shares,
        assortativity=assortativity,
        edge_share=edge_share,
        numeric=numeric,
        degree_ratios=degree_ratios,
        fixed=fixed,
    )
    require_memory(
        (n_draws + 16 * WIDTH * workers) * (network.n_nodes + 24 * len(targets.labels)),
        f"{n_draws:,} draws of {network.n_nodes:,} nodes",
        advice="Ask for fewer draws at a time, with different seeds.",
    )
    candidates = list(_candidate_tolerances(targets, tolerance, degree_tolerance))
    annealer = _first_reachable(targets, candidates, sweeps, workers)
    search = _Search(annealer, n_draws, known_reachable=len(candidates) > 1)
    search.run(seed, workers, progress)
    notes = (*_widening_notes(targets, candidates[0], annealer.tolerances), *_input_notes(network, targets))
    return _populations(search, network, observed, seed, notes)


def _candidate_tolerances(
    targets: Targets, homophily: float | None, degrees: float | None
) -> Iterator[Tolerances]:
    """The strict tolerances, and then those widened to what a single edge changes."""
    steps, ones = smallest_steps(targets), np.ones(len(targets.labels))
    for name, given in ("tolerance", homophily), ("degree_tolerance", degrees):
        if given is not None and not 0 < finite_number(name, given) <= 0.5:
            raise InputError(f"{name} must be above 0 and at most 0.5, not {given!r}.")
    for_homophily = [homophily or DEFAULT_TOLERANCE]
    for_degrees = [ones * (degrees or DEFAULT_DEGREE_TOLERANCE)]
    if homophily is None and steps.homophily > DEFAULT_TOLERANCE:
        for_homophily.append(steps.homophily)
    if degrees is None and (2 * steps.degrees > DEFAULT_DEGREE_TOLERANCE).any():
        for_degrees.append(np.maximum(for_degrees[0], 2 * steps.degrees))
    return (Tolerances(first, second) for first in for_homophily for second in for_degrees)


def _first_reachable(targets: Targets, candidates: list[Tolerances], sweeps: int, workers: int) -> Annealer:
    if len(candidates) == 1:
        return Annealer(targets, candidates[0], sweeps)
    for tolerances in candidates[:-1]:
        try:
            return _Search(Annealer(targets, tolerances, sweeps), 1).run(_PILOT_SEED, workers)
        except SamplingError:
            continue
    return _Search(Annealer(targets, candidates[-1], sweeps), 1).run(_PILOT_SEED, workers)


class _Search:
    """Chains are numbered, and the draws are those that end on target, in that order.

    So a miss costs one chain rather than a block, and how many blocks run at once changes nothing.
    """

    def __init__(self, annealer: Annealer, n_draws: int, *, known_reachable: bool = False) -> None:
        self.annealer, targets = annealer, annealer.targets
        self.labelings = np.full((n_draws, len(targets.known)), len(targets.labels), np.uint8)
        self.values, self.totals = np.empty(n_draws), np.empty((n_draws, len(targets.labels)))
        self.chains = np.empty(n_draws, np.int64)
        self._n_found = self._n_blocks = 0
        first_blocks = min(8, max(2, _FIRST_PROPOSALS // (annealer.sweeps * targets.network.n_nodes)))
        self._patience = _MOST_MISSES if known_reachable else first_blocks * WIDTH
        self._closest: Outcomes | None = None

    def run(self, seed: int, workers: int, progress: Progress | None = None) -> Annealer:
        n_draws, told = len(self.chains), 0.0
        while self._n_found < n_draws:
            per_block = max(1, self._n_found) / self._n_blocks if self._n_blocks else WIDTH
            most = workers * (_BLOCKS_PER_WORKER if self._n_found else 1)
            count = min(most, math.ceil((n_draws - self._n_found) / per_block))
            expected = max(0, min(n_draws, self._n_found + count * per_block) - told)
            jobs = [self.annealer.run_block(seed, self._n_blocks + at) for at in range(count)]
            for outcomes in run_jobs(jobs, workers, _scaled(progress, expected / (count * WIDTH))):
                if self._n_found < n_draws:
                    self._take(outcomes)
            told += expected
        if progress and told < n_draws:
            progress(n_draws - told)
        return self.annealer

    def _take(self, outcomes: Outcomes) -> None:
        lanes = np.flatnonzero(outcomes.misses <= 1)[: len(self.chains) - self._n_found]
        rows = slice(self._n_found, self._n_found + len(lanes))
        self.labelings[rows, self.annealer.targets.known] = outcomes.labelings[lanes]
        self.values[rows], self.totals[rows] = outcomes.values[lanes], outcomes.totals[lanes]
        self.chains[rows] = self._n_blocks * WIDTH + lanes
        self._n_found, self._n_blocks = rows.stop, self._n_blocks + 1
        if len(lanes):
            self._patience, self._closest = self._n_blocks * WIDTH + _MOST_MISSES, None
            return
        if self._closest is None or outcomes.misses.min() < self._closest.misses.min():
            self._closest = outcomes
        if self._n_blocks * WIDTH >= self._patience:
            raise self._out_of_reach(self._closest)

    def _out_of_reach(self, outcomes: Outcomes) -> SamplingError:
        wanted, lane = _targets_table(self.annealer), [int(outcomes.misses.argmin())]
        closest = _statistics_table(self.annealer.targets, outcomes.values[lane], outcomes.totals[lane]).iloc[
            0
        ]
        off = ~((closest - wanted["requested"]).abs() <= wanted["tolerance"])
        misses = [
            f"{name} {closest[name]:.4f} (asked for {requested:.4f} within {tolerance:.2g})"
            for name, requested, tolerance in wanted[off].itertuples()
        ]
        n_chains = _MOST_MISSES if self._n_found else self._n_blocks * WIDTH
        return SamplingError(
            f"None of {n_chains:,} chains met the targets. The closest had {', '.join(misses[:4])}"
            f"{' and further misses' if len(misses) > 4 else ''}. This network may not allow them: ask for "
            "values nearer to those or for a wider tolerance, or try more sweeps.",
            closest=closest.to_dict(),
            requested=wanted["requested"].to_dict(),
        )


def _scaled(progress: Progress | None, factor: float) -> Progress | None:
    return None if progress is None else lambda amount: progress(amount * factor)


def _statistics_table(targets: Targets, values: NDArray[Any], totals: NDArray[Any]) -> pd.DataFrame:
    ratios = totals / targets.counts * (targets.network.n_nodes / (2 * targets.network.n_edges))
    names = [targets.measure, *(f"degree_ratio[{label}]" for label in targets.labels)]
    return pd.DataFrame(np.column_stack([values, ratios]), columns=names)


def _targets_table(annealer: Annealer) -> pd.DataFrame:
    targets, tolerances = annealer.targets, annealer.tolerances
    totals = np.array([targets.totals, np.maximum(targets.totals, 1) * tolerances.degrees])
    table = _statistics_table(targets, np.array([targets.value, tolerances.homophily]), totals)
    return table.set_axis(["requested", "tolerance"]).T


def _widening_notes(targets: Targets, strict: Tolerances, used: Tolerances) -> Iterator[str]:
    if used.homophily > strict.homophily:
        yield (
            f"The tolerance in {targets.measure} was widened from {strict.homophily:g} to "
            f"{used.homophily:.3f}, which is what one edge changes, since no trial chain met the first."
        )
    if (wider := used.degrees > strict.degrees).any():
        yield (
            f"The tolerance in the degree ratio of {listed(targets.labels[wider])} was widened from "
            f"{strict.degrees[0]:.0%} to as much as {used.degrees.max():.1%}, which is what two edge ends "
            "change, since no trial chain met the first."
        )


def _input_notes(network: Network, targets: Targets) -> Iterator[str]:
    if n_missing := network.n_nodes - targets.network.n_nodes:
        yield f"Left {counted(n_missing, 'node')} unlabelled, as observed. Their edges count in no target."
    if network.weights is not None:
        yield "The edge weights were not used: every edge counts once."


def _populations(
    search: _Search, network: Network, observed: Attribute | None, seed: int, notes: tuple[str, ...]
) -> Populations:
    annealer, targets = search.annealer, search.annealer.targets
    achieved = _statistics_table(targets, search.values, search.totals).rename_axis("draw")
    achieved["attempts"] = np.diff(search.chains, prepend=-1)
    if observed is not None:
        achieved[["agreement", "mixing_distance"]] = _likeness(search.labelings, observed, targets)
    wanted, n_chains = _targets_table(annealer), int(search.chains[-1]) + 1
    statement = (
        f"each draw ends its own chain of {annealer.sweeps:,} sweeps from a random start, and was found to "
        f"have {targets.measure.replace('_', ' ')} within {annealer.tolerances.homophily:.2g} of "
        f"{targets.value:.4g} and degree ratios within {annealer.tolerances.degrees.max():.1%} of their "
        f"targets. {n_chains - len(achieved):,} of {counted(n_chains, 'chain')} missed and were discarded."
    )
    details: dict[Any, Any] = {"sweeps": annealer.sweeps, "chains": n_chains, **wanted.to_dict()}
    labels = (
        targets.labels.to_numpy() if targets.known.all() else np.append(targets.labels.astype(object), [None])
    )
    guarantee = Guarantee("matched", "swaps", statement, details=details)
    counts = pd.Series(targets.counts, index=targets.labels, name="count")
    return Populations(
        search.labelings, labels, network.ids, guarantee, seed, wanted, achieved, counts, notes
    )


def _likeness(
    labelings: NDArray[np.uint8], observed: Attribute, targets: Targets
) -> list[tuple[float, float]]:
    codes, edges, n_labels = observed.codes[targets.known], targets.network.edges, len(targets.labels)
    mixing = mixing_shares(edges, codes, n_labels)
    return [
        (np.mean(draw == codes), np.abs(mixing_shares(edges, draw, n_labels) - mixing).sum() / 2)
        for draw in (row[targets.known] for row in labelings)
    ]
