"""A review plan: what buys the most expected fixes for a given amount of reading."""

import re
from dataclasses import dataclass

import numpy as np

from faultcast.support.arrays import Floats, Ints
from faultcast.support.errors import InputError

_BUDGET = re.compile(
    r"(?P<percent>\d{1,3}(?:\.\d+)?|\.\d+) ?%|(?P<lines>\d{1,15}|\d{1,3}(?:[,_]\d{3}){1,4})(?: ?lines?)?"
)


@dataclass(frozen=True)
class Budget:
    amount: float
    is_share: bool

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
