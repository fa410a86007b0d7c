"""A paper, rerun: each published figure beside the measured one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from faultcast.evaluation.grid import run_grid
from faultcast.evaluation.papers.published.printed import Printed
from faultcast.evaluation.results import Result
from faultcast.evaluation.trial import Trial
from faultcast.learning.catalogue import named_method
from faultcast.learning.model import labels_of
from faultcast.support.errors import InputError
from faultcast.support.results import Tabular
from faultcast.tables.table import Table

REPEATS = 10  # In both papers.

Results = Mapping[tuple[str, str], Result]
"""By data set and model."""


@dataclass(frozen=True)
class Entry:
    """One cell of one of the paper's tables, in the paper's own unit."""

    table: int
    dataset: str
    model: str | None
    measure: str
    statistic: str
    printed: str | None
    """None where the paper has no figure."""
    measured: float
    agrees: bool | None
    margin: float | None = None
    """Half the 95% interval of a measured mean."""

    @property
    def published(self) -> float | None:
        return None if self.printed is None else float(self.printed)


@dataclass(frozen=True, eq=False, repr=False)
class Reproduction(Tabular):
    paper: str
    repeats: int
    entries: Sequence[Entry]
    results: Results
    models: Mapping[str, str]
    """What to give `--model` for each of the models in `results`."""
    tables: Sequence[Table]
    """As they were read."""
    only: int | None = None
    """The one table of the paper that was asked for."""

    def headline(self) -> str:
        return f"The {self.paper} paper, rerun: {agreement(self.entries)} published figures agree"

    def records(self) -> dict[str, list[Any]]:
        rows = [asdict(entry) | {"published": entry.published} for entry in self.entries]
        return {name: [row[name] for row in rows] for name in rows[0]}

    def table(self, number: int) -> list[Entry]:
        return [entry for entry in self.entries if entry.table == number]


def agreement(entries: Sequence[Entry]) -> str:
    """Such as "12 of 30"."""
    return f"{sum(bool(entry.agrees) for entry in entries)} of {sum(entry.agrees is not None for entry in entries)}"


def run_models(
    trials: Sequence[Trial], models: Mapping[str, str], seed: int, jobs: int | None, resume: bool
) -> Results:
    methods = [replace(named_method(specification), name=name) for name, specification in models.items()]
    results, failures = run_grid(trials, methods, seed=seed, jobs=jobs, resume=resume)
    if failures:
        raise InputError(str(failures[0]))
    return {(result.dataset, result.model): result for result in results}


def data_entries(number: int, printed: Printed, tables: Sequence[Table]) -> Iterator[Entry]:
    """A paper's description of its data: rows, and each class's share in percent."""
    for table in tables:
        rows, defective = printed[table.name, "rows"], 100 * float(labels_of(table).mean())
        yield Entry(number, table.name, None, "rows", "count", rows, len(table), len(table) == int(rows))
        for kind, share in (("clean", 100 - defective), ("defective", defective)):
            if text := printed.get((table.name, kind)):
                yield Entry(number, table.name, None, kind, "percent", text, share, has_digits(share, text))


def has_digits(value: float, printed: str, least_decimals: int = 0) -> bool:
    """Whether `value`, rounded or cut off, gives the printed digits. The papers do both."""
    unit = 10.0 ** -max(len(printed.partition(".")[2]), least_decimals)
    return -0.5 <= round((value - float(printed)) / unit, 6) < 1
