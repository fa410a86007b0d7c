"""Keeping passages without logic from the top of every list, whatever a model makes of them.

Imports, help text and tables do get changed by fixes, so a model can rank them high. A reader finds no bug in them.
"""

import numpy as np

from faultcast.prediction.forecast import odds_of
from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.tables.table import Table

LEADING_IN_SCAN, LEADING_IN_REVIEW = 0.2, 0.5
"""This share of the passages with logic comes before any passage without."""
MARGIN = 0.99
"""The ceiling lies a little under the logic that sets it, so that the two never tie."""


def reading_priority(passages: Table, risk: Floats) -> Floats:
    """Give the passages of one change the scores that a review reads them by: their odds of a fix for each line."""
    if not len(passages):
        return np.zeros(0)
    assert passages.effort is not None
    is_logic = passages.metrics[:, passages.columns.index("is_logic")] > 0
    _, file = np.unique(passages.identifiers["path"], return_inverse=True)
    return held_back(odds_of(risk) / passages.effort, is_logic, file, LEADING_IN_REVIEW)


def held_back(scores: Floats, is_logic: Bools, file: Ints, leading_share: float) -> Floats:
    """Bring the passages without logic under the leading share of the others, and under the best one of their file.

    Scores well under that ceiling stay as they are, and the others bend towards it in their order.
    """
    if not is_logic.any():
        return scores
    best_of_file = np.zeros(file.max() + 1)
    np.maximum.at(best_of_file, file[is_logic], scores[is_logic])
    best_of_file[best_of_file == 0] = np.inf
    ceiling = MARGIN * np.minimum(best_of_file[file], np.quantile(scores[is_logic], 1 - leading_share))
    return np.where(is_logic, scores, ceiling * np.tanh(scores / ceiling))
