"""The unit of work in an evaluation: one method on a few splits."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from faultcast.evaluation.trial import Predictions, Split, Trial
from faultcast.learning.catalogue import Method
from faultcast.learning.fitting import decision_rule, fit_method, flags
from faultcast.learning.learner import Examples, Fit
from faultcast.learning.model import examples_of
from faultcast.learning.transfer.steps import for_tables, transferred
from faultcast.support.arrays import Floats, Ints
from faultcast.support.errors import InputError
from faultcast.support.parallel import one_thread

# A task's size never depends on the number of workers, because the result must not.
SPLITS_PER_TASK = 5
CELLS_PER_TASK = 20_000_000


@dataclass(frozen=True, eq=False)
class Task:
    method: Method
    examples: Examples
    splits: Sequence[Split]
    seed: int
    tables: Ints | None = None
    refits: bool = False
    """Whether the splits are all the same, each to be fitted with another seed."""


def plan_tasks(trial: Trial, method: Method, seed: int, cost_ratio: float | None, least_fits: int = 1) -> list[Task]:
    """A lone split is fitted `least_fits` times or more, since only that shows how much of its result is luck."""
    examples, splits = examples_of(trial.table, cost_ratio), trial.distinct_splits
    method = for_tables(method, None if trial.tables is None else np.bincount(trial.tables))
    fits = max(trial.repeats, least_fits if len(splits) == 1 else 1) if trial.refits else 1
    step = int(np.clip(CELLS_PER_TASK // examples.metrics.size, 1, SPLITS_PER_TASK))
    batches = (
        [[split] * fits for split in splits]
        if fits > 1
        else [splits[at : at + step] for at in range(0, len(splits), step)]
    )
    return [
        Task(method, examples, batch, own, trial.tables, refits=fits > 1)
        for batch, own in zip(batches, _seeds(seed, len(batches)), strict=True)
    ]


def plan_probes(trial: Trial, first: Task, count: int) -> list[Task]:
    """A seed that the user fixed is the same in every split, so its luck never averages out. Try others on a few."""
    if first.method.built_in or len(trial.distinct_splits) == 1:
        return []
    from faultcast.learning.foreign import has_seeds

    few = replace(first, splits=trial.distinct_splits[:SPLITS_PER_TASK], refits=False)
    return [_reseeded(few, seed) for seed in _seeds(first.seed, count)] if has_seeds(first.method) else []


def run_task(task: Task) -> list[Predictions] | str:
    """Fit on each split's training rows and predict its test rows, or say why that failed."""
    try:
        with one_thread():
            predictions = _refitted(task) if task.refits else _predicted(task)
    except Exception as error:  # A user's estimator may raise anything.
        return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    return predictions if all(np.isfinite(each.risk).all() for each in predictions) else "it gave NaN for a probability"


def _seeds(seed: int, count: int) -> list[int]:
    return [int(each) for each in np.random.SeedSequence(seed).generate_state(count) >> 1]


def _reseeded(task: Task, seed: int) -> Task:
    if task.method.built_in:
        return replace(task, seed=seed)
    from faultcast.learning.foreign import reseeded

    return replace(task, method=reseeded(task.method, seed), seed=seed)


def _refitted(task: Task) -> list[Predictions]:
    """The first fit keeps any seed that the user set. A method that turns out to have no luck is not fitted again."""
    once = replace(task, splits=task.splits[:1])
    predictions = _predicted(once)
    for seed in _seeds(task.seed, len(task.splits) - 1):
        is_fixed = len(predictions) > 1 and all(np.array_equal(predictions[0].risk, each.risk) for each in predictions)
        predictions += predictions[:1] if is_fixed else _predicted(_reseeded(once, seed))
    return predictions


def _predicted(task: Task) -> list[Predictions]:
    method, examples = task.method, task.examples
    if method.transfer == "none":
        fits = fit_method(method, examples, [split.train for split in task.splits], task.seed)
        tests = (examples.metrics[split.test] for split in task.splits)
        return [_scored(method, fit, examples, test) for fit, test in zip(fits, tests, strict=True)]
    predictions, tables = [], np.zeros(len(examples.labels), np.intp) if task.tables is None else task.tables
    for number, split in enumerate(task.splits):
        training, test = transferred(
            method.transfer, examples.take(split.train), tables[split.train], examples.metrics[split.test]
        )
        (fit,) = fit_method(method, training, [np.arange(len(training.labels))], task.seed + number)
        predictions.append(_scored(method, fit, training, test))
    return predictions


def _scored(method: Method, fit: Fit, examples: Examples, metrics: Floats) -> Predictions:
    calibration, threshold = decision_rule(method, fit, examples)
    risk = calibration.risk(fit.scorer.score(metrics))
    return Predictions(risk, flags(fit.scorer, metrics, risk, threshold))
