"""How often each protocol finds a model to differ from itself, reseeded: `uv run -m benchmarks.protocols`."""

import sys
from dataclasses import replace

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from faultcast import Table, method
from faultcast.evaluation.grid import run_grid
from faultcast.evaluation.protocols import Splitting
from faultcast.evaluation.statistics import SIGNIFICANCE, compare
from faultcast.support.days import DAY

PROTOCOLS = {
    "folds": (["a"], 3),
    "bootstrap": (["a"], 20),
    "time": (["a"], None),
    "next-release": (["a-1", "a-2"], None),
    "leave-project-out": (["a", "b"], None),
}


def generated(name, rng, rows=1000):
    metrics = rng.normal(size=(rows, 4))
    label = rng.logistic(size=rows) < metrics @ [0.8, 1.8, 0, 0] - 2
    return Table(name, tuple("wxyz"), metrics, label=label)


def p_value(protocol, seed):
    """A single random tree is the hard case: its seed matters more than the choice of test rows."""
    rng, (names, repeats) = np.random.default_rng(seed), PROTOCOLS[protocol]
    tables = [generated(name, rng) for name in names]
    if protocol == "time":
        tables = [replace(table, time=np.arange(len(table)) * DAY) for table in tables]
    _, make = Splitting(protocol, 5, repeats, "group", 0.5, None, seed).plans(tables, [])[0]
    trees = (ExtraTreeClassifier(max_depth=4, random_state=2 * seed + twin) for twin in range(2))
    twins = [replace(method(tree), name=str(twin)) for twin, tree in enumerate(trees)]
    results, _ = run_grid([make()], twins, seed=seed, jobs=1, resume=False)
    return compare(results, "auc")[0].differences[0].p_value


if __name__ == "__main__":
    runs = int(sys.argv[1]) if sys.argv[1:] else 200
    for protocol in PROTOCOLS:
        alarms = sum(p_value(protocol, seed) < SIGNIFICANCE for seed in range(runs))
        print(f"{protocol}: {alarms} of {runs}", flush=True)
