"""How risk moves across the ranges of each metric."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from faultcast.learning.bayes.discretize import to_bins
from faultcast.learning.bayes.network import BayesNet
from faultcast.learning.bayes.queries import Queries
from faultcast.learning.explanation.variation import variation_of
from faultcast.learning.model import Model
from faultcast.support.arrays import Floats
from faultcast.support.progress import tracked

PERCENTS = 100
CUT_PERCENTILES = [25, 50, 75, 90]


@dataclass(frozen=True, eq=False)
class Ranges:
    """One metric's ranges, or its categories."""

    metric: str
    cuts: Floats
    """Ascending. A value on a cut belongs to the range below it."""
    labels: tuple[str, ...]
    shares: Floats
    """Of the training rows. NaN where the model does not know."""
    risks: Floats

    @property
    def strength(self) -> float:
        """How far, on average, knowing the metric moves the risk."""
        weights = None if np.isnan(self.shares).any() else self.shares
        distances = np.abs(self.risks - np.average(self.risks, weights=weights))
        return round(float(np.average(distances, weights=weights)), 12)  # So that rounding orders no ties.

    def records(self) -> list[dict[str, str | float | None]]:
        ends = [None, *self.cuts.tolist(), *[None] * len(self.labels)]
        parts = zip(self.labels, ends, ends[1:], self.shares.tolist(), self.risks.tolist(), strict=False)
        return [dict(zip(("range", "above", "up_to", "share", "risk"), part, strict=True)) for part in parts]


def ranges_of(model: Model) -> list[Ranges]:
    """In the order of the model's columns. A network infers them; another model varies its typical row."""
    columns = tracked(range(len(model.columns)), "Explaining", len(model.columns))
    if isinstance(model.scorer, BayesNet):
        queries = Queries(model.scorer)
        return [_inferred(model, queries, column) for column in columns]
    levels = np.array([len(model.categories.get(name, ())) for name in model.columns])
    rows = np.resize(
        model.background[1:], (max(PERCENTS, levels.max()), len(levels))
    )  # Each stands for 1% of the rows.
    rows[:, levels > 0] = np.arange(len(rows))[:, None] % levels[levels > 0]
    vary = variation_of(model.scorer, model.typical_row, rows)
    return [_varied(model, column, rows[:, column], model.calibration.risk(vary([column]))) for column in columns]


def range_labels(model: Model, column: int, cuts: Floats) -> tuple[str, ...]:
    if categories := model.categories.get(model.columns[column]):
        return categories
    if not len(cuts):
        return ("any",)
    spellings = ([_rounded(cut, digits) for cut in cuts] for digits in (4, 8, 17))
    ends = next(spelled for spelled in spellings if len(set(spelled)) == len(cuts))
    return (f"up to {ends[0]}", *(f"{low} to {high}" for low, high in pairwise(ends)), f"above {ends[-1]}")


def _rounded(cut: float, digits: int) -> str:
    """Keep at least one decimal, since cuts between counts end in a half."""
    return f"{cut:.{max(digits, len(f'{abs(cut):.0f}') + 1) if abs(cut) < 1e15 else digits}g}"


def _inferred(model: Model, queries: Queries, column: int) -> Ranges:
    joint, cuts = queries.joint_with_bins(column), queries.network.cuts[column]
    shares = joint.sum(axis=0)
    return Ranges(model.columns[column], cuts, range_labels(model, column, cuts), shares, joint[1] / shares)


def _varied(model: Model, column: int, values: Floats, risks: Floats) -> Ranges:
    name, percentiles = model.columns[column], model.background[:, column]
    levels = len(model.categories.get(name, ()))
    values, risks = values[: levels or PERCENTS], risks[: levels or PERCENTS]
    cuts = np.unique(percentiles[CUT_PERCENTILES])
    cuts = cuts[cuts < percentiles[-1]]
    bins = to_bins(values, cuts, levels).clip(0)
    counts = np.bincount(bins)
    shares = np.full(levels, np.nan) if levels else counts / len(values)
    return Ranges(name, cuts, range_labels(model, column, cuts), shares, np.bincount(bins, risks) / counts)
