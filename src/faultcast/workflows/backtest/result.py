"""What a back-test found, and the sentence that sums it up."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from faultcast.evaluation.measures import BUDGET
from faultcast.evaluation.results import Result
from faultcast.evaluation.verdict import Outcome, Verdict, verdict_on
from faultcast.support.text import counted

FEWEST_DATES, FEWEST_DEFECTIVE = 3, 20
"""With fewer dates that bugs followed, or fewer defective files or commits, no winner is named."""


@dataclass(frozen=True)
class Cutoff:
    date: str
    commit: str
    rows: int
    defective: int


@dataclass(frozen=True, eq=False)
class Backtest:
    name: str
    level: str
    commit: str
    subject: str
    """The model that `sentence` speaks of."""
    cutoffs: Sequence[Cutoff] = ()
    """Oldest first, like each measure's `values`."""
    models: Sequence[Result] = ()
    """Empty if nothing could be tested."""
    baselines: Sequence[Result] = ()
    reading_orders: Mapping[str, str] = field(default_factory=dict)
    """The order in which each baseline's rows are read."""
    shortfall: str | None = None
    """What makes the evidence too thin, if it is."""
    unfair: Mapping[str, str] = field(default_factory=dict)
    """For each model that may have seen the answers, a sentence that says so."""
    cautions: Sequence[str] = ()

    @property
    def results(self) -> list[Result]:
        return [*self.models, *self.baselines]

    @property
    def measures(self) -> tuple[str, str]:
        """Those that models are judged by. The first decides the sentence."""
        return ("auc", "recall_at_20") if self.level == "commit" else ("recall_at_20", "auc")

    @property
    def finds(self) -> str:
        """What reading in a ranking's order is to find."""
        return "bugs" if self.level == "commit" else "fixes"

    @property
    def verdicts(self) -> list[Verdict]:
        return [
            verdict_on(result, self.baselines, measure, is_thin=self.shortfall is not None)
            for result in self.models
            for measure in self.measures
        ]

    @property
    def verdict(self) -> Verdict | None:
        """The one that `sentence` gives."""
        return next((verdict for verdict in self.verdicts if verdict.model == self.subject), None)

    @property
    def sentence(self) -> str:
        if (verdict := self.verdict) is None:
            return f"The evidence is too thin for a back-test: {self.shortfall}."
        shares = {result.model: f"{result.measures[verdict.measure].mean:.0%}" for result in self.results}
        ranker, dates = "faultcast" if self.subject == "auto" else self.subject, len(self.cutoffs)
        if self.level == "commit":
            found = (
                f"Over {counted(dates, 'half-year')}, ranked by {ranker}, a commit that brought in a bug stood above"
                f" one that did not {shares[self.subject]} of the time"
            )
        else:
            found = (
                f"At {counted(dates, 'past date')}, with {self.level}s ranked by {ranker}, the top {BUDGET:.0%} of"
                f" lines held {shares[self.subject]} of the next six months' fixes"
            )
        size = self.baselines[0].model
        rivals = {size: size} | {verdict.baseline: f"{verdict.baseline}, the best simple ranking"}
        beside = "".join(f"; by {wording}, {shares[name]}" for name, wording in rivals.items())
        doubt = f" {self.unfair[self.subject]}" if self.subject in self.unfair else ""
        return f"{found}{beside}. {self._conclusion(verdict)}{doubt}"

    def predictions(self) -> dict[str, Any]:
        """What each model said of every row at every date, as columns that pandas and polars accept."""
        parts = [
            result.rows() | {"priority": np.concatenate([each.priority for each in result.predictions])}
            for result in self.models
        ]
        return {name: np.concatenate([part[name] for part in parts]) for name in (parts[0] if parts else ())}

    def _conclusion(self, verdict: Verdict) -> str:
        match verdict.outcome:
            case Outcome.TOO_THIN:
                return f"The evidence is too thin to name a winner: {self.shortfall or 'nothing varies'}."
            case Outcome.WINS:
                return "The model wins, by more than chance explains."
            case Outcome.LOSES:
                return f"The model does not win: {verdict.baseline} is the better guide here."
        lead = "its lead" if verdict.gap > 0 else "the gap"
        return f"The model does not {'clearly ' * (verdict.gap > 0)}win, and {lead} could be chance."


def shortfall_of(cutoffs: Sequence[Cutoff], defective: int, unit: str) -> str | None:
    """`defective` counts each `unit` once a date, however many of its functions were fixed."""
    if defective < FEWEST_DEFECTIVE:
        return f"only {counted(defective, unit)} turned out to have a bug"
    if (dates := sum(cutoff.defective > 0 for cutoff in cutoffs)) < FEWEST_DATES:
        return f"it covers only {counted(dates, 'half-year')} with fixes"
    return None
