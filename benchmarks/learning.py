"""The sampler, the network and `auto` beside scikit-learn: `uv run -m benchmarks.learning FOLDER_OF_NASA_TABLES`."""

import json
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

from benchmarks.timing import FAULTCAST, time_command

SELF = [sys.executable, "-m", "benchmarks.learning"]


def paper_in_scikit_learn(metrics, labels, train, test):
    from sklearn.cluster import KMeans
    from sklearn.impute import SimpleImputer
    from sklearn.metrics import pairwise_distances_argmin
    from sklearn.neural_network import MLPClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import QuantileTransformer

    warnings.simplefilter("ignore")
    preparation = make_pipeline(SimpleImputer(), QuantileTransformer())
    inputs = preparation.fit_transform(metrics[train])
    clean, defective = inputs[~labels[train]], inputs[labels[train]]
    centres = KMeans(len(defective), random_state=0).fit(clean).cluster_centers_
    sample = np.vstack([clean[pairwise_distances_argmin(centres, clean)], defective])
    network = MLPClassifier((10,), "logistic", random_state=0).fit(sample, np.repeat([0, 1], len(defective)))
    return network.predict_proba(preparation.transform(metrics[test]))[:, 1]


def forest_in_scikit_learn(metrics, labels, train, test):
    from sklearn.ensemble import RandomForestClassifier

    return RandomForestClassifier(random_state=0).fit(metrics[train], labels[train]).predict_proba(metrics[test])[:, 1]


def peer(name, duplicates, *paths):
    """Print the peer's mean AUC on the folds that faultcast deals, using every core as faultcast does."""
    from joblib import Parallel, delayed
    from sklearn.metrics import roc_auc_score

    from faultcast import read_table
    from faultcast.evaluation.cross_validation import cross_validation

    method = {"paper": paper_in_scikit_learn, "forest": forest_in_scikit_learn}[name]
    trials = [cross_validation(read_table(path), duplicates=duplicates) for path in paths]
    folds = [(trial.table, split) for trial in trials for split in trial.splits]
    risks = Parallel(-1)(delayed(method)(table.metrics, table.label, split.train, split.test) for table, split in folds)
    print(np.mean([roc_auc_score(t.label[split.test], risk) for (t, split), risk in zip(folds, risks, strict=True)]))


def race(title, model, rival, duplicates, paths):
    theirs = time_command([*SELF, "peer", rival, duplicates, *paths])
    options = ["--model", model, "--duplicates", duplicates, "--no-cache", "--format", "json"]
    ours = time_command([FAULTCAST, "evaluate", *paths, *options])
    aucs = [each["measures"]["auc"]["mean"] for each in json.loads(ours.output)["results"] if each["model"] == model]
    print(f"{title}: scikit-learn {theirs.seconds:.1f} s, AUC {float(theirs.output):.3f}; ", end="")
    print(f"faultcast {ours.seconds:.1f} s, AUC {np.mean(aucs):.3f}; {theirs.seconds / ours.seconds:.1f}x", flush=True)


def drawn_from(table, rows, seed):
    """Jittered copies of the table's rows, a tenth of them defective."""
    rng = np.random.default_rng(seed)
    labels = np.arange(rows) < rows // 10
    chosen = np.where(labels, *(rng.choice(np.flatnonzero(table.label == kind), rows) for kind in (True, False)))
    return np.log1p(np.nan_to_num(table.metrics[chosen])) + rng.normal(0, 0.3, (rows, len(table.columns))), labels


def sample(path):
    import time

    from faultcast import ClusterUnderSampler

    inputs = np.load(path)
    started = time.perf_counter()
    ClusterUnderSampler(random_state=0).fit(inputs, np.arange(len(inputs)) < len(inputs) // 10)
    print(time.perf_counter() - started)


def large_tables(jm1):
    from sklearn.metrics import roc_auc_score

    from faultcast import ClusterSampledNetwork, read_table
    from faultcast.learning.sampling import representatives

    table = read_table(jm1)
    for rows in (100_000, 1_000_000):
        with tempfile.TemporaryDirectory() as folder:
            np.save(path := Path(folder, "inputs.npy"), drawn_from(table, rows, 0)[0])
            timing = time_command([*SELF, "sample", path])
        print(f"sampler on {rows:,} rows: {float(timing.output):.1f} s, {timing.megabytes:.0f} MB", flush=True)
    known, (inputs, labels) = (
        drawn_from(table.take(np.s_[::2]), 100_000, 0),
        drawn_from(table.take(np.s_[1::2]), 50_000, 1),
    )
    for name, limit in (("by regions", representatives.FLAT_ROWS), ("flat", 100_000)):
        representatives.FLAT_ROWS = limit
        risk = ClusterSampledNetwork(random_state=0).fit(*known).predict_proba(inputs)[:, 1]
        print(f"AUC after clustering 100,000 rows {name}: {roc_auc_score(labels, risk):.4f}", flush=True)


def main(folder):
    tables = sorted(Path(folder).glob("*.arff"))
    race("the paper's 10 x 5 folds of five tables", "cbus-ann:inputs=quantiles", "paper", "drop", tables)
    race("10 x 5 folds of JM1", "auto", "forest", "group", [Path(folder, "jm1.arff")])
    large_tables(Path(folder, "jm1.arff"))


if __name__ == "__main__":
    part = {"peer": peer, "sample": sample}.get(sys.argv[1])
    part(*sys.argv[2:]) if part else main(sys.argv[1])
