"""Fit the models that ship: `uv run -m training.models FOLDER [LEVEL...] [--validate]`.

FOLDER is that of `training.examples`. `--validate` fits nothing that ships: it scores each repository with models that
were fitted without it.

The models are small and plain, because by that test none of these finds .01 more of the fixes in a fifth of the lines:

- for passages: inputs for what each line is for, boosted trees alone or in a blend, smoothing over neighbours, and a
  pull towards the risk of the function or file;
- for changed passages: shorter passages, more rows or inputs, larger networks, boosted trees, smoothing, and a loss
  over each change as a list. A language model's scores as the target (3,388 passages) find .05 less than fixes do, and
  blends of the two .01 to .02 less.
"""

import argparse
import pickle
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from faultcast.prediction.forecast import SHIPPED, risk_of
from faultcast.support.parallel import one_thread
from training.blend import Settings, calibrated, fit_blend
from training.inputs import INPUTS
from training.validation import validate

ROWS_PER_REPOSITORY = {"file": 6000, "function": 8000, "passage": 12_000, "changed-passage": 6000}
"""A large repository must not outvote the small ones."""
ROWS_PER_CHANGE = 40
SETTINGS = {
    "file": Settings(penalty=5.0, share=0.25),
    "function": Settings(),
    "passage": Settings(by_clusters=False, units=24, steps=20_000, rate=0.01, penalty=5.0, share=0.7),
    "changed-passage": Settings(by_clusters=False, rate=0.01, penalty=60.0),
    "commit": Settings(),
}
CLEAN_SHARE = {"passage": 0.005, "changed-passage": 0.001}
"""Under-sampling keeps this share of the clean rows."""
FOLDS = 5


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("levels", nargs="*", default=list(SETTINGS))
    parser.add_argument("--validate", action="store_true")
    arguments = parser.parse_args()
    repositories = [pickle.loads(path.read_bytes()) for path in sorted(arguments.folder.iterdir())]
    names = [name for name, (level, _) in INPUTS.items() if level in arguments.levels]
    with one_thread():
        if arguments.validate:
            trials = list(with_unseen_models(repositories))
            for name in names:
                print(name, validate(name, trials), flush=True)
        else:
            for name in names:
                print(name, ship(name, repositories), flush=True)


def ship(name, repositories):
    model, level = fit(name, repositories), INPUTS[name][0]
    about = {"table": f"{level}s of {len(repositories)} public repositories", **model.about}
    replace(model, about=about, level=None if level == "changed-passage" else level).save(SHIPPED / f"{name}.fcm")
    return about


def with_unseen_models(repositories):
    """Yield each repository's examples with a function that gives, by name, a model fitted without them."""
    for fold in range(FOLDS):
        others = [examples for place, examples in enumerate(repositories) if place % FOLDS != fold]
        model_named = cache(lambda name, others=others: fit(name, others))
        for examples in repositories[fold::FOLDS]:
            yield examples, model_named


def fit(name, repositories):
    level, columns = INPUTS[name]
    rng = np.random.default_rng(0)
    fitter = {"passage": fit_passages, "changed-passage": fit_changed_passages, "commit": fit_commits}.get(level)
    return fitter(columns, repositories, rng) if fitter else fit_code(level, columns, repositories, rng)


def fit_code(level, columns, repositories, rng):
    parts = (snapshot_rows(examples, level) for examples in repositories)
    rows = joined([taken(part, rng.permutation(len(part["fixes"]))[: ROWS_PER_REPOSITORY[level]]) for part in parts])
    rows = taken(rows, ~np.isnan(metrics_of(rows, columns)).any(axis=1))
    targets = risk_of(rows["rate"])  # So that the odds estimate the number of fixes.
    return fit_blend(metrics_of(rows, columns), rows["fixes"] > 0, targets, columns, rng, SETTINGS[level])


def fit_passages(columns, repositories, rng):
    """The order is learned from an under-sample, and the probabilities from a plain sample."""
    count, undersamples, samples = ROWS_PER_REPOSITORY["passage"], [], []
    for examples in repositories:
        part = snapshot_rows(examples, "passage")
        weights = np.ones(len(part["rate"]))
        undersamples.append(undersampled(part, weights, CLEAN_SHARE["passage"], count, rng))
        samples.append(taken(part, drawn(weights, count, rng)))
    rows, sample = joined(undersamples), joined(samples)
    targets = rows["target"]
    model = fit_blend(metrics_of(rows, columns), targets > 0.5, targets, columns, rng, SETTINGS["passage"])
    return calibrated(model, metrics_of(sample, columns), sample["fixes"] > 0)


def fit_changed_passages(columns, repositories, rng):
    """The target is a passage's share of its change's fixes, as a multiple of an equal share, so ranks are learned."""
    undersamples = []
    for changes in (examples["changes"] for examples in repositories if examples["changes"]):
        part = joined([change_rows(table) for table in changes])
        count = min(ROWS_PER_CHANGE * len(changes), ROWS_PER_REPOSITORY["changed-passage"])
        undersamples.append(undersampled(part, part["weight"], CLEAN_SHARE["changed-passage"], count, rng))
    rows = joined(undersamples)
    targets = rows["target"]
    model = fit_blend(metrics_of(rows, columns), targets > 0.5, targets, columns, rng, SETTINGS["changed-passage"])
    return replace(model, calibration=replace(model.calibration, slope=1.0, intercept=-5.0))


def fit_commits(columns, repositories, rng):
    tables = [table for examples in repositories for table in examples["commits"]]
    rows, labels = joined(list(map(columns_of, tables))), np.concatenate([table.label for table in tables])
    return fit_blend(metrics_of(rows, columns), labels, labels.astype(float), columns, rng, SETTINGS["commit"])


def undersampled(rows, weights, clean_share, count, rng):
    """Draw rows as if just `clean_share` of the clean ones were kept. A row is partly clean, by its rate of fixes."""
    defective = risk_of(rows["rate"])
    mass = defective + clean_share * (1 - defective)
    return taken(rows | {"target": defective / mass}, drawn(weights * mass, count, rng))


def drawn(weights, count, rng):
    """Draw by systematic sampling, which repeats a row only as often as its weight demands."""
    return np.searchsorted(np.cumsum(weights) / weights.sum(), (np.arange(count) + rng.random()) / (count + 1e-6))


def snapshot_rows(examples, level):
    return joined([snapshot[level] for snapshot in examples["snapshots"]])


def change_rows(table):
    """Every change weighs the same, however many passages it has."""
    count = len(table)
    rate = CLEAN_SHARE["changed-passage"] * table.defect_counts * count
    return columns_of(table) | {"rate": rate, "weight": np.full(count, 1 / count)}


def columns_of(table):
    return dict(zip(table.columns, table.metrics.T, strict=True))


def joined(parts):
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def taken(rows, chosen):
    return {name: values[chosen] for name, values in rows.items()}


def metrics_of(rows, columns):
    return np.column_stack([rows[column] for column in columns]).astype(float)


if __name__ == "__main__":
    main()
