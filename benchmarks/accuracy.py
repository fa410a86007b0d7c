"""How well `auto` ranks, beside its rivals, on public tables: `uv run -m benchmarks.accuracy DATA [PART...]`.

DATA holds the folders nasa, jira and commits that docs/figures/models.md describes.
"""

import sys
from pathlib import Path

import numpy as np

from faultcast import evaluate
from faultcast.learning.catalogue import LEARNERS

RIVALS = ["auto", "cbus-ann", "random-forest", "logistic"]
MEASURES = ("auc", "balance", "calibration_error")
FUTURE_WORK = ["weighting=none", "offset=auto", "noise_neighbours=5", "members=5"]


def parts(data):
    nasa, jira = sorted(data.glob("nasa/*.arff")), sorted(data.glob("jira/*.csv"))
    commits = [data / f"commits/{name}.csv" for name in ("qt", "openstack", "jdt")]
    raw = [path for path in nasa if path.stem != "cm1"]
    options = ["cbus-ann:inputs=quantiles", *(f"cbus-ann:inputs=quantiles,{option}" for option in FUTURE_WORK)]
    return {
        "next-release": lambda: evaluate(jira, [*RIVALS, "auto:transfer=none"], protocol="next-release"),
        "nasa": lambda: evaluate(nasa, ["auto", "cbus-ann"], duplicates="drop"),
        "raw": lambda: evaluate(raw, ["auto"], folds=10, repeats=3, duplicates="keep"),
        "commits": lambda: evaluate(commits, RIVALS, protocol="time", folds=1, train_share=0.8, label_delay=0),
        "every-model": lambda: evaluate(nasa, list(LEARNERS), duplicates="drop", repeats=2),
        "future-work": lambda: evaluate(nasa, options + joined_to_the_sampler(), duplicates="drop", repeats=2),
    }


def joined_to_the_sampler():
    from imblearn.pipeline import make_pipeline
    from sklearn.cluster import AgglomerativeClustering
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import QuantileTransformer

    from faultcast import ClusterUnderSampler

    def after(classifier, **sampling):
        return make_pipeline(QuantileTransformer(n_quantiles=100), ClusterUnderSampler(**sampling), classifier)

    ward = AgglomerativeClustering()
    return [after(LogisticRegression()), after(LogisticRegression(), clusterer=ward), after(ExtraTreesClassifier())]


def report(evaluation):
    for model in dict.fromkeys(result.model for result in evaluation.results):
        results = [result for result in evaluation.results if result.model == model]
        means = {name: [result.measures[name].mean for result in results] for name in MEASURES}
        summary = ", ".join(f"{name} {np.mean(values):.4f}" for name, values in means.items())
        print(f"  {model}: {summary}; AUC by table {' '.join(f'{value:.3f}' for value in means['auc'])}", flush=True)
    for failure in evaluation.failures:
        print(f"  {failure}")


if __name__ == "__main__":
    known = parts(Path(sys.argv[1]))
    for part in sys.argv[2:] or known:
        print(part)
        report(known[part]())
