"""Reviewing a repository's past commits again, half a year at a time."""

from dataclasses import replace

from faultcast.evaluation.trial import Predictions
from faultcast.features.changes.table import CHANGE_HORIZON_DAYS, commit_table, landed_commits
from faultcast.features.code import Reading
from faultcast.features.events import HORIZON_DAYS
from faultcast.features.snapshots.timeline import DEFAULT_SNAPSHOTS
from faultcast.git.repository import Repository
from faultcast.history.fixes.detector import FixDetector
from faultcast.history.main_line import read_main_line
from faultcast.learning.model import Model
from faultcast.prediction.adaptation import adapted_risks
from faultcast.prediction.change_risk import shipped_change_model
from faultcast.support.arrays import Ints
from faultcast.support.days import DAY
from faultcast.support.progress import tracked
from faultcast.tables.table import Table
from faultcast.workflows.backtest.rounds import Choices, Replay, Round, methods_among

PERIOD, WAIT = HORIZON_DAYS * DAY, CHANGE_HORIZON_DAYS * DAY
TRAINING_SPAN = DEFAULT_SNAPSHOTS * PERIOD


def replay_reviews(
    repository: Repository,
    commit: str,
    detector: FixDetector,
    reading: Reading,
    dates: int,
    choices: Choices,
    seed: int,
) -> Replay:
    """Only commits whose horizon has passed are tested or learned from: of younger ones, just the bugs are known."""
    line = read_main_line(repository, commit)
    replay, times = Replay(line.commits, CHANGE_HORIZON_DAYS), line.times()
    if not (starts := _period_starts(times, dates)):
        return replay
    earliest = starts[0] - (WAIT + TRAINING_SPAN) * bool(methods_among(choices))
    changes = landed_commits(repository, commit, detector, reading, (times[-1] - earliest) / DAY)
    commits = commit_table(changes, reviewed_risk=adapted_risks(changes, shipped_change_model()))
    assert commits.label is not None
    commits = replace(commits, defect_counts=commits.label.astype(float))
    for start in tracked(starts, "Replaying history", len(starts)):
        if not len(table := _landed(commits, start, start + PERIOD)):
            continue
        assert table.time is not None
        known, first = _landed(commits, start - WAIT - TRAINING_SPAN, start - WAIT), int(table.time[0])
        if models := replay.models_at(first, choices, [known], seed):
            said = {name: _said(table, model) for name, model in models.items()}
            replay.rounds.append(Round(table.identifiers["commit"][0], first, table, said))
    return replay


def _period_starts(times: Ints, count: int) -> list[int]:
    """Oldest first. Each period ends with a landing, so a pause in the work uses up none."""
    starts = [int(times[-1]) - WAIT]
    while len(starts) <= count and times[0] <= starts[-1]:
        starts.append(int(times[times <= starts[-1]][-1]) - PERIOD)
    return starts[:0:-1]


def _landed(commits: Table, after: int, until: int) -> Table:
    assert commits.time is not None
    return commits.take((commits.time > after) & (commits.time <= until))


def _said(table: Table, model: Model | None) -> Predictions:
    assert table.effort is not None
    risk = model.risk(table) if model else table.identifiers["reviewed_risk"]
    return Predictions(risk, risk > (model or shipped_change_model()).threshold, risk / table.effort)
