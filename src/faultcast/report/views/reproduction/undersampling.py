"""The under-sampling paper, published beside measured."""

from collections.abc import Iterator
from statistics import fmean
from typing import TYPE_CHECKING

from faultcast.evaluation.papers.published import undersampling as published
from faultcast.evaluation.papers.reproduction import agreement
from faultcast.evaluation.papers.undersampling import CHOICES, DATASETS, MEASURES, OFFSETS, TABLES, at_offset, sweep
from faultcast.report.document import Block, Cell, Column, Figure, Grid, Heading, Text
from faultcast.report.formats.images import PALETTE, QUIET
from faultcast.report.views.charts import draw_boxes
from faultcast.report.views.reproduction.base import ReproductionView
from faultcast.report.views.reproduction.grids import (
    data_grid,
    dataset_of,
    measure_of,
    measured_text,
    method_of,
    paired_grid,
)
from faultcast.report.views.results import heading
from faultcast.support.rows import distinct_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

PANELS_INCHES = (11, 6.4)


class UndersamplingView(ReproductionView):
    title = "The under-sampling paper, rerun"
    citation, slips, choices = published.CITATION, published.SLIPS, CHOICES
    legend = (
        "A star marks a disagreement: for a mean, that the published figure is outside its 95% interval. PD is the "
        "share of defective modules flagged, PF the share of clean ones. K is how many more clean modules than "
        "defective ones the sample holds."
    )

    def verdict(self) -> str:
        table = self.reproduction.table
        rivals = [entry for entry in table(6) if method_of(entry) != "cbus-ann"]
        aucs = [entry for entry in table(3) if entry.measure == "auc"]
        ours, theirs = fmean(entry.measured for entry in aucs), fmean(entry.published or 0 for entry in aucs)
        gap = fmean(abs(entry.measured - (entry.published or 0)) for entry in table(3))
        return (
            f"Mean AUC is {ours:.3f}, against {theirs:.3f} published, and Table 3's figures are {gap:.3f} away on "
            f"average. The measured 95% intervals hold {agreement(table(3))} of them, and {agreement(rivals)} figures "
            "that Table 6 quotes for the rivals."
        )

    def tables(self) -> Iterator[Block]:
        for number in TABLES:
            yield from self.table(number)

    def table(self, number: int) -> Iterator[Block]:
        return {1: self._data, 3: self._method, 4: self._best_means, 5: self._selection, 6: self._rivals}[number]()

    def _data(self) -> Iterator[Block]:
        left = ", ".join(f"{table.name} {len(distinct_rows(table.metrics)):,}" for table in self.reproduction.tables)
        yield Heading("Table 1: the data sets")
        yield data_grid(self.reproduction.table(1))
        yield Text(f"Rows left once duplicates are dropped: {left}.", "quiet")

    def _method(self) -> Iterator[Block]:
        yield Heading("Table 3: the method at K = 0")
        yield self._main_grid()
        yield Text("The measured 95% intervals are corrected for overlapping folds, which widens them.", "quiet")
        caption = "Figures 2 to 6: each measure from fold to fold, at K = 0."
        yield Figure("undersampling-boxes", caption, self._draw_boxes, PANELS_INCHES)

    def _best_means(self) -> Iterator[Block]:
        yield Heading("Table 4: each measure's best mean, for K from -25 to 25")
        yield paired_grid(self.reproduction.table(4), "data set", dataset_of, measure_of, 3)
        caption = "Figures 7 to 11: each measure's mean as K varies."
        yield Figure("undersampling-sweep", caption, self._draw_sweep, PANELS_INCHES)

    def _selection(self) -> Iterator[Block]:
        yield Heading("Table 5: the selected K")
        yield Text("The paper gives no rule. Here it is the K with the best Balance on the test folds.", "quiet")
        yield self._selection_grid()
        yield Heading("Balance at each K")
        balances = [sweep(self.reproduction.results, name, "balance") for name in DATASETS]
        yield Grid(
            [Column("K", "d"), *(Column(name, ".3f") for name in DATASETS)],
            [[offset, *(means[offset] for means in balances)] for offset in OFFSETS],
        )

    def _rivals(self) -> Iterator[Block]:
        for measure in published.TABLE_6:
            yield Heading(f"Table 6: {heading(measure)} beside the rivals")
            entries = [entry for entry in self.reproduction.table(6) if entry.measure == measure]
            yield paired_grid(entries, "data set", dataset_of, method_of, 3)
        yield Text(
            "cbus-ann is the paper's method, at the paper's K. The paper quotes its rivals from other studies; here "
            "all run on the same folds. size ranks by lines of code alone.",
            "quiet",
        )

    def _main_grid(self) -> Grid:
        rows: list[list[Cell]] = []
        for entry in self.reproduction.table(3):
            name = entry.dataset if entry.measure == MEASURES[0] else ""
            theirs = entry.printed, published.TABLE_3_MARGINS[entry.dataset, entry.measure]
            ours = measured_text(entry, 3), entry.margin
            rows.append([name, measure_of(entry), *theirs, *ours, entry.measured - (entry.published or 0)])
        numbers = (("published", ""), ("±", ""), ("measured", ""), ("±", ".3f"), ("difference", "+z.3f"))
        return Grid([Column("data set"), Column("measure"), *(Column(*each) for each in numbers)], rows)

    def _selection_grid(self) -> Grid:
        rows: list[list[Cell]] = []
        for entry in self.reproduction.table(5):
            balance = sweep(self.reproduction.results, entry.dataset, "balance")
            theirs, ours = published.TABLE_5[entry.dataset], int(entry.measured)
            rows.append([entry.dataset, theirs, balance[theirs], measured_text(entry, 0), balance[ours]])
        numbers = (("published K", "d"), ("Balance there", ".3f"), ("measured K", ""), ("Balance there", ".3f"))
        return Grid([Column("data set"), *(Column(*each) for each in numbers)], rows)

    def _draw_boxes(self, canvas: "Canvas") -> None:
        for name, axes in _panels(canvas):
            measures = self.reproduction.results[name, at_offset(0)].measures
            draw_boxes(axes, {heading(measure): measures[measure].spread for measure in MEASURES}, "")
            means = [float(published.TABLE_3[name, measure]) for measure in MEASURES]
            axes.plot(means, axes.get_yticks(), "D", color=PALETTE[2], markeredgecolor="white", label="published mean")
            axes.set_xlim(-0.02, 1.02)

    def _draw_sweep(self, canvas: "Canvas") -> None:
        for name, axes in _panels(canvas):
            for measure in MEASURES:
                means = sweep(self.reproduction.results, name, measure)
                axes.plot(list(means), list(means.values()), marker="o", markersize=3, label=heading(measure))
            axes.axvline(published.TABLE_5[name], color=QUIET, linestyle=":", label="the paper's K")
            axes.set_xlabel("K")


def _panels(canvas: "Canvas") -> Iterator[tuple[str, "Axes"]]:
    """A panel for each data set. Once all are drawn, the sixth place takes their legend."""
    *panels, spare = canvas.subplots(2, 3).flat
    for name, axes in zip(DATASETS, panels, strict=True):
        axes.set_title(name)
        yield name, axes
    spare.legend(*panels[0].get_legend_handles_labels(), loc="center")
    spare.set_axis_off()
