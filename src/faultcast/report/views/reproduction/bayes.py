"""The Bayesian networks paper, published beside measured."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from faultcast.evaluation.papers.bayes import AS_STATED, CHOICES, DATASETS, MODELS, NETWORKS, TREES
from faultcast.evaluation.papers.published import bayes as published
from faultcast.evaluation.papers.reproduction import Entry, agreement
from faultcast.report.document import Block, Cell, Column, Figure, Grid, Heading, Text
from faultcast.report.views.charts import draw_boxes
from faultcast.report.views.reproduction.base import ReproductionView
from faultcast.report.views.reproduction.grids import data_grid, method_of, paired_grid

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MEASURES = {"accuracy": "accuracy", "clean_recall": "clean-class recall", "clean_f1": "clean-class F1"}
PAPER_FIGURES = {"accuracy": "3 to 5", "clean_recall": "6 to 8", "clean_f1": "9 to 11"}
STATISTICS = {"sd": "SD", "sd_percent": "SD %"}


class BayesView(ReproductionView):
    title = "The Bayesian networks paper, rerun"
    citation, slips, choices = published.CITATION, published.SLIPS, CHOICES
    legend = (
        "A star marks a measured figure that does not give the printed digits, whether rounded or cut off. "
        '"measured" is the BAYES score, an empty start and one parent; "Table 8" is the MDL score and a start from '
        "naive Bayes, as the paper states."
    )

    def verdict(self) -> str:
        entries = [entry for number, _, _ in published.DESCRIPTIVE for entry in self.reproduction.table(number)]
        used, stated = ([entry for entry in entries if entry.model in models] for models in (NETWORKS, AS_STATED))
        k2 = [self.reproduction.results[name, "k2"].measures["pd"].mean for name in DATASETS]
        found = ", ".join(f"{share:.0%} on {name}" for share, name in zip(k2, DATASETS, strict=True))
        return (
            f"Of the figures in the networks' nine tables, {agreement(used)} come out digit for digit; with the "
            f"settings of its Table 8, {agreement(stated)} do. The share of defects that its K2 finds is {found}."
        )

    def table(self, number: int) -> Iterator[Block]:
        entries = self.reproduction.table(number)
        measure, dataset = MEASURES.get(entries[0].measure), entries[0].dataset
        if number == 3:
            yield Heading("Table 3: the data sets")
            yield data_grid(entries)
        elif any(number == best for best, _ in published.BEST):
            yield Heading(f"Table {number}: {measure} beside the trees")
            yield paired_grid(entries, "model", method_of, lambda e: f"{e.dataset} {_statistic_of(e)}", 4)
        else:
            yield Heading(f"Table {number}: {measure} on {dataset}")
            yield paired_grid(entries, "model", method_of, _statistic_of, 4, _settings_of)
        if number == 17:
            yield Text("The published lines repeat Table 13, so they are not recall at all.", "quiet")

    def tables(self) -> Iterator[Block]:
        yield from self.table(3)
        for best, measure in published.BEST:
            for number in (*(key[0] for key in published.DESCRIPTIVE if key[1] == measure), best):
                yield from self.table(number)
            yield self._boxes(measure, MEASURES[measure], f"Figures {PAPER_FIGURES[measure]}")
        yield Heading("Defect-class recall beside the paper's recall")
        yield Text("Means over the folds. The paper's recall is that of the clean class.", "quiet")
        yield self._recall_grid()
        yield self._boxes("pd", "defect-class recall", "Not in the paper")

    def _recall_grid(self) -> Grid:
        measures = {"clean_recall": "clean recall", "pd": "defect recall", "accuracy": "accuracy", "auc": "AUC"}
        rows: list[list[Cell]] = []
        for dataset in DATASETS:
            for position, model in enumerate(MODELS):
                found = self.reproduction.results[dataset, model].measures
                rows.append(["" if position else dataset, model, *(found[measure].mean for measure in measures)])
        return Grid([Column("data set"), Column("model"), *(Column(name, ".3f") for name in measures.values())], rows)

    def _boxes(self, measure: str, label: str, source: str) -> Figure:
        name, caption = f"bayes-{label.lower().replace(' ', '-')}", f"{source}: {label} from fold to fold."
        return Figure(name, caption, partial(self._draw_boxes, measure, label), (11, 3.8))

    def _draw_boxes(self, measure: str, label: str, canvas: "Canvas") -> None:
        results, models = self.reproduction.results, (*NETWORKS, *TREES, *AS_STATED)
        for dataset, axes in zip(DATASETS, canvas.subplots(1, len(DATASETS)), strict=True):
            draw_boxes(axes, {model: results[dataset, model].measures[measure].spread for model in models}, label)
            axes.set_title(dataset)
            axes.label_outer()


def _statistic_of(entry: Entry) -> str:
    return STATISTICS.get(entry.statistic, entry.statistic)


def _settings_of(entry: Entry) -> str:
    return "Table 8" if entry.model in AS_STATED else "measured"
