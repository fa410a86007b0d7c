"""Charts that compare models."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING

import numpy as np

from faultcast.evaluation.curves import Curve
from faultcast.evaluation.results import Result
from faultcast.evaluation.statistics import Friedman
from faultcast.report.document import Figure
from faultcast.report.formats.images import INK, PALETTE
from faultcast.support.arrays import Floats
from faultcast.support.text import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

CURVES = {
    "roc": ("ROC curve", "false alarm rate (PF)", "detection rate (PD)"),
    "precision-recall": ("Precision against recall", "recall", "precision"),
    "calibration": ("Calibration: on the diagonal, a risk means what it says", "predicted risk", "observed rate"),
    "effort": ("Defects found for lines read", "share of lines read", "share of defects found"),
}


def curve_figures(results: Sequence[Result], reading_orders: Sequence[Result] = ()) -> Iterator[Figure]:
    """The curves of the models in one trial."""
    trial, curves_of = results[0].trial, cache(Result.curves)  # A result's curves come together, and only if drawn.

    def draw(kind: str, shown: Sequence[Result], canvas: "Canvas") -> None:
        draw_curves(axes := canvas.subplots(), kind, {result.model: curves_of(result)[kind] for result in shown})
        columns = 2 if max(len(result.model) for result in shown) <= 24 else 1
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=columns)

    for kind, (caption, _, _) in CURVES.items():
        if kind != "effort" or trial.table.effort is not None:
            shown = [result for result in results if result.model != "majority"] or results  # That is the diagonal.
            if kind == "effort":  # `size` reads the smallest first.
                shown = [*(result for result in shown if result.model != "size"), *reading_orders]
            yield Figure(
                f"{trial.name}-{kind}", f"{caption}.", partial(draw, kind, shown), (5.4, 4.4 + 0.1 * len(shown))
            )


def draw_curves(axes: "Axes", kind: str, curves: Mapping[str, Curve]) -> None:
    if kind != "precision-recall":
        axes.plot([0, 1], [0, 1], color="#bbbbbb", linewidth=1, linestyle="-")
    widths = np.linspace(min(1.2 + 0.5 * (len(curves) - 1), 3.2), 1.2, len(curves))  # Each shows beside those on top.
    for (name, (x, y)), width in zip(curves.items(), widths, strict=True):
        axes.plot(
            x,
            y,
            label=printable(name),
            linewidth=width,
            marker="o" if kind == "calibration" or len(x) == 1 else "",
            markersize=4,
        )
    axes.set(xlabel=CURVES[kind][1], ylabel=CURVES[kind][2], xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    axes.legend(loc="upper right" if kind == "precision-recall" else "lower right")


def draw_boxes(axes: "Axes", samples: Mapping[str, Floats], label: str) -> None:
    """A horizontal box plot per sample, the first on top."""
    axes.boxplot(
        list(samples.values()),
        tick_labels=[printable(name) for name in samples],
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        boxprops={"facecolor": "#cfe5f3", "edgecolor": PALETTE[0]},
        medianprops={"color": PALETTE[1], "linewidth": 1.6},
        flierprops={"markersize": 3},
    )
    axes.invert_yaxis()
    axes.set_xlabel(label)


def box_figure(name: str, caption: str, samples: Mapping[str, Floats], label: str) -> Figure:
    return Figure(
        name, caption, lambda canvas: draw_boxes(canvas.subplots(), samples, label), (5.4, 1.2 + 0.4 * len(samples))
    )


def critical_difference_figure(test: Friedman, measure: str) -> Figure:
    """Demšar's (2006) diagram."""
    ranks, groups = test.mean_ranks, test.groups()
    half, first_label = (len(ranks) + 1) // 2, 1 + len(groups) / 2

    def draw(canvas: "Canvas") -> None:
        axes = canvas.subplots()
        for place, (model, rank) in enumerate(ranks.items()):
            is_left = place < half
            depth, edge = first_label + (place if is_left else len(ranks) - 1 - place), 1 if is_left else len(ranks)
            axes.plot(
                [rank, rank, edge], [0, depth, depth], color=PALETTE[0], linestyle="-", linewidth=1, clip_on=False
            )
            label, side = f"{printable(model)} ({rank:.2f})", "right" if is_left else "left"
            axes.annotate(
                label, (edge, depth), (-4 if is_left else 4, 0), textcoords="offset points", ha=side, va="center"
            )
        for place, group in enumerate(groups, start=1):
            ends = ranks[group[0]], ranks[group[-1]]
            axes.plot(ends, [place / 2] * 2, color=INK, linestyle="-", linewidth=4, clip_on=False)
        axes.set(xlim=(1, len(ranks)), ylim=(first_label + half - 0.5, 0), xticks=range(1, len(ranks) + 1), yticks=[])
        axes.set_title(f"mean rank by {measure}; critical difference {test.critical_difference:.2f}", fontsize="medium")
        axes.xaxis.tick_top()
        axes.spines[["left", "bottom"]].set_visible(False)
        axes.spines["top"].set_visible(True)
        axes.grid(False)

    caption = (
        "Mean ranks over the data sets, the best on the left. A bar joins models that the tests cannot tell apart."
    )
    width = 4.5 + 0.16 * max(map(len, ranks))
    return Figure("critical-difference", caption, draw, (max(width, 9), 0.9 + 0.3 * (first_label + half)))
