"""Coverage of the intervals, and the real attributes that no model of this kind can fit."""

import pytest
from known_models import binary, ordinal, potts, standardized_errors
from real_networks import real_network
from scipy import stats

import heatbath as hb


@pytest.mark.parametrize("family", [binary, potts, ordinal])
def test_intervals_cover(family):
    """2,000 nodes at half the critical coupling. A true interval misses this band for 0.5% of seeds."""
    coverage = (standardized_errors(family, 2000, 400).abs() < stats.norm.isf(0.025)).mean()
    print(coverage.to_string())
    assert coverage.between(0.92, 0.98).all()


@pytest.mark.parametrize(
    ("name", "formula", "term"),
    [
        ("caltech", "dorm ~ homophily()", "homophily"),
        ("polblogs", "value ~ activity() + contagion()", "contagion"),
    ],
)
def test_labels_that_follow_communities_are_refused(data, name, formula, term):
    with pytest.raises(hb.SamplingError, match=rf"degenerate or will not mix, through '{term}\(\)'"):
        hb.fit(real_network(data, name), formula, rng=1)
