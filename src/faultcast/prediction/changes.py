"""Scoring changes: a risk for each, and where that stands among the changes before it.

The model is not adapted to each repository. On four of them, an adjustment fitted to their own commits left the AUC at
.87, and found 64% of the bugs in a fifth of the lines instead of 66%. It only lowered the calibration error, from .022
to .014. On ovs and patchwork it found 6 and 15 points more, which is within their noise.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from faultcast.features.changes.change_set import ChangeSet
from faultcast.features.changes.columns import change_table
from faultcast.features.changes.peers import CANDIDATES, FEWEST_PEERS, PEERS, Peers
from faultcast.features.reasons.themes import Facts
from faultcast.history.past import Columns
from faultcast.learning.model import Model
from faultcast.prediction.forecast import Forecast, Reasons, odds_of, shipped_model
from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.tables.table import Table


class Standing(NamedTuple):
    share: float | None
    """The share of the peers that had a lower risk; None if there are too few."""
    peers: int


@dataclass(frozen=True, eq=False)
class PeerRisks:
    """The risks of the changes that came before some others. `Peers` describes the other fields."""

    risk: Floats
    is_comparable: Bools
    before: Ints

    @classmethod
    def of(cls, peers: Peers, model: Model | None) -> "PeerRisks":
        return cls(change_forecast(peers.changes, model).risk, peers.is_comparable, peers.before)

    def standing(self, change: int, risk: float) -> Standing:
        latest = slice(max(self.before[change] - CANDIDATES, 0), self.before[change])
        others = self.risk[latest][self.is_comparable[latest]][-PEERS:]
        return Standing(float(np.mean(others < risk - 1e-9)) if len(others) >= FEWEST_PEERS else None, len(others))


def change_forecast(changes: ChangeSet, model: Model | None, exact_facts: Columns | None = None) -> Forecast:
    """Score by `model`, or else by the shipped one. Reasons quote `exact_facts` in place of the model's own columns."""
    model = model or shipped_model("commit")
    table = _table_for(model, changes)
    metrics = model.metrics_of(table)
    risk = model.risk(metrics)
    columns = dict(zip(table.columns, np.nan_to_num(table.metrics).T, strict=True))
    lines = columns["lines_added"] + columns["lines_removed"]
    return Forecast(
        model=model,
        identifiers={name: columns[name].astype(int) for name in ("files", "lines_added", "lines_removed")},
        risk=risk,
        expected_fixes=odds_of(risk),
        lines=lines,
        effort=np.maximum(lines, 1),
        reasons=Reasons(model, metrics, Facts(columns | (exact_facts or {})), "commit", typical=model.typical_row),
    )


def _table_for(model: Model, changes: ChangeSet) -> Table:
    """A model that was trained on an exported table may also read its `is_fix`."""
    table = change_table(changes)
    if "is_fix" not in model.columns:
        return table
    probability = changes.fix_probability
    is_fix = np.where(np.isnan(probability), np.nan, changes.project.detector.is_fix(probability))
    return replace(table, columns=(*table.columns, "is_fix"), metrics=np.column_stack([table.metrics, is_fix]))
