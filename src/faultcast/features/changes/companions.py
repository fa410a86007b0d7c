"""Files that nearly always change together with those of a change, and this time did not."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from faultcast.features.events import pair_keys
from faultcast.history.history import History
from faultcast.support.arrays import Ints

LATEST_LANDINGS = 20
LARGEST_LANDING = 30  # Files that share a larger one do so by chance.
FEWEST_TIMES, LEAST_SHARE = 4, 0.8


class CoChange(NamedTuple):
    path: str
    changes_with: str
    together: int
    out_of: int
    """How many of the latest changes to `changes_with` were looked at."""


def missing_companions(history: History, changed: Collection[str], existing: Collection[str]) -> list[CoChange]:
    """The most faithful first. Both collections hold paths as they were at the history's end."""
    changes, paths = history.changes, sorted(changed)
    keys = np.unique(pair_keys(history.commits.landing[changes.commit], changes.file)[changes.is_work])
    keys = keys[np.bincount(keys >> 32)[keys >> 32] <= LARGEST_LANDING]
    landing, file = keys >> 32, keys & 0xFFFF_FFFF
    untouched = [path for path in existing if path not in changed]
    path_of = dict(zip(history.record.files_at(untouched, history.landing).tolist(), untouched, strict=True))
    found = []
    for path, number in zip(paths, history.record.files_at(paths, history.landing).tolist(), strict=True):
        latest = landing[file == number][-LATEST_LANDINGS:]
        if len(latest) >= FEWEST_TIMES:
            partners, counts = np.unique(_files_in(latest, landing, file), return_counts=True)
            found += [
                CoChange(path_of[partner], path, count, len(latest))
                for partner, count in zip(partners.tolist(), counts.tolist(), strict=True)
                if partner in path_of and count >= max(FEWEST_TIMES, LEAST_SHARE * len(latest))
            ]
    best: dict[str, CoChange] = {}
    for companion in sorted(found, key=lambda each: (-each.together / (each.out_of + 1), each.path)):
        best.setdefault(companion.path, companion)
    return list(best.values())


def _files_in(wanted: Ints, landing: Ints, file: Ints) -> Ints:
    bounds = zip(np.searchsorted(landing, wanted), np.searchsorted(landing, wanted, side="right"), strict=True)
    return np.concatenate([file[start:stop] for start, stop in bounds])
