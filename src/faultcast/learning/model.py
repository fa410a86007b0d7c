"""A fitted model: a scorer, its calibration and threshold, and the columns it reads."""

import tokenize
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from faultcast.learning.catalogue import Method
from faultcast.learning.decision import cheapest_threshold
from faultcast.learning.fitting import decision_rule, fit_method
from faultcast.learning.learner import Examples, Scorer
from faultcast.learning.linear import Calibration
from faultcast.learning.model_file import check_scorer, packed, require, require_floats, require_numbers, unpacked
from faultcast.learning.preparation import Prepared
from faultcast.support.arrays import Bools, Floats
from faultcast.support.errors import InputError
from faultcast.support.files import write_atomically
from faultcast.support.parallel import one_thread
from faultcast.support.text import counted
from faultcast.tables.table import LEVELS, Table

# What reading a damaged archive, or scoring with parts that do not fit together, can raise.
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, LookupError, ValueError, TypeError, AttributeError,
           ArithmeticError, RuntimeError, MemoryError, SyntaxError, tokenize.TokenError)  # fmt: skip
_TELLING_COLUMNS = {
    "file": {"lines", "max_complexity"},
    "function": {"lines", "depth"},
    "commit": {"lines_added", "code_written"},
}
BACKGROUND_SHARES = np.linspace(0, 1, 101)


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    name: str
    columns: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]
    scorer: Scorer
    calibration: Calibration
    threshold: float
    """A row is flagged when its risk is above this."""
    background: Floats
    """Percentiles 0 to 100 of the training rows, by columns. A nominal column holds its commonest value."""
    base_rate: float
    about: Mapping[str, str | int | float | None] = field(default_factory=dict)
    """What it was trained on."""
    level: str | None = None
    """What a row is, if it was trained on a repository: one of `LEVELS`."""
    missing_shares: Floats | None = None
    """The share of the training rows in which each column was empty, where that was recorded."""

    def __repr__(self) -> str:
        return f"<Model {self.name}: {counted(len(self.columns), 'metric')}, threshold {self.threshold:.3f}>"

    def metrics_of(self, table: Table) -> Floats:
        """The table's metrics in this model's order, matched by name."""
        from faultcast.tables.matching import aligned_metrics  # Its vocabulary is slow to load, and a scan needs none.

        return aligned_metrics(table, self.columns, self.categories)

    def prepared(self, metrics: Floats) -> tuple[Scorer, Floats]:
        """A scorer and its inputs, still one to a metric. Preparing once is quicker where rows are scored often."""
        if isinstance(self.scorer, Prepared) and not self.categories:
            return self.scorer.scorer, self.scorer.preparation.apply(metrics)
        return self.scorer, metrics

    def log_odds(self, metrics: Floats) -> Floats:
        return self.calibration.log_odds(self.scorer.score(metrics))

    def read(self, source: Any) -> Table:
        """Read whatever `read_table` takes, as rows for this model to score."""
        from faultcast.tables.reading import read_table

        return read_table(source, metrics=self.columns, need_label=False)

    def risk(self, rows: Any) -> Floats:
        """The probability of a defect, for whatever `read_table` takes or for a matrix in the order of `columns`."""
        if not isinstance(rows, np.ndarray):
            rows = self.metrics_of(rows if isinstance(rows, Table) else self.read(rows))
        elif rows.shape[1:] != (len(self.columns),):
            raise InputError(f"expected rows of {len(self.columns)} metrics, not an array of shape {rows.shape}")
        return self.calibration.risk(self.scorer.score(rows))

    @property
    def typical_row(self) -> Floats:
        """The median of each metric."""
        row: Floats = self.background[len(self.background) // 2]
        return row

    def save(self, path: str | Path) -> None:
        write_atomically(Path(path), packed(self))

    def check(self) -> None:
        """Raise `ValueError`, or whatever else a wrong type leads to, unless this could have come from a fit."""
        require(isinstance(self.calibration, Calibration) and isinstance(self.name, str))
        for names in (self.columns, *self.categories.values()):
            require(isinstance(names, tuple) and names and all(isinstance(name, str) for name in names))
        require(self.categories.keys() <= set(self.columns) and self.level in (None, *LEVELS))
        require(all(isinstance(fact, str | int | float | None) for fact in self.about.values()))
        require_numbers(self.threshold, self.base_rate, self.calibration.slope, self.calibration.intercept)
        require(0 <= self.threshold <= 1 and 0 <= self.base_rate <= 1)
        require_floats(self.background, len(BACKGROUND_SHARES), len(self.columns), gaps=True)
        require(not (self.background[1:] < self.background[:-1]).any())
        if self.missing_shares is not None:
            require_floats(self.missing_shares, len(self.columns))
        check_scorer(self.scorer, np.array([len(self.categories.get(column, ())) for column in self.columns]))
        with np.errstate(all="ignore"):
            require(np.isfinite(self.log_odds(self.background[::10])).all())


def fit_model(table: Table, method: Method, *, seed: int = 0, cost_ratio: float | None = None) -> Model:
    """Fit on every row of `table`."""
    if method.transfer not in ("auto", "none"):
        cure = "use it in `evaluate`; a saved model meets another table with --adapt"
        raise InputError(f"{method.name} is fitted to the table that it will score, so {cure}")
    examples = examples_of(table, cost_ratio)
    with one_thread():
        (fit,) = fit_method(method, examples, [np.arange(len(table))], seed)
        calibration, threshold = decision_rule(method, fit, examples)
    defects = int(examples.labels.sum())
    return Model(
        name=method.name,
        columns=table.columns,
        categories=dict(table.categories),
        scorer=fit.scorer,
        calibration=calibration,
        threshold=threshold,
        background=np.column_stack(list(map(_background, table.metrics.T, examples.levels))),
        base_rate=defects / len(table),
        about={"table": table.name, "label": table.label_name, "rows": len(table), "defective": defects}
        | {"seed": seed, "cost_ratio": cost_ratio, "last_row_time": _last_time(table)},
        level=table.level,
        missing_shares=np.isnan(table.metrics).mean(axis=0),
    )


def examples_of(table: Table, cost_ratio: float | None = None) -> Examples:
    if cost_ratio is not None:
        cheapest_threshold(cost_ratio)  # Refuses a senseless ratio before any work is done.
    levels = np.array([len(table.categories.get(column, ())) for column in table.columns], np.intp)
    size_column = table.columns.index(table.size_column) if table.size_column in table.columns else None
    weights = None if table.weight is None else table.weight / table.weight.mean()
    return Examples(table.metrics, labels_of(table), levels, size_column, cost_ratio, weights)


def labels_of(table: Table) -> Bools:
    """The labels, provided that there is something to learn from them."""
    if table.label is None:
        raise InputError(f"{table.name} has no label column")
    if table.label.all() or not table.label.any():
        only = "defective" if table.label.any() else "clean"
        raise InputError(f"{table.name}: every row is {only}, and a model needs rows of both kinds")
    return table.label


def _last_time(table: Table) -> float | None:
    return None if table.time is None or np.isnan(table.time).all() else float(np.nanmax(table.time))


def _background(values: Floats, levels: int) -> list[float] | Floats:
    known = values[~np.isnan(values)]
    if levels or not len(known):
        return [float(np.bincount(known.astype(int)).argmax()) if len(known) else np.nan] * len(BACKGROUND_SHARES)
    return np.quantile(known, BACKGROUND_SHARES, method="inverted_cdf")


def load_model(path: str | Path) -> Model:
    """Open a model that `faultcast train` or `Model.save` wrote."""
    if not Path(path).is_file():
        raise InputError(f"{path}: no such model file")
    with Path(path).open("rb") as stream:
        try:
            version, fields = unpacked(zipfile.ZipFile(stream))
            model = Model(**(_from_version_1(fields) if version == 1 else fields))
            model.check()
        except InputError as error:
            raise InputError(f"{path}: {error}") from error
        except _DAMAGE as error:
            raise InputError(f"{path} is not a faultcast model, or is truncated or damaged") from error
    return model


def _from_version_1(fields: dict[str, Any]) -> dict[str, Any]:
    """It had no level, but the columns of a repository's table tell which it was."""
    levels = (level for level, columns in _TELLING_COLUMNS.items() if columns.issubset(fields["columns"]))
    return fields | {"level": next(levels, None)}
