"""A model's predictions in a trial, and everything measured from them."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np

from faultcast.evaluation import curves, measures
from faultcast.evaluation.summary import Summary, Variance
from faultcast.evaluation.trial import Predictions, Split, Trial
from faultcast.learning.alignment import mid_ranks
from faultcast.learning.model import labels_of
from faultcast.support.arrays import Bools, Floats, Ints, repeated
from faultcast.tables.table import beside

BOOTSTRAP_SAMPLES = 100
FEWEST_ROWS_IN_BIN = 10  # With fewer, a point on the calibration curve is noise.
_BOUNDS = {"mcc": (-1.0, 1.0)} | dict.fromkeys(("ifa", "necm", *measures.CONFUSION), (0.0, math.inf))


class Outcomes(NamedTuple):
    """Predictions beside the truth, row by row."""

    risk: Floats
    flagged: Bools
    labels: Bools
    priority: Floats
    defects: Floats
    effort: Floats

    def take(self, rows: Ints) -> "Outcomes":
        return Outcomes._make(values[rows] for values in self)


@dataclass(frozen=True, eq=False)
class Result:
    trial: Trial
    model: str
    predictions: tuple[Predictions, ...]
    """One for each of the trial's splits."""
    measures: Mapping[str, Summary]

    def __repr__(self) -> str:
        return f"<Result of {self.model} on {self.dataset}: AUC {self.measures['auc'].mean:.3f}>"

    @property
    def dataset(self) -> str:
        return self.trial.name

    @property
    def confusion(self) -> dict[str, float]:
        """The confusion matrix of one pass over the test rows, averaged over the repeats."""
        is_averaged = self.trial.refits and len(self.trial.distinct_splits) > 1
        repeats = 1 if is_averaged else self.trial.repeats
        return {name: float(self.measures[name].values.sum()) / repeats for name in measures.CONFUSION}

    def record(self) -> dict[str, Any]:
        """One flat row: each measure's mean under its name, and its other statistics after it."""
        row = {"dataset": self.dataset, "model": self.model, "rows": self.trial.rows, "defective": self.trial.defective}
        for name, summary in self.measures.items():
            row |= {name if key == "mean" else f"{name}_{key}": value for key, value in summary.statistics().items()}
        return row

    def curves(self) -> dict[str, curves.Curve]:
        """The ROC, precision-recall, calibration and effort curves of the first repeat's predictions.

        Where repeats test different rows, as in the bootstrap, they all count, each by the order of its own rows.
        """
        repeats = list(_by_repeat(self.trial, outcomes_of(self.trial, self.predictions)))
        pooled = ranked = repeats[0]
        if len(pooled.risk) < len(np.unique(np.concatenate([split.test for split in self.trial.splits]))):
            pooled, ranked = _joined(repeats), _joined([_as_ranks(repeat) for repeat in repeats])
        predicted, observed, rows = curves.calibration_curve(pooled.risk, pooled.labels)
        filled = rows >= min(FEWEST_ROWS_IN_BIN, rows.max())
        drawn = {
            "roc": curves.roc_curve(ranked.risk, ranked.labels),
            "precision-recall": curves.precision_recall_curve(ranked.risk, ranked.labels),
            "calibration": curves.Curve(predicted[filled], observed[filled]),
        }
        if self.trial.table.effort is not None:
            drawn["effort"] = curves.effort_curve(ranked.priority, ranked.defects, ranked.effort)
        return drawn

    def rows(self) -> dict[str, Any]:
        """Every prediction, as columns."""
        splits, table = self.trial.splits, self.trial.table
        tested = np.concatenate([split.test for split in splits])
        sizes, repeats = [len(split.test) for split in splits], np.array([split.repeat for split in splits])
        folds = np.arange(len(splits)) - np.searchsorted(repeats, repeats)
        own = {
            "dataset": repeated(self.dataset, len(tested)),
            "model": repeated(self.model, len(tested)),
            "repeat": np.repeat(repeats + 1, sizes),
            "fold": np.repeat(folds + 1, sizes),
            "actual": labels_of(table)[tested],
            "risk": np.concatenate([each.risk for each in self.predictions]),
            "flagged": np.concatenate([each.flagged for each in self.predictions]),
        }
        return beside({name: values[tested] for name, values in table.identifiers.items()}, own)


def result_records(results: Sequence[Result]) -> dict[str, list[Any]]:
    """A row per data set and model, as columns."""
    rows = [result.record() for result in results]
    return {name: [row.get(name) for row in rows] for name in dict.fromkeys(name for row in rows for name in row)}


