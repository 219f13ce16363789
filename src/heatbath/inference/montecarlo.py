"""Monte Carlo maximum likelihood (Geyer and Thompson 1992).

Newton steps, within a trust region, bring the simulated statistics near the observed ones. From there
the likelihood is estimated by reweighting the sample, and maximised. A sample knows nothing of a well
that opens nearby, so fresh chains at the maximum itself must then agree, and find the same maximum.

With missing outcomes a second sample fills them in (Gelfand and Carlin 1993), and the information is
the difference of the two covariances (Louis 1982).
"""

from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp, softmax

from heatbath.errors import SamplingError
from heatbath.inference.degeneracy import ADVICE
from heatbath.inference.newton import Local, NoMaximum, maximize
from heatbath.inference.simulation import LEAST_RECORDS, Sample, Simulator, Unmixed, whitened
from heatbath.inference.terms import Floats

# As shares of a standard error: the Monte Carlo error of an estimate, and of that standard error.
_MOST_ERROR = 0.05
# In standard errors: where reweighting is tried, a first guess is given up, and steps are too short.
_NEAR, _FAR, _LEAST_REACH = 1.5, 20, 0.1
_LEAST_EFFECTIVE_SHARE = 0.4
_MOST_ROUNDS, _MOST_RECORDS = 60, 2**11
# In vector operations: about half a minute of one core. A few failures are allowed whatever they cost.
_BUDGET, _ALWAYS_FAILURES = 2**35, 3


class Converged(NamedTuple):
    theta: Floats
    covariance: Floats
    error: Floats
    sample: Sample

    def confirms(self, other: "Converged") -> bool:
        return bool((np.abs(self.theta - other.theta) <= 4 * np.hypot(self.error, other.error)).all())


class _Point:
    """What the samples at ``theta`` show of the likelihood."""

    def __init__(self, simulate: Simulator, theta: Floats, records: int) -> None:
        self.theta, (self.free, self.given) = theta, simulate(theta, records)
        self.basis, self.gradient = whitened(simulate.terms, self.free), self.given.mean - self.free.mean
        # The share of the information that is observed, which noise could make negative.
        shares, axes = np.linalg.eigh(np.eye(len(theta)) - self.basis.T @ self.given.covariance @ self.basis)
        axes = self.basis @ axes
        self.step = axes @ (self.gradient @ axes / np.maximum(shares, 0.05))
        self.distance = float(np.sqrt(self.gradient @ self.step))
        # Noise alone puts a point further off the more terms there are.
        self.is_near = self.distance < _NEAR + np.sqrt(len(theta) / records)

    def improves_on(self, other: "_Point") -> bool:
        """By the trapezium rule for the change in log-likelihood."""
        gain = (self.gradient + other.gradient) @ (self.theta - other.theta) / 2
        return bool(gain > 0 or self.is_near or self.distance < other.distance / 2)

    def towards_maximum(self, reach: float) -> Floats:
        return np.asarray(self.theta + self.step * (reach / self.distance if reach < self.distance else 1))

    def reweighted(self, shift: Floats) -> Local:
        """The log-likelihood at ``theta + shift``, up to a constant."""
        (log_z, mean, covariance), (given_log_z, given_mean, given_covariance) = (
            _moments(sample.flat - self.given.mean, shift) for sample in (self.free, self.given)
        )
        return Local(given_log_z - log_z, given_mean - mean, lambda: covariance - given_covariance)

    def estimate(self) -> Converged | None:
        """None if the sample does not reach as far as the maximum, or leaves too much noise in it."""
        try:
            shift, _, covariance = maximize(self.reweighted, np.zeros(len(self.theta)), self.basis)
        except NoMaximum:
            return None
        variances = np.diag(covariance)
        of_estimates, of_variances = np.zeros((2, len(shift)))
        for sample in (self.free, self.given):
            weights = len(sample.flat) * softmax(sample.flat @ shift)[:, None]
            if 1 / np.mean(weights**2) < _LEAST_EFFECTIVE_SHARE:
                return None
            influence = (sample.flat - np.mean(weights * sample.flat, axis=0)) @ covariance
            squares = influence**2 - np.mean(weights * influence**2, axis=0)
            of_estimates += sample.error(weights * influence) ** 2
            of_variances += sample.error(weights * squares) ** 2
        if not np.sqrt([of_estimates / variances, of_variances / (2 * variances) ** 2]).max() <= _MOST_ERROR:
            return None
        return Converged(self.theta + shift, covariance, np.sqrt(of_estimates), self.free)


