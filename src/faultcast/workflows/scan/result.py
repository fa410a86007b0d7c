"""What a scan finds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from faultcast.features.lines import text_lines
from faultcast.features.snapshot import LEVELS, Level, Snapshot
from faultcast.learning.model import Model
from faultcast.prediction.forecast import Forecast, concatenated
from faultcast.prediction.predictor import Predictor
from faultcast.source.selection import Skipped
from faultcast.support.arrays import Ints
from faultcast.support.days import date_of
from faultcast.support.results import Tabular
from faultcast.support.text import counted
from faultcast.workflows.scan.history_summary import HistorySummary, summary_of, summed
from faultcast.workflows.scan.plan import Budget, parse_budget, select_within_budget

if TYPE_CHECKING:
    from faultcast.workflows.scan.backtest_summary import BacktestSummary

_SCORES = ("risk", "priority", "lines", "expected_fixes", "reasons")
_SPAN = ("path", "name", "start_line", "end_line", *_SCORES)
KEYS = {"file": ("path", *_SCORES), "function": _SPAN, "passage": _SPAN}
"""The fields of an item that have a meaning at each level."""


class ScanItem(NamedTuple):
    """A file, a function or a passage. A passage's `name` is that of its function, if it has one."""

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

    def items(self, top: int | None = None) -> list[ScanItem]:
        rows, forecast = self.rows[:top], self.forecast
        path, *place = (values[rows].tolist() for values in forecast.identifiers.values())
        numbers = (forecast.risk, forecast.priority, forecast.lines.astype(int), forecast.expected_fixes)
        columns = (path, *(values[rows].tolist() for values in numbers), forecast.reasons(rows), *place)
        return [ScanItem(*fields) for fields in zip(*columns, strict=True)]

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


class Part:
    """One repository's share of a scan. It works out only what it is asked for, unless it is sent from a worker."""

    def __init__(self, snapshot: Snapshot, predictor: Predictor) -> None:
        self.snapshot, self.predictor = snapshot, predictor
        self.name, self.basis = snapshot.project.name, summary_of(snapshot)
        self.read: Callable[[Sequence[str]], Iterator[bytes]] = snapshot.code.read
        self.partly_parsed = {path: list(file.skipped) for path, file in snapshot.code.files.items() if file.skipped}
        self._forecasts: dict[Level, Forecast] = {}

    def forecast(self, level: Level) -> Forecast:
        """The shipped models score the levels that the predictor does not."""
        if level not in self._forecasts:
            predictor = self.predictor if level == self.predictor.level else Predictor(level)
            self._forecasts[level] = predictor.predict(self.snapshot)
        return self._forecasts[level]

    @cached_property
    def skipped(self) -> list[Skipped]:
        code = self.snapshot.code
        if self.predictor.level != "function":
            return code.skipped
        without = [
            Skipped(path, "has no functions" if file.language else "its language is not parsed; see --level passage")
            for path, file in code.files.items()
            if not file.functions
        ]
        return sorted(code.skipped + without)

    @cached_property
    def fix_dates(self) -> dict[str, list[str]]:
        dates: dict[str, list[str]] = {}
        if (past := self.snapshot.past) and self.snapshot.paths:
            events = self.snapshot.file_events
            times = past.history.commits.time[events.commit[events.is_fix]]
            for row, time in sorted(zip(events.row[events.is_fix].tolist(), times.tolist(), strict=True)):
                dates.setdefault(self.snapshot.paths[row], []).append(date_of(time))
        return dates

    def __getstate__(self) -> dict[str, Any]:
        finished = {"skipped": self.skipped, "fix_dates": self.fix_dates}
        return (
            vars(self) | finished | {"_forecasts": {level: self.forecast(level) for level in LEVELS}, "snapshot": None}
        )


@dataclass(frozen=True, eq=False, repr=False)
class Scan(Tabular):
    parts: Mapping[str, Part]
    """One under the name "", or several, each by the name that its paths start with."""
    level: Level
    budget: Budget | None = None
    failures: Mapping[str, str] = field(default_factory=dict)
    """The repositories that could not be scanned, and why."""
    backtest: "BacktestSummary | None" = None

    @property
    def name(self) -> str:
        names = [name or part.name for name, part in self.parts.items()]
        return ", ".join(names) if len(names) < 4 else f"{len(names)} repositories"

    @property
    def model(self) -> Model | None:
        """What scores `level`, if not the shipped model."""
        return next(iter(self.parts.values())).predictor.model

    @property
    def repositories(self) -> dict[str, HistorySummary]:
        """Empty unless there are several."""
        return {name: part.basis for name, part in self.parts.items() if name}

    @cached_property
    def basis(self) -> HistorySummary:
        return summed(self.repositories, self.failures) if self.repositories else self.parts[""].basis

    @property
    def skipped(self) -> list[Skipped]:
        return [Skipped(_within(name, path), why) for name, part in self.parts.items() for path, why in part.skipped]

    @property
    def partly_parsed(self) -> dict[str, list[str]]:
        """For each ranked file that was not understood whole, the parts that were not."""
        return {
            _within(name, path): own for name, part in self.parts.items() for path, own in part.partly_parsed.items()
        }

    @cached_property
    def files(self) -> Ranking:
        """By falling risk, like `functions` and `passages`."""
        return self._by_risk("file")

    @cached_property
    def functions(self) -> Ranking:
        return self._by_risk("function")

    @cached_property
    def passages(self) -> Ranking:
        return self._by_risk("passage")

    @property
    def ranking(self) -> Ranking:
        """That of `level`."""
        ranking: Ranking = getattr(self, f"{self.level}s")
        return ranking

    @cached_property
    def items(self) -> list[ScanItem]:
        return self.ranking.items()

    def plan(self, budget: str | int | None = None) -> Plan:
        """The review plan for `budget`, or else for the scan's own, or else for a fifth of the lines."""
        whole = self.passages
        lines = (self.budget if budget is None and self.budget else parse_budget(budget or "20%")).lines_of(whole.lines)
        rows = select_within_budget(whole.forecast.priority, whole.forecast.lines, lines)
        return Plan("passage", lines, Ranking(whole.forecast, rows), whole)

    def fix_dates(self) -> dict[str, list[str]]:
        """For each file that has been fixed, the day on which each fix landed, oldest first."""
        return {_within(name, path): days for name, part in self.parts.items() for path, days in part.fix_dates.items()}

    def source(self, paths: Sequence[str]) -> dict[str, list[str]]:
        """The lines of some ranked files, as they were scanned."""
        found = {}
        for name, part in self.parts.items():
            start = _within(name, "")
            own = [path.removeprefix(start) for path in dict.fromkeys(paths) if path.startswith(start)]
            for path, content in zip(own, part.read(own), strict=True):
                found[start + path] = [line.decode(errors="replace") for line in text_lines(content)]
        return found

    def records(self) -> dict[str, Any]:
        return {key: [getattr(item, key) for item in self.items] for key in KEYS[self.level]}

    def headline(self) -> str:
        return f"Scan of {self.name}: {counted(len(self.ranking), self.level)}, riskiest first"

    def _by_risk(self, level: Level) -> Ranking:
        each = {name: part.forecast(level) for name, part in self.parts.items()}
        scored = concatenated(each) if self.repositories else each[""]
        return Ranking(scored, np.argsort(-scored.risk, kind="stable"))


def _within(repository: str, path: str) -> str:
    return f"{repository}/{path}" if repository else path
