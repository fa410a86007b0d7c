"""Three ways to choose a network's arcs. Ties go to the first in scanning order, as in Weka."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from faultcast.learning.bayes.graph import lineage, markov_blanket
from faultcast.learning.bayes.scores import Scores
from faultcast.support.arrays import Bools, Floats

Start = Literal["naive", "empty", "random"]
Parents = list[list[int]]


def starting_arcs(metrics: int, start: Start) -> Parents:
    return [[metrics] if start == "naive" else [] for _ in range(metrics)] + [[]]


def random_arcs(scores: Scores, max_parents: int, rng: np.random.Generator) -> Parents:
    """Put the nodes, class and all, in random order, and give each a random number of parents from those before it."""
    # An arc from a node with one value changes no score, so no step would ever free its place.
    order = rng.permutation(np.flatnonzero(np.array(scores.counts.sizes) > 1)).tolist()
    parents: Parents = [[] for _ in scores.counts.sizes]
    for place, child in enumerate(order):
        for parent in rng.choice(place, rng.integers(min(place, max_parents) + 1), replace=False):
            if scores.fits([*parents[child], order[parent], child]):
                parents[child].append(order[parent])
    return parents


def k2(scores: Scores, start: Start, max_parents: int, order: Sequence[int]) -> Parents:
    """Give each metric the best parents among those before it in `order` (Cooper and Herskovits, 1992)."""
    parents = starting_arcs(scores.label, start)
    nodes = [scores.label, *order]
    for place, child in enumerate(order, start=1):
        while len(parents[child]) < max_parents:
            gains = scores.gains(child, parents[child], sorted(nodes[:place]))[nodes]
            if gains.max() <= scores.tolerance:
                break
            parents[child].append(nodes[scores.first_best(gains)])
    return parents


def tan(scores: Scores) -> Parents:
    """Add to naive Bayes the heaviest tree over the metrics (Friedman, Geiger and Goldszmidt, 1997)."""
    metrics = range(scores.label)
    parents = starting_arcs(scores.label, "naive")
    weights = np.array([scores.gains(metric, [scores.label], metrics)[:-1] for metric in metrics])
    joined = np.zeros(len(metrics), dtype=bool)
    while True:
        leaving = np.where(joined[:, None] != joined, weights, -np.inf) if joined.any() else weights
        if leaving.max() == -np.inf:
            return parents
        first, second = divmod(scores.first_best(leaving.ravel()), len(metrics))
        parent, child = (first, second) if len(parents[second]) == 1 else (second, first)
        parents[child].append(parent)
        joined[[first, second]] = True


def hill_climbing(scores: Scores, parents: Parents, max_parents: int, reversal: bool) -> Parents:
    """Add, remove or reverse the one arc that helps most, until none helps. `parents` is changed in place."""
    count = len(parents)
    adding, removing = np.empty((count, count)), np.empty((count, count))
    changed, above = list(range(count)), lineage(parents)
    while True:
        for child in changed:
            adding[child] = scores.gains(
                child, parents[child], range(count if len(parents[child]) < max_parents else 0)
            )
            removing[child, parents[child]] = _removal_gains(scores, child, parents[child])
        arcs = [(child, parent) for child in range(count) for parent in parents[child]]
        moves: list[Floats | list[float]] = [
            np.where(above.T, -np.inf, adding).ravel(),
            [removing[arc] for arc in arcs],
        ]
        if reversal:
            moves.append([removing[arc] + _turning_gain(arc, parents, above, adding) for arc in arcs])
        gains = np.concatenate(moves)
        if gains.max() <= scores.tolerance:
            return parents
        changed = _apply(scores.first_best(gains), parents, arcs, above)


def _removal_gains(scores: Scores, child: int, parents: list[int]) -> list[float]:
    now = scores.of(child, parents)
    return [scores.of(child, [kept for kept in parents if kept != parent]) - now for parent in parents]


def _turning_gain(arc: tuple[int, int], parents: Parents, above: Bools, adding: Floats) -> float:
    child, parent = arc
    makes_cycle = any(above[other, parent] for other in parents[child] if other != parent)
    return -np.inf if makes_cycle else float(adding[parent, child])


def _apply(move: int, parents: Parents, arcs: list[tuple[int, int]], above: Bools) -> list[int]:
    """Make a move, numbered through the additions, the removals and the reversals. Give the nodes that it changed."""
    if move < len(parents) ** 2:
        child, parent = divmod(move, len(parents))
        parents[child].append(parent)
        above[above[:, child]] |= above[parent]
        return [child]
    reverse, arc = divmod(move - len(parents) ** 2, len(arcs))
    child, parent = arcs[arc]
    parents[child].remove(parent)
    if reverse:
        parents[parent].append(child)
    above[:] = lineage(parents)
    return [child, parent] if reverse else [child]


def fill_markov_blanket(scores: Scores, parents: Parents) -> None:
    """Join to the class each metric that has no bearing on it, in the direction that makes no cycle."""
    label = scores.label
    ancestors = lineage(parents)[label]
    for metric in range(label):
        child, parent = (label, metric) if ancestors[metric] else (metric, label)
        if metric not in markov_blanket(parents) and scores.fits([*parents[child], parent, child]):
            parents[child].append(parent)
