"""What a scan finds. Everything here is scored already: showing it runs no model but to word a reason."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from faultcast.features.lines import decoded_lines
from faultcast.features.snapshot import Evidence, Level
from faultcast.findings.finding import Finding, Place
from faultcast.findings.past_fixes import PastFix, newest_first
from faultcast.git.code_host import CodeHost
from faultcast.learning.model import Model
from faultcast.prediction.forecast import KEYS, Extras, Forecast, Ranking, ScanItem, concatenated, flat_columns
from faultcast.prediction.workspace import Basis, Workspace
from faultcast.project import Contents
from faultcast.source.selection import Skipped
from faultcast.support.errors import InputError
from faultcast.support.results import Tabular
from faultcast.support.text import counted, date_of
from faultcast.workflows.scan.comparison import RevisionComparison, Shifts
from faultcast.workflows.scan.groups import UNOWNED, Group, Grouping, folder_namer, groups_of
from faultcast.workflows.scan.plan import Budget, Plan, first_lines, parse_budget

if TYPE_CHECKING:
    from faultcast.features.suite.sites import LinesToTest
    from faultcast.history.fixes.evidence import Fix
    from faultcast.reader.reading import Reading
    from faultcast.source.annotations.coverage import Coverage
    from faultcast.workflows.scan.backtest_summary import BacktestSummary


class StartingPoint(NamedTuple):
    """A starting point tells a reader of a file or a function how to begin."""

    passage: Place | None
    """This is its first passage in the ranking, if it has several."""
    latest_fix: PastFix | None


class FileFix(NamedTuple):
    days_ago: float
    time: int
    number: int
    """The commit's place in the history."""

    @property
    def date(self) -> str:
        return date_of(self.time)


