"""Whether models really differ: paired tests, effect sizes, and ranks by Scott-Knott ESD and by Friedman."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from faultcast.evaluation.measures import LOWER_IS_BETTER
from faultcast.evaluation.results import Result
from faultcast.evaluation.summary import Summary
from faultcast.support.arrays import Floats

SIGNIFICANCE = 0.05
NEGLIGIBLE_COHENS_D = 0.2
CLIFFS_DELTA_SIZES = ((0.147, "negligible"), (0.33, "small"), (0.474, "medium"), (math.inf, "large"))


@dataclass(frozen=True)
class Difference:
    """`first` minus `second`."""

    first: str
    second: str
    mean: float
    low: float
    high: float
    p_value: float
    """Two-sided, and adjusted by Holm's method for the number of pairs in the comparison."""
    cliffs_delta: float

    @property
    def effect(self) -> str | None:
        return next((size for limit, size in CLIFFS_DELTA_SIZES if abs(self.cliffs_delta) < limit), None)


@dataclass(frozen=True)
class Friedman:
    """Whether the models' ranks differ across data sets, and by how much two must differ (Demšar 2006)."""

    mean_ranks: Mapping[str, float]
    """1 is best."""
    statistic: float
    p_value: float
    critical_difference: float
    """Nemenyi's."""

    def groups(self) -> list[list[str]]:
        """The longest runs of models, best first, that the tests cannot tell apart."""
        ranks = self.mean_ranks
        reach = self.critical_difference if self.p_value < SIGNIFICANCE else math.inf
        runs = [[other for other in ranks if 0 <= ranks[other] - ranks[model] < reach] for model in ranks]
        return [run for at, run in enumerate(runs) if len(run) > 1 and not (at and run[-1] in runs[at - 1])]


@dataclass(frozen=True, repr=False)
class Comparison:
    dataset: str | None
    """None for the comparison across all data sets."""
    measure: str
    means: Mapping[str, float]
    ranks: Mapping[str, int]
    """1 is best. Models share a rank when the differences between them are negligible."""
    differences: Sequence[Difference]
    friedman: Friedman | None = None
    """Across data sets, for three models or more."""

    def __repr__(self) -> str:
        return f"<Comparison of {len(self.means)} models by {self.measure} on {self.dataset or 'all data sets'}>"


def compare(results: Sequence[Result], measure: str) -> list[Comparison]:
    """Compare the models on each data set and, if there are several, across them."""
    by_dataset: dict[str, dict[str, Summary]] = defaultdict(dict)
    for result in results:
        if measure in result.measures and not math.isnan(result.measures[measure].mean):
            by_dataset[result.dataset][result.model] = result.measures[measure]
    comparisons = [_within(dataset, summaries, measure) for dataset, summaries in by_dataset.items()]
    has_common_model = len(comparisons) > 1 and set.intersection(*(set(each.means) for each in comparisons))
    return [*comparisons, _across(comparisons, measure)] if has_common_model else comparisons


def _within(dataset: str, summaries: Mapping[str, Summary], measure: str) -> Comparison:
    differences = [_difference(summaries, first, second) for first, second in combinations(summaries, 2)]
    sign = -1 if measure in LOWER_IS_BETTER else 1
    ranks = scott_knott({model: sign * summary.spread for model, summary in summaries.items()})
    return Comparison(
        dataset, measure, {m: summary.mean for m, summary in summaries.items()}, ranks, _holm(differences)
    )


def _across(comparisons: Sequence[Comparison], measure: str) -> Comparison:
    """Each data set counts once (Demšar 2006). A model that lacks a result on one of them is left out."""
    from scipy.stats import wilcoxon

    models = [model for model in comparisons[0].means if all(model in each.means for each in comparisons)]
    means = {model: Summary(np.array([each.means[model] for each in comparisons])) for model in models}
    differences = []
    for first, second in combinations(models, 2):
        gaps = means[first].values - means[second].values
        p_value = float(wilcoxon(gaps).pvalue) if gaps.any() else 1.0
        differences.append(replace(_difference(means, first, second), p_value=p_value))
    ranks = scott_knott({model: -np.array([each.ranks[model] for each in comparisons], float) for model in models})
    sign = -1 if measure in LOWER_IS_BETTER else 1
    test = friedman({model: sign * summary.values for model, summary in means.items()}) if len(models) > 2 else None
    return Comparison(
        None, measure, {model: each.mean for model, each in means.items()}, ranks, _holm(differences), test
    )


def friedman(scores: Mapping[str, Floats]) -> Friedman:
    """From each model's score on each data set, where higher is better."""
    from scipy.stats import friedmanchisquare, rankdata, studentized_range

    table = np.array(list(scores.values()))
    models, datasets = table.shape
    statistic, p_value = friedmanchisquare(*table) if np.ptp(table, axis=0).any() else (0, 1)
    ranks = zip(scores, rankdata(-table, axis=0).mean(axis=1).tolist(), strict=True)
    quantile = studentized_range.ppf(1 - SIGNIFICANCE, models, math.inf)
    critical = float(quantile) * math.sqrt(models * (models + 1) / (12 * datasets))
    return Friedman(dict(sorted(ranks, key=lambda pair: pair[1])), float(statistic), float(p_value), critical)


def _difference(summaries: Mapping[str, Summary], first: str, second: str) -> Difference:
    from scipy.special import stdtr

    gap = summaries[first].minus(summaries[second])
    if gap.standard_error == 0:
        p_value = float(gap.mean == 0)
    else:
        p_value = 2 * float(stdtr(gap.variance.freedom, -abs(gap.mean) / gap.standard_error))
    delta = float(np.sign(summaries[first].spread[:, None] - summaries[second].spread).mean())
    return Difference(first, second, gap.mean, *gap.interval, p_value, delta)


def _holm(differences: Sequence[Difference]) -> list[Difference]:
    raw = np.array([difference.p_value for difference in differences])
    order, adjusted = np.argsort(raw), np.empty(len(raw))
    adjusted[order] = np.minimum(1, np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1)))
    return [replace(difference, p_value=p) for difference, p in zip(differences, adjusted.tolist(), strict=True)]


def scott_knott(samples: Mapping[str, Floats]) -> dict[str, int]:
    """Rank by mean, highest first, dividing until no group holds more than a negligible difference.

    This is the effect-size form of Tantithamthavorn, McIntosh, Hassan and Matsumoto (2019).
    """

    def divided(names: list[str]) -> list[list[str]]:
        if all(_cohens_d(samples[a], samples[b]) < NEGLIGIBLE_COHENS_D for a, b in combinations(names, 2)):
            return [names]
        means = np.array([samples[name].mean() for name in names])
        cut = min(range(1, len(names)), key=lambda at: at * means[:at].var() + (len(names) - at) * means[at:].var())
        return divided(names[:cut]) + divided(names[cut:])

    groups = divided(sorted(samples, key=lambda name: -samples[name].mean()))
    return {name: rank for rank, group in enumerate(groups, start=1) for name in group}


def _cohens_d(first: Floats, second: Floats) -> float:
    gap = abs(float(first.mean() - second.mean()))
    squares = len(first) * first.var() + len(second) * second.var()
    return gap / max(math.sqrt(squares / max(1, len(first) + len(second) - 2)), 1e-9)
