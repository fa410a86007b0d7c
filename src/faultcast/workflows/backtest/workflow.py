"""Testing the rankings on a repository's own past."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from faultcast.evaluation.trial import Split, Trial
from faultcast.evaluation.walk_forward import judge_over_time, judge_simple_ranking
from faultcast.features.code import Reading
from faultcast.features.snapshots.snapshot import Level
from faultcast.features.snapshots.timeline import DEFAULT_SNAPSHOTS, stacked
from faultcast.git.gaps import explaining_gaps
from faultcast.git.repository import SHALLOW_CAUTION, Repository, open_repository
from faultcast.history.fixes.detector import fix_detector
from faultcast.learning.catalogue import Method
from faultcast.learning.model import Model
from faultcast.prediction.choice import chosen_model
from faultcast.support.arrays import Floats, Ints
from faultcast.support.days import date_of
from faultcast.support.errors import InputError
from faultcast.support.text import check_choice, counted
from faultcast.tables.table import Table
from faultcast.workflows.backtest.leakage import unfair_tests
from faultcast.workflows.backtest.result import Backtest, Cutoff, shortfall_of
from faultcast.workflows.backtest.reviews import replay_reviews
from faultcast.workflows.backtest.rounds import Choices, Replay, Round, methods_among
from faultcast.workflows.backtest.scans import replay_scans

SHIPPED = "auto"
_OF_CODE = {"size": "lines", "churn": "commits_last_year", "hotspot": "hotspot", "bugspots": "bugspots"}
BASELINES = {
    "file": _OF_CODE,
    "function": _OF_CODE,
    "commit": {"lines-added": "lines_added", "code-added": "code_written"},
}
"""At each level, the simple rankings and the columns that they rank by. Plain size comes first."""


def backtest(
    repo: str | Path = ".",
    *,
    at: str | None = None,
    level: Level | Literal["commit"] = "file",
    model: str | Path | Model | Sequence[str | Path | Model] = SHIPPED,
    snapshots: int = DEFAULT_SNAPSHOTS,
    fix_pattern: str | None = None,
    bug_ids: str | Path | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    seed: int = 0,
    jobs: int | None = None,
    cache: bool = True,
) -> Backtest:
    """Scan at half-yearly dates in the past, and set what was said beside the fixes that followed.

    Parameters
    ----------
    level
        With "commit", each half-year's commits are scored as `review` would have, and checked against bug origins.
    model
        One or several models to test beside the shipped one and the simple rankings. A name is trained at each date,
        on the labels that were complete by then. A model, or its file, is used as it is.
    snapshots
        The most dates to test. The other parameters are those of `scan`.
    """
    check_choice("level", level, BASELINES)
    if snapshots < 1:
        raise InputError(f"--snapshots must be at least 1, not {snapshots}")
    choices, detector = _choices(model, level), fix_detector(fix_pattern, bug_ids)
    repository, reading = open_repository(repo), Reading(include, exclude, jobs, cache)
    commit = repository.resolve(at or "HEAD")
    with explaining_gaps(repository):
        if level == "commit":
            replay = replay_reviews(repository, commit, detector, reading, snapshots, choices, seed)
        else:
            replay = replay_scans(repository, commit, detector, reading, level, snapshots, choices, seed)

    subject = next((name for name in choices if name != SHIPPED), SHIPPED)
    found = Backtest(repository.name, level, commit, subject, cautions=_cautions(repository, replay, choices))
    if not replay.rounds:
        rows = "commit" if level == "commit" else f"{level} of product code"
        return replace(found, shortfall=f"no {rows} is {replay.horizon_days} days old, so nothing can be checked yet")
    return _judged(replace(found, unfair=unfair_tests(choices, replay)), replay.rounds)


def _choices(model: str | Path | Model | Sequence[str | Path | Model], level: str) -> Choices:
    choices: dict[str, Model | Method | None] = {SHIPPED: None}
    for place, given in enumerate([model] if isinstance(model, str | Path | Model) else model, start=1):
        choice = chosen_model(given, level)
        if isinstance(choice, Model):
            name = f"{choice.name} #{place}" if isinstance(given, Model) else str(given)
            choices[f"./{name}" if name in (SHIPPED, *BASELINES[level]) else name] = choice
        elif choice and choice.name not in BASELINES[level]:
            choices[choice.name] = choice
    return choices


def _cautions(repository: Repository, replay: Replay, choices: Choices) -> list[str]:
    """A method that no date could train is an error."""
    cautions = [SHALLOW_CAUTION] * (replay.main_line[0] in repository.shallow_commits)
    if replay.untrained:
        time, why = max(replay.untrained.items())
        problem = f"{' or '.join(methods_among(choices))} could not be trained on {date_of(time)}: {why}"
        if not replay.rounds:
            raise InputError(" ".join([f"{problem}. Leave out --model to test the shipped model.", *cautions]))
        cautions.append(f"Left out {counted(len(replay.untrained), 'date')} for every ranking, since {problem}.")
    return cautions


def _judged(found: Backtest, rounds: Sequence[Round]) -> Backtest:
    table, level = stacked([each.table for each in rounds]), found.level
    assert table.label is not None
    sizes = [len(each.table) for each in rounds]
    tests = np.split(np.arange(len(table)), np.cumsum(sizes)[:-1])
    cutoffs = [
        Cutoff(date_of(each.time), each.commit, len(test), int(table.label[test].sum()))
        for each, test in zip(rounds, tests, strict=True)
    ]
    found = replace(found, cutoffs=cutoffs)
    if table.label.all():
        return replace(found, shortfall=f"every {level} turned out to have a bug, so no ranking could be wrong")
    if not table.label.any():
        cure = "say how fixes are marked with --fix-pattern or --bug-ids"
        return replace(found, shortfall=f"from {cutoffs[0].date} on, no fix points to any {level}; {cure}")

    design = f"{counted(len(rounds), 'half-year')} from {cutoffs[0].date}"
    splits = tuple(Split(test[:0], test) for test in tests)
    trial = Trial(found.name, table, splits, len(table), int(table.label.sum()), design)
    units = units_of(table)
    models = [
        judge_over_time(trial, name, [each.predictions[name] for each in rounds], units)
        for name in rounds[0].predictions
    ]
    simple = [
        judge_simple_ranking(trial, name, scores, orders, models[0], units)
        for name, (scores, orders) in _simple_rankings(table, level).items()
    ]
    defective = sum(len(np.unique(units[test][table.label[test]])) for test in tests)
    return replace(
        found,
        models=models,
        baselines=[result for result, _ in simple],
        reading_orders={result.model: order for result, order in simple},
        shortfall=shortfall_of(cutoffs, defective, "commit" if level == "commit" else "file"),
    )


def units_of(table: Table) -> Ints:
    """Number the rows by what they share their luck with: a file's functions and dates go together."""
    return np.unique(table.identifiers["path" if "path" in table.identifiers else "commit"], return_inverse=True)[1]


def _simple_rankings(table: Table, level: str) -> dict[str, tuple[Floats, dict[str, Floats]]]:
    """Each one's scores, and the orders in which someone might read by them."""
    assert table.effort is not None
    rankings = {}
    for name, column in BASELINES[level].items():
        scores = table.metrics[:, table.columns.index(column)]
        if column == table.size_column or level == "commit":  # A commit that adds nothing is read last.
            rankings[name] = scores, {"largest first": scores, "smallest first": (scores > 0) / table.effort}
        else:
            rankings[name] = scores, {"per line": scores / table.effort, "as it is": scores}
    return rankings
