"""A plan: the passages that buy the most expected fixes for a given amount of reading, as sittings to hand out."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faultcast.support.arrays import Floats, Ints
from faultcast.support.errors import InputError
from faultcast.workflows.scan.ranking import Ranking, ScanItem

LONGEST_SITTING = 400
RISKIEST = 10
"""A plan says which of this many functions it mostly leaves out."""

_BUDGET = re.compile(
    r"(?P<percent>\d{1,3}(?:\.\d+)?|\.\d+) ?%|(?P<lines>\d{1,15}|\d{1,3}(?:[,_]\d{3}){1,4})(?: ?lines?)?"
)


@dataclass(frozen=True)
class Budget:
    amount: float
    is_share: bool

    def __str__(self) -> str:
        return f"{self.amount:f}".rstrip("0").rstrip(".") + "%" * self.is_share

    def lines_of(self, total: float) -> int:
        return int(self.amount * total / 100 if self.is_share else self.amount)


def parse_budget(budget: str | int) -> Budget:
    found = _BUDGET.fullmatch(str(budget).strip())
    amount = float(re.sub("[,_]", "", found["percent"] or found["lines"])) if found else 0
    if not found or amount <= 0 or (found["percent"] and amount > 100):
        raise InputError(f"--budget must be a share of the lines, such as 20%, or a number of lines, not '{budget}'")
    return Budget(amount, is_share=bool(found["percent"]))


def select_within_budget(priority: Floats, lines: Floats, budget_lines: int) -> Ints:
    """Take rows by falling priority, passing over each that no longer fits."""
    chosen, left = [], float(budget_lines)
    order = np.argsort(-priority, kind="stable")
    for row, cost in zip(order.tolist(), lines[order].tolist(), strict=True):
        if cost <= left:
            chosen.append(row)
            left -= cost
    return np.array(chosen, dtype=np.intp)


def buying_order(passages: Ranking) -> Ints:
    """By falling worth for each line to read. Given coverage, what is tested or unknown is never bought."""
    order = np.argsort(-passages.worth / passages.forecast.effort, kind="stable")
    return order[passages.worth[order] > 0] if passages.is_by_coverage else order


@dataclass(frozen=True)
class Sitting:
    """What one person reads of one file at a time."""

    path: str
    group: str | None
    """Its folder or its owners, if the plan is split."""
    stretches: list[ScanItem]
    """Neighbouring passages, joined. Each has the risk, name and reasons of its best passage, and the sums of all."""
    start: ScanItem
    """The best passage of all."""
    functions: list[str]
    """The best first."""

    @property
    def lines(self) -> int:
        return sum(stretch.lines for stretch in self.stretches)

    @property
    def expected_fixes(self) -> float:
        return sum(stretch.expected_fixes for stretch in self.stretches)


class LeftOut(NamedTuple):
    """One of the riskiest functions, of which a plan holds less than half."""

    path: str
    name: str
    start_line: int
    risk: float
    lines: int
    """Those of its passages that a plan could hold."""
    planned_lines: int


@dataclass(frozen=True, eq=False)
class Plan:
    budget_lines: int
    whole: Ranking
    """All passages."""
    functions: Ranking
    group_of: Callable[[str], str] | None = None
    level = "passage"

    @cached_property
    def chosen(self) -> Ranking:
        """The passages, in the order in which they were bought."""
        forecast, worth = self.whole.forecast, self.whole.worth
        rows = select_within_budget(worth / forecast.effort, forecast.lines, self.budget_lines)
        return replace(self.whole, rows=rows[np.isin(rows, buying_order(self.whole))])

    @cached_property
    def sittings(self) -> list[Sitting]:
        """The most expected fixes first. In a plan that is split, each group follows its first sitting."""
        worth = self.whole.worth.tolist()
        ranked = sorted(self._rows_by_sitting(), key=lambda runs: -sum(worth[row] for run in runs for row in run))
        best = np.array([max(run, key=worth.__getitem__) for runs in ranked for run in runs], dtype=int)
        items = dict(zip(best.tolist(), replace(self.whole, rows=best).items(), strict=True))
        sittings = [self._sitting(runs, items, worth) for runs in ranked]
        groups = {group: place for place, group in enumerate(dict.fromkeys(each.group for each in sittings))}
        return sorted(sittings, key=lambda sitting: groups[sitting.group])

    @property
    def items(self) -> list[ScanItem]:
        """The stretches of all sittings."""
        return [stretch for sitting in self.sittings for stretch in sitting.stretches]

    @cached_property
    def left_out(self) -> list[LeftOut]:
        places, lines, found = self.whole.forecast.identifiers, self.whole.forecast.lines, []
        for item in self.functions.items(RISKIEST):
            rows = np.flatnonzero((item.start_line <= places["start_line"]) & (places["start_line"] <= item.end_line))
            is_own = (places["path"][rows] == item.path) & (places["name"][rows] == item.name)
            rows = rows[is_own & (self.whole.worth[rows] > 0)]
            wanted, held = int(lines[rows].sum()), int(lines[np.intersect1d(rows, self.chosen.rows)].sum())
            if 2 * held < wanted:
                found.append(LeftOut(item.path, item.name or "", item.start_line or 1, item.risk, wanted, held))
        return found

    @property
    def share_of_fixes(self) -> float:
        """Of those expected in the code that exists or, given coverage, in its untested lines."""
        return math.fsum(self.whole.worth[self.chosen.rows]) / (math.fsum(self.whole.worth) or 1)

    @property
    def share_of_lines(self) -> float:
        return self.chosen.lines / (self.whole.lines or 1)

    def _rows_by_sitting(self) -> list[list[list[int]]]:
        """For each sitting, its runs of neighbours. A forecast's passages are in the order of the code."""
        paths, lines = self.whole.forecast.identifiers["path"], self.whole.forecast.lines
        sittings: list[list[list[int]]] = []
        last, room = -1, 0
        for row in np.sort(self.chosen.rows).tolist():
            if not sittings or paths[row] != paths[last] or lines[row] > room:
                sittings.append([[]])
                room = LONGEST_SITTING
            elif row != last + 1:
                sittings[-1].append([])
            sittings[-1][-1].append(row)
            last, room = row, room - lines[row]
        return sittings

    def _sitting(self, runs: list[list[int]], items: Mapping[int, ScanItem], worth: list[float]) -> Sitting:
        best_first = sorted((row for run in runs for row in run), key=lambda row: -worth[row])
        start, names = items[best_first[0]], self.whole.forecast.identifiers["name"][best_first]
        stretches = [self._joined(run, items[max(run, key=worth.__getitem__)]) for run in runs]
        group = self.group_of(start.path) if self.group_of else None
        return Sitting(start.path, group, stretches, start, list(dict.fromkeys(filter(None, names))))

    def _joined(self, rows: list[int], best: ScanItem) -> ScanItem:
        forecast, extras = self.whole.forecast, self.whole.extras
        fixes, is_by_coverage = float(forecast.expected_fixes[rows].sum()), self.whole.is_by_coverage
        return best._replace(
            start_line=int(forecast.identifiers["start_line"][rows[0]]),
            end_line=int(forecast.identifiers["end_line"][rows[-1]]),
            lines=int(forecast.lines[rows].sum()),
            expected_fixes=fixes,
            priority=fixes / float(forecast.effort[rows].sum()),
            uncovered_lines=int(extras["uncovered_lines"][rows].sum()) if is_by_coverage else None,
            untested_fixes=float(extras["untested_fixes"][rows].sum()) if is_by_coverage else None,
        )
