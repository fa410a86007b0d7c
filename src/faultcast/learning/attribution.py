"""Sharing a score out among the metrics that caused it."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from faultcast.support.arrays import Floats, Ints

PAIRS, MANY_GROUPS = 4, 100


def attribute(
    score: Callable[[Floats], Floats],
    metrics: Floats,
    reference: Floats,
    groups: Sequence[Sequence[int]] | None = None,
    pairs: int = PAIRS,
) -> Floats:
    """Give each row a weight per group of columns (default: per column). They add up to score(row) - score(reference).

    Starting from the reference row, the groups take the row's values one at a time, and each is credited with the
    change it makes. The mean over `pairs` orders and their reverses estimates Shapley values. The orders are fixed,
    so a row's weights do not depend on the other rows. The groups must cover every column once.
    """
    groups = [[column] for column in range(metrics.shape[1])] if groups is None else groups
    weights = np.zeros((len(metrics), len(groups)))
    start = score(reference[None, :])
    paths = list(orders(len(groups), pairs))
    for path in paths:
        mixed, before = np.tile(reference, (len(metrics), 1)), start
        for group in path:
            columns = list(groups[group])
            mixed[:, columns] = metrics[:, columns]
            after = score(mixed)
            weights[:, group] += after - before
            before = after
    return weights / len(paths)


def orders(groups: int, pairs: int = PAIRS) -> Iterator[Ints]:
    """Fixed random orders, each followed by its reverse. Very many groups, each a small step, need only one."""
    rng = np.random.default_rng(0)
    for _ in range(pairs if groups <= MANY_GROUPS else 1):
        order = rng.permutation(groups)
        yield from (order, order[::-1])
