"""How the rankings did on a repository's own past."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from faultcast.evaluation.results import Result
from faultcast.report.document import Block, Cell, Column, Grid, Heading, Records, Text, View, as_items
from faultcast.report.views.backtest_figures import backtest_figures, calibration_of
from faultcast.report.views.results import heading, interval_text, result_data, result_records
from faultcast.support.text import counted
from faultcast.workflows.backtest.result import Backtest


@dataclass(frozen=True)
class BacktestView(View):
    backtest: Backtest
    title = "How far to trust the ranking"

    def data(self) -> dict[str, Any]:
        test = self.backtest
        return {
            "repository": test.name,
            "commit": test.commit,
            "level": test.level,
            "sentence": test.sentence,
            "results": [result_data(result) for result in test.results],
            "verdicts": [asdict(verdict) for verdict in test.verdicts],
            "cutoffs": [asdict(each) | {"measures": self._at(place)} for place, each in enumerate(test.cutoffs)],
            "calibration": {result.model: as_items(_bins(result)) for result in test.models},
            "reading_orders": test.reading_orders,
            "shortfall": test.shortfall,
            "unfair": test.unfair,
            "cautions": self.notes(),
        }

    def records(self) -> Records:
        return result_records(self.backtest.results) or {key: [] for key in ("dataset", "model", "rows", "defective")}

    def notes(self) -> Sequence[str]:
        return self.backtest.cautions

    def blocks(self, top: int | None) -> Iterator[Block]:
        test = self.backtest
        yield Heading(f"Back-test of {test.name}, by {test.level}")
        yield from self.evidence()
        if test.models:
            yield Heading("Conclusion")
        yield Text(test.sentence, "strong")

    def evidence(self) -> Iterator[Block]:
        """All that lies between the heading and the conclusion; nothing if nothing was tested."""
        test = self.backtest
        if test.models:
            *rankings, calibration = backtest_figures(test)
            yield from (Text(self._design()), self._measures(), self._verdicts())
            yield from (Text(why) for model, why in test.unfair.items() if model != test.subject)
            yield from (Text(self._legend(), "quiet"), *rankings, *self._calibration(), calibration)

    def _at(self, place: int) -> dict[str, dict[str, float]]:
        names = ("auc", "avg_precision", "recall_at_20")
        return {each.model: {n: each.measures[n].values[place] for n in names} for each in self.backtest.results}

    def _design(self) -> str:
        test, trial = self.backtest, self.backtest.models[0].trial
        first, last = test.cutoffs[0].date, test.cutoffs[-1].date
        share = f"{trial.defective / trial.rows:.1%}"
        if test.level == "commit":
            return (
                f"Scored {counted(trial.rows, 'commit')} in {trial.design}, each by what was known before it."
                f" {share} brought in a bug that was fixed within a year."
            )
        when = f"on {first}" if len(test.cutoffs) == 1 else f"at {len(test.cutoffs)} dates from {first} to {last}"
        rows = counted(round(trial.rows / len(test.cutoffs)), test.level)
        return f"Ranked {when}, by what was known then. Of {rows} on average, {share} had a bug fixed within 182 days."

    def _measures(self) -> Grid:
        rows: list[list[Cell]] = []
        for result in self.backtest.results:
            found, auc = result.measures["recall_at_20"], result.measures["auc"]
            precision = result.measures["avg_precision"].mean
            rows.append(
                [
                    result.model,
                    found.mean,
                    interval_text(*found.interval, ".0%"),
                    auc.mean,
                    interval_text(*auc.interval, ".2f"),
                    precision,
                ]
            )
        columns = [
            Column(f"{self.backtest.finds} found", ".0%"),
            Column("95% interval", ""),
            Column("AUC", ".2f"),
            Column("95% interval", ""),
        ]
        return Grid([Column("ranking"), *columns, Column(heading("avg_precision"), ".2f")], rows)

    def _legend(self) -> str:
        orders = ", ".join(f"{name} {order}" for name, order in self.backtest.reading_orders.items())
        found = "Fixes found: the share of all fixes to the ranked code that fell in the first 20% of its lines."
        if self.backtest.level == "commit":
            found = "Bugs found: the share of all buggy commits that fell in the first 20% of the changed lines."
        return f"auto is the shipped model. {found} Simple rankings are read in their best order here: {orders}."

    def _calibration(self) -> Iterator[Block]:
        test = self.backtest
        result = next(result for result in test.models if result.model == test.subject)
        bins, error = _bins(result), result.measures["calibration_error"].mean
        yield Heading("Calibration")
        yield Text(f"On average, the risks that {result.model} gave were {100 * error:.1f} points off.")
        yield Grid(
            [Column("risk given", ".0%"), Column("had a bug", ".0%"), Column(f"{test.level}s", ",")],
            [list(row.values()) for row in as_items(bins)],
        )

    def _verdicts(self) -> Grid:
        rows: list[list[Cell]] = []
        for each in self.backtest.verdicts:
            name, form = ("AUC", "+.2f") if each.measure == "auc" else (f"{self.backtest.finds} found", "+.0%")
            span = interval_text(each.low, each.high, form)
            gap = format(each.gap, form) if each.gap == each.gap else None
            rows.append([f"{each.model} - {each.baseline}", name, gap, span, each.outcome.value])
        columns = [Column("against the best"), Column("by"), Column("gap", ""), Column("95% interval", "")]
        return Grid([*columns, Column("verdict")], rows)


def _bins(result: Result) -> Records:
    predicted, observed, counts = calibration_of(result)
    return {"predicted": predicted, "observed": observed, "rows": counts.astype(int)}
