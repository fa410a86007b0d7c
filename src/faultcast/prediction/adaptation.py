"""Adapting the shipped change model to the bugs that a repository's own commits had been found to bring in."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from faultcast.features.changes.change_set import ChangeSet, Scope, commit_changes, readable_commits
from faultcast.features.changes.table import CHANGE_HORIZON_DAYS, first_fix_times
from faultcast.history import edits
from faultcast.history.history import History
from faultcast.learning.model import Model
from faultcast.learning.odds import sigmoid
from faultcast.prediction.change_risk import Adjustment, Scoring
from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.support.cache import Cache
from faultcast.support.days import DAY
from faultcast.support.progress import tracked

VERSION = 1
CHECKPOINT_LANDINGS = 128
"""The record is read anew this often, so that most reviews find its lesson in the cache."""
LATEST_COMMITS, MOST_FOLDERS = 2000, 40
LEVEL_SPREAD, COLUMN_SPREAD, FOLDER_SPREAD = 0.4, 0.6, 0.4
"""How far, in log-odds, repositories are expected to differ from the shipped model."""
RIPENING = 0.3
"""The share of a year's bugs that have been found grows as this power of the time."""
STEPS = 60


def adapted_risks(changes: ChangeSet, model: Model) -> Floats:
    """The risks that `review` gives, each by the record before its change."""
    scoring, risks = Scoring(changes, model), np.zeros(len(changes))
    for rows, adjustment in adjustments(changes, model):
        risks[rows] = scoring.risks(adjustment)[rows]
    return risks


def adjustments(changes: ChangeSet, model: Model) -> Iterator[tuple[Ints, Adjustment]]:
    """The changes that follow each checkpoint, with what the record up to there teaches."""
    if (history := changes.history) is None:
        yield np.arange(len(changes)), Adjustment()
        return
    landed = np.append(history.commits.landing, history.landing + 1)[changes.known]
    counts = landed - landed % CHECKPOINT_LANDINGS
    distinct = np.unique(counts).tolist()
    for count in tracked(distinct, "Learning from the record", len(distinct)):
        yield (
            np.flatnonzero(counts == count),
            _taught(history, count - 1, changes.scope, model) if count else Adjustment(),
        )


def _taught(history: History, landing: int, scope: Scope, model: Model) -> Adjustment:
    record, store = history.record, Cache(f"record-{VERSION}.{edits.VERSION}", enabled=scope.cache)
    behaviour = model.risk(model.background).round(9).tolist()
    settings = (record.detector.fingerprint, scope.fingerprint, behaviour, sorted(record.repository.shallow_commits))
    key = f"{record.line.commits[landing]}-{hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]}"
    if stored := store.get([key]).get(key):
        return Adjustment(**json.loads(stored))
    numbers = np.flatnonzero(readable_commits(history) & (history.commits.landing <= landing))[-LATEST_COMMITS:]
    commits = commit_changes(history, numbers, scope)
    if not (is_usable := commits.edits.is_complete & commits.is_in_scope).any():
        return Adjustment()
    adjustment = _fitted(Scoring(commits, model), is_usable, history.commits.time[numbers], history.times[landing])
    if commits.edits.is_complete.all():
        store.put({key: json.dumps(asdict(adjustment)).encode()})
    return adjustment


def _fitted(scoring: Scoring, is_usable: Bools, time: Ints, now: int) -> Adjustment:
    """A young commit has had less time to be found out, so less is expected of it."""
    commits, folders, horizon = scoring.changes, scoring.changes.folders, CHANGE_HORIZON_DAYS * DAY
    busiest = np.argsort(-np.bincount(folders.of_file, folders.share).round(6), kind="stable")[:MOST_FOLDERS]
    shares = [commits.total(folders.share * (folders.of_file == folder)) for folder in busiest]
    inputs = np.column_stack([np.ones(len(commits)), scoring.departures, *shares])
    spreads = np.repeat([LEVEL_SPREAD, COLUMN_SPREAD, FOLDER_SPREAD], [1, len(scoring.model.columns), len(shares)])
    expected = scoring.log_odds + RIPENING * np.log(np.minimum(now - time + DAY, horizon) / horizon)
    labels = first_fix_times(commits) <= time + horizon
    level, *weights = (
        _fit_logistic(inputs[is_usable], expected[is_usable], labels[is_usable], spreads).round(4).tolist()
    )
    of_columns = dict(zip(scoring.model.columns, weights, strict=False))
    of_folders = zip(busiest, weights[len(of_columns) :], strict=True)
    return Adjustment(level, of_columns, {folders.names[folder]: weight for folder, weight in of_folders})


def _fit_logistic(inputs: Floats, expected: Floats, labels: Bools, spreads: Floats) -> Floats:
    """Logistic regression from the `expected` log-odds, by Böhning's steps, which cannot overshoot."""
    stride = np.linalg.inv(inputs.T @ inputs / 4 + np.diag(spreads**-2))
    weights = np.zeros(len(spreads))
    for _ in range(STEPS):
        weights += stride @ (inputs.T @ (labels - sigmoid(expected + inputs @ weights)) - weights / spreads**2)
    return weights
