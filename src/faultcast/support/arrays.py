"""Short names for the array types in signatures, and the joins that tables of arrays are made with."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating]
Ints = NDArray[np.integer]
Bools = NDArray[np.bool_]
Records = NDArray[np.void]


def pair_keys(first: Ints, second: Ints | int) -> Ints:
    """One number for each pair, which sorts as the pairs do. `second` is from 0 to 2**32."""
    return (first.astype(np.int64) << 32) + second


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    return keys >> 32, keys & 0xFFFF_FFFF


def starts_of(counts: Ints | Bools) -> Ints:
    """Where each of several runs starts when they lie end to end, and then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def ranges(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Every number of several ranges: the range that it is in, and the number."""
    counts = np.maximum(stops - starts, 0)
    which = np.repeat(np.arange(len(counts)), counts)
    return which, np.arange(len(which)) + (starts - starts_of(counts)[:-1])[which]


def matches_in_sorted(asked: Ints, offered: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which the two hold the same key, where `offered` is in rising order."""
    return ranges(np.searchsorted(offered, asked), np.searchsorted(offered, asked, side="right"))


def joined_on(asked: Ints, offered: Ints) -> tuple[Ints, Ints]:
    """Every pair of places at which the two hold the same key."""
    order = np.argsort(offered, kind="stable")
    which, places = matches_in_sorted(asked, offered[order])
    return which, order[places]


def distinct(keys: Ints) -> Ints:
    """The keys in rising order, each once. `np.unique` hashes them, which takes many times as long."""
    keys = np.sort(keys)
    return np.compress(_starts_run(keys), keys)


def last_place(asked: Ints, offered: Ints) -> Ints:
    """The last place in `offered` that holds each asked key, or -1."""
    if not len(offered):
        return np.full(len(asked), -1)
    order = np.argsort(offered)
    starts = np.flatnonzero(_starts_run(offered[order]))
    last = np.maximum.reduceat(order, starts)
    places = last[np.searchsorted(offered[last], asked, side="right") - 1]
    return np.where(offered[places] == asked, places, -1)


def _starts_run(keys: Ints) -> Bools:
    return np.concatenate([np.ones(min(len(keys), 1), bool), keys[1:] != keys[:-1]])


def roots_of(parents: Ints) -> Ints:
    """Follow `parents` to the places that are their own."""
    while not np.array_equal(further := parents[parents], parents):
        parents = further
    return parents


def value_at(values: NDArray[Any], places: Ints, default: object) -> NDArray[Any]:
    """Look up the value at each place. The place -1, which stands for none, gives `default`."""
    return np.append(values, np.array([default], dtype=values.dtype))[places]


def repeated(text: str, count: int) -> NDArray[np.object_]:
    """A column that holds one text in every row. `np.full` would make a copy of it for each."""
    return np.array([text], dtype=object).repeat(count)


def sums_by_group(group: Ints, values: Floats, count: int) -> Floats:
    """Sum the values in each of `count` groups. The group -1, which stands for none, is left out."""
    return np.bincount(group + 1, values, count + 1)[1:].astype(float)
