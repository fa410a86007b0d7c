"""Measured results as JSON, as flat records and as grids, for every command that compares models."""

from collections.abc import Sequence
from typing import Any

from faultcast.evaluation.results import Result
from faultcast.evaluation.summary import Summary
from faultcast.report.document import Cell, Column, Grid

HEADINGS = {
    "auc": "AUC", "avg_precision": "avg precision", "pd": "PD", "pf": "PF", "f1": "F1", "mcc": "MCC", "brier": "Brier",
    "recall_at_20": "recall@20%", "popt": "Popt", "ifa": "IFA", "calibration_error": "calib. error",
    "g_mean": "G-mean", "necm": "NECM",
}  # fmt: skip


def heading(measure: str) -> str:
    return HEADINGS.get(measure, measure)


def result_data(result: Result, measures: Sequence[str] | None = None) -> dict[str, Any]:
    """One entry of `results[]`, with every measure or only the named ones."""
    trial = result.trial
    data = {"dataset": trial.name, "model": result.model, "rows": trial.rows, "defective": trial.defective}
    statistics = {name: result.measures[name].statistics() for name in measures or result.measures}
    whole = {} if measures else {"confusion": result.confusion}
    return data | {"design": trial.design, "splits": len(trial.splits), "measures": statistics} | whole


def interval_text(low: float, high: float, form: str = ".3f") -> str | None:
    return f"{low:{form}} to {high:{form}}" if low == low else None


def means_grid(results: Sequence[Result], measures: Sequence[str], *, with_interval: bool = False) -> Grid:
    """Each model's mean of the measures, and optionally the first one's 95% interval."""
    columns = [Column("model"), *(Column(heading(name), ".1f" if name == "ifa" else ".3f") for name in measures)]
    rows: list[list[Cell]] = [
        [result.model, *(_mean(result.measures.get(name)) for name in measures)] for result in results
    ]
    if with_interval:
        columns.insert(2, Column("95% interval", ""))
        for row, result in zip(rows, results, strict=True):
            row.insert(2, interval_text(*result.measures[measures[0]].interval))
    return Grid(columns, rows)


def _mean(summary: Summary | None) -> float | None:
    return None if summary is None else summary.mean
