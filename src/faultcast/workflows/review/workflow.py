"""Scoring a branch, a range of commits or the staged change."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from faultcast.features.changes.change_set import (
    ChangeSet,
    Scope,
    commit_changes,
    grouped_changes,
    scope_of,
    staged_changes,
)
from faultcast.features.changes.table import CHANGE_HORIZON_DAYS, commit_table, landed_commits
from faultcast.features.code import Reading
from faultcast.features.events import YEAR_DAYS
from faultcast.git.gaps import explaining_gaps, lacking_content
from faultcast.git.objects import list_files
from faultcast.git.repository import Repository, find_repository, open_repository
from faultcast.git.staged import next_author, staged_diff
from faultcast.history.edits import DIFF_OPTIONS
from faultcast.history.fixes.detector import FixDetector, fix_detector
from faultcast.history.history import History, history_at
from faultcast.history.main_line import read_main_line
from faultcast.history.record import read_record
from faultcast.learning.catalogue import Method
from faultcast.learning.model import Model, fit_model
from faultcast.prediction.choice import chosen_model
from faultcast.source.conventions import Kind
from faultcast.support.background import Background
from faultcast.support.days import DAY
from faultcast.support.errors import InputError
from faultcast.tables.table import Table
from faultcast.workflows.review.guide import Guide, changed_code, reading_guide
from faultcast.workflows.review.items import scored_items
from faultcast.workflows.review.result import Review, cautions_about
from faultcast.workflows.review.target import Target, find_target, staged_target

TRAINING_DAYS = 5 * YEAR_DAYS
MOST_GUIDED_COMMITS = 100
"""Nobody reads a longer range as one change, so with `each` it gets no reading guide."""


def review(
    revisions: str | None = None,
    repo: str | Path = ".",
    *,
    base: str | None = None,
    staged: bool = False,
    each: bool = False,
    model: str | Path | Model = "auto",
    fix_pattern: str | None = None,
    bug_ids: str | Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
) -> Review:
    """Give the probability that a change brings in a bug, why, and what to read first.

    Parameters
    ----------
    revisions
        A range such as "main..feature", or one commit. By default, the current branch against its merge base.
    base
        The branch to compare with. By default, that of the pull request in CI, or else the main branch.
    staged
        Score what is staged for the next commit.
    each
        Score every commit by itself, on what was known before it.
    model
        "auto" is the shipped model. Another name is trained on the commits before the change. Or a model of
        commits, or its file. The other parameters are those of `scan`.
    """
    if staged and (revisions or base or each):
        raise InputError("--staged scores the next commit alone, so it takes no range, --base or --each")
    if revisions and Path(revisions).is_dir() and not ((own := find_repository(repo)) and own.find_commit(revisions)):
        raise InputError(f"'{revisions}' is a folder, not a range of commits; name a repository with --repo")
    repository, detector = open_repository(repo), fix_detector(fix_pattern, bug_ids)
    reading, choice = Reading(include, exclude, jobs, cache), chosen_model(model, "commit")
    target = staged_target(repository) if staged else find_target(repository, revisions, base)
    if target.head and not target.commits:
        return Review(repository.name, target, each, [], Guide([], []), [])
    with explaining_gaps(repository):
        return _review(repository, target, each, choice, detector, reading, seed)


def _review(
    repository: Repository,
    target: Target,
    each: bool,
    choice: Model | Method | None,
    detector: FixDetector,
    reading: Reading,
    seed: int,
) -> Review:
    tree = dict(list_files(repository, target.base)) if target.base else {}
    scope = scope_of(repository, tree, reading)
    is_guided = not each or len(target.commits) <= MOST_GUIDED_COMMITS
    coming_history = Background(lambda: _history(repository, target, detector, hunks=is_guided, cache=reading.cache))
    code = changed_code(repository, target, tree, scope, reading) if is_guided else None
    history = coming_history.result()
    changes, commits = _changes(repository, target, history, scope, each)
    _require_content(repository, changes)
    if isinstance(choice, Method):
        choice = fit_model(_settled_commits(repository, target.base, detector, reading), choice, seed=seed)
    subjects: dict[str | None, str] = {commit.id: commit.message.partition("\n")[0] for commit in target.commits}
    by_commit = each or len(target.commits) <= 1
    items = scored_items(changes, commits, subjects, choice, by_commit=by_commit) if commits else []
    guide = reading_guide(code, target, history, tree, scope, reading) if code else Guide([], [])
    return Review(repository.name, target, each, items, guide, cautions_about(changes))


def _history(
    repository: Repository, target: Target, detector: FixDetector, *, hunks: bool, cache: bool
) -> History | None:
    """It is judged without .mailmap and the like, whose later versions would alter an earlier commit's score."""
    if (tip := target.head or target.base) is None:
        return None
    line = read_main_line(repository, tip)
    year_before = line.times()[max(target.fork_on(line.commits), 0)] - YEAR_DAYS * DAY
    first = line.landing_at(year_before) + 1 if hunks else None
    record = read_record(repository, line, detector, hunks_from=first, cache=cache)
    return history_at(record, len(line) - 1, {})


def _changes(
    repository: Repository, target: Target, history: History | None, scope: Scope, each: bool
) -> tuple[ChangeSet, Sequence[str | None]]:
    """The changes to score, and the commit that names each."""
    if history is None or target.head is None:
        diff = staged_diff(repository, target.base, DIFF_OPTIONS)
        return staged_changes(history, diff, next_author(repository), scope), [None] * bool(diff.changes)
    hashes = history.commits.id
    is_reviewed = np.isin(hashes, np.array([commit.id for commit in target.commits], dtype=hashes.dtype))
    if each or [len(commit.parents) < 2 for commit in target.commits] == [True]:
        numbers = np.flatnonzero(is_reviewed & ~history.commits.is_merge)
        return commit_changes(history, numbers, scope), hashes[numbers].astype(str).tolist()
    numbers, pair = np.flatnonzero(is_reviewed), f"{target.head} {target.base}"
    return grouped_changes(history, numbers, np.zeros_like(numbers), [pair], scope), [target.head]


def _settled_commits(repository: Repository, base: str | None, detector: FixDetector, reading: Reading) -> Table:
    """Those before the change whose horizon had passed. Of younger ones, only the defective are known."""
    if base:
        table = commit_table(landed_commits(repository, base, detector, reading, TRAINING_DAYS))
        assert table.time is not None
        if len(settled := table.take(table.time <= table.time.max(initial=0) - CHANGE_HORIZON_DAYS * DAY)):
            return settled
    raise InputError(f"{repository.name} has no commits that are a year old to train on; leave --model out")


def _require_content(repository: Repository, changes: ChangeSet) -> None:
    files = changes.edits.files
    has_lines = changes.total(files["added"] + files["removed"]) > 0
    is_unread = ~changes.edits.is_complete & ~has_lines & (changes.total(changes.files_of(Kind.CODE)) > 0)
    if len(changes) and is_unread.all():
        raise lacking_content(repository)
