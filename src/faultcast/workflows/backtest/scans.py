"""Scanning a repository again at past dates, with what was known at each."""

from faultcast.evaluation.trial import Predictions
from faultcast.features.code import Reading
from faultcast.features.events import HORIZON_DAYS
from faultcast.features.snapshots.snapshot import Level
from faultcast.features.snapshots.timeline import DEFAULT_SNAPSHOTS, labelled_table, read_timeline
from faultcast.git.gaps import lacking_content
from faultcast.git.repository import Repository
from faultcast.history.fixes.detector import FixDetector
from faultcast.prediction.forecast import Forecast, forecast
from faultcast.support.progress import tracked
from faultcast.tables.table import Table
from faultcast.workflows.backtest.rounds import Choices, Replay, Round, methods_among


def replay_scans(
    repository: Repository, commit: str, detector: FixDetector, reading: Reading, level: Level, dates: int,
    choices: Choices, seed: int,
) -> Replay:  # fmt: skip
    """A method also needs the snapshots before the first date, those that a scan would then have trained it on."""
    reach = dates + DEFAULT_SNAPSHOTS * bool(methods_among(choices))
    timeline = read_timeline(repository, commit, detector, reading, reach)
    if not timeline.record.hunks.are_usable:
        raise lacking_content(repository)
    replay, count = Replay(timeline.record.line.commits, HORIZON_DAYS), len(timeline.landings)
    tables: dict[int, Table] = {}
    for place, landing in enumerate(tracked(timeline.landings, "Replaying history", count)):
        snapshot = timeline.snapshot(landing)
        if not snapshot.code.files or not len(table := labelled_table(snapshot, level)):
            continue
        assert snapshot.history is not None
        now = snapshot.history.now
        known = [each for at, each in tables.items() if at >= place - DEFAULT_SNAPSHOTS and _is_complete(each, now)]
        if place >= count - dates and (models := replay.models_at(now, choices, known, seed)):
            said = {name: _said(forecast(snapshot, level, model)) for name, model in models.items()}
            replay.rounds.append(Round(replay.main_line[landing], now, table, said))
        tables[place] = table
    return replay


def _said(scan: Forecast) -> Predictions:
    return Predictions(scan.risk, scan.risk > scan.model.threshold, scan.priority)


def _is_complete(table: Table, now: int) -> bool:
    return table.label_time is not None and bool(table.label_time.max() <= now)
