"""Scoring changes: a risk for each, and the reasons."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property

import numpy as np

from faultcast.features.changes.change_set import ChangeSet
from faultcast.features.changes.reasons import OWN_FOLDERS, THEMES
from faultcast.features.changes.table import change_table
from faultcast.features.snapshots.reasons import Facts, Row, reasons_for, themes_of
from faultcast.history.fixes.detector import THRESHOLD
from faultcast.learning.attribution import attribute
from faultcast.learning.learner import Scorer
from faultcast.learning.model import Model
from faultcast.learning.model_file import load_model
from faultcast.learning.odds import sigmoid
from faultcast.prediction.forecast import SHIPPED
from faultcast.support.arrays import Floats, Ints
from faultcast.tables.table import Table

CHANGE_MODEL = SHIPPED / "change.fcm"


@cache
def shipped_change_model() -> Model:
    return load_model(CHANGE_MODEL)


@dataclass(frozen=True)
class Adjustment:
    """What a repository's own record adds to a model's log-odds."""

    level: float = 0.0
    columns: Mapping[str, float] = field(default_factory=dict)
    """For each unit by which a prepared input differs from the typical change's."""
    folders: Mapping[str, float] = field(default_factory=dict)
    """For a change that lies wholly in the folder."""


@dataclass(frozen=True, eq=False)
class Scoring:
    """Changes, and what a model makes of them. No change sways another's score."""

    changes: ChangeSet
    model: Model

    @cached_property
    def table(self) -> Table:
        table = change_table(self.changes)
        if "is_fix" not in self.model.columns:  # A model that was trained on an exported table reads it.
            return table
        is_fix = np.where(np.isnan(fix := self.changes.fix_probability), np.nan, fix >= THRESHOLD)
        return replace(table, columns=(*table.columns, "is_fix"), metrics=np.column_stack([table.metrics, is_fix]))

    @cached_property
    def _prepared(self) -> tuple[Scorer, Floats, Floats]:
        """The scorer, with the inputs of the typical change and of these."""
        scorer, metrics = self.model.prepared(np.vstack([self.model.typical_row, self.model.metrics_of(self.table)]))
        return scorer, metrics[0].astype(float), metrics[1:].astype(float)

    @cached_property
    def log_odds(self) -> Floats:
        scorer, _, inputs = self._prepared
        return self.model.calibration.log_odds(scorer.score(inputs))

    @cached_property
    def departures(self) -> Floats:
        """How far each input lies from the typical change's."""
        _, typical, inputs = self._prepared
        return np.nan_to_num(inputs - typical)

    def risks(self, adjustment: Adjustment) -> Floats:
        by_columns, by_folders = self._effects(adjustment)
        return sigmoid(self.log_odds + adjustment.level + by_columns.sum(axis=1) + by_folders)

    def reasons(self, rows: Ints, adjustment: Adjustment) -> Iterator[list[str]]:
        """What, by the model and the adjustment that scored them, sets these changes apart from a typical one."""
        (scorer, typical, inputs), themes = self._prepared, themes_of(self.model.columns, THEMES)
        groups, (by_columns, by_folders) = list(themes.values()), self._effects(adjustment)
        weights = attribute(scorer.score, inputs[rows], typical, groups, pairs=1) * self.model.calibration.slope
        weights += np.column_stack([by_columns[rows][:, group].sum(axis=1) for group in groups])
        columns = dict(zip(self.table.columns, np.nan_to_num(self.table.metrics).T, strict=True))
        facts = Facts(columns | {OWN_FOLDERS.columns[0]: by_folders})
        for row, own in zip(rows.tolist(), weights.tolist(), strict=True):
            yield reasons_for(Row(facts, row), [*themes, OWN_FOLDERS], [*own, by_folders[row]])

    def _effects(self, adjustment: Adjustment) -> tuple[Floats, Floats]:
        folders = self.changes.folders
        of_folders = np.array([adjustment.folders.get(name, 0.0) for name in folders.names])
        of_columns = np.array([adjustment.columns.get(name, 0.0) for name in self.model.columns])
        return self.departures * of_columns, self.changes.total(folders.share * of_folders[folders.of_file])
