"""Fit the models that `faultcast scan` ships: `uv run -m training.scan_models CLONES [--validate]`.

CLONES holds the training list, each repository at `owner+name/repo`. `--validate` fits nothing that ships: it scores
each repository with models that were fitted without it.
"""

import argparse
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from faultcast.evaluation.measures import calibration_error, effort_measures, ranking_measures
from faultcast.features.snapshots.snapshot import Evidence
from faultcast.prediction.forecast import adapted, completed, expected_fixes, shipped_path
from training.blend import fit_blend
from training.corpus import TRAINING, open_clone
from training.scan_examples import LEVELS, pasts_of

TOKENS = ("lines", "lines_with_code", "vocabulary", "constructs")
REPOSITORY = ("repo_lines", "repo_files", "repo_changes_90", "repo_changes_365", "repo_fixes_90", "repo_fixes_365")
NEIGHBOURS = ("folder_fix_ratio", "area_change_ratio", "namesake_fix_ratio")
ADDED_BY = {
    "file": {
        Evidence.SOURCE: (*TOKENS, "max_complexity", "imports"),
        Evidence.NAMES: (
            "age_days", "changes_90", "changes_365", "change_rate_365", "change_rate_1500", "fixes_365",
            "fix_share", "authors_365", "main_author_share", "partners_fixes", *NEIGHBOURS, *REPOSITORY,
        ),
        Evidence.FULL: ("growth_20", "growth_90"),
    },
    "function": {
        Evidence.SOURCE: (*TOKENS, "decisions", "depth"),
        Evidence.NAMES: (
            "file_lines", "file_decisions", "file_changes_90", "file_change_rate_1500", "file_fixes_365",
            "file_fix_share", *NEIGHBOURS, *REPOSITORY,
        ),
        Evidence.FULL: ("changes_90", "change_rate_365", "fixes_365", "added_last_quarter"),
    },
}  # fmt: skip
"""The inputs that each kind of evidence adds to the one before."""
ROWS_PER_REPOSITORY = {"file": 2500, "function": 10_000}
FOLDS, FEWEST_DEFECTIVE = 7, 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    found = [pasts_of(name, open_clone(arguments.clones, name)) for name in TRAINING]
    with threadpool_limits(1):  # Sums round differently when split between threads.
        for level in LEVELS:
            (validate if arguments.validate else ship)(level, [pasts[level] for pasts in found])


def inputs_by_evidence(level):
    columns = ()
    for evidence, added in ADDED_BY[level].items():
        yield evidence, (columns := columns + added)


def ship(level, repositories):
    for evidence, columns in inputs_by_evidence(level):
        model = fit(level, columns, repositories)
        model.save(shipped_path(level, evidence))
        print(level, evidence, dict(model.about), flush=True)


def fit(level, columns, repositories):
    rng = np.random.default_rng(0)
    pasts = [past for own in repositories for past in thinned(own, ROWS_PER_REPOSITORY[level], rng)]
    metrics = np.vstack([metrics_of(past, columns) for past in pasts])
    parsed = ~np.isnan(metrics).any(axis=1)
    metrics, labels = metrics[parsed], np.concatenate([past.fixes > 0 for past in pasts])[parsed]
    rates = np.concatenate([past.fix_rate for past in pasts])[parsed]
    targets = rates / (1 + rates)  # So that the odds estimate the number of fixes.
    return fit_blend(metrics, labels, targets, columns, f"{level}s of {len(repositories)} public repositories", rng)


def thinned(pasts, most_rows, rng):
    """A large repository must not outvote the small ones."""
    share = most_rows / sum(len(past.fixes) for past in pasts)
    return [past.take(rng.random(len(past.fixes)) < share) for past in pasts]


def metrics_of(past, columns):
    return np.column_stack([past.columns[column] for column in columns]).astype(float)


def validate(level, repositories):
    for evidence, columns in inputs_by_evidence(level):
        results = []
        for fold in range(FOLDS):
            model = fit(level, columns, [own for place, own in enumerate(repositories) if place % FOLDS != fold])
            results += [measured(model, evidence, level, own) for own in repositories[fold::FOLDS]]
        means = (f"{name} {np.mean([result[name] for result in results]):.3f}" for name in results[0])
        print(f"{level}, {evidence}: {', '.join(means)}", flush=True)


def measured(model, evidence, level, pasts):
    """Rankings are judged within each snapshot, and calibration over them all."""
    pasts, risks, measures = [past for past in pasts if not past.is_young], [], []
    for past in pasts:
        risk, lines = model.risk(completed(metrics_of(past, model.columns), model)), past.columns["lines"]
        has_record = evidence is Evidence.FULL or (evidence is Evidence.NAMES and level == "file")
        risks.append(risk := adapted(risk, past.columns) if has_record else risk)
        if FEWEST_DEFECTIVE <= np.count_nonzero(past.fixes) <= len(risk) - FEWEST_DEFECTIVE:
            by_effort = effort_measures(expected_fixes(risk) / lines, past.fixes, lines)
            measures.append(ranking_measures(risk, past.fixes > 0) | by_effort)
    labels = np.concatenate([past.fixes > 0 for past in pasts])
    means = {name: np.mean([each[name] for each in measures]) for name in ("auc", "avg_precision", "recall_at_20")}
    return means | {"calibration_error": calibration_error(np.concatenate(risks), labels)}


if __name__ == "__main__":
    main()
