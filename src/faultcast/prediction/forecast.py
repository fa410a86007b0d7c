"""Scoring a snapshot: a risk for each row, the fixes to expect, and the reasons."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from faultcast.features.events import HORIZON_DAYS, Columns
from faultcast.features.snapshots.reasons import Facts, Row, reasons_for, themes_of
from faultcast.features.snapshots.snapshot import Evidence, Level, Snapshot
from faultcast.learning.attribution import attribute
from faultcast.learning.model import Model
from faultcast.learning.model_file import load_model
from faultcast.learning.odds import logit, sigmoid
from faultcast.support.arrays import Floats, Ints
from faultcast.tables.table import Table

SHIPPED = Path(__file__).with_name("models")
SUREST = 0.98
"""Fixes are expected as if no risk were higher than this."""
TRUST_IN_RECORD = 0.5
"""The most that the repository's own rate of fixes counts for, against the shipped model's idea of it."""
HALF_TRUST_FIXES = 10
"""With this many fixed rows to go by, the record counts for half of that."""


@dataclass(frozen=True, eq=False)
class Forecast:
    """Every array follows the rows of `table`."""

    table: Table
    model: Model
    metrics: Floats
    """What the model was given."""
    risk: Floats
    facts: Facts

    @property
    def lines(self) -> Floats:
        return self.facts.columns["lines"]

    @property
    def expected_fixes(self) -> Floats:
        return expected_fixes(self.risk)

    @property
    def priority(self) -> Floats:
        """Expected fixes for each line to read."""
        priority: Floats = self.expected_fixes / self.lines
        return priority

    def reasons(self, rows: Ints) -> list[list[str]]:
        """What, by the model that scored them, sets these rows apart from the repository's median row."""
        if not len(rows):
            return []
        scorer, metrics = self.model.prepared(self.metrics)
        groups = themes_of(self.model.columns)
        weights = attribute(scorer.score, metrics[rows], _median(metrics), list(groups.values()), pairs=1)
        themes, scaled = list(groups), (weights * self.model.calibration.slope).tolist()
        return [reasons_for(Row(self.facts, row), themes, own) for row, own in zip(rows.tolist(), scaled, strict=True)]


def forecast(snapshot: Snapshot, level: Level, model: Model | None = None) -> Forecast:
    """Score as `scan` does: with `model`, or else with the shipped one, adapted to the repository's record."""
    chosen = model or shipped_model(level, snapshot.evidence)
    table = snapshot.table(level, chosen.columns)
    columns = dict(zip(table.columns, table.metrics.T, strict=True))
    facts = Facts(columns, snapshot.hardest_functions if level == "file" else ())
    if not len(table):
        return Forecast(table, chosen, np.zeros((0, len(chosen.columns))), np.zeros(0), facts)
    metrics = chosen.metrics_of(table) if model else completed(chosen.metrics_of(table), chosen)
    risk = chosen.risk(metrics)
    return Forecast(table, chosen, metrics, risk if model else adapted(risk, columns), facts)


def expected_fixes(risk: Floats) -> Floats:
    """Fixes come in runs: their number is close to geometric, and that distribution's mean is the odds."""
    odds: Floats = risk / (1 - np.minimum(risk, SUREST))
    return odds


@cache
def shipped_model(level: Level, evidence: Evidence) -> Model:
    return load_model(shipped_path(level, evidence))


def shipped_path(level: Level, evidence: Evidence) -> Path:
    return SHIPPED / f"{level}-{evidence}.fcm"


def completed(metrics: Floats, model: Model) -> Floats:
    """Give a file whose language is not parsed the complexity that is usual for its length."""
    size, filled = model.columns.index("lines"), metrics.copy()
    for column in np.flatnonzero(np.isnan(metrics).any(axis=0)).tolist():
        missing = np.isnan(metrics[:, column])
        filled[missing, column] = np.interp(metrics[missing, size], *model.background[:, [size, column]].T)
    return filled


def adapted(risk: Floats, columns: Columns) -> Floats:
    """Move all risks alike towards the share of rows that were fixed in each of the last two half-years."""
    if "fixes_last_half_year" not in columns:
        return risk
    age, latest = columns["age_days"], columns["fixes_last_half_year"]
    earlier = columns["fixes_last_year"] - latest
    fixed = np.concatenate([latest[age > HORIZON_DAYS], earlier[age > 2 * HORIZON_DAYS]]) > 0
    if not fixed.any():
        return risk
    trust = TRUST_IN_RECORD * fixed.sum() / (fixed.sum() + HALF_TRUST_FIXES)
    target, log_odds = (1 - trust) * risk.mean() + trust * fixed.mean(), logit(risk)
    for _ in range(10):  # Each step falls a little short, so they close in from one side.
        log_odds = log_odds + logit(target) - logit(sigmoid(log_odds).mean())
    return sigmoid(log_odds)


def _median(metrics: Floats) -> Floats:
    middle: Floats = np.sort(metrics, axis=0)[(len(metrics) - 1) // 2]
    return middle
