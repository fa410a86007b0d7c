"""TCA+ (Nam, Pan and Kim 2013): normalise two tables by rule, then find the directions in which they are alike."""

import numpy as np

from faultcast.support.arrays import Floats
from faultcast.support.errors import InputError

COMPONENTS, REGULARISATION = 10, 1.0
ROWS_TO_DESCRIBE_BY = 2000
MUCH_LESS, SAME, MUCH_MORE = 0.4, (0.9, 1.1), 1.6


def tca_plus(source: Floats, target: Floats) -> tuple[Floats, Floats]:
    return transfer_components(*normalised(source, target))


def normalised(source: Floats, target: Floats) -> tuple[Floats, Floats]:
    """The paper's five rules, which compare the distances between rows in each table."""
    with np.errstate(divide="ignore", invalid="ignore"):
        mean, spread, least, most, rows = np.nan_to_num(_description(target) / _description(source), nan=1)
    if all(SAME[0] <= ratio <= SAME[1] for ratio in (mean, spread)):
        return source, target
    if not any(MUCH_LESS <= ratio <= MUCH_MORE for ratio in (least, most, rows)):
        return _in_range(source), _in_range(target)
    if (spread > MUCH_MORE and rows < 1) or (spread < MUCH_LESS and rows > 1):
        return _standardised(source, source), _standardised(target, source)
    if min(spread, rows) > MUCH_MORE or max(spread, rows) < MUCH_LESS:
        return _standardised(source, target), _standardised(target, target)
    return _standardised(source, source), _standardised(target, target)


def transfer_components(source: Floats, target: Floats, count: int = COMPONENTS) -> tuple[Floats, Floats]:
    """Transfer component analysis (Pan, Tsang, Kwok and Yang 2011), with a linear kernel.

    The kernel's rank is at most the number of metrics, so its eigenproblem is solved in that space, not among rows.
    """
    from scipy.linalg import eigh

    basis, strengths, _ = np.linalg.svd(np.vstack([source, target]), full_matrices=False)
    if not strengths[0]:
        raise InputError("TCA needs a metric that varies")
    kept = strengths > 1e-9 * strengths[0]
    basis, strengths = basis[:, kept], strengths[kept]
    gap, centred = basis[: len(source)].mean(axis=0) - basis[len(source) :].mean(axis=0), basis - basis.mean(axis=0)
    cost = np.outer(gap, gap) + np.diag(REGULARISATION / strengths**4)
    directions = eigh(cost, centred.T @ centred + 1e-12 * np.eye(len(gap)))[1][:, :count]
    components = centred @ directions * np.sqrt(len(basis))
    return components[: len(source)], components[len(source) :]


def _description(metrics: Floats) -> Floats:
    from scipy.spatial.distance import pdist

    distances = pdist(metrics[:: 1 + len(metrics) // ROWS_TO_DESCRIBE_BY]) if len(metrics) > 1 else np.zeros(1)
    return np.array([distances.mean(), distances.std(), distances.min(), distances.max(), len(metrics)])


def _in_range(metrics: Floats) -> Floats:
    spans = np.ptp(metrics, axis=0)
    return np.asarray((metrics - metrics.min(axis=0)) / np.where(spans > 0, spans, 1))


def _standardised(metrics: Floats, like: Floats) -> Floats:
    spreads = like.std(axis=0)
    return np.asarray((metrics - like.mean(axis=0)) / np.where(spreads > 0, spreads, 1))