def judge(trial: Trial, model: str, predictions: Sequence[Predictions], cost_ratio: float | None = None) -> Result:
    """Measure each split. With only one, bootstrap samples of its rows, the same for every model, give intervals.

    A lone split may have more `predictions` than repeats. They only show how much the seed matters.
    """
    measure = partial(measured, has_effort=trial.table.effort is not None, cost_ratio=cost_ratio)
    all_fits, distinct = outcomes_of(trial, predictions), len(trial.distinct_splits)
    outcomes, predictions = all_fits[: len(trial.splits)], predictions[: len(trial.splits)]
    by_fit = _by_name([measure(each) for each in all_fits])
    resampled = _bootstrapped(outcomes, measure) if distinct == 1 else {}
    summaries = {}
    for name, values in by_fit.items():
        summary = Summary(values[: len(outcomes)], trial.overlap, resampled.get(name), _BOUNDS.get(name, (0.0, 1.0)))
        if distinct == 1 and len(values) > 1:
            summary = replace(summary, luck=Variance(float(values.var(ddof=1)) / len(outcomes), len(values) - 1))
        elif trial.refits:  # Other seeds on the same rows are no further evidence.
            summary = replace(summary, values=values.reshape(-1, distinct).mean(axis=0))
        summaries[name] = summary
    # One fold has too few rows per bin, so calibration is measured on each repeat's rows together.
    errors = [measures.calibration_error(pooled.risk, pooled.labels) for pooled in _by_repeat(trial, outcomes)]
    summaries["calibration_error"] = Summary(np.array(errors), overlap=None)
    return Result(trial, model, tuple(predictions), summaries)


def with_luck(result: Result, probes: Sequence[Sequence[Predictions]], cost_ratio: float | None) -> Result:
    """Add how much the mean varies between seeds. Each of `probes` has the first few splits under another seed."""
    if not probes:
        return result
    has_effort, means = result.trial.table.effort is not None, []
    for predictions in (result.predictions[: len(probes[0])], *probes):
        found = _by_name([measured(each, has_effort, cost_ratio) for each in outcomes_of(result.trial, predictions)])
        means.append({name: Summary(values).mean for name, values in found.items()})
    lucky = {
        name: replace(result.measures[name], luck=Variance(float(values.var(ddof=1)), len(probes)))
        for name, values in _by_name(means).items()
    }
    return replace(result, measures={**result.measures, **lucky})


def _bootstrapped(outcomes: Sequence[Outcomes], measure: Callable[[Outcomes], dict[str, float]]) -> dict[str, Floats]:
    """Each measure on samples of the rows, averaged over the fits."""
    rng, size = np.random.default_rng(0), len(outcomes[0].risk)
    samples = (rng.integers(size, size=size) for _ in range(BOOTSTRAP_SAMPLES))
    found = _by_name([measure(each.take(rows)) for rows in samples for each in outcomes])
    return {name: values.reshape(BOOTSTRAP_SAMPLES, -1).mean(axis=1) for name, values in found.items()}


def _by_name(measurements: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    return {name: np.array([each[name] for each in measurements], float) for name in measurements[0]}


def reading_orders(trial: Trial) -> list[Result]:
    """What reading the largest, or the smallest, rows first achieves. Only the effort-aware measures mean anything."""
    if trial.table.effort is None:
        return []
    efforts = [effort_of(trial, split) for split in trial.splits]
    return [
        judge(
            trial, name, [Predictions(np.zeros(len(each)), np.zeros(len(each), bool), sign * each) for each in efforts]
        )
        for name, sign in (("largest-first", 1), ("smallest-first", -1))
    ]


def measured(outcomes: Outcomes, has_effort: bool, cost_ratio: float | None = None) -> dict[str, float]:
    risk, flagged, labels, priority, defects, effort = outcomes
    found = measures.ranking_measures(risk, labels) | measures.decision_measures(flagged, labels, cost_ratio)
    return found | measures.effort_measures(priority, defects, effort) if has_effort else found


def outcomes_of(trial: Trial, predictions: Sequence[Predictions]) -> list[Outcomes]:
    labels = labels_of(trial.table)
    defects = labels.astype(float) if trial.table.defect_counts is None else trial.table.defect_counts
    outcomes = []
    for split, each in zip(cycle(trial.splits), predictions):
        effort = effort_of(trial, split)
        priority = each.risk / effort if each.priority is None else each.priority
        outcomes.append(Outcomes(each.risk, each.flagged, labels[split.test], priority, defects[split.test], effort))
    return outcomes


def effort_of(trial: Trial, split: Split) -> Floats:
    """Nothing is free to read: an empty or unknown row costs one line."""
    return np.ones(len(split.test)) if trial.table.effort is None else np.fmax(trial.table.effort[split.test], 1)


def _by_repeat(trial: Trial, outcomes: Sequence[Outcomes]) -> Iterator[Outcomes]:
    for repeat in sorted({split.repeat for split in trial.splits}):
        parts = [each for split, each in zip(trial.splits, outcomes, strict=True) if split.repeat == repeat]
        yield _joined(parts)


def _joined(parts: Sequence[Outcomes]) -> Outcomes:
    return Outcomes._make(map(np.concatenate, zip(*parts, strict=True)))


def _as_ranks(outcomes: Outcomes) -> Outcomes:
    risk, priority = mid_ranks(np.column_stack([outcomes.risk, outcomes.priority])).T
    return outcomes._replace(risk=risk, priority=priority)
