"""Edges by the ids of their ends, in no order."""


def named_edges(net):
    return {frozenset(net.ids[pair]) for pair in net.edges}


def pairs(*edges):
    return {frozenset(edge) for edge in edges}
