"""Published networks, with the counts and the assortativity that networkx gives."""

import pytest

import heatbath as hb

# The network, its node table, its nodes and edges, and an attribute with its assortativity.
PUBLISHED = [
    ("polblogs/polblogs.gml", None, (1490, 16715), "value", 0.811351),
    ("football/football.gml", None, (115, 613), "value", 0.607938),
    ("email-eu-core/email-Eu-core.txt", "email-Eu-core-department-labels.txt", (1005, 16064), "2", 0.302442),
    ("lastfm-asia/lastfm_asia_edges.csv", "lastfm_asia_target.csv", (7624, 27806), "target", 0.856179),
    ("github/git_edges.csv", None, (37700, 289003), None, None),
    ("caltech/Caltech36.net", "Caltech36.nodelist", (769, 16656), "dorm", 0.448575),
    ("caltech/socfb-Caltech36.mtx", "Caltech36.nodelist", (769, 16656), "dorm", 0.448575),
    ("s50/s50-friendships-directed.net", "s50-outcome.txt", (50, 74), "smoke", 0.400810),
    ("s50/s50-friendships-adjmatrix.txt", "s50-outcome.txt", (50, 74), "smoke", 0.400810),
    ("s50/s50-friendships-directed.net", "s50-contattr.txt", (50, 74), None, None),
    ("lazega/Friend.txt", "Lawyers.csv", (71, 399), "Status", 0.525467),
    ("lazega/Lazega-Law-Firm.paj#friendship", None, (71, 399), "status", 0.525467),
    ("lazega/lazega.graphml", None, (36, 115), None, None),
    ("ca-grqc/CA-GrQc.txt", None, (5242, 14484), None, None),
    ("karate/karate.net", "karate_outcome.txt", (34, 78), None, None),
]


@pytest.mark.parametrize(("name", "nodes", "counts", "attribute", "assortativity"), PUBLISHED)
def test_published_figures(data, name, nodes, counts, attribute, assortativity):
    missing = {"dorm": 0} if attribute == "dorm" else None
    net = hb.read_network(data / name, nodes=nodes and (data / name).with_name(nodes), missing=missing)
    assert (net.n_nodes, net.n_edges) == counts
    if attribute:
        assert hb.homophily(net, attribute).assortativity == pytest.approx(assortativity, abs=1e-6)


def test_directed_files_keep_their_arcs(data):
    assert len(hb.read_network(data / "s50/s50-friendships-directed.net").arcs) == 113
    assert hb.read_network(data / "polblogs/polblogs.gml").cleanup == (65, 3)
