"""The charts of a back-test."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from faultcast.evaluation.curves import CalibrationCurve, Curve, calibration_curve, effort_curve
from faultcast.evaluation.measures import BUDGET
from faultcast.evaluation.results import Result, outcomes_of
from faultcast.report.document import Figure
from faultcast.report.views.charts import CURVES, draw_curves
from faultcast.support.text import printable
from faultcast.workflows.backtest.result import Backtest

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

INCHES = (5.4, 4.2)
SHARES = np.linspace(0, 1, 101)
MOST_DATE_LABELS = 8


def backtest_figures(test: Backtest) -> Iterator[Figure]:
    stem = f"backtest-{test.level}"
    yield Figure(
        f"{stem}-effort",
        f"{test.finds.capitalize()} found for lines read, averaged over the dates.",
        partial(_effort, test),
        INCHES,
    )
    if len(test.cutoffs) > 1:
        yield Figure(f"{stem}-dates", "The same test, date by date.", partial(_dates, test), INCHES)
    caption = f"{CURVES['calibration'][0]}. A circle's area shows its share of the {test.level}s."
    yield Figure(f"{stem}-calibration", caption, partial(_calibration, test), INCHES)


def calibration_of(result: Result) -> CalibrationCurve:
    rows = result.rows()
    return calibration_curve(rows["risk"], rows["actual"])


def _effort(test: Backtest, canvas: "Canvas") -> None:
    axes = canvas.subplots()
    axes.axvline(BUDGET, color="#888888", linewidth=1, linestyle=":")
    draw_curves(axes, "effort", {result.model: _mean_effort_curve(result) for result in test.results})
    _set_models_apart(test, axes)
    axes.legend(loc="lower right")
    axes.set_ylabel(f"share of {test.finds} found")
    _in_percent(axes)


def _dates(test: Backtest, canvas: "Canvas") -> None:
    axes, measure = canvas.subplots(), test.measures[0]
    for result in test.results:
        axes.plot(result.measures[measure].values, label=printable(result.model), marker="o")
    _set_models_apart(test, axes)
    places = range(0, len(test.cutoffs), -(-len(test.cutoffs) // MOST_DATE_LABELS))
    axes.set_xticks(places, [test.cutoffs[place].date[:7] for place in places], fontsize=8.5)
    if measure == "auc":
        axes.set_ylabel("AUC")
    else:
        axes.set(ylabel=f"fixes in the first {BUDGET:.0%} of lines", ylim=(0, None))
        axes.yaxis.set_major_formatter("{x:.0%}")
    canvas.legend(
        loc="outside upper center", ncols=5 if len(test.models) == 1 else 3, columnspacing=1.2, handlelength=1.5
    )


def _calibration(test: Backtest, canvas: "Canvas") -> None:
    axes = canvas.subplots()
    curves = {result.model: calibration_of(result) for result in test.models}
    draw_curves(axes, "calibration", {model: Curve(*curve[:2]) for model, curve in curves.items()})
    for line, (predicted, observed, rows) in zip(axes.lines[-len(curves) :], curves.values(), strict=True):
        axes.scatter(predicted, observed, 900 * rows / rows.sum(), color=line.get_color(), alpha=0.25, clip_on=False)
    _in_percent(axes)


def _mean_effort_curve(result: Result) -> Curve:
    """Each date has its own ranking, so curves are averaged; pooled rows would not give the share in the sentence."""
    dates = [each for each in outcomes_of(result.trial, result.predictions) if each.defects.any()]
    curves = [effort_curve(each.priority, each.defects, each.effort) for each in dates]
    return Curve(SHARES, np.mean([np.interp(SHARES, *curve) for curve in curves], axis=0))


def _set_models_apart(test: Backtest, axes: "Axes") -> None:
    """Every second baseline is dashed, because neighbours can coincide: hotspot per line is churn."""
    lines = axes.lines[-len(test.results) :]
    for line in lines[: len(test.models)]:
        line.set(linewidth=2.4, markersize=4.5, zorder=3)
    for place, line in enumerate(lines[len(test.models) :]):
        line.set(linewidth=1.3, markersize=2.5, linestyle="-" if place % 2 else "--")


def _in_percent(axes: "Axes") -> None:
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter("{x:.0%}")
