"""``fit``: from a formula to an estimate that can be trusted, or to the reason that there is none."""

from collections.abc import Hashable, Iterable

from heatbath.arguments import finite_number, one_of, whole_number
from heatbath.engine.parallel import resolve_workers
from heatbath.engine.seeds import Rng, resolve_seed
from heatbath.errors import InputError
from heatbath.inference.formula import read_formula
from heatbath.inference.problem import Problem
from heatbath.inference.result import Fit
from heatbath.network.homophily import building_notes
from heatbath.network.network import as_network

_BOOTSTRAP = 500


def fit(
    network: object,
    formula: str,
    *,
    method: str = "auto",
    fixed: Iterable[Hashable] | None = None,
    replicates: int | None = None,
    effort: float = 1,
    rng: Rng = None,
    workers: int | None = None,
) -> Fit:
    """Fit P(y) proportional to exp(theta . z(y)) to an attribute of a network's nodes.

    Parameters
    ----------
    formula
        Such as ``"smoke ~ alcohol + activity() + contagion()"``, over the network's attributes. It is
        evaluated as Python. Missing outcomes are integrated over.
    method
        ``"auto"`` is maximum likelihood: ``"exact"`` where the treewidth is low, or else ``"monte-carlo"``.
        ``"pseudo"`` maximises the pseudo-likelihood, with standard errors from a parametric bootstrap.
    fixed
        The ids of nodes whose outcomes are conditioned on.
    replicates
        The size of the bootstrap, 500 by default.
    effort
        Multiplies the work that Monte Carlo may do before it gives up.
    rng
        A seed or NumPy generator. Without one, a seed is chosen and recorded in the result.
    workers
        Threads; every core by default. Their number never changes the fit.

    Raises
    ------
    InputError
        If the data have no finite, unique estimate.
    SamplingError
        If the model is degenerate or will not mix, or the estimate does not settle.
    """
    one_of("method", method, ("auto", "exact", "monte-carlo", "pseudo"))
    if replicates is not None and method != "pseudo":
        raise InputError(f"The method {method!r} cannot use replicates, which is for 'pseudo'.")
    if effort != 1 and method == "exact":
        raise InputError("The method 'exact' cannot use effort, which is for Monte Carlo.")
    replicates = _BOOTSTRAP if replicates is None else whole_number("replicates", replicates, least=50)
    settings = resolve_seed(rng), resolve_workers(workers), finite_number("effort", effort, least=1)
    terms, outcome = read_formula(as_network(network), formula, fixed)
    problem = Problem(terms, outcome, *settings)
    estimate = (
        problem.by_pseudo_likelihood(replicates) if method == "pseudo" else problem.by_likelihood(method)
    )
    result = Fit(formula, terms, outcome, estimate, problem.seed, problem.workers)
    result.notes += building_notes(network, terms.network)
    return result
