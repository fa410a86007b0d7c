"""Running a repository's past again: what each predictor would have said at each date, and what followed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from faultcast.evaluation.trial import Predictions
from faultcast.features.changes.labels import CHANGE_HORIZON_DAYS, commit_table, fixed_changes, landed_commits
from faultcast.features.labels import DEFAULT_SNAPSHOTS, LabelWindow, past_landings, past_snapshots, stacked
from faultcast.features.snapshot import Level
from faultcast.git.repository import lacking_content
from faultcast.history.past import HORIZON_DAYS
from faultcast.prediction.changes import change_forecast
from faultcast.prediction.forecast import Forecast, shipped_model
from faultcast.prediction.logic_first import reading_priority
from faultcast.prediction.predictor import Forecasts, Predictor
from faultcast.project import Project
from faultcast.support.arrays import Floats, Ints, repeated
from faultcast.support.days import DAY
from faultcast.support.errors import InputError
from faultcast.support.progress import tracked
from faultcast.tables.table import Table

SHIPPED = "auto"
CHANGE_LEVELS = ("commit", "changed-passage")
"""These levels replay reviews. The others replay scans."""
PERIOD = HORIZON_DAYS * DAY
"""A round of reviews covers the commits of this many seconds."""
WAIT = CHANGE_HORIZON_DAYS * DAY
"""A commit's label is complete after this many seconds."""
TRAINING_SPAN = DEFAULT_SNAPSHOTS * PERIOD
CHANGES_PER_PERIOD = 40
MANY_LINES, PLANS_OF_MANY_LINES = 100_000, 12
"""Beside another level, the plan for this much code is tested at only this many dates, to spare time and memory."""
KEPT_COLUMNS = ("lines", "file_length", "commits_last_year", "idle_days", "fixes_last_year", "file_fixes_last_year")
"""Passages are many, so a round keeps just the columns that simple rankings and the page's network read."""


@dataclass(frozen=True, eq=False)
class Round:
    """A round holds what every predictor said at one date."""

    commit: str
    time: int
    table: Table
    """The rows that were ranked, with the labels that followed."""
    predictions: Mapping[str, Predictions]


class Replay:
    """A replay runs as soon as it is made, and leaves its outcome in `rounds` and `untrained`."""

    def __init__(
        self, project: Project, level: str, predictors: Mapping[str, Predictor], dates: int, seed: int
    ) -> None:
        self.project, self.predictors, self._seed = project, predictors, seed
        self.methods = [name for name, predictor in predictors.items() if predictor.method]
        """These predictors are trained anew at each date."""
        self.rounds: list[Round] = []
        """The oldest round comes first."""
        self.plan_rounds: list[Round] = []
        """A scan by file or function still plans by passage, with the shipped model. These rounds test that."""
        self.untrained: dict[int, str] = {}
        """These times have no round. Each has the reason why a method could not be trained then."""
        self.horizon_days = CHANGE_HORIZON_DAYS if level in CHANGE_LEVELS else HORIZON_DAYS
        """A label takes this long to be complete."""
        if level == "commit":
            self._review_commits(dates)
        elif level == "changed-passage":
            self._review_passages(dates)
        else:
            self._scan(cast(Level, level), dates)

    def _scan(self, level: Level, dates: int) -> None:
        """A method also needs the snapshots before the first date, those that a scan would then have trained it on."""
        landings = past_landings(self.project, dates + DEFAULT_SNAPSHOTS if self.methods else dates)
        first_tested = len(landings) - dates
        snapshots = past_snapshots(self.project, landings)
        is_large = sum(file.lines for file in self.project.code().files.values()) > MANY_LINES
        first_planned = len(landings) - PLANS_OF_MANY_LINES if is_large else 0
        earlier_tables: dict[int, Table] = {}
        for place, snapshot in enumerate(tracked(snapshots, "Replaying history", len(landings))):
            if not snapshot.code.files:
                continue
            window = LabelWindow(snapshot)
            table = window.table(level)
            if not len(table):
                continue
            assert snapshot.past is not None
            now = snapshot.past.now
            training = [
                earlier
                for earlier_place, earlier in earlier_tables.items()
                if earlier_place >= place - DEFAULT_SNAPSHOTS and _is_complete(earlier, now)
            ]
            fitted = self._fitted(now, training) if place >= first_tested else {}
            if fitted:
                forecasts = Forecasts(snapshot)
                predictions = {name: _predictions(forecasts.of(level, chosen.model)) for name, chosen in fitted.items()}
                commit = self.project.line.commits[landings[place]]
                kept = window.table(level, KEPT_COLUMNS) if level == "passage" else table
                self.rounds.append(Round(commit=commit, time=now, table=kept, predictions=predictions))
                if level != "passage" and place >= first_planned:
                    passages = window.table("passage", KEPT_COLUMNS)
                    planned = {SHIPPED: _predictions(forecasts.of("passage"))}
                    self.plan_rounds.append(Round(commit=commit, time=now, table=passages, predictions=planned))
            if self.methods:
                earlier_tables[place] = table

    def _review_commits(self, dates: int) -> None:
        """Only commits whose horizon has passed count: of younger ones, just the bugs are known."""
        times = self.project.line.times()
        starts = _period_starts(times, dates)
        if not starts:
            return
        earliest = starts[0] - WAIT - TRAINING_SPAN if self.methods else starts[0]
        changes = landed_commits(self.project, (times[-1] - earliest) / DAY)
        commits, numbers = _split_off_numbers(commit_table(changes, number=changes.known.astype(float)))
        assert commits.time is not None
        for start in tracked(starts, "Replaying history", len(starts)):
            is_tested = (commits.time > start) & (commits.time <= start + PERIOD)
            if not is_tested.any():
                continue
            is_training = (commits.time > start - WAIT - TRAINING_SPAN) & (commits.time <= start - WAIT)
            time = int(commits.time[is_tested][0])
            fitted = self._fitted(time, [commits.take(is_training)])
            if fitted:
                tested, table = changes.of_commits(numbers[is_tested]), commits.take(is_tested)
                predictions = {
                    name: _predictions(change_forecast(tested, chosen.model)) for name, chosen in fitted.items()
                }
                commit = table.identifiers["commit"][0]
                self.rounds.append(Round(commit=commit, time=time, table=table, predictions=predictions))

    def _review_passages(self, dates: int) -> None:
        """Order the passages of changes that later needed a fix, with the shipped model."""
        history, model = self.project.history(), shipped_model("changed-passage")
        if not history.has_lines:
            raise lacking_content(self.project.git)
        changes = fixed_changes(self.project, history, dates * HORIZON_DAYS, dates * CHANGES_PER_PERIOD)
        tables_by_period: dict[int, list[Table]] = {}
        for landing, table in tracked(changes, "Replaying history"):
            time = float(history.times[landing])
            period = int(history.now - WAIT - time) // PERIOD
            change = _as_one_change(table, self.project.line.commits[landing], time)
            tables_by_period.setdefault(period, []).append(change)
        for tables in tables_by_period.values():
            table = stacked(tables)
            assert table.time is not None
            risks = [model.risk(change) for change in tables]
            priorities = [reading_priority(change, risk) for change, risk in zip(tables, risks, strict=True)]
            risk, order = np.concatenate(risks), as_shares_of_commits(table, np.concatenate(priorities))
            predictions = {name: Predictions(risk, risk > model.threshold, order) for name in self.predictors}
            commit = table.identifiers["commit"][0]
            self.rounds.append(Round(commit=commit, time=int(table.time[0]), table=table, predictions=predictions))

    def _fitted(self, time: int, training: Sequence[Table]) -> Mapping[str, Predictor]:
        """Fit each method on the `training` tables. If one fails, none is tested, so that all meet the same rows."""

        def training_table() -> Table:
            if not any(map(len, training)):
                raise InputError(f"no label was {self.horizon_days} days old yet")
            return stacked(training)

        try:
            return {name: predictor.fit(training_table, self._seed) for name, predictor in self.predictors.items()}
        except InputError as error:
            self.untrained[time] = str(error)
            return {}


