"""``sample``: the one call that draws from any model."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from heatbath.arguments import finite_number, require_memory, whole_number
from heatbath.engine.parallel import Job, Progress, Result, resolve_workers, run_jobs
from heatbath.engine.seeds import Rng, resolve_seed
from heatbath.errors import InputError
from heatbath.sampling.draws import Draws


@dataclass(frozen=True)
class Request:
    """The checked arguments of ``sample``."""

    n_draws: int
    method: str
    seed: int
    workers: int
    progress: Progress | None
    epsilon: float | None = None

    def empty_values(self, n_nodes: int) -> NDArray[np.uint8]:
        """Room for the draws. Ask for it before any long work."""
        what = f"{self.n_draws:,} draws of {n_nodes:,} nodes"
        require_memory(
            self.n_draws * n_nodes, what, advice="Ask for fewer draws at a time, with different seeds."
        )
        return np.empty((self.n_draws, n_nodes), np.uint8)

    def run(self, jobs: Sequence[Job[Result]]) -> list[Result]:
        """Finish jobs that count their progress in draws."""
        return run_jobs(jobs, self.workers, self.progress)


def sample(
    model: object,
    draws: int = 1,
    *,
    method: str = "auto",
    epsilon: float | None = None,
    rng: Rng = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Draws:
    """Draw labelings from a model, with a guarantee.

    Parameters
    ----------
    draws
        How many. A longer run begins with the draws of a shorter one.
    method
        The sampler. ``"auto"`` chooses it from the model.
    epsilon
        The total variation that a certified draw may be from the model, 1e-6 by default. Giving it
        rules out diagnosed draws, which have no bound.
    rng
        A seed or NumPy generator. Without one, a seed is chosen and recorded in the result.
    workers
        Threads; every core by default. Their number never changes the draws.
    progress
        Called, from any thread, with the number of draws finished since the last call (maybe a fraction).

    Raises
    ------
    SamplingError
        If no guarantee can be given.
    """
    n_draws = whole_number("The number of draws", draws, least=1)
    if epsilon is not None and not 0 < finite_number("epsilon", epsilon) < 1:
        raise InputError(f"epsilon must be between 0 and 1, not {epsilon!r}.")
    request = Request(n_draws, method, resolve_seed(rng), resolve_workers(workers), progress, epsilon)
    return draw_from(model, request)


@functools.singledispatch
def draw_from(model: object, request: Request) -> Draws:
    """Each kind of model registers its own way to be sampled."""
    raise InputError(
        f"sample needs a model, such as heatbath.ising(network, coupling=0.1), not {type(model).__name__}."
    )
