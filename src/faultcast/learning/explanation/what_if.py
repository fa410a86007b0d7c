"""The risk that goes with conditions on the metrics. It is an association: nothing here knows of causes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from faultcast.learning.bayes.discretize import to_bins
from faultcast.learning.bayes.network import BayesNet
from faultcast.learning.bayes.queries import Queries
from faultcast.learning.explanation.conditions import Condition
from faultcast.learning.model import Model
from faultcast.support.arrays import Bools, Floats
from faultcast.support.errors import InputError

RARE = 1e-3  # The chance, within its bin, of a value that no percentile comes near.
NOBODY = 1e-12  # A share this small is rounding.


@dataclass(frozen=True, eq=False)
class WhatIf:
    """Rows that meet every condition, beside those that do not. A risk is NaN if there are no such rows."""

    conditions: Sequence[Condition]
    method: Literal["inference", "table"]
    share: float
    risk: float
    risk_otherwise: float
    risk_overall: float

    @property
    def text(self) -> str:
        return " and ".join(condition.text for condition in self.conditions)

    def record(self) -> dict[str, str | float]:
        names = ("method", "share", "risk", "risk_otherwise", "risk_overall")
        return {"condition": self.text} | {name: getattr(self, name) for name in names}


def answer(model: Model, conditions: Sequence[Condition], metrics: Floats | None) -> WhatIf:
    """Infer the answer in a network. For another model, average its risk over the rows of `metrics`."""
    clauses = _by_metric(model, conditions)
    if isinstance(network := model.scorer, BayesNet):
        chances = {clause.column: clause.chances(network) for clause in clauses}
        return _compared(conditions, "inference", Queries(network).joint_with_event(chances))
    if metrics is None:
        raise InputError(
            f"{model.name} does not know how its metrics vary together, so a what-if needs a table; "
            "name one, or train a Bayesian network such as --model tan"
        )
    risk = model.risk(metrics)
    meets = np.all([clause.met_by(metrics[:, clause.column]) for clause in clauses], axis=0)
    return _compared(conditions, "table", np.array([1 - risk, risk]) @ np.column_stack([meets, ~meets]) / len(risk))


def moved_to_meet(model: Model, conditions: Sequence[Condition], metrics: Floats) -> Floats:
    """Give the rows with each value that breaks a condition replaced by the nearest that meets it."""
    moved = metrics.copy()
    for clause in _by_metric(model, conditions):
        values, allowed = moved[:, clause.column], clause.allowed()
        breaks, typical = ~clause.met_by(values), model.typical_row[clause.column]
        starts = typical if clause.nominal else np.nan_to_num(values[breaks], nan=typical)
        values[breaks] = allowed[to_bins(np.asarray(starts), allowed[:-1] / 2 + allowed[1:] / 2, 0)]
    return moved


@dataclass(frozen=True, eq=False)
class _Clause:
    """The conditions on one metric."""

    column: int
    conditions: Sequence[Condition]
    nominal: bool
    seen: Floats
    """The metric's categories, or its percentiles in training."""

    def met_by(self, values: Floats) -> Bools:
        return np.asarray(np.all([condition.met_by(values) for condition in self.conditions], axis=0))

    def allowed(self) -> Floats:
        """Ascending values that meet the conditions. Real ones come first, so that below 10 is 9 and not 9.99."""
        bounds = np.array([condition.bound for condition in self.conditions], dtype=float)
        real = np.union1d(self.seen, bounds)
        beside = real if self.nominal else np.union1d(np.nextafter(bounds, -np.inf), np.nextafter(bounds, np.inf))
        return real[met] if (met := self.met_by(real)).any() else beside[self.met_by(beside)]

    def chances(self, network: BayesNet) -> Floats:
        """Give the share of each bin that meets the conditions. A network tells no two values in a bin apart."""
        if self.nominal:
            return self.met_by(self.seen).astype(float)
        cuts = network.cuts[self.column]
        unseen = np.setdiff1d(np.arange(len(cuts)), to_bins(self.seen[1:], cuts, 0))
        values = np.append(self.seen[1:], cuts[unseen])
        bins, size = to_bins(values, cuts, 0), len(cuts) + 1
        chances = np.bincount(bins, self.met_by(values), size) / np.bincount(bins, minlength=size).clip(1)
        if not chances.any():
            chances[to_bins(self.allowed(), cuts, 0)] = RARE
        return np.asarray(chances)


def _by_metric(model: Model, conditions: Sequence[Condition]) -> list[_Clause]:
    clauses = []
    for column in dict.fromkeys(condition.column for condition in conditions):
        own = [condition for condition in conditions if condition.column == column]
        levels = len(model.categories.get(model.columns[column], ()))
        seen = np.arange(levels, dtype=float) if levels else model.background[:, column]
        clauses.append(_Clause(column, own, bool(levels), seen))
        if not len(clauses[-1].allowed()):
            raise InputError(f"no row can be one in which {' and '.join(condition.text for condition in own)}")
    return clauses


def _compared(conditions: Sequence[Condition], method: Literal["inference", "table"], joint: Floats) -> WhatIf:
    """`joint` has a row for each class, and a column for the rows that meet the conditions and for the others."""
    shares = joint.sum(axis=0)
    risk, otherwise = (joint[1] / np.where(shares > NOBODY, shares, np.nan)).tolist()
    return WhatIf(conditions, method, min(float(shares[0]), 1.0), risk, otherwise, float(joint[1].sum()))
