"""Rerunning the Bayesian networks paper, with the settings behind its figures and with those that it states."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from faultcast.evaluation.measures import decision_measures
from faultcast.evaluation.papers.published import bayes as published
from faultcast.evaluation.papers.reproduction import Entry, Reproduction, data_entries, has_digits, run_models
from faultcast.evaluation.papers.weka_folds import weka_cross_validation
from faultcast.evaluation.results import Result
from faultcast.evaluation.summary import Summary
from faultcast.learning.model import labels_of
from faultcast.tables.table import Table

DATASETS = ("CM1", "JM1", "KC1")
TABLES = tuple(sorted({3, *(key[0] for key in (*published.DESCRIPTIVE, *published.BEST))}))
FOLDS = 10
LEAST_DECIMALS = 2  # The paper drops trailing zeros: its 1 is 1.00.

NETWORKS = {
    "k2": "k2:criterion=bayes,start=empty,max_parents=1,missing=mode,calibrate=false",
    "hill-climbing": "hill-climbing:criterion=bayes,start=empty,max_parents=1,missing=mode,calibrate=false",
    "tan": "tan:criterion=bayes,missing=mode,calibrate=false",
}
AS_STATED = {
    "k2 (Table 8)": "k2:criterion=mdl,start=naive,max_parents=1,missing=mode,calibrate=false",
    "hill-climbing (Table 8)": "hill-climbing:criterion=mdl,start=naive,max_parents=1,missing=mode,calibrate=false",
    "tan (Table 8)": "tan:criterion=mdl,missing=mode,calibrate=false",
}
TREES = {
    "c45": "c45:prune=true,smoothing=0,confidence=0.25,min_leaf=2,calibrate=false",
    "random-forest": "random-forest:trees=100,min_leaf=1,calibrate=false",
}
MODELS = NETWORKS | AS_STATED | TREES | {"majority": "majority"}

CHOICES = (
    "Table 8 gives no parent limit, and no start for Hill Climbing. Weka's defaults are used: one parent, and naive "
    "Bayes. That makes its K2 plain naive Bayes.",
    "The decision tree is C4.5 with the defaults of Weka's J48.",
    "The random forest is scikit-learn's, with 100 trees. It is not Weka's, so its figures match only by chance.",
)


def datasets_of(table: int | None) -> Sequence[str]:
    return [dataset for number, _, dataset in published.DESCRIPTIVE if number == table] or DATASETS


def rerun(
    tables: Sequence[Table], only: int | None, repeats: int, seed: int, jobs: int | None, resume: bool
) -> Reproduction:
    """Fit just the models that the table `only` needs, or all of them."""
    trials = [weka_cross_validation(table, FOLDS, repeats) for table in tables]
    cells = [cell for cell in _printed_cells() if only in (None, cell.table)]
    models = {name: MODELS[name] for name in MODELS if only is None or any(cell.model == name for cell in cells)}
    results = {key: _with_clean_class(each) for key, each in run_models(trials, models, seed, jobs, resume).items()}
    entries = [*data_entries(3, published.TABLE_3, tables)] if only in (None, 3) else []
    entries += [_entry(cell, results[cell.dataset, cell.model]) for cell in sorted(cells, key=lambda cell: cell.table)]
    return Reproduction("bayes", repeats, entries, results, models, tables, only)


def as_stated(network: str) -> str:
    """The name of a network with the settings of the paper's Table 8."""
    return f"{network} (Table 8)"


def _with_clean_class(result: Result) -> Result:
    """Add recall and F1 as the paper has them, with the clean class as positive."""
    clean, trial = ~labels_of(result.trial.table), result.trial
    by_split = [
        decision_measures(~each.flagged, clean[split.test])
        for each, split in zip(result.predictions, trial.splits, strict=True)
    ]
    added = {
        name: Summary(np.array([each[measure] for each in by_split]), trial.overlap, bounds=(0, 1))
        for name, measure in (("clean_recall", "pd"), ("clean_f1", "f1"))
    }
    return replace(result, measures={**result.measures, **added})


class _Cell(NamedTuple):
    table: int
    dataset: str
    model: str
    measure: str
    statistic: str
    printed: str


def _printed_cells() -> Iterator[_Cell]:
    for (table, measure, dataset), printed in published.DESCRIPTIVE.items():
        for (network, statistic), text in printed.items():
            for model in (network, as_stated(network)):
                yield _Cell(table, dataset, model, measure, statistic, text)
    for (table, measure), printed in published.BEST.items():
        for (model, column), text in printed.items():
            dataset, statistic = column.split(":")
            yield _Cell(table, dataset, model, measure, statistic, text)


def _entry(cell: _Cell, result: Result) -> Entry:
    """The folds are the paper's own, so a figure agrees only if its digits do."""
    table, _, _, measure, statistic, printed = cell
    value = result.measures[measure].statistics()[statistic]
    if (measure, statistic) == ("accuracy", "sd"):
        statistic, value = "sd_percent", 100 * value
    agrees = has_digits(value, printed, LEAST_DECIMALS)
    return Entry(table, result.dataset, result.model, measure, statistic, printed, value, agrees)
