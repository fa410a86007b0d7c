"""A repository that stays open: its history, code and forecasts are each made once, however much is asked of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from faultcast.features.snapshot import Evidence, Level, Snapshot, check_level
from faultcast.git.repository import SHALLOW_CAUTION, GitError, explaining_gaps
from faultcast.history.history import FEW_FIXES
from faultcast.history.past import HORIZON_DAYS, Past
from faultcast.learning.model import Model
from faultcast.prediction.forecast import Forecast
from faultcast.prediction.predictor import Forecasts
from faultcast.project import Options, Project
from faultcast.support.arrays import Bools
from faultcast.support.days import DAY, YEAR_DAYS
from faultcast.support.text import counted, date_of

if TYPE_CHECKING:  # A scan loads nothing that only a review needs.
    from faultcast.features.suite.sites import LinesToTest
    from faultcast.git.edits import Edits
    from faultcast.git.target import Target
    from faultcast.prediction.review import Review, Reviewer
    from faultcast.prediction.suite import RankedTest

MOST_TESTS = 3
LONG_PAUSE_DAYS, FEW_LANDINGS = 2 * YEAR_DAYS, 5
"""A longer pause among the last few landings may be a wrong clock."""


class Workspace:
    """It stays at the commit at which it was opened. `refreshed` follows HEAD."""

    def __init__(self, project: Project, at: str | None = None) -> None:
        self.project, self._at = project, at

    @classmethod
    def open(cls, repo: str | Path = ".", at: str | None = None, options: Options | None = None) -> "Workspace":
        """Open a repository, a folder within one, or a plain folder. Nothing is read until it is needed."""
        return cls(Project.open(repo, at, options or Options(), needs_history=False), at)

    def refreshed(self) -> "Workspace":
        """Give this workspace, or a new one if the revision that it was opened at now names another commit."""
        project = self.project
        if project.repository and project.repository.find_commit(self._at or "HEAD") == project.commit:
            return self
        return Workspace.open(project.folder, self._at, project.options)

    @cached_property
    def snapshot(self) -> Snapshot:
        project = self.project
        try:
            return Snapshot(project, project.code(), project.past if project.repository else None)
        except GitError:
            if not project.git.is_partial:
                raise
            return Snapshot(project, project.code())  # A treeless clone has no history to read.

    @cached_property
    def basis(self) -> "Basis":
        return self.basis_for(self.snapshot.code.files)

    def basis_for(self, paths: Collection[str]) -> "Basis":
        """Give the basis, with no caution about other files than these."""
        return _basis_of(self.snapshot, paths)

    def forecast(self, level: Level = "file", model: Model | None = None) -> Forecast:
        """Score the committed files, functions or passages, by `model` or else by the shipped models."""
        check_level(level)
        return self._forecasts.of(level, model)

    def review(
        self,
        change: "str | Edits | Target",
        *,
        each: bool = False,
        model: Model | None = None,
        only_findings: bool = False,
    ) -> "Review":
        """Score a change: a commit or a range such as "main..HEAD", or edits to the workspace's commit.

        Edits map each path to the file's new content, or to None if it is deleted.
        """
        target = self._target(change)
        with explaining_gaps(self.project.git):
            return self.reviewer_for(target).review(target, each=each, model=model, only_findings=only_findings)

    def tests_for(self, places: Sequence["LinesToTest"], snapshot: Snapshot | None = None) -> list[list["RankedTest"]]:
        """Name the few test files that belong to each place: in the committed code, or else in an `edited` snapshot."""
        return self._reviewer.suite.for_lines(snapshot or self.snapshot, places, MOST_TESTS) if places else []

    def edited(self, edits: "Edits") -> Snapshot:
        """Give the snapshot as these edits leave it. Its lines keep the past of those that they replace."""
        from faultcast.git.edits import EditedTree
        from faultcast.history.patches import read_edits
        from faultcast.history.tabulation import tabulate_one

        project = self.project
        tree = EditedTree(project.git, project.tree(project.commit), edits)
        changes = tabulate_one(read_edits(tree, tree.committed))
        return replace(self.snapshot, code=project.measure(tree.blobs, tree.store), edits=changes)

    def forecasts_of(self, snapshot: Snapshot) -> Forecasts:
        """Those of the committed code are kept, unlike those of an `edited` snapshot."""
        return self._forecasts if snapshot.edits is None else Forecasts(snapshot)

    def reviewer_for(self, target: "Target") -> "Reviewer":
        from faultcast.features.changes.reviewed import project_for
        from faultcast.prediction.review import Reviewer

        return Reviewer(project_for(self.project, target)) if target.commits else self._reviewer

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker sends only where the workspace lies. Whatever is then asked of it is read again."""
        return _reopened, (self.project.folder, self.project.repository, self.project.commit, self.project.options)

    @cached_property
    def _forecasts(self) -> Forecasts:
        return Forecasts(self.snapshot)

    @cached_property
    def _reviewer(self) -> "Reviewer":
        from faultcast.prediction.review import Reviewer

        return Reviewer(self.project)

    def _target(self, change: "str | Edits | Target") -> "Target":
        from faultcast.git.target import Target, edits_target, find_target

        if isinstance(change, str):
            return find_target(self.project.git, change, None)
        return change if isinstance(change, Target) else edits_target("the edits", self.project.commit, change)


