"""The result of `predict`."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from faultcast.report.document import Block, Column, Grid, Records, Text, View, as_items
from faultcast.workflows.predict import Prediction


@dataclass(frozen=True)
class PredictionView(View):
    prediction: Prediction
    title = "Rows by risk"

    def data(self) -> dict[str, Any]:
        model = self.prediction.model
        return {
            "model": model.name,
            "base_rate": model.base_rate,
            "adapted": self.prediction.is_adapted,
            "items": as_items(self.records()),
        }

    def records(self) -> Records:
        return self.prediction.items()

    def notes(self) -> tuple[str, ...]:
        return self.prediction.notes

    def blocks(self, top: int | None) -> Iterator[Block]:
        model, table = self.prediction.model, self.prediction.table
        shown = {name: values[:top] for name, values in self.records().items()}
        yield Text(self.prediction.headline(), "strong")
        formats = {name: "d" for name, values in shown.items() if values.dtype.kind == "i"} | {"risk": ".1%"}
        yield Grid([Column(name, formats.get(name)) for name in shown], [list(row.values()) for row in as_items(shown)])
        if hidden := len(table) - len(shown["risk"]):
            yield Text(f"{hidden:,} more: raise --top, or use --format csv.", "quiet")
        if self.prediction.is_adapted:
            yield Text("Each metric was aligned by its rank, so a risk says how a row stands in this table.", "quiet")
        yield Text(f"Risk is calibrated to the training table, where {model.base_rate:.1%} were defective.", "quiet")
