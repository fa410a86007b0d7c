"""Back-test the shipped models on repositories that they never saw: `uv run -m benchmarks.backtest CLONES`.

CLONES holds each repository at `owner+name/repo`.
"""

import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import FAULTCAST, time_command
from faultcast import backtest
from faultcast.evaluation.walk_forward import judge_over_time
from faultcast.workflows.backtest.workflow import units_of

RANKINGS = (
    "pallets/flask",
    "scrapy/scrapy",
    "curl/curl",
    "google/gson",
    "gohugoio/hugo",
    "tokio-rs/tokio",
    "vuejs/core",
)
CHECKING = {"file": RANKINGS, "function": RANKINGS, "commit": ("openvswitch/ovs", "getpatchwork/patchwork")}
TIMED = "scrapy/scrapy"
HEADER = ("Repository", "Found in 20%", "Best simple", "AUC", "Best simple", "Calibration error", "Verdict")


def print_row(*cells):
    print("|", " | ".join(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in cells), "|", flush=True)


def best(means, measure):
    name = max(list(means)[1:], key=lambda name: means[name][measure])
    return f"{means[name][measure]:.3f} {name}"


def print_means(label, means, verdict):
    own = means["auto"]
    found = (own["recall_at_20"], best(means, "recall_at_20"))
    print_row(label, *found, own["auc"], best(means, "auc"), own["calibration_error"], verdict)


def covered(result, dates):
    """Whether the interval from each run of a few dates holds the mean of the other dates."""
    trial, units = result.trial, units_of(result.trial.table)
    for start in range(0, len(trial.splits), dates):
        few = slice(start, start + dates)
        part = judge_over_time(replace(trial, splits=trial.splits[few]), "", result.predictions[few], units)
        for measure in ("recall_at_20", "auc"):
            low, high = part.measures[measure].interval
            if not np.isnan(low):
                yield low <= np.nanmean(np.delete(result.measures[measure].values, few)) <= high


def unheralded_share(table):
    return np.average(table.metrics[:, table.columns.index("fixes_last_year")] == 0, weights=table.defect_counts)


def report_speed(clones, level):
    with TemporaryDirectory() as cache:
        command = [FAULTCAST, "backtest", clone_of(clones, TIMED), "--level", level]
        cold, warm = (time_command(command, FAULTCAST_CACHE=cache) for _ in range(2))
    print(f"{TIMED}: {cold.cpu_seconds:.1f} CPU s with an empty cache, {warm.cpu_seconds:.1f} again")


def clone_of(clones, name):
    return clones / name.replace("/", "+") / "repo"


def report(clones, level):
    print(f"\n## By {level}\n")
    print_row(*HEADER)
    print_row(*["---"] * len(HEADER))
    tests, means = [], []
    for name in CHECKING[level]:
        tests.append(test := backtest(clone_of(clones, name), level=level))
        means.append({r.model: {key: each.mean for key, each in r.measures.items()} for r in test.results})
        print_means(name, means[-1], test.verdict.outcome)
    overall = {
        model: {key: np.mean([each[model][key] for each in means]) for key in measures}
        for model, measures in means[0].items()
    }
    print_means("mean", overall, "")
    print()
    if level != "commit":
        unheralded = np.mean([unheralded_share(test.models[0].trial.table) for test in tests])
        print(f"{unheralded:.0%} of fixes went to a {level} that had none in the year before")
    for dates in (1, 2):
        hits = [hit for test in tests for hit in covered(test.models[0], dates)]
        print(f"{sum(hits)} of {len(hits)} intervals from {dates} of the dates hold the mean of the others")


if __name__ == "__main__":
    for level in CHECKING:
        report(Path(sys.argv[1]), level)
        report_speed(Path(sys.argv[1]), level)
