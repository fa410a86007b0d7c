"""Score the order of tests on repositories that it was not fitted on: `uv run -m benchmarks.suite CLONES`."""

import argparse
from pathlib import Path

from benchmarks.recent_changes import CHECKING
from faultcast.prediction.suite_model import shipped_suite_model
from training.suite import examples_by_repository, print_scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path)
    parser.add_argument("--jobs", type=int)
    arguments = parser.parse_args()
    examples = examples_by_repository(arguments.clones, CHECKING, arguments.jobs)
    print_scores(examples, dict.fromkeys(examples, shipped_suite_model()))


if __name__ == "__main__":
    main()
