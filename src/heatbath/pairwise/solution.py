"""``solve``: the exact partition function and marginals of a narrow model."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from heatbath.engine.jit import kernel
from heatbath.engine.parallel import interruptibly
from heatbath.errors import InputError
from heatbath.pairwise.elimination import (
    MOST_ENTRIES,
    Buckets,
    Plan,
    eliminate,
    plan_elimination,
    project,
    table_of,
)
from heatbath.pairwise.model import PairwiseMRF


@dataclass(frozen=True, eq=False, repr=False)
class Solution:
    """
    Attributes
    ----------
    log_z
        The natural logarithm of the sum of exp(-beta E) over all labelings that respect the fixed nodes.
    marginals
        Shape (nodes, labels): the probability of each label, with the nodes in the order of ``ids``.
    width
        The most nodes that one node depended on when it was eliminated. It is 1 for a tree.
    """

    log_z: float
    marginals: NDArray[np.float64]
    labels: NDArray[Any]
    ids: "pd.Index[Any]"
    width: int

    def to_frame(self) -> pd.DataFrame:
        """The marginals, with a row per node and a column per label."""
        return pd.DataFrame(self.marginals, index=self.ids, columns=self.labels)

    def __repr__(self) -> str:
        return (
            f"Solution: log Z = {self.log_z:.12g}, marginals of {len(self.ids):,} nodes, width {self.width}"
        )


def solve(model: PairwiseMRF) -> Solution:
    """Compute log Z and every node's marginal law exactly, by variable elimination.

    Raises
    ------
    InputError
        If the tables would have more than 2 ** 27 entries, which is known before any is made.
    """
    if not isinstance(model, PairwiseMRF):
        raise InputError(
            f"solve needs a pairwise field, such as heatbath.ising(...), not {type(model).__name__}."
        )
    if not (plan := plan_elimination(model)):
        raise InputError(
            f"The model is too wide to solve exactly: with {model.n_labels} labels, no order of elimination "
            f"was found that needs at most {MOST_ENTRIES:,} table entries. Estimate the marginals from the "
            "draws of heatbath.sample, or fix some hubs."
        )
    _, log_z, marginals = joint_tables(model, plan)
    return Solution(log_z, marginals, model.labels, model.network.ids, plan.width)


def joint_tables(model: PairwiseMRF, plan: Plan) -> tuple[NDArray[np.float64], float, NDArray[np.float64]]:
    """The tables, as the joint law of each node and its separator, with log Z and the marginals."""
    tables, log_z = eliminate(model, plan)
    marginals, nodes = np.zeros((model.n_nodes, model.n_labels)), plan.part.nodes[plan.order]
    marginals[np.arange(model.n_nodes), plan.part.held] = 1
    space = plan.work_space()
    for first, last in reversed(plan.slices):
        interruptibly(partial(_make_joint, plan.buckets, tables, *space, nodes, marginals, first, last))
    return tables, log_z, marginals


@kernel
def _make_joint(
    buckets: Buckets, tables: Any, rows: Any, law: Any, nodes: Any, marginals: Any, first: int, last: int
) -> None:
    """Multiply each table by the law of its separator, read from its target, which is joint already."""
    n_labels = buckets.n_labels
    for table in range(last - 1, first - 1, -1):
        start, size = table_of(buckets, table)
        law[: size // n_labels] = total = 1.0
        if buckets.targets[table] >= 0:
            law[: size // n_labels] = total = 0.0
            target_start, target_size = project(buckets, table, rows)
            for entry in range(target_size):
                law[rows[entry]] += tables[target_start + entry]
                total += tables[target_start + entry]
        marginals[nodes[table]] = 0
        for row in range(size // n_labels):
            for label in range(n_labels):
                entry = start + row * n_labels + label
                # The total is 1 but for rounding, which would add up along a path.
                tables[entry] *= law[row] / total
                marginals[nodes[table], label] += tables[entry]
