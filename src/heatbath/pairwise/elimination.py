"""Variable elimination (Dechter, "Bucket elimination", 1999).

Each free node, in turn, has a table over its own label and those of its separator. The table starts as
beta times the energy of the node and of its edges to the separator. Summing the node out leaves a
message over the separator, which is added to a later table, and turns the node's own table into its law
given the separator. An entry's index has a digit for each node, with the table's own node lowest.
"""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from heatbath.arguments import require_memory
from heatbath.engine.jit import inline, kernel
from heatbath.engine.parallel import interruptibly
from heatbath.engine.portable import exp, log
from heatbath.errors import InputError
from heatbath.pairwise.conditioning import FreePart, free_part
from heatbath.pairwise.model import PairwiseMRF
from heatbath.pairwise.ordering import best_elimination

# 1 GiB of tables.
MOST_ENTRIES = 2**27
_SLICE_ENTRIES = 2**22
_MOST_ROUNDING = 1e-3


class Buckets(NamedTuple):
    """The tables' shapes, in the order of elimination.

    Table k lies from ``offsets[k]`` to ``offsets[k + 1]``. Its separator lies from ``starts[k]`` to
    ``starts[k + 1]`` in ``members`` and ``weights``. Its message goes to table ``targets[k]``, or nowhere
    if that is negative, and concerns the digits there whose bits are set in ``masks[k]``.
    """

    n_labels: int
    offsets: NDArray[np.int64]
    starts: NDArray[np.int32]
    members: NDArray[np.int32]
    weights: NDArray[np.float64]
    targets: NDArray[np.int64]
    masks: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Plan:
    """
    Attributes
    ----------
    order
        The free nodes, as positions in ``part.nodes``, in the order of elimination.
    entries, width
        The total size of the tables, and the number of nodes in the largest separator.
    rounding
        A bound, per node, on the total variation that floating point adds.
    """

    part: FreePart
    order: NDArray[np.int32]
    buckets: Buckets
    entries: int
    width: int
    rounding: float

    @cached_property
    def slices(self) -> list[tuple[int, int]]:
        """Runs of tables between which to return to Python."""
        sizes = np.diff(self.buckets.offsets)
        work = np.cumsum(sizes + sizes[self.buckets.targets] * (self.buckets.targets >= 0))
        cuts = np.flatnonzero(np.diff(work // _SLICE_ENTRIES, prepend=-1))
        return list(itertools.pairwise([*cuts.tolist(), len(sizes)]))

    def work_space(self) -> tuple[NDArray[np.uint32], NDArray[np.float64]]:
        """Room for an index to each entry of any table, and for any message."""
        n_rows = self.buckets.n_labels**self.width
        return np.empty(n_rows * self.buckets.n_labels, np.uint32), np.empty(n_rows)


def plan_elimination(model: PairwiseMRF, most_entries: int = MOST_ENTRIES) -> Plan | None:
    """None if no order was found whose tables have at most ``most_entries`` in all."""
    part, n_labels = free_part(model), model.n_labels
    if not (found := best_elimination(part.adjacency, n_labels, min(most_entries, MOST_ENTRIES))):
        return None
    order, separators, entries = found
    widths = np.diff(separators.indptr).astype(np.int64)
    buckets = Buckets(
        n_labels,
        np.r_[0, np.cumsum(n_labels ** (widths + 1))],
        separators.indptr.astype(np.int32),
        separators.indices.astype(np.int32),
        separators.data,
        np.full(len(order), -1),
        np.zeros(len(order), np.int64),
    )
    _route_messages(buckets)
    # Messages over one separator are summed on the way, so that a large table need not take each apart.
    keys = buckets.targets << 32 | buckets.masks
    by_key = np.argsort(keys, kind="stable")
    alike = np.flatnonzero((np.diff(keys[by_key]) == 0) & (widths[by_key[1:]] > 0))
    senders = by_key[alike]
    buckets.targets[senders], buckets.masks[senders] = by_key[alike + 1], (2 << widths[senders]) - 2

    width = int(widths.max(initial=0))
    strength = float(abs(model.network.adjacency).sum(axis=1).max())
    reach = model.beta * float(np.abs(model.interaction).max()) * strength
    return Plan(part, order, buckets, entries, width, ((width + 2) ** 2 * reach + 8 * n_labels) * 2.0**-52)


@kernel
def _route_messages(buckets: Buckets) -> None:
    """The first node of a separator to be eliminated has all the others in its own separator."""
    starts, members = buckets.starts, buckets.members
    for table in range(len(buckets.targets)):
        if starts[table] < starts[table + 1]:
            target = buckets.targets[table] = members[starts[table]]
            at, mask = starts[target], 1
            for member in range(starts[table] + 1, starts[table + 1]):
                while members[at] != members[member]:
                    at += 1
                mask |= 2 << (at - starts[target])
            buckets.masks[table] = mask


def eliminate(model: PairwiseMRF, plan: Plan) -> tuple[NDArray[np.float64], float]:
    """The tables, as each node's law given its separator, and the logarithm of the partition function."""
    if not plan.rounding <= _MOST_ROUNDING:
        raise InputError(
            "Beta times a node's interaction energy is too large for floating point to compare labelings. "
            "Lower beta or the coupling."
        )
    n_bytes = 8 * (plan.entries + model.n_labels ** (plan.width + 1))
    require_memory(n_bytes, "The tables of variable elimination", advice="Fix some nodes, or free memory.")
    energy = plan.part.node_energy
    least = energy.min(axis=1, keepdims=True)
    with np.errstate(over="ignore"):  # such an energy forbids its label either way
        terms = np.multiply(energy - least, model.beta, out=energy.copy(), where=np.isfinite(energy))
    tables, removed = np.empty(plan.entries), np.empty(len(plan.order))
    interaction = model.beta * model.interaction
    for first, last in plan.slices:
        interruptibly(partial(_fill, plan.buckets, tables, plan.order, terms, interaction, first, last))
    space = plan.work_space()
    for first, last in plan.slices:
        interruptibly(partial(_sum_out, plan.buckets, tables, *space, removed, first, last))
    constant = plan.part.constant + np.broadcast_to(least, (len(plan.order), 1)).sum()
    return tables, -float(model.beta * constant + removed.sum())


@inline
def table_of(buckets: Buckets, table: int) -> tuple[int, int]:
    """Where it starts, and its size."""
    return buckets.offsets[table], buckets.offsets[table + 1] - buckets.offsets[table]


@kernel
def _fill(
    buckets: Buckets, tables: Any, order: Any, terms: Any, interaction: Any, first: int, last: int
) -> None:
    n_labels = buckets.n_labels
    for table in range(first, last):
        start, size = buckets.offsets[table], n_labels
        for label in range(n_labels):
            tables[start + label] = terms[min(order[table], len(terms) - 1), label]
        for member in range(buckets.starts[table], buckets.starts[table + 1]):
            for other in range(n_labels - 1, -1, -1):  # the part for label 0 is read until the end
                for row in range(start, start + size, n_labels):
                    for label in range(n_labels):
                        pair = buckets.weights[member] * interaction[other, label]
                        tables[other * size + row + label] = tables[row + label] + pair
            size *= n_labels


@inline
def project(buckets: Buckets, table: int, rows: Any) -> tuple[int, int]:
    """For each entry of the table's target, the row of the table that agrees with it. Returns the target."""
    start, size = table_of(buckets, buckets.targets[table])
    rows[0], filled, stride, mask = 0, 1, 1, buckets.masks[table]
    while filled < size:
        step = stride * (mask & 1)
        for entry in range(filled, filled * buckets.n_labels):
            rows[entry] = rows[entry - filled] + step
        filled, stride, mask = filled * buckets.n_labels, max(stride, step * buckets.n_labels), mask >> 1
    return start, size


@kernel
def _sum_out(
    buckets: Buckets, tables: Any, rows: Any, message: Any, removed: Any, first: int, last: int
) -> None:
    """A message's least entry is moved to ``removed``, so that no table grows with the network."""
    n_labels = buckets.n_labels
    for table in range(first, last):
        (start, size), least = table_of(buckets, table), math.inf
        for row in range(size // n_labels):
            message[row] = _normalise(tables, start + row * n_labels, n_labels)
            least = min(least, message[row])
        removed[table] = least
        if buckets.targets[table] >= 0:
            start, size = project(buckets, table, rows)
            for entry in range(size):
                tables[start + entry] += message[rows[entry]] - least


@inline
def _normalise(tables: Any, start: int, n_labels: int) -> float:
    """Turn a row's energies into probabilities, and return its free energy."""
    entries, least, total = range(start, start + n_labels), math.inf, 0.0
    for entry in entries:
        least = min(least, tables[entry])
    for entry in entries:
        tables[entry] = exp(least - tables[entry])
        total += tables[entry]
    for entry in entries:
        tables[entry] /= total
    return least - log(total)
