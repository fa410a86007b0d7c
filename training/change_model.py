"""Fit the model that `faultcast review` ships: `uv run -m training.change_model CLONES [--validate]`.

`--validate` fits nothing that ships: it scores each repository with a model that was fitted without it.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from faultcast.evaluation.measures import calibration_error, ranking_measures
from faultcast.features.changes.table import CHANGE_HORIZON_DAYS, commit_table, landed_commits
from faultcast.features.code import Reading
from faultcast.git.commits import read_commits
from faultcast.history.fixes.detector import fix_detector
from faultcast.history.main_line import read_main_line
from faultcast.prediction.adaptation import adapted_risks
from faultcast.prediction.change_risk import CHANGE_MODEL
from faultcast.support.days import DAY
from training.blend import fit_blend
from training.corpus import TRAINING, open_clone
from training.named_origins import named_origins

LATEST_COMMITS, FIRST_COMMITS = 1800, 200
"""Of each repository. The first are there so that new projects are seen."""
BASELINES = ("lines_added", "code_written")
FEWEST_NAMED = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder that holds the training repositories")
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    repositories = {name: open_clone(arguments.clones, name) for name in TRAINING}
    tables = {name: (settled(latest(clone)), earliest(clone)) for name, clone in repositories.items()}
    with threadpool_limits(1):  # Sums round differently when split between threads.
        if arguments.validate:
            validate(repositories, tables)
        else:
            fit(tables).save(CHANGE_MODEL)


def latest(repository):
    """The last commits that are old enough to have a label, and all since."""
    line = read_main_line(repository, repository.resolve())
    now = line.times()[-1]
    ripe = line.commits[line.landing_at(now - CHANGE_HORIZON_DAYS * DAY)]
    *_, oldest = read_commits(repository, [ripe], "--no-merges", f"--max-count={LATEST_COMMITS}")
    return landed_commits(repository, line.commits[-1], fix_detector(), Reading(), (now - oldest.commit_time) / DAY)


def settled(commits, **extra):
    table = commit_table(commits, **extra)
    return table.take(table.time < commits.history.now - CHANGE_HORIZON_DAYS * DAY)


def earliest(repository):
    line = read_main_line(repository, repository.resolve())
    end = line.times()[min(FIRST_COMMITS, len(line) - 1)] + CHANGE_HORIZON_DAYS * DAY
    table = commit_table(landed_commits(repository, line.commits[line.landing_at(end)], fix_detector(), Reading()))
    return table.take(np.arange(FIRST_COMMITS))


def fit(tables):
    parts = [table for pair in tables.values() for table in pair]
    metrics, labels = np.vstack([part.metrics for part in parts]), np.concatenate([part.label for part in parts])
    description = f"commits of {len(tables)} public repositories"
    # On counts from 1 the scale is a plain logarithm, which keeps small changes apart. The model then counts from 0.
    model = fit_blend(metrics + 1, labels, labels * 1.0, parts[0].columns, description, np.random.default_rng(0))
    scale = model.scorer.preparation
    scale = replace(scale, means=scale.means - 1, quantiles=scale.quantiles - 1)
    return replace(model, scorer=replace(model.scorer, preparation=scale), background=model.background - 1)


def validate(repositories, tables):
    """Against the traced origins, and against those that developers named, where there are enough."""
    traced, named, errors = [], [], []
    for name, repository in repositories.items():
        model, commits = fit({other: pair for other, pair in tables.items() if other != name}), latest(repository)
        table = settled(commits, risk=adapted_risks(commits, model))
        risks = [table.identifiers["risk"], model.risk(table)]
        scores = [*risks, *(table.metrics[:, table.columns.index(column)] for column in BASELINES)]
        traced.append([ranking_measures(score, table.label)["auc"] for score in scores])
        errors.append([calibration_error(risk, table.label) for risk in risks])
        guilty = {origin for _, origins in named_origins(repository) for origin in origins}
        if (is_named := np.array([commit in guilty for commit in table.identifiers["commit"]])).sum() >= FEWEST_NAMED:
            named.append([ranking_measures(score, is_named)["auc"] for score in scores])
        print(f"{name}: {len(table)} commits, {table.label.mean():.1%} defective", np.round(traced[-1], 3), flush=True)
    print(f"adapted, unadapted, {', '.join(BASELINES)}")
    for measure, rows in {
        "AUC, traced origins": traced,
        "AUC, named origins": named,
        "calibration error": errors,
    }.items():
        print(f"{measure}, mean of {len(rows)}:", np.mean(rows, axis=0).round(3))


if __name__ == "__main__":
    main()
