"""The real networks with their attributes."""

import functools

import heatbath as hb

_FILES = {
    "caltech": ("caltech/socfb-Caltech36.mtx", "caltech/Caltech36.nodelist"),
    "polblogs": ("polblogs/polblogs.gml", None),
    "football": ("football/football.gml", None),
    "lastfm": ("lastfm-asia/lastfm_asia_edges.csv", "lastfm-asia/lastfm_asia_target.csv"),
    "email": ("email-eu-core/email-Eu-core.txt", "email-eu-core/email-Eu-core-department-labels.txt"),
    "github": ("github/git_edges.csv", None),
}


@functools.cache
def real_network(data, name):
    edges, nodes = _FILES[name]
    return hb.read_network(
        data / edges, nodes=nodes and data / nodes, missing=0 if name == "caltech" else None
    )
