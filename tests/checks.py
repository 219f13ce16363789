"""Statistical checks that share one false-alarm rate."""

import numpy as np
from scipy import stats

SUITE_FALSE_ALARM = 1e-3
MOST_CHECKS = 10_000
# By the union bound, correct code fails some check in fewer than one of 1,000 choices of seeds.
ALPHA = SUITE_FALSE_ALARM / MOST_CHECKS
# So far into the tail, the chi-square approximation needs well-filled cells.
LEAST_EXPECTED = 50


def chi_square_p(states, law):
    """The p-value that the integers `states` are independent draws from `law`, with rare states pooled."""
    observed = np.bincount(states, minlength=len(law))
    expected = len(states) * np.asarray(law)
    if observed[expected == 0].any():
        return 0.0
    order = np.argsort(expected)
    filled = np.cumsum(expected[order])
    n_rare = np.searchsorted(expected[order], LEAST_EXPECTED)
    # Rare states share cells, each holding about twice the least expected count or more.
    cell = np.where(
        np.arange(len(law)) < n_rare, filled // (2 * LEAST_EXPECTED), len(states) + np.arange(len(law))
    )
    cell = np.unique(cell, return_inverse=True)[1]
    observed, expected = np.bincount(cell, observed[order]), np.bincount(cell, expected[order])
    while len(expected) > 1 and expected.min() < LEAST_EXPECTED:
        smallest, *others = np.argsort(expected)
        expected[others[0]] += expected[smallest]
        observed[others[0]] += observed[smallest]
        observed, expected = observed[others], expected[others]
    if len(expected) == 1:
        return 1.0
    return stats.chi2.sf(((observed - expected) ** 2 / expected).sum(), len(expected) - 1)


def assert_law(states, law):
    p = chi_square_p(states, law)
    assert p > ALPHA, f"the draws do not follow the law: p = {p:.2g}"


def assert_mean(values, expected):
    """The independent `values` have the mean `expected`, by a t-test."""
    p = stats.ttest_1samp(values, expected).pvalue
    assert p > ALPHA, f"mean {np.mean(values):.6g}, expected {expected:.6g}: p = {p:.2g}"
