"""A network's arcs, as each node's parents. The class is the last node."""

from collections.abc import Sequence
from graphlib import TopologicalSorter

import numpy as np

from faultcast.support.arrays import Bools

Structure = Sequence[Sequence[int]]


def parents_first(structure: Structure) -> list[int]:
    """Order the nodes so that each follows its parents. A cycle raises `graphlib.CycleError`, a `ValueError`."""
    return list(TopologicalSorter(dict(enumerate(structure))).static_order())


def lineage(structure: Structure) -> Bools:
    """Mark in each node's row the node itself and its ancestors."""
    marks = np.eye(len(structure), dtype=bool)
    for node in parents_first(structure):
        for parent in structure[node]:
            marks[node] |= marks[parent]
    return marks


def with_ancestors(structure: Structure, nodes: Sequence[int]) -> set[int]:
    found, waiting = set(nodes), list(nodes)
    while waiting:
        waiting += (new := set(structure[waiting.pop()]) - found)
        found |= new
    return found


def markov_blanket(structure: Structure) -> set[int]:
    """Give the metrics that bear on the class when none is missing: its parents, children and children's parents."""
    label = len(structure) - 1
    families = [{*parents, node} for node, parents in enumerate(structure)]
    return set().union(*(family for family in families if label in family)) - {label}