def _split_off_numbers(commits: Table) -> tuple[Table, Ints]:
    """Take the commits' numbers out of their table, and count one defect for each commit that brought in a bug."""
    assert commits.label is not None
    identifiers = dict(commits.identifiers)
    numbers = identifiers.pop("number").astype(int)
    return replace(commits, identifiers=identifiers, defect_counts=commits.label.astype(float)), numbers


def _as_one_change(passages: Table, commit: str, time: float) -> Table:
    """Give passages the commit and time of their change. Their effort adds up to 1, so all changes weigh the same."""
    assert passages.effort is not None
    count = len(passages)
    return replace(
        passages,
        identifiers={"commit": repeated(commit, count), **passages.identifiers},
        effort=passages.effort / passages.effort.sum(),
        time=np.full(count, time),
        label_time=np.full(count, time + WAIT),
    )


def as_shares_of_commits(table: Table, scores: Floats) -> Floats:
    """Give scores that read the same share of every commit at once, each commit in the order of `scores`."""
    assert table.effort is not None
    _, commit_of_row = np.unique(table.identifiers["commit"], return_inverse=True)
    # A tier is the rows of one commit that have the same score. They are read together.
    keys = np.column_stack([commit_of_row, -scores])
    _, first_row_of_tier, tier_of_row = np.unique(keys, axis=0, return_index=True, return_inverse=True)
    effort = np.bincount(tier_of_row, table.effort)
    # The effort of each commit adds up to 1, so a commit's number is also the effort of all commits before it.
    share_read_at_middle: Floats = np.cumsum(effort) - effort / 2 - commit_of_row[first_row_of_tier]
    return 1 - share_read_at_middle[tier_of_row].round(9)


def _predictions(forecast: Forecast) -> Predictions:
    return Predictions(forecast.risk, forecast.risk > forecast.model.threshold, forecast.priority)


def _is_complete(table: Table, now: int) -> bool:
    return table.label_time is not None and bool(table.label_time.max() <= now)


def _period_starts(times: Ints, count: int) -> list[int]:
    """Give the start of each period, oldest first. Each ends with a landing, so a pause in the work uses up none."""
    starts: list[int] = []
    latest_end = int(times[-1]) - WAIT
    while len(starts) < count and times[0] <= latest_end:
        last_landing = int(times[times <= latest_end][-1])
        starts.append(last_landing - PERIOD)
        latest_end = starts[-1]
    return starts[::-1]
