"""One measure over many splits."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from faultcast.support.arrays import Floats

CONFIDENCE = 0.95


class Variance(NamedTuple):
    """An estimate, with its degrees of freedom."""

    size: float = 0.0
    freedom: float = 1.0

    def plus(self, other: "Variance") -> "Variance":
        """Of the sum of two independent quantities, by Welch and Satterthwaite."""
        if not other.size:
            return self
        size = self.size + other.size
        return Variance(size, size**2 / (self.size**2 / self.freedom + other.size**2 / other.freedom))


NO_LUCK = Variance()


@dataclass(frozen=True, eq=False)
class Summary:
    values: Floats
    """The measure on each split. NaN, where it is undefined, is left out of every statistic."""
    overlap: float | None = 0.0
    """See `Trial.overlap`. None where the values allow no interval."""
    resamples: Floats | None = None
    """With a single split: the measure on bootstrap samples of its test rows."""
    bounds: tuple[float, float] = (-math.inf, math.inf)
    luck: Variance = NO_LUCK
    """How much the mean would vary under other seeds, where `values` cannot show that."""

    @property
    def mean(self) -> float:
        return float(np.mean(known)) if len(known := _known(self.values)) else math.nan

    @property
    def sd(self) -> float:
        return _deviation(self.values)

    @property
    def spread(self) -> Floats:
        """The values that show how much the measure varies."""
        return _known(self.values if self.resamples is None else self.resamples)

    @property
    def variance(self) -> Variance:
        """Of the mean. Overlapping folds get Nadeau and Bengio's (2003) correction."""
        if self.overlap is None or len(self.spread) < 2:
            return Variance(math.nan)
        share = 1 / len(self.spread) + self.overlap if self.resamples is None else 1
        return Variance(_deviation(self.spread) ** 2 * share, len(self.spread) - 1).plus(self.luck)

    @property
    def standard_error(self) -> float:
        return math.sqrt(self.variance.size)

    @property
    def interval(self) -> tuple[float, float]:
        from scipy.special import stdtrit

        margin = self.standard_error * float(stdtrit(self.variance.freedom, (1 + CONFIDENCE) / 2))
        low, high = np.clip([self.mean - margin, self.mean + margin], *self.bounds).tolist()
        return low, high

    def statistics(self) -> dict[str, float]:
        known = _known(self.values)
        least, median, most = np.quantile(known, [0, 0.5, 1]).tolist() if len(known) else [math.nan] * 3
        low, high = self.interval
        return {"mean": self.mean, "median": median, "min": least, "max": most, "sd": self.sd, "low": low, "high": high}

    def minus(self, other: "Summary") -> "Summary":
        """The paired differences from another model's results on the same splits."""
        resamples = None if self.resamples is None or other.resamples is None else self.resamples - other.resamples
        widest = self.bounds[1] - self.bounds[0]
        return Summary(
            self.values - other.values, self.overlap, resamples, (-widest, widest), self.luck.plus(other.luck)
        )


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _deviation(values: Floats) -> float:
    return float(np.std(known, ddof=1)) if len(known := _known(values)) > 1 else math.nan
