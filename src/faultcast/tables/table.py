"""The one shape that files and repositories both take before anything is learned from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.support.results import Tabular
from faultcast.support.text import counted

LEVELS = ("file", "function", "passage", "commit")
DEFAULT_LABEL = "defective"


@dataclass(frozen=True, eq=False, repr=False)
class Table(Tabular):
    """Modules (or commits) in rows, with their metrics and whatever else is known about them."""

    name: str
    columns: tuple[str, ...]
    """The metrics' names."""
    metrics: Floats
    """Rows by columns, float64. NaN is missing; a nominal value is its index in `categories`."""
    categories: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The values of each nominal metric."""
    identifiers: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Columns that say which row this is. They reach the output and never a model."""
    label: Bools | None = None
    """True where the row is defective."""
    label_name: str | None = None
    defect_counts: Floats | None = None
    """Defects per row, where the label is a count."""
    size_column: str | None = None
    """The metric that the `size` baseline ranks by."""
    effort: Floats | None = None
    """Lines to read in order to inspect each row."""
    time: Floats | None = None
    """When each row was measured, in seconds since 1970."""
    label_time: Floats | None = None
    """When each row's label became known, in seconds since 1970."""
    group: NDArray[Any] | None = None
    """The project that each row belongs to."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Columns that are not metrics, each with the reason."""
    notes: tuple[str, ...] = ()
    """What else a user should know about how the table was read."""
    level: str | None = None
    """What a row is, if the table was made from a repository: one of `LEVELS`."""
    weight: Floats | None = None
    """How much each row counts in training."""

    def __len__(self) -> int:
        return len(self.metrics)

    def headline(self) -> str:
        defective = "" if self.label is None else f", {int(self.label.sum()):,} defective"
        return f"Table {self.name}: {counted(len(self), 'row')}{defective}, {counted(len(self.columns), 'metric')}"

    def records(self) -> dict[str, Any]:
        """The identifiers, the metrics and the label."""
        columns = dict(self.identifiers)
        for name, values in zip(self.columns, self.metrics.T, strict=True):
            if name in self.categories:
                values = np.array([*self.categories[name], None])[np.nan_to_num(values, nan=-1).astype(np.intp)]
            columns[name] = values
        if self.label is not None:
            columns[self.label_name or DEFAULT_LABEL] = self.label if self.defect_counts is None else self.defect_counts
        return columns

    def numbered(self) -> "Table":
        """Put `row`, counted from 1, before the identifiers, unless the table has a `row` of its own."""
        return replace(self, identifiers={"row": np.arange(1, len(self) + 1), **self.identifiers})

    def take(self, rows: Ints | Bools) -> "Table":
        """Keep the given rows."""
        per_row = ("metrics", "label", "defect_counts", "effort", "time", "label_time", "group", "weight")
        kept = {name: values[rows] for name in per_row if (values := getattr(self, name)) is not None}
        return replace(self, identifiers={name: values[rows] for name, values in self.identifiers.items()}, **kept)


def beside(identifiers: Mapping[str, Any], results: Mapping[str, Any]) -> dict[str, Any]:
    """Columns of identifiers, then of results. An identifier that has a result's name gives way and is renamed."""
    return {**{f"{name}_in_table" if name in results else name: each for name, each in identifiers.items()}, **results}
