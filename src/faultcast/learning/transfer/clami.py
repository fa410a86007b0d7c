"""CLAMI (Nam and Kim 2015): labels for a table that has none, from the rule that defective rows have high metrics."""

import numpy as np

from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.support.errors import InputError


def clami(metrics: Floats) -> tuple[Bools, Ints, Bools]:
    """The rows and the columns to train on, and a label for every row."""
    is_high = metrics > np.median(metrics, axis=0)
    highs = is_high.sum(axis=1)
    labels = highs > np.median(np.unique(highs))  # The top half of the clusters, not of the rows.
    violates = is_high != labels[:, None]
    violations = violates.sum(axis=0)
    for fewest in np.unique(violations):
        columns = np.flatnonzero(violations == fewest)
        rows = ~violates[:, columns].any(axis=1)
        if len(np.unique(labels[rows])) == 2:
            return rows, columns, labels
    raise InputError("CLAMI finds no two classes in the test rows")
