"""Ranking a repository's files and functions by where the next bugs will be."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from faultcast.features.code import Reading, code_at, code_of
from faultcast.features.snapshots.snapshot import Level, Snapshot, check_level
from faultcast.features.snapshots.timeline import read_timeline, snapshot_at
from faultcast.git.process import GitError
from faultcast.git.repository import Repository, find_repository
from faultcast.history.fixes.detector import FixDetector, fix_detector
from faultcast.learning.catalogue import Method
from faultcast.learning.model import Model, fit_model
from faultcast.prediction.choice import check_columns, chosen_model
from faultcast.source.disk import measure_paths
from faultcast.support.errors import InputError
from faultcast.workflows.dataset import table_of
from faultcast.workflows.scan.basis import basis_of
from faultcast.workflows.scan.plan import Budget, parse_budget
from faultcast.workflows.scan.ranking import Scan
from faultcast.workflows.scan.several import scan_several
from faultcast.workflows.scan.subject import AtHand


def scan(
    repo: str | Path | Sequence[str | Path] = ".",
    *,
    at: str | None = None,
    level: Level = "file",
    budget: str | int | None = None,
    model: str | Path | Model = "auto",
    fix_pattern: str | None = None,
    bug_ids: str | Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    settings: Callable[[Path], Mapping[str, Any]] | None = None,
) -> Scan:
    """Give each file and function the probability of a bug fix within 182 days, with reasons.

    Parameters
    ----------
    repo
        A git repository, a folder within one, or a plain folder. A list of them gets one ranking.
    at
        The revision to scan; HEAD by default. Nothing later is used.
    level
        Whether the result's `items` are files or functions.
    budget
        How much to read in a review plan: a share of the lines such as "20%", or a number of lines.
    model
        "auto" is the shipped model. Another name is trained on the repository's own past. Or a model, or its file.
    fix_pattern, bug_ids
        A regular expression that the messages of bug fixes match; a tracker's CSV export of bug ids.
    include, exclude
        .gitignore patterns. With `include`, just the files that match count, even tests and vendored code.
    scheduler
        The address of a Dask cluster to scan on.
    settings
        Given a repository's folder, returns its own `fix_pattern`, `bug_ids`, `include` or `exclude`, which win.
    """
    check_level(level)
    limit = None if budget is None else parse_budget(budget)
    scan_one = partial(_scan_one, at=at, level=level, choice=chosen_model(model, level), seed=seed, limit=limit)
    common: dict[str, Any] = {"fix_pattern": fix_pattern, "bug_ids": bug_ids, "include": include, "exclude": exclude}
    repos = [repo] if isinstance(repo, str | PathLike) else list(repo)
    is_alone = len(repos) == 1 and not scheduler

    def task_for(folder: Path) -> Callable[[], Scan]:
        own = common | dict(settings(folder) if settings else {})
        reading = Reading(own["include"], own["exclude"], jobs if is_alone else 1, cache)
        return partial(scan_one, folder, detector=fix_detector(own["fix_pattern"], own["bug_ids"]), reading=reading)

    return task_for(Path(repos[0]))() if is_alone else scan_several(task_for, repos, jobs, scheduler)


def _scan_one(
    repo: Path,
    *,
    at: str | None,
    level: Level,
    choice: Model | Method | None,
    detector: FixDetector,
    reading: Reading,
    seed: int,
    limit: Budget | None,
) -> Scan:
    repository = find_repository(repo)
    commit = repository.resolve(at or "HEAD") if repository else None
    if repository and commit and not at and not repository.holds_prefix(commit):
        repository = commit = None  # Such as a download that lies inside some other project.
    if repository and commit:
        snapshot = _snapshot(repository, commit, detector, reading)
        if isinstance(choice, Method):
            choice = fit_model(table_of(read_timeline(repository, commit, detector, reading), level), choice, seed=seed)
    elif at or isinstance(choice, Method):
        raise InputError(f"{repo} is not in a git repository, and {'--at' if at else 'training a model'} needs history")
    else:
        snapshot = _folder_snapshot(repo, reading)
    if choice is not None:
        check_columns(choice, snapshot, level)  # Scoring is lazy, so refuse an unfit model now.
    return Scan(AtHand(snapshot, {level: choice}), level, basis_of(snapshot, repository, commit), choice, limit)


def _snapshot(repository: Repository, commit: str, detector: FixDetector, reading: Reading) -> Snapshot:
    try:
        return snapshot_at(repository, commit, detector, reading)
    except GitError:
        if not repository.is_partial:
            raise
        return Snapshot(repository.name, code_at(repository, commit, reading))  # A treeless clone.


def _folder_snapshot(folder: Path, reading: Reading) -> Snapshot:
    files, skipped = measure_paths([folder], **vars(reading))
    return Snapshot(folder.resolve().name, code_of(files, skipped, {}))
