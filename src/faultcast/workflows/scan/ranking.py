"""What a scan finds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faultcast.features.snapshots.snapshot import Level
from faultcast.learning.model import Model
from faultcast.prediction.forecast import Forecast
from faultcast.source.selection import Skipped
from faultcast.support.arrays import Ints
from faultcast.workflows.scan.basis import HistorySummary
from faultcast.workflows.scan.plan import Budget, parse_budget, select_within_budget
from faultcast.workflows.scan.subject import Subject


class Item(NamedTuple):
    """A file, or a function if it has a `name`."""

    path: str
    risk: float
    """The probability of a bug fix within 182 days."""
    priority: float
    """Expected fixes for each line to read."""
    lines: int
    """Those that are not blank."""
    expected_fixes: float
    reasons: list[str]
    name: str | None = None
    start_line: int | None = None
    end_line: int | None = None


@dataclass(frozen=True, eq=False)
class Ranking:
    """Some or all rows of a forecast, best first. Reasons are worked out only for the items that are asked for."""

    forecast: Forecast
    rows: Ints

    def __len__(self) -> int:
        return len(self.rows)

    def items(self, top: int | None = None) -> list[Item]:
        rows, forecast = self.rows[:top], self.forecast
        path, *place = (values[rows].tolist() for values in forecast.table.identifiers.values())
        numbers = (forecast.risk, forecast.priority, forecast.lines.astype(int), forecast.expected_fixes)
        columns = (path, *(values[rows].tolist() for values in numbers), forecast.reasons(rows), *place)
        return [Item(*fields) for fields in zip(*columns, strict=True)]

    @property
    def lines(self) -> int:
        return int(self.forecast.lines[self.rows].sum())

    @property
    def expected_fixes(self) -> float:
        return float(self.forecast.expected_fixes[self.rows].sum())

    @property
    def base_rate(self) -> float:
        """The mean risk."""
        return float(self.forecast.risk[self.rows].sum()) / max(len(self), 1)


@dataclass(frozen=True, eq=False)
class Plan:
    level: Level
    """Functions, unless the code has none that can be measured."""
    budget_lines: int
    chosen: Ranking
    """By falling priority."""
    whole: Ranking

    @property
    def riskiest_first(self) -> Ranking:
        """`chosen`, for people. The very best buys are often one-liners, which make a poor start."""
        return Ranking(self.whole.forecast, self.whole.rows[np.isin(self.whole.rows, self.chosen.rows)])

    @property
    def share_of_fixes(self) -> float:
        """Of all the fixes that the model expects."""
        return self.chosen.expected_fixes / (self.whole.expected_fixes or 1)

    @property
    def share_of_lines(self) -> float:
        return self.chosen.lines / (self.whole.lines or 1)


@dataclass(frozen=True, eq=False)
class Scan:
    subject: Subject
    level: Level
    basis: HistorySummary
    model: Model | None = None
    """What scores `level`, if not the shipped model."""
    budget: Budget | None = None
    repositories: Mapping[str, HistorySummary] = field(default_factory=dict)
    """If there are several: each by the name that its paths start with."""
    failures: Mapping[str, str] = field(default_factory=dict)
    """Those of them that could not be scanned, and why."""

    @property
    def name(self) -> str:
        return self.subject.name

    @property
    def skipped(self) -> list[Skipped]:
        return self.subject.skipped

    @cached_property
    def files(self) -> Ranking:
        """By falling risk."""
        return self._by_risk("file")

    @cached_property
    def functions(self) -> Ranking:
        """By falling risk."""
        return self._by_risk("function")

    @property
    def ranking(self) -> Ranking:
        """`files` or `functions`, as `level` says."""
        return self.files if self.level == "file" else self.functions

    @cached_property
    def items(self) -> list[Item]:
        return self.ranking.items()

    def plan(self, budget: str | int | None = None) -> Plan:
        """The review plan for `budget`, or else for the scan's own, or else for a fifth of the lines."""
        level: Level = "function" if len(self.functions) else "file"
        whole = self.functions if len(self.functions) else self.files
        lines = (self.budget if budget is None and self.budget else parse_budget(budget or "20%")).lines_of(whole.lines)
        rows = select_within_budget(whole.forecast.priority, whole.forecast.lines, lines)
        return Plan(level, lines, Ranking(whole.forecast, rows), whole)

    def fix_dates(self) -> dict[str, list[str]]:
        """For each file that has been fixed, the day on which each fix landed, oldest first."""
        return self.subject.fix_dates()

    def _by_risk(self, level: Level) -> Ranking:
        scored = self.subject.forecast(level)
        return Ranking(scored, np.argsort(-scored.risk, kind="stable"))
