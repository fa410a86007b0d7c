"""What a scan ranks: a repository that is at hand, or the finished scores of one or of several."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from faultcast.features.snapshots.file_history import file_changes
from faultcast.features.snapshots.snapshot import Level, Snapshot
from faultcast.learning.model import Model
from faultcast.prediction.forecast import Forecast, forecast
from faultcast.source.selection import Skipped
from faultcast.support.arrays import Floats, Ints
from faultcast.support.days import date_of

LEVELS: tuple[Level, ...] = ("file", "function")


class Subject(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def skipped(self) -> list[Skipped]: ...

    def forecast(self, level: Level) -> Forecast: ...

    def fix_dates(self) -> dict[str, list[str]]: ...


@dataclass(frozen=True, eq=False)
class AtHand:
    """Works out only what it is asked for."""

    snapshot: Snapshot
    models: Mapping[Level, Model | None]
    """The shipped model scores the other levels."""

    @property
    def name(self) -> str:
        return self.snapshot.name

    @property
    def skipped(self) -> list[Skipped]:
        return self.snapshot.code.skipped

    def forecast(self, level: Level) -> Forecast:
        return forecast(self.snapshot, level, self.models.get(level))

    def fix_dates(self) -> dict[str, list[str]]:
        if (history := self.snapshot.history) is None:
            return {}
        paths, changes = list(self.snapshot.code.files), file_changes(history, self.snapshot.file_numbers)
        rows, times = changes.row[changes.is_fix], history.commits.time[changes.commit[changes.is_fix]]
        dates: dict[str, list[str]] = {}
        for row, time in zip(rows.tolist(), times.tolist(), strict=True):
            dates.setdefault(paths[row], []).append(date_of(time))
        return dates


@dataclass(frozen=True, eq=False)
class Finished:
    """Needs the repository no more, so it can come from another machine."""

    name: str
    skipped: list[Skipped]
    forecasts: Mapping[Level, Forecast]
    dates: dict[str, list[str]]

    def forecast(self, level: Level) -> Forecast:
        return self.forecasts[level]

    def fix_dates(self) -> dict[str, list[str]]:
        return self.dates


def finished(subject: Subject) -> Finished:
    forecasts = {level: subject.forecast(level) for level in LEVELS}
    return Finished(subject.name, subject.skipped, forecasts, subject.fix_dates())


def joined(subjects: Mapping[str, Subject]) -> Finished:
    """As one, each path starting with its repository's name."""
    skipped = [Skipped(f"{name}/{path}", why) for name, each in subjects.items() for path, why in each.skipped]
    dates = {f"{name}/{path}": days for name, each in subjects.items() for path, days in each.fix_dates().items()}
    forecasts = {level: _joint({name: each.forecast(level) for name, each in subjects.items()}) for level in LEVELS}
    return Finished(
        ", ".join(subjects) if len(subjects) < 4 else f"{len(subjects)} repositories", skipped, forecasts, dates
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class _JointForecast(Forecast):
    """Every figure and reason is the one that the row's own repository gave it."""

    parts: Sequence[Forecast]

    @property
    def lines(self) -> Floats:
        return np.concatenate([part.lines for part in self.parts])

    @property
    def expected_fixes(self) -> Floats:
        return np.concatenate([part.expected_fixes for part in self.parts])

    def reasons(self, rows: Ints) -> list[list[str]]:
        found: dict[int, list[str]] = {}
        start = 0
        for part in self.parts:
            own = rows[(rows >= start) & (rows < start + len(part.risk))]
            found |= zip(own.tolist(), part.reasons(own - start), strict=True)
            start += len(part.risk)
        return [found[row] for row in rows.tolist()]


def _joint(named: Mapping[str, Forecast]) -> Forecast:
    parts = list(named.values())
    first, risk = parts[0], np.concatenate([part.risk for part in parts])
    identifiers = {key: np.concatenate([p.table.identifiers[key] for p in parts]) for key in first.table.identifiers}
    paths = [f"{name}/{path}" for name, part in named.items() for path in part.table.identifiers["path"]]
    identifiers["path"] = np.array(paths, dtype=object)
    table = replace(
        first.table.take(np.zeros(0, int)), columns=(), metrics=np.empty((len(risk), 0)), identifiers=identifiers
    )
    fields: dict[str, Any] = vars(first) | {"table": table, "risk": risk}
    return _JointForecast(**fields, parts=parts)
