"""Fit the weights that tell bug fixes from other commits: `uv run -m training.fixes FIX_LABELS_CSV CLONES`.

A logistic model and a forest learn from labelled messages, and then label many more from the training
repositories. The shipped logistic model learns from both, which teaches it today's words.
"""

import argparse
import csv
import json
from pathlib import Path

import numpy as np
from scipy import sparse
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support, roc_auc_score

from faultcast.git.commits import read_commits
from faultcast.git.diffs import list_changes_by_name
from faultcast.history.fixes.clues import find_clues
from faultcast.history.fixes.declarations import CONVENTIONAL, declared_fix
from faultcast.history.fixes.detector import WEIGHTS_FILE, FixDetector, Weights
from faultcast.history.fixes.footprint import diff_clues, footprints
from training.corpus import TRAINING, open_clone

HELD_OUT = "amit_validation"
MODEL_LABELLED = Path(__file__).with_name("model-labelled-fixes.csv")
NEWEST_COMMITS = 3000
TAUGHT_EVERY, TAUGHT_WEIGHT = 2, 0.3
SMALLEST_WEIGHT, FEWEST_MESSAGES = 0.05, 10


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a CSV file with the columns set, message and is_fix")
    parser.add_argument("clones", type=Path, help="the folder that holds the training repositories")
    arguments = parser.parse_args()
    repositories = {name: open_clone(arguments.clones, name) for name in TRAINING}
    newest = {
        name: list(read_commits(repository, [repository.resolve()], "--no-merges", f"--max-count={NEWEST_COMMITS}"))
        for name, repository in repositories.items()
    }
    rows = [*read_rows(arguments.labels), *model_labelled(repositories)]
    unlabelled = [commit.message for commits in newest.values() for commit in commits[::TAUGHT_EVERY]]

    for name in dict.fromkeys(row["set"] for row in rows):
        bias, message = fit_messages([row for row in rows if row["set"] not in (name, HELD_OUT)], unlabelled)
        report(name, FixDetector(weights=Weights(bias, message, {})), [row for row in rows if row["set"] == name])
        if name == HELD_OUT:
            shipped = {"bias": bias, "message": message}
    diff = fit_diffs(repositories, newest, FixDetector(weights=Weights(**shipped, diff={})))
    WEIGHTS_FILE.write_text(json.dumps({"diff": diff} | shipped, indent=0) + "\n")


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def model_labelled(repositories):
    rows = read_rows(MODEL_LABELLED)
    for name, repository in repositories.items():
        own = [row for row in rows if row["repository"] == name]
        commits = read_commits(repository, [row["commit"] for row in own], "--no-walk=unsorted") if own else []
        for row, commit in zip(own, commits, strict=True):
            yield {"set": "model-labelled", "message": commit.message, "is_fix": row["is_fix"]}


def fit_messages(rows, unlabelled):
    labels = np.array([row["is_fix"] == "1" for row in rows])
    clues = find_clues([row["message"] for row in rows] + unlabelled)
    matrix = sparse.csr_matrix((clues.values, (clues.rows.astype(np.int32), clues.columns.astype(np.int32))))
    common = np.flatnonzero(matrix.getnnz(axis=0) >= FEWEST_MESSAGES)
    names = [clues.names[column] for column in common]
    known, unknown = matrix[: len(rows), common], matrix[len(rows) :, common]
    concepts = [column for column, name in enumerate(names) if name.count("<") == 1]
    forest = ExtraTreesClassifier(200, min_samples_leaf=2, max_features=0.15, random_state=0)
    taught = (
        logistic().fit(known, labels).predict_proba(unknown)
        + forest.fit(known[:, concepts].toarray(), labels).predict_proba(unknown[:, concepts].toarray())
    ) / 2
    model = logistic().fit(
        sparse.vstack([known, unknown, unknown]),
        np.concatenate([labels, np.repeat([False, True], len(unlabelled))]),
        sample_weight=np.concatenate([np.ones(len(rows)), TAUGHT_WEIGHT * taught.T.ravel()]),
    )
    weights = sorted(zip(names, model.coef_[0].round(2).tolist(), strict=True))
    return round(model.intercept_[0], 2), {name: weight for name, weight in weights if abs(weight) >= SMALLEST_WEIGHT}


def fit_diffs(repositories, newest, detector):
    """Learn what the files add to a message, from conventional commits with their type cut off as the label."""
    messages, labels, files = [], [], []
    for name, repository in repositories.items():
        typed = [(commit, found) for commit in newest[name] if (found := CONVENTIONAL.match(commit.message))]
        typed = [(commit, found) for commit, found in typed if declared_fix(commit.message) is not None]
        diffs = list_changes_by_name(repository, [commit.id for commit, _ in typed])
        for (commit, found), diff in zip(typed, diffs, strict=True):
            files += [(change.path, len(messages), change.status == "A") for change in diff.changes]
            messages.append(commit.message[found.end() :])
            labels.append(declared_fix(commit.message))
    paths, commit, is_new = zip(*files, strict=True)
    counts = footprints(
        paths, path=np.arange(len(paths)), commit=np.array(commit), is_new=np.array(is_new), count=len(messages)
    )
    chosen = counts.product_files > 0
    clues = {name: values[chosen] for name, values in diff_clues(counts).items() if name != "always"}
    scores, labels = detector.message_scores(messages)[chosen], np.array(labels)[chosen, 0]
    inputs = np.column_stack([*clues.values(), scores])
    model = logistic().fit(inputs, labels)
    weights = model.coef_[0][:-1]
    both = roc_auc_score(labels, model.decision_function(inputs))
    print(f"{len(labels)} conventional commits: AUC {roc_auc_score(labels, scores):.3f}, with files {both:.3f}")
    # The usual commit's files say nothing either way.
    usual = np.median(inputs[:, :-1] @ weights)
    return {"always": round(-usual, 2)} | dict(zip(clues, weights.round(2).tolist(), strict=True))


def logistic():
    return LogisticRegression(solver="liblinear", random_state=0)


def report(name, detector, rows):
    found = detector.is_fix(detector.message_probabilities([row["message"] for row in rows]))
    labels = [row["is_fix"] == "1" for row in rows]
    precision, recall, f1, _ = precision_recall_fscore_support(labels, found, average="binary")
    print(f"{name}, left out: {len(rows)} messages, precision {precision:.3f}, recall {recall:.3f}, F1 {f1:.3f}")


if __name__ == "__main__":
    main()
