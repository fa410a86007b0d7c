"""Files, functions or passages in order, with all that is known about each."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.prediction.forecast import Forecast
from faultcast.support.arrays import Floats, Ints

_SCORES = ("risk", "priority", "lines", "expected_fixes", "reasons")
_SPAN = ("path", "name", "start_line", "end_line", *_SCORES)
KEYS = {"file": ("path", *_SCORES), "function": _SPAN, "passage": _SPAN}
"""The fields of an item that always have a meaning at each level."""

Extras = Mapping[str, NDArray[Any]]
"""Those of an item's last fields that its options ask for, for each row of a forecast. NaN stands for None."""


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
    uncovered_lines: int | None = None
    """How many of its lines no test runs; None if no coverage report knows the file."""
    untested_fixes: float | None = None
    """The expected fixes in those lines."""
    owners: list[str] | None = None
    """None without a CODEOWNERS file."""
    risk_before: float | None = None
    """At the revision that the scan is compared with; None if the code is new."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """Some or all rows of a forecast, best first. Reasons are worked out only for the items that are asked for."""

    forecast: Forecast
    rows: Ints
    extras: Extras = field(default_factory=dict)

    @classmethod
    def of(cls, forecast: Forecast, extras: Extras) -> "Ranking":
        """By falling risk or, given coverage, by the fixes expected in untested lines. Unknown files then come last."""
        rows = np.argsort(-forecast.risk, kind="stable")
        if "untested_fixes" in extras:
            rows = rows[np.argsort(-extras["untested_fixes"][rows], kind="stable")]
        return cls(forecast, rows, extras)

    def __len__(self) -> int:
        return len(self.rows)

    def items(self, top: int | None = None) -> list[ScanItem]:
        rows, forecast = self.rows[:top], self.forecast
        numbers = (forecast.risk, forecast.priority, forecast.lines.astype(int), forecast.expected_fixes)
        columns = {**forecast.identifiers, **dict(zip(_SCORES, numbers, strict=False))}
        fields = {key: values[rows].tolist() for key, values in columns.items()} | {"reasons": forecast.reasons(rows)}
        fields |= {key: self.extra(key, rows) for key in self.extras}
        return list(map(ScanItem, *(fields.get(key, [None] * len(rows)) for key in ScanItem._fields)))

    def extra(self, key: str, rows: Ints) -> list[Any]:
        values = [None if value != value else value for value in self.extras[key][rows].tolist()]
        return [None if count is None else int(count) for count in values] if key == "uncovered_lines" else values

    @property
    def riskiest(self) -> "Ranking":
        """By falling risk, whatever the coverage."""
        return replace(self, rows=self.rows[np.argsort(-self.forecast.risk[self.rows], kind="stable")])

    @property
    def is_by_coverage(self) -> bool:
        return "untested_fixes" in self.extras

    @property
    def worth(self) -> Floats:
        """For every row of the forecast, the fixes that work on it could meet: given coverage, the untested ones."""
        worth: Floats = np.nan_to_num(self.extras.get("untested_fixes", self.forecast.expected_fixes))
        return worth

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
