"""Whether a table's metrics are on the scales that a model learned, and putting them there."""

import numpy as np

from faultcast.learning.model import BACKGROUND_SHARES, Model
from faultcast.learning.ranks import rank_columns
from faultcast.support.arrays import Floats

FEWEST_ROWS_TO_RANK = 20
FEWEST_ROWS_TO_JUDGE = 10  # Fewer may all be large, or lack a value, by chance.
EMPTY_CHANCE = 1e-3
# Other units: how often a value lies on one side of a training value, and the ratio of the typical ones.
OTHER_UNITS = ((0.87, 7), (0.75, 100))
# A table that is unlike the training one as a whole: the share of rows flagged, and how often a column is above.
SWAMPED, NOTABLE = (0.8, 0.8), (0.5, 0.68)


def mid_ranks(metrics: Floats) -> Floats:
    """Each value's place in its column, from 0 to 1. Equal values share the middle of theirs, and NaN stays."""
    ranks = np.empty(metrics.shape)
    for at, column in enumerate(rank_columns(metrics)):
        counts = np.where(np.isnan(column.values), 0, np.bincount(column.ranks))
        places = (np.cumsum(counts) - counts / 2) / max(counts.sum(), 1)
        ranks[:, at] = np.where(counts, places, np.nan)[column.ranks]
    return ranks


def adapted(model: Model, metrics: Floats) -> Floats:
    """Replace each number by the training value of the same rank."""
    metrics, ranks = metrics.copy(), mid_ranks(metrics)
    for column in _numeric(model):
        metrics[:, column] = np.interp(ranks[:, column], BACKGROUND_SHARES, model.background[:, column])
    return metrics


def misfits(model: Model, metrics: Floats) -> dict[str, str]:
    """The columns that are empty, in other units or far outside the training data, each with what is wrong."""
    missing = np.zeros(len(model.columns)) if model.missing_shares is None else model.missing_shares
    is_empty = np.isnan(metrics).all(axis=0) & ~np.isnan(model.typical_row) & (missing ** len(metrics) < EMPTY_CHANCE)
    found = {}
    if len(metrics) >= FEWEST_ROWS_TO_JUDGE // 2 or is_empty.all():
        found = {
            model.columns[column]: "empty or of unknown values"
            if model.columns[column] in model.categories
            else "empty"
            for column in np.flatnonzero(is_empty)
        }
    for column in _numeric(model):
        if wrong := _misfit(_known(metrics[:, column]), model.background[:, column]):
            found[model.columns[column]] = wrong
    return found


def shifted(model: Model, metrics: Floats, flagged_share: float, limits: tuple[float, float]) -> dict[str, str]:
    """If most rows are flagged, unlike a typical training row: the columns that have moved, which are to blame."""
    most_flagged, most_above = limits
    if len(metrics) < FEWEST_ROWS_TO_RANK or flagged_share <= most_flagged:
        return {}
    if model.risk(model.typical_row[None])[0] > model.threshold:
        return {}
    known = {column: (_known(metrics[:, column]), model.background[:, column]) for column in _numeric(model)}
    return {model.columns[column]: _beside(*pair) for column, pair in known.items() if _one_sided(*pair) >= most_above}


def _numeric(model: Model) -> list[int]:
    return [column for column, name in enumerate(model.columns) if name not in model.categories]


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _misfit(values: Floats, percentiles: Floats) -> str | None:
    least, most = percentiles[0], percentiles[-1]
    if not len(values) or not least < most:  # A column that never varied has no effect.
        return None
    is_few = len(values) < FEWEST_ROWS_TO_JUDGE
    reach = (most - least) * (100 if is_few else 1)
    is_far = (values < least - reach) | (values > most + reach) | ((values < 0) & (least >= 0) & (not is_few))
    if is_far.mean() > 0.4:
        return _beside(values, percentiles)
    values, percentiles = np.abs(values[values != 0]), np.sort(np.abs(percentiles[percentiles != 0]))  # 0 has no unit.
    if len(values) < FEWEST_ROWS_TO_JUDGE or len(percentiles) < FEWEST_ROWS_TO_JUDGE:
        return None
    ratio, side = np.median(values) / np.median(percentiles), _one_sided(values, percentiles)
    differs = any(side >= share and max(ratio, 1 / ratio) >= factor for share, factor in OTHER_UNITS)
    return _beside(values, percentiles) if differs else None


def _one_sided(values: Floats, percentiles: Floats) -> float:
    """How often a value is above a training value, or below if that is commoner. Alike columns give one half."""
    if not len(values) or np.isnan(percentiles[0]):
        return 0.5
    below = np.searchsorted(percentiles, values) + np.searchsorted(percentiles, values, "right")
    return 0.5 + abs(float(below.mean()) / (2 * len(percentiles)) - 0.5)


def _beside(values: Floats, percentiles: Floats) -> str:
    return f"typically {np.median(values):.4g}, but {np.median(percentiles):.4g} in training"
