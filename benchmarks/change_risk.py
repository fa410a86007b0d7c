"""Score `faultcast review --each` against the origins that `Fixes:` trailers name.

uv run -m benchmarks.change_risk BUG_ORIGINS_CSV REPOSITORY [--years 2019 2022]
"""

import argparse
import csv
import json
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.timing import FAULTCAST, time_command
from faultcast.evaluation.measures import ranking_measures
from faultcast.git.repository import open_repository
from faultcast.history.log import read_main_line

RESAMPLES = 1000


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path, help="a CSV file with the column bug_commit")
    parser.add_argument("repository", type=Path)
    parser.add_argument("--years", type=int, nargs=2, default=(2019, 2022), help="the first and the last")
    arguments = parser.parse_args()
    with arguments.labels.open(newline="") as stream:
        guilty = {row["bug_commit"] for row in csv.DictReader(stream)}
    repository, (first, last) = open_repository(arguments.repository), arguments.years
    line = read_main_line(repository, repository.resolve())
    ends = (line.commits[line.landing_at(datetime(year, 1, 1, tzinfo=UTC).timestamp())] for year in (first, last + 1))
    with TemporaryDirectory() as cache:
        command = [FAULTCAST, "review", "..".join(ends), "--each", "--repo", arguments.repository, "--format", "json"]
        timing = time_command(command, FAULTCAST_CACHE=cache)
    items = json.loads(timing.output)["items"]
    labels = np.array([item["commit"] in guilty for item in items])
    risk, added = (np.array([item[key] for item in items], dtype=float) for key in ("risk", "lines_added"))
    print(f"{len(items):,} commits, {labels.sum()} named as an origin; empty cache: {timing}")
    print(f"risk: AUC {auc(risk, labels):.3f}, mean {risk.mean():.3f}; lines added: AUC {auc(added, labels):.3f}")
    samples = np.random.default_rng(0).integers(len(items), size=(RESAMPLES, len(items)))
    gains = [auc(risk[rows], labels[rows]) - auc(added[rows], labels[rows]) for rows in samples]
    print("95% interval of the gain:", np.quantile(gains, [0.025, 0.975]).round(3))


def auc(scores, labels):
    return ranking_measures(scores, labels)["auc"]


if __name__ == "__main__":
    main()
