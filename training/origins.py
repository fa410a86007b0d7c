"""Fit the weights that rank a fix's candidates: `uv run -m training.origins CLONES`.

The examples are fixes whose messages name their origin: in passing, in the training repositories, or by a `Fixes:`
trailer, in three more that have that habit. In passing, people mostly name recent commits, so few of those are taken.
"""

import argparse
import json
import random
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from faultcast.git.blame import blaming
from faultcast.git.commits import read_commits
from faultcast.history.origins.attribution import LEAST_FOR_FIRST, LEAST_FOR_OTHERS
from faultcast.history.origins.ranking import MOST_CANDIDATES, NEWEST, WEIGHTS_FILE, find_clues
from faultcast.support.days import DAY
from training.corpus import TRAINING, open_clone
from training.named_origins import named_origins, trailer_origins

WITH_TRAILERS = ("linux-rdma/rdma-core", "iproute2/iproute2", "NetworkManager/NetworkManager")
MOST_TRAILERS = 300  # Of one repository, like the next.
AGE_BOUNDS, MOST_OF_EACH_AGE = (30, 365), (30, 75, 75)
PENALTY = 0.5


class Example(NamedTuple):
    repository: str
    origins: set
    clues: dict


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="the folder that holds the training repositories")
    clones = parser.parse_args().clones
    examples = [each for name in (*TRAINING, *WITH_TRAILERS) for each in examples_of(name, open_clone(clones, name))]
    names = next(list(clues) for example in examples for clues in example.clues.values())
    clues, is_origin = (
        np.zeros((len(examples), MOST_CANDIDATES, len(names))),
        np.zeros((len(examples), MOST_CANDIDATES)),
    )
    for row, example in enumerate(examples):
        for column, (commit, own) in enumerate(example.clues.items()):
            clues[row, column], is_origin[row, column] = list(own.values()), commit in example.origins
    repositories = np.array([each.repository for each in examples])

    probabilities = np.zeros(is_origin.shape)
    for own in (repositories == name for name in set(repositories)):
        probabilities[own] = chances(clues[own], fit(clues[~own], is_origin[~own]))
    is_first = probabilities == probabilities.max(axis=1, keepdims=True)
    choices = {
        "ranked, repository left out": probabilities >= np.where(is_first, LEAST_FOR_FIRST, LEAST_FOR_OTHERS),
        "newest": clues[..., names.index(NEWEST)] > 0,
    }
    truths = np.array([len(example.origins) for example in examples])
    groups = {name: repositories == name for name in WITH_TRAILERS} | {"the others": np.isin(repositories, TRAINING)}
    for label, own in groups.items():
        print(f"{label}: the origin is a candidate for {is_origin[own].any(axis=1).mean():.0%}")
        for method, chosen in choices.items():
            f1 = 2 * (chosen * is_origin)[own].sum() / (chosen[own].sum() + truths[own].sum())
            print(f"{label}, {own.sum()} fixes, {method}: F1 {f1:.3f}")
    weights = dict(zip(names, fit(clues, is_origin).round(2).tolist(), strict=True))
    WEIGHTS_FILE.write_text(json.dumps(weights, indent=2) + "\n")


def examples_of(name, repository):
    if name in WITH_TRAILERS:
        chosen = random.Random(0).sample(list(trailer_origins(repository)), MOST_TRAILERS)
    else:
        chosen = list(of_all_ages(repository))
    fixes = [fix for fix, _ in chosen]
    with blaming(repository, [fix.id for fix in fixes]) as blamer:
        found = find_clues(blamer, fixes)
    return [Example(name, origins, clues) for (_, origins), (clues, _) in zip(chosen, found, strict=True)]


def of_all_ages(repository):
    taken = Counter()
    for fix, origins in named_origins(repository):
        written = max(commit.commit_time for commit in read_commits(repository, origins, "--no-walk=unsorted"))
        age = int(np.digitize((fix.commit_time - written) / DAY, AGE_BOUNDS))
        taken[age] += 1
        if taken[age] <= MOST_OF_EACH_AGE[age]:
            yield fix, origins


def odds(clues, weights):
    return np.exp(clues @ weights) * clues.any(axis=2)


def chances(clues, weights):
    own = odds(clues, weights)
    return own / (1 + own.sum(axis=1, keepdims=True))


def fit(clues, is_origin):
    """A conditional logit, in which "none of these" has odds of 1."""
    targets = is_origin / np.maximum(is_origin.sum(axis=1, keepdims=True), 1)

    def loss(weights):
        each = np.log1p(odds(clues, weights).sum(axis=1)) - (targets * (clues @ weights)).sum(axis=1)
        slope = np.einsum("ij,ijk->k", chances(clues, weights) - targets, clues)
        return each.sum() + PENALTY * weights @ weights / 2, slope + PENALTY * weights

    return minimize(loss, np.zeros(clues.shape[2]), jac=True, method="L-BFGS-B").x


if __name__ == "__main__":
    main()