def _moments(statistics: Floats, shift: Floats) -> tuple[float, Floats, Floats]:
    logs = statistics @ shift
    log_z = float(logsumexp(logs))
    weights = np.exp(logs - log_z)
    mean = weights @ statistics
    return log_z, mean, (statistics - mean).T * weights @ (statistics - mean)


def fit_monte_carlo(simulate: Simulator, guess: Floats | None, independent: Floats) -> Converged:
    """Start at ``guess``. If that is far off, walk from the ``independent`` fit, where chains always mix."""
    theta, records = independent if guess is None else guess, LEAST_RECORDS
    best: _Point | None = None
    found: Converged | None = None
    reach, faults = np.inf, []
    for _ in range(_MOST_ROUNDS):
        proposed, found, point = found, None, None
        try:
            point = _Point(simulate, theta, records)
        except Unmixed as fault:
            faults.append(f"At {_couplings(simulate, theta)}, {fault}.")
        if best is None and theta is not independent and (point is None or point.distance > _FAR):
            theta = independent
            continue
        if point and (best is None or point.improves_on(best)):
            found = point.estimate() if point.is_near else None
            if found and proposed and found.confirms(proposed):
                return found._replace(theta=proposed.theta, error=proposed.error)
            # Another step cannot help if the last one already led here. Only a larger sample can.
            if not found and point.is_near and (point.distance < _NEAR / 3 or (best and best.is_near)):
                records *= 2
            best, reach = point, 1.5 * reach
        elif best:
            reach = min(reach, best.distance) / 3
        spent = simulate.work > simulate.effort * _BUDGET and len(faults) >= _ALWAYS_FAILURES
        if best is None or spent or reach < _LEAST_REACH or records > simulate.effort * _MOST_RECORDS:
            break
        theta = found.theta if found else best.towards_maximum(reach)
    # Where the pseudo-likelihood of complete data has a maximum, so has the likelihood.
    raise _failure(simulate, best, faults, exists=guess is not None and not simulate.outcome.missing.any())


def _couplings(simulate: Simulator, theta: Floats) -> str:
    terms = simulate.terms
    largest = sorted(np.flatnonzero(terms.couples), key=lambda term: -abs(theta[term]))
    shown = [f"{terms.names[term]} = {theta[term]:.4g}" for term in largest[:3]]
    return ", ".join(shown + ["..."] * (len(largest) > 3)) or "the first guess"


def _failure(simulate: Simulator, best: _Point | None, faults: list[str], *, exists: bool) -> SamplingError:
    terms = simulate.terms
    if best is None:
        return SamplingError(f"The fit could not start. {faults[-1]}", sweeps=simulate.sweeps)
    if faults and (exists or not best.is_near):
        term = int(np.argmax(np.abs(best.gradient) / best.free.flat.std(axis=0) * terms.couples))
        message = (
            "No estimate was reached, since the model is degenerate or will not mix, through "
            f"{terms.named(terms.couples)}.\nAt {_couplings(simulate, best.theta)}, the best point where "
            f"chains agreed, the statistic of {terms.names[term]!r} averaged {best.free.mean[term]:,.6g}, "
            f"against {best.given.mean[term]:,.6g} in the data.\n{faults[-1]}\n{ADVICE} "
            "A higher effort runs the chains for longer."
        )
    else:
        moves = np.abs(best.step) * best.free.flat.std(axis=0)
        message = (
            f"The estimate of {terms.named(moves >= moves.max() / 3)} did not settle in {simulate.sweeps:,} "
            f"sweeps. {faults[-1] + ' ' if faults else ''}The model may be degenerate, a statistic so "
            "extreme that no finite estimate exists, or too little observed. Drop a term, or raise effort."
        )
    return SamplingError(message, theta=best.theta, sweeps=simulate.sweeps)
