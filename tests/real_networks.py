"""The real networks with their attributes, loaded by the libraries that read their formats."""

import functools
import warnings

import igraph
import pandas as pd
import scipy.io

import heatbath as hb


@functools.cache
def real_network(data, name):
    if name == "caltech":
        people = pd.read_csv(data / "caltech/Caltech36.nodelist", sep="\t", index_col=0, dtype="Int64")
        matrix = scipy.io.mmread(data / "caltech/socfb-Caltech36.mtx", spmatrix=False)
        return hb.Network(matrix, nodes=people.mask(people == 0))
    if name in ("polblogs", "football"):
        with warnings.catch_warnings(action="ignore"):
            return hb.Network(igraph.read(data / name / f"{name}.gml"))
    edges, nodes = {
        "lastfm": ("lastfm-asia/lastfm_asia_edges.csv", "lastfm-asia/lastfm_asia_target.csv"),
        "email": ("email-eu-core/email-Eu-core.txt", "email-eu-core/email-Eu-core-department-labels.txt"),
        "github": ("github/git_edges.csv", None),
    }[name]
    return hb.read_network(data / edges, nodes=nodes and data / nodes)