@dataclass(frozen=True, eq=False, kw_only=True)
class RepositoryScan:
    """One repository's share of a scan. It can come from a worker on another machine."""

    name: str
    prefix: str
    basis: Basis
    model: Model | None
    """The user's own model, if one scored the scan's level."""
    forecasts: Mapping[Level, Forecast]
    extras: Mapping[Level, Extras]
    skipped: list[Skipped]
    partly_parsed: dict[str, list[str]]
    findings: list[Finding]
    fixes: dict[str, list[FileFix]]
    """The fixes to each file that has had any, newest first."""
    latest_fixes: dict[str, PastFix]
    owners: dict[str, list[str]] | None
    """The owners of each file, also of one that has gone since the compared revision; None without CODEOWNERS."""
    host: CodeHost | None
    coverage: "Coverage | None"
    comparison: RevisionComparison | None
    contents: Contents
    workspace: Workspace
    """Reports quote source and commits from these two. A repository on another machine gives none."""

    def evidence(self, numbers: Collection[int]) -> dict[int, "Fix"]:
        """Describe some of the `fixes`."""
        from faultcast.history.fixes.evidence import described_fixes

        with suppress(InputError, OSError):
            if numbers:
                fixes = described_fixes(self.workspace.project.history(), np.array(list(numbers)))
                return dict(zip(numbers, fixes, strict=True))
        return {}

    def tests(self, places: Sequence["LinesToTest"]) -> list[list[str]]:
        """Name the test files that belong to each place."""
        with suppress(InputError, OSError):
            return [[test.path for test in tests] for tests in self.workspace.tests_for(places)]
        return [[] for _ in places]

    def source(self, paths: Sequence[str]) -> list[list[str]]:
        """Give the lines of some ranked files."""
        with suppress(InputError, OSError):
            return list(map(decoded_lines, self.contents.read(paths)))
        return []


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Scan(Tabular):
    parts: Mapping[str, RepositoryScan]
    """One repository has the name "". Each of several has the name that its paths start with."""
    level: Level
    budget: Budget | None = None
    group_by: Grouping | None = None
    since: str | None = None
    """Only the code that changed after this revision is ranked."""
    shows_source: bool = True
    """Whether reports may hold source code and commit messages."""
    arguments: Sequence[str] = ()
    """The arguments of `faultcast scan` that give this ranking."""
    failures: Mapping[str, str] = field(default_factory=dict)
    """The repositories that could not be scanned, and why."""
    backtest: "BacktestSummary | None" = None
    reading: "Reading | None" = None
    """What a reader made of the passages, each known by its row."""

    @property
    def name(self) -> str:
        names = [name or part.name for name, part in self.parts.items()]
        return ", ".join(names) if len(names) < 4 else f"{len(names)} repositories"

    @property
    def model(self) -> Model | None:
        """What scores `level`, if not the shipped model."""
        return next(iter(self.parts.values())).model

    @property
    def work_tree(self) -> Path | None:
        """Several repositories have none, and neither has a bare one or a plain folder."""
        repository = self.parts[""].workspace.project.repository if "" in self.parts else None
        return repository.work_tree if repository else None

    @property
    def repositories(self) -> dict[str, Basis]:
        """This is empty unless there are several."""
        return {name: part.basis for name, part in self.parts.items() if name}

    @cached_property
    def basis(self) -> Basis:
        about_reader = self.reading.cautions(len(self.passages)) if self.reading else []
        if self.repositories:
            basis = _summed(self.repositories, self.failures)
            return replace(basis, cautions=[*basis.cautions, *about_reader])
        part = self.parts[""]
        about_coverage = [*part.coverage.cautions, *self._coverage_cautions()] if part.coverage else []
        return replace(part.basis, cautions=[*part.basis.cautions, *about_coverage, *about_reader])

    @property
    def findings(self) -> list[Finding]:
        """The twins that the past year's fixes left, the newest first in each repository."""
        parts = self.parts.items()
        return [finding.renamed(partial(self._shown, name)) for name, part in parts for finding in part.findings]

    @property
    def skipped(self) -> list[Skipped]:
        parts = self.parts.items()
        return [Skipped(self._shown(name, path), why) for name, part in parts for path, why in part.skipped]

    @property
    def partly_parsed(self) -> dict[str, list[str]]:
        """For each ranked file that was not understood whole, the parts that were not."""
        parts = self.parts.items()
        return {self._shown(name, path): gaps for name, part in parts for path, gaps in part.partly_parsed.items()}

    @cached_property
    def files(self) -> Ranking:
        """Rankings are by falling risk or, given coverage, by the fixes expected in untested lines."""
        return self._ranked("file")

    @cached_property
    def functions(self) -> Ranking:
        return self._ranked("function")

    @cached_property
    def passages(self) -> Ranking:
        """The passages that a reader has scored come first, by its scores."""
        ranking = self._ranked("passage")
        if self.reading is None:
            return ranking
        scores, concerns = np.full((2, len(ranking)), None, dtype=object)
        for row, opinion in self.reading.opinions.items():
            scores[row], concerns[row] = opinion
        extras = {**ranking.extras, "reader_score": scores, "concern": concerns}
        return replace(ranking, rows=np.array(self.reading.ordered(ranking.rows.tolist()), dtype=int), extras=extras)

    @property
    def read_passages(self) -> list[ScanItem]:
        """The passages that a reader has scored, in the order of `passages`."""
        is_read = np.isin(self.passages.rows, list(self.reading.opinions) if self.reading else [])
        return self.with_owners(replace(self.passages, rows=self.passages.rows[is_read]).items())

    @property
    def ranking(self) -> Ranking:
        """The ranking at the scan's own level."""
        return self._ranking_at(self.level)

    @cached_property
    def items(self) -> list[ScanItem]:
        return self.with_owners(self.ranking.items())

    def starting_points(self, items: Sequence[ScanItem]) -> list[StartingPoint]:
        """Tell where to begin in each of some files or functions."""
        passages, places = self.passages, self.passages.forecast.identifiers
        starts, ends, names = places["start_line"].tolist(), places["end_line"].tolist(), places["name"]
        rows_of = {(item.path, item.name): list[int]() for item in items}
        for row, path in zip(passages.rows.tolist(), places["path"][passages.rows], strict=True):
            for key in rows_of.keys() & {(path, None), (path, names[row])}:
                rows_of[key].append(row)

        def starting_point(item: ScanItem) -> StartingPoint:
            rows = rows_of[item.path, item.name]
            if item.start_line and item.end_line:
                rows = [row for row in rows if item.start_line <= starts[row] <= item.end_line]
                latest_fix = next(iter(newest_first(passages.extras["past_fixes"][rows])), None)
            else:
                latest_fix = self.latest_fix(item.path)
            first = Place(item.path, starts[rows[0]], ends[rows[0]], names[rows[0]]) if len(rows) > 1 else None
            return StartingPoint(first, latest_fix)

        return list(map(starting_point, items))

    def latest_fix(self, path: str) -> PastFix | None:
        part, path_there = self.place_of(path)
        return part.latest_fixes.get(path_there)

    @property
    def has_owners(self) -> bool:
        return any(part.owners is not None for part in self.parts.values())

    def with_owners(self, items: Sequence[ScanItem]) -> list[ScanItem]:
        """Add the owners, which a ranking's own items lack."""
        if not self.has_owners:
            return list(items)
        return [item._replace(owners=self._listed_owners(item.path)) for item in items]

    @cached_property
    def groups(self) -> list[Group]:
        """Sums of the items. There are none without `group_by`."""
        names = self.owners_of if self.group_by == "owner" else lambda path: [self.folder_of(path)]
        return groups_of(self.ranking, names, self.fixes_before(self.level)) if self.group_by else []

    @cached_property
    def revision(self) -> str | None:
        """The revision that the scan is compared with."""
        return next((comparison.revision for comparison in self._comparisons.values()), None)

    @cached_property
    def shifts(self) -> Shifts | None:
        """What rose, fell, came and went since `revision`."""
        shifts = [
            comparison.levels[self.level].shifts.renamed(partial(self._shown, name))
            for name, comparison in self._comparisons.items()
        ]
        return Shifts.joined(shifts) if shifts else None

    def fixes_before(self, level: Level) -> dict[str, float] | None:
        """Give the fixes that were expected in each file at `revision`."""
        if not self._comparisons:
            return None
        return {
            self._shown(name, path): fixes
            for name, comparison in self._comparisons.items()
            for path, fixes in comparison.levels[level].fixes_before.items()
        }

    def plan(self, budget: str | int | None = None) -> Plan:
        """Plan for `budget`, or else for the scan's own, or else for a fifth of the lines."""
        limit = self.budget if budget is None and self.budget else parse_budget(budget or "20%")
        group_of = self.group_of if self.group_by else None
        return Plan(limit.lines_of(self.passages.lines), self.passages, self.functions, self.tests_of, group_of)

    def tests_of(self, paths: Collection[str]) -> dict[str, list[str]]:
        """Name the tests that belong to the passages of each file which a plan takes first."""
        lines, tests = first_lines(self.passages, paths), dict[str, list[str]]()
        for name, part in self.parts.items():
            shown = [path for path in lines if self.place_of(path)[0] is part]
            for path, its_tests in zip(
                shown, part.tests([(self.place_of(path)[1], lines[path]) for path in shown]), strict=True
            ):
                tests[path] = [self._shown(name, test) for test in its_tests]
        return tests

    def group_of(self, path: str) -> str:
        """Name the part of a split plan that a file belongs to. Its owners share it."""
        return " ".join(self.owners_of(path)) if self.group_by == "owner" else self.folder_of(path)

    def owners_of(self, path: str) -> list[str]:
        return self._listed_owners(path) or [UNOWNED]

    @cached_property
    def folder_of(self) -> Callable[[str], str]:
        files = self.files.forecast
        return folder_namer(dict(zip(files.identifiers["path"], files.lines.astype(int).tolist(), strict=True)))

    def place_of(self, path: str) -> tuple[RepositoryScan, str]:
        """Give the repository that holds a file, and its path there."""
        if "" in self.parts:
            return self.parts[""], path
        name, _, rest = path.partition("/")
        return self.parts[name], self.parts[name].prefix + rest

    def link(self, path: str, first: int | None = None, last: int | None = None) -> str | None:
        """Give the address of some lines at the code host, at the scanned commit."""
        part, path_there = self.place_of(path)
        return part.host.file(part.basis.commit, path_there, first, last) if part.host and part.basis.commit else None

    def source(self, paths: Iterable[str]) -> dict[str, list[str]]:
        """Give the lines of some ranked files, as they were scanned; none unless `shows_source`."""
        places, lines = {path: self.place_of(path) for path in paths}, dict[str, list[str]]()
        for part in self.parts.values() if self.shows_source else ():
            paths_there = {path: path_there for path, (holder, path_there) in places.items() if holder is part}
            lines |= zip(paths_there, part.source(list(paths_there.values())), strict=False)
        return lines

    def uncovered(self, path: str) -> set[int]:
        """Give the lines of a file that a coverage report says no test runs."""
        part, path_there = self.place_of(path)
        measured = part.coverage.files.get(path_there, {}) if part.coverage else {}
        return {line for line, was_run in measured.items() if not was_run}

    def files_without_coverage(self) -> list[str]:
        """List the files that no coverage report knows, the riskiest first."""
        files = self.files.riskiest
        is_unknown = np.isnan(files.extras["untested_fixes"][files.rows])
        return list(files.forecast.identifiers["path"][files.rows[is_unknown]])

    def keys(self, level: Level) -> list[str]:
        """List the fields of an item that have a meaning in this scan."""
        keys = [*KEYS[level], *self._ranking_at(level).extras]
        return [*keys, "owners"] if self.has_owners else keys

    def records(self) -> dict[str, Any]:
        return flat_columns(self.items, self.keys(self.level))

    def headline(self) -> str:
        return f"Scan of {self.name}: {counted(len(self.ranking), self.level)}, riskiest first"

    @property
    def _comparisons(self) -> dict[str, RevisionComparison]:
        return {name: part.comparison for name, part in self.parts.items() if part.comparison}

    def _ranking_at(self, level: Level) -> Ranking:
        if level == "file":
            return self.files
        return self.functions if level == "function" else self.passages

    def _ranked(self, level: Level) -> Ranking:
        forecasts = {name: part.forecasts[level] for name, part in self.parts.items()}
        extras = [part.extras[level] for part in self.parts.values()]
        if not self.repositories:
            return Ranking.of(forecasts[""], extras[0])
        paths = [
            self._shown(name, path) for name, forecast in forecasts.items() for path in forecast.identifiers["path"]
        ]
        joined_extras = {key: np.concatenate([of_part[key] for of_part in extras]) for key in extras[0]}
        return Ranking.of(concatenated(list(forecasts.values()), paths), joined_extras)

    def _listed_owners(self, path: str) -> list[str] | None:
        part, path_there = self.place_of(path)
        return part.owners.get(path_there) if part.owners else None

    def _coverage_cautions(self) -> list[str]:
        """A file that no report knows may be the least tested of all, so it must not drop out of sight."""
        unknown = self.files_without_coverage()
        if len(unknown) <= 1:
            return [f"No coverage report knows {path}, so it ranks last and is in no plan." for path in unknown]
        return [
            f"No coverage report knows {counted(len(unknown), 'file')}, so they rank last and are in no plan."
            f" The riskiest is {unknown[0]}."
        ]

    def _shown(self, name: str, path: str) -> str:
        """Among several, a subfolder's paths start with its name, and so need not repeat it."""
        return f"{name}/{path.removeprefix(self.parts[name].prefix)}" if name else path


def _summed(by_name: Mapping[str, Basis], failures: Mapping[str, str]) -> Basis:
    bases = by_name.values()
    cautions = [f"{name}: {caution}" for name, basis in by_name.items() for caution in basis.cautions]
    return Basis(
        evidence=min((basis.evidence for basis in bases), key=list(Evidence).index),
        date=max((basis.date for basis in bases if basis.date), default=None),
        commits=sum(basis.commits for basis in bases),
        fixes=sum(basis.fixes for basis in bases),
        days=max(basis.days for basis in bases),
        is_shallow=any(basis.is_shallow for basis in bases),
        has_work_tree=any(basis.has_work_tree for basis in bases),
        cautions=cautions + [f"Not scanned: {name}: {why}" for name, why in failures.items()],
    )
