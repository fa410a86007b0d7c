"""Each way to transfer, as a change to the training and test rows before any model is fitted."""

from dataclasses import replace

import numpy as np

from faultcast.learning.alignment import FEWEST_ROWS_TO_RANK, mid_ranks
from faultcast.learning.auto import Auto, AutoOnRanks
from faultcast.learning.catalogue import Method
from faultcast.learning.learner import Examples
from faultcast.learning.preparation import column_means
from faultcast.learning.transfer.clami import clami
from faultcast.learning.transfer.tca import tca_plus
from faultcast.support.arrays import Floats, Ints
from faultcast.support.errors import InputError

NEIGHBOURS = 10


def for_tables(method: Method, sizes: Ints | None) -> Method:
    """Settle `transfer=auto`. `sizes` counts each table's rows, if one table is tested by a model of the others."""
    if not isinstance(method.learner, Auto):
        return replace(method, transfer="none") if method.transfer == "auto" else method
    if method.transfer == "auto":
        can_rank = sizes is not None and sizes[-1] >= FEWEST_ROWS_TO_RANK and method.sampler == "none"
        method = replace(method, transfer="ranks" if can_rank else "none")
    return replace(method, learner=AutoOnRanks()) if method.transfer == "ranks" else method


def transferred(kind: str, training: Examples, tables: Ints, test: Floats) -> tuple[Examples, Floats]:
    """The rows to fit on, and the rows to score. `tables` numbers the table that each training row came from."""
    numeric = np.flatnonzero(training.levels == 0)
    if kind == "ranks":
        ranks, test = training.metrics.copy(), test.copy()
        for cells in (np.ix_(tables == table, numeric) for table in np.unique(tables)):
            ranks[cells] = mid_ranks(ranks[cells])
        test[:, numeric] = mid_ranks(test[:, numeric])
        return replace(training, metrics=ranks), test
    if not len(numeric):
        raise InputError(f"transfer={kind} needs numeric metrics")
    source, target = (_filled(metrics[:, numeric]) for metrics in (training.metrics, test))
    if kind == "neighbours":
        kept = training.take(nearest_rows(source, target))
        if len(np.unique(kept.labels)) < 2:
            raise InputError("the training rows nearest to the test rows are all of one class")
        return kept, test
    if kind == "tca":
        source, target = tca_plus(source, target)
        return replace(training, metrics=source, levels=np.zeros(source.shape[1], np.intp), size_column=None), target
    rows, columns, labels = clami(target)
    target = target[:, columns]
    return Examples(target[rows], labels[rows], np.zeros(len(columns), np.intp), None, training.cost_ratio), target


def nearest_rows(source: Floats, target: Floats) -> Ints:
    """The filter of Turhan and others (2009): each test row's nearest training rows, by logarithms."""
    from sklearn.neighbors import NearestNeighbors

    source, target = (np.sign(metrics) * np.log1p(np.abs(metrics)) for metrics in (source, target))
    finder = NearestNeighbors(n_neighbors=min(NEIGHBOURS, len(source))).fit(source)
    return np.unique(finder.kneighbors(target, return_distance=False))


def _filled(metrics: Floats) -> Floats:
    return np.where(np.isnan(metrics), column_means(metrics), metrics)
