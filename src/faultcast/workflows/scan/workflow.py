"""Ranking a repository's files, functions and passages by where the next bugs will be."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, cast

from faultcast.features.labels import past_table
from faultcast.features.snapshot import Level, Snapshot, check_level
from faultcast.git.process import GitError
from faultcast.learning.model import Model
from faultcast.prediction.predictor import Predictor
from faultcast.project import Options, Project
from faultcast.support.errors import InputError
from faultcast.workflows.scan.plan import parse_budget
from faultcast.workflows.scan.result import Part, Scan
from faultcast.workflows.scan.several import scan_several


def scan(
    repo: str | Path | Sequence[str | Path] = ".",
    *,
    at: str | None = None,
    level: Level = "file",
    budget: str | int | None = None,
    model: str | Path | Model = "auto",
    backtest: bool = False,
    fix_pattern: str | None = None,
    bug_ids: str | Path | None = None,
    fixes: Sequence[str] = (),
    not_fixes: Sequence[str] = (),
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
    scheduler: str | None = None,
    settings: Callable[[Path], Mapping[str, Any]] | None = None,
) -> Scan:
    """Give each file, function and passage the probability of a bug fix within 182 days, with reasons.

    Parameters
    ----------
    repo
        A git repository, a folder within one, or a plain folder. A list of them gets one ranking.
    at
        The revision to scan; HEAD by default. Nothing later is used.
    level
        Whether the result's `items` are files, functions or passages.
    budget
        How much to read in a review plan: a share of the lines such as "20%", or a number of lines.
    model
        "auto" is the shipped model. Another name is trained on the repository's own past. Or a model, or its file.
    backtest
        Also test the ranking on the repository's own past, as the result's `backtest`.
    fix_pattern, bug_ids
        A regular expression that the messages of bug fixes match; a tracker's export of bug ids.
    fixes, not_fixes
        Hashes of commits that are bug fixes, or are none, whatever else speaks for it.
    include, exclude
        .gitignore patterns. With `include`, just the files that match count, even tests and vendored code.
    scheduler
        The address of a Dask cluster to scan on.
    settings
        Given a repository's folder, returns its own values for any of the six options before `seed`, which win.
    """
    check_level(level)
    limit, predictor = None if budget is None else parse_budget(budget), Predictor.chosen(model, level)
    repos = [repo] if isinstance(repo, str | PathLike) else list(repo)
    is_alone = len(repos) == 1 and (backtest or not scheduler)
    if backtest and not is_alone:
        raise InputError("--backtest tests one repository at a time")
    options = Options(fix_pattern, bug_ids, fixes, not_fixes, include, exclude, jobs if is_alone else 1, cache)

    def task_for(folder: Path) -> Callable[[], Part]:
        project = partial(Project.open, folder, at, replace(options, **settings(folder)) if settings else options)
        return partial(_scanned, project, predictor, seed)

    if not is_alone:
        parts, failures = scan_several(task_for, repos, jobs, scheduler)
        return Scan(parts, level, limit, failures)
    found = Scan({"": (part := task_for(Path(repos[0]))())}, level, limit)
    if backtest:
        from faultcast.workflows.scan.backtest_summary import backtest_summary

        name = model.name if isinstance(model, Model) else str(model)
        return replace(found, backtest=backtest_summary(part.snapshot.project, predictor, name, seed))
    return found


def _scanned(open_project: Callable[..., Project], predictor: Predictor, seed: int) -> Part:
    project = open_project(needs_history=False)
    if predictor.method and not project.repository:
        raise InputError(f"{project.folder} is not in a git repository, and training a model needs history")
    try:
        snapshot = Snapshot.of(project)
    except GitError:
        if not project.git.is_partial:
            raise
        snapshot = Snapshot(project, project.code())  # A treeless clone.
    level = cast(Level, predictor.level)
    part = Part(snapshot, predictor.fit(partial(past_table, project, level), seed))
    if part.predictor.model:
        part.forecast(level)  # Scoring is lazy, so refuse an unfit model now.
    return part