def _reopened(*opened_with: Any) -> Workspace:
    return Workspace(Project(*opened_with))


@dataclass(frozen=True)
class Basis:
    """What a forecast had to go by, and so how far to trust it."""

    evidence: Evidence
    commit: str | None = None
    date: str | None = None
    commits: int = 0
    """Merges do not count. For a subfolder, this and the next two count what touched it."""
    fixes: int = 0
    days: int = 0
    """These run from the oldest known commit to the scanned one."""
    is_shallow: bool = False
    has_work_tree: bool = False
    cautions: Sequence[str] = ()
    """Each says what makes this weaker than a whole, mature repository, with the cure if there is one."""

    @property
    def statement(self) -> str:
        uncommitted = " Uncommitted edits are left out." if self.has_work_tree else ""
        if self.evidence is Evidence.SOURCE:
            return f"Based on the source code alone, without history.{uncommitted}"
        history = f"{counted(self.commits, 'commit')} over {_period(self.days)}"
        return f"Based on the source and {history}, with {counted(self.fixes, 'bug fix', 'bug fixes')}.{uncommitted}"


def _basis_of(snapshot: Snapshot, paths: Collection[str]) -> Basis:
    project, past = snapshot.project, snapshot.past
    basis = Basis(Evidence.SOURCE, project.commit, has_work_tree=bool(project.repository and project.git.work_tree))
    if past is None:
        return replace(basis, cautions=[*_weaknesses(basis), *_partly_parsed(snapshot, paths)])
    commits, is_counted = past.history.commits, _commits_within(snapshot, past)
    basis = replace(
        basis,
        evidence=snapshot.evidence,
        date=date_of(past.now),
        commits=int((is_counted & ~commits.is_merge).sum()),
        fixes=int((is_counted & commits.is_fix & (commits.product_files > 0)).sum()),
        days=int(past.now - commits.time[is_counted].min(initial=past.now)) // DAY,
        is_shallow=project.is_shallow,
    )
    cautions = [*_weaknesses(basis), *_partly_parsed(snapshot, paths), *_long_pause(project, past), *project.cautions]
    return replace(basis, cautions=cautions)


def _weaknesses(basis: Basis) -> Iterator[str]:
    if basis.is_shallow:
        yield SHALLOW_CAUTION
    if basis.evidence is Evidence.SOURCE:
        yield (
            "With no history to read, the ranking rests on size and complexity, and the risks are those of a typical"
            " project."
        )
        return
    if basis.evidence is Evidence.NAMES:
        yield (
            "This clone lacks the content of old commits, so functions and passages are judged by their file's history."
            " A clone without --filter has it all."
        )
    if not basis.fixes:
        yield (
            "No commit reads as a bug fix, so the ranking rests on change and size, and the risks are probably too"
            " low. Say how fixes are marked with --fix-pattern or --bug-ids."
        )
    elif basis.days < HORIZON_DAYS or basis.fixes < FEW_FIXES:
        yield "The history is thin, so trust the order more than the percentages."


def _partly_parsed(snapshot: Snapshot, among: Collection[str]) -> Iterator[str]:
    files = snapshot.code.files
    if paths := [path for path, file in files.items() if file.language and file.skipped and path in among]:
        some = f"{paths[0]} was" if len(paths) == 1 else f"{len(paths):,} ranked files, such as {paths[0]}, were"
        yield f"{some} parsed only in part, so some functions may be missing or misjudged."


def _long_pause(project: Project, past: Past) -> Iterator[str]:
    times = past.history.times[-FEW_LANDINGS - 1 :]
    pauses = np.diff(times)
    if pauses.max(initial=0) > LONG_PAUSE_DAYS * DAY:
        last_before = project.line.commits[int(pauses.argmax()) - len(times)]
        yield (
            f"The latest work is dated {_period(int(pauses.max()) // DAY)} after all the rest, so older fixes count for"
            f" little. If that clock was wrong, scan with --at {last_before[:9]}."
        )


def _commits_within(snapshot: Snapshot, past: Past) -> Bools:
    """Mark the commits that changed the folder that was asked for, or its files when they lay elsewhere."""
    history, folder = past.history, snapshot.project.prefix
    if not folder:
        return np.ones(len(history.commits.id), dtype=bool)
    commit, log = history.modifications.commit, history.archive.log
    is_inside = np.array([path.startswith(folder) for path in log.paths], dtype=bool)
    is_within = np.zeros(len(history.commits.id), dtype=bool)
    is_within[commit[is_inside[log.files["path"][: len(commit)]]]] = True
    is_within[snapshot.file_events.commit] = True
    return is_within


def _period(days: int) -> str:
    if days >= 2 * YEAR_DAYS:
        return f"{days // YEAR_DAYS} years"
    return f"{days // 30} months" if days >= 60 else counted(max(days, 1), "day")
