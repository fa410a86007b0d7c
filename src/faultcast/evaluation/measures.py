"""How good predictions are, with defective as the positive class. A measure that is undefined is NaN."""

import math

import numpy as np

from faultcast.evaluation.curves import (
    calibration_curve,
    effort_curve,
    precision_recall_curve,
    roc_curve,
    running_totals,
)
from faultcast.learning.decision import balance
from faultcast.support.arrays import Bools, Floats

CONFUSION = ("tp", "fp", "fn", "tn")
EFFORT_AWARE = ("recall_at_20", "popt", "ifa")
LOWER_IS_BETTER = ("pf", "brier", "ifa", "calibration_error", "necm")
COMPARABLE = (
    "auc", "avg_precision", "pd", "pf", "balance", "accuracy", "precision", "f1", "mcc", "g_mean", "necm", "brier",
    *EFFORT_AWARE,
)  # fmt: skip
BUDGET = 0.2


def ranking_measures(risk: Floats, labels: Bools) -> dict[str, float]:
    recall, precision = precision_recall_curve(risk, labels)
    return {
        "auc": roc_curve(risk, labels).area(),
        "avg_precision": float(np.diff(recall, prepend=0) @ precision),
        "brier": float(np.mean(np.square(risk - labels))),
    }


def decision_measures(flagged: Bools, labels: Bools, cost_ratio: float | None = None) -> dict[str, float]:
    """Without a `cost_ratio`, a missed defect costs as many false alarms as there are clean rows per defective one."""
    tn, fp, fn, tp = np.bincount(2 * labels + flagged, minlength=4).tolist()
    detection, false_alarm = _ratio(tp, tp + fn, math.nan), _ratio(fp, fp + tn, math.nan)
    mcc = _ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)))
    miss = _ratio(fp + tn, tp + fn) if cost_ratio is None else cost_ratio
    has_defects = tp + fn > 0  # With nothing to find, a score of 0 would be no fault of the model.
    return {
        "pd": detection,
        "pf": false_alarm,
        "balance": float(balance(np.array(detection), np.array(false_alarm))),
        "accuracy": (tp + tn) / len(labels),
        "precision": _ratio(tp, tp + fp) if has_defects else math.nan,
        "f1": _ratio(2 * tp, 2 * tp + fp + fn) if has_defects else math.nan,
        "mcc": mcc if has_defects and fp + tn else math.nan,
        "g_mean": math.sqrt(detection * (1 - false_alarm)),
        "necm": (fp + miss * fn) / len(labels),
    } | dict(zip(CONFUSION, (tp, fp, fn, tn), strict=True))


def effort_measures(priority: Floats, defects: Floats | Bools, effort: Floats) -> dict[str, float]:
    """For someone who reads rows in order of priority, at a cost of `effort` lines (above 0) each."""
    if not defects.any():
        return dict.fromkeys(EFFORT_AWARE, math.nan)
    curve = effort_curve(priority, defects, effort)
    best = effort_curve(defects / effort, defects, effort).area()
    worst = 1 - best  # The best order, reversed.
    alarms, found = running_totals(priority, defects == 0, defects > 0)
    first = int(np.argmax(found > 0))
    return {
        "recall_at_20": float(np.interp(BUDGET, curve.x, curve.y)),
        "popt": _ratio(curve.area() - worst, best - worst, math.nan),
        # Among tied rows, the number expected before the first defect when they are read in random order.
        "ifa": float(alarms[first - 1] + (alarms[first] - alarms[first - 1]) / (found[first] + 1)),
    }


def calibration_error(risk: Floats, labels: Bools) -> float:
    """The mean gap between predicted and observed defect rates."""
    predicted, observed, rows = calibration_curve(risk, labels)
    return float(np.average(np.abs(predicted - observed), weights=rows))


def _ratio(part: float, whole: float, undefined: float = 0.0) -> float:
    return part / whole if whole else undefined
