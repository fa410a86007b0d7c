"""Recognising, whatever its name, a column that gives the label away.

Such a column stays at one value, or a few, in the clean rows and leaves them in defective ones. A metric that merely
separates the classes well has no such values.
"""

import math
from collections.abc import Iterator

import numpy as np

from faultcast.support.arrays import Bools, Floats

SAMPLE_ROWS = 2_000  # Of each class.
COPY_TOLERANCE = 0.02  # The share of the rarer class on which a copy may differ from the label.
COPY_CHANCE = 1e-3  # A pattern counts only if luck would produce it less often than this.
# A rare, honest metric can be zero in every clean row too, so anything looser must be far beyond luck.
LOOSE_CHANCE = 1e-15
PART_SHARE = 0.1
NOISY_SHARE, NOISY_CORRELATION = 0.06, 0.7  # The most rows on which a noisy copy differs, and how closely it follows.
FEW_VALUES = 3
JITTER = 0.1  # The widest band, as a share of the distance between the classes' medians.


def copies_label(values: Floats, label: Bools, *, is_nominal: bool = False) -> bool:
    """Whether the column marks the defective rows, as a flag, a count or a density of defects does, even with noise."""
    clean, defective = _samples(values, label)
    if not len(clean) or not len(defective):
        return False
    rows, defects = len(label), int(np.count_nonzero(label))
    for loose, (in_clean, in_defective) in enumerate(_markings(clean, defective, is_nominal)):
        false, true = (rows - defects) * in_clean.mean(), defects * in_defective.mean()
        differing, luck = false + defects - true, _log_luck(rows, defects, true, false)
        if not loose and differing <= COPY_TOLERANCE * min(defects, rows - defects) and luck < math.log(COPY_CHANCE):
            return True
        is_close = differing <= NOISY_SHARE * rows and _correlation(rows, defects, true, false) >= NOISY_CORRELATION
        if is_close and luck < math.log(LOOSE_CHANCE):
            return True
    return False


def is_part_of_label(values: Floats, label: Bools) -> bool:
    """Whether the column marks many defective rows and no clean one, as a count of severe defects does."""
    clean, _ = _samples(values, label)
    if not len(clean) or _differs(clean, usual := clean[len(clean) // 2]).any():
        return False
    return _is_part(_differs(values, usual), label)


def is_blank_with_label(values: Floats, label: Bools) -> bool:
    """Whether the column is empty in the defective rows and hardly any others, or in many of them and no others."""
    blank = np.isnan(values)
    return bool(blank.any()) and (_is_part(blank, label) or copies_label(blank.astype(float), label))


def separates_classes(values: Floats, label: Bools) -> bool:
    """Whether one threshold parts the classes without error, which real metrics never do."""
    clean, defective = _samples(values, label)
    if not len(clean) or not len(defective) or not (clean[-1] < defective[0] or defective[-1] < clean[0]):
        return False
    return -_log_choose(len(clean) + len(defective), len(clean)) < math.log(LOOSE_CHANCE)


def _samples(values: Floats, label: Bools) -> tuple[Floats, Floats]:
    """The sorted values of clean and of defective rows, spread evenly over the table."""
    step = 1 + min(int(np.count_nonzero(label)), int(np.count_nonzero(~label))) // SAMPLE_ROWS
    values, label = values[::step], label[::step]
    clean, defective = (np.sort(each[:: 1 + len(each) // SAMPLE_ROWS]) for each in (values[~label], values[label]))
    return clean, defective


def _markings(clean: Floats, defective: Floats, is_nominal: bool) -> Iterator[tuple[Bools, Bools]]:
    """The rows of each class that leave what is usual for clean ones: one value, low counts, or jitter around 0."""
    usual, typical = clean[len(clean) // 2], defective[len(defective) // 2]
    yield _differs(clean, usual), _differs(defective, usual)
    values, counts = np.unique(clean, return_counts=True)
    if is_nominal:
        common = values[counts / len(clean) > (defective == values[:, None]).mean(axis=1)]
    else:
        common = values[np.argsort(-counts)[:FEW_VALUES]]
        common = common[
            (0 in common) & ((defective == common[:, None]).mean(axis=1) < (clean == common[:, None]).mean(axis=1))
        ]
    yield ~np.isin(clean, common) & ~np.isnan(clean), ~np.isin(defective, common) & ~np.isnan(defective)
    spread = clean[len(clean) * 9 // 10] - clean[len(clean) // 10]
    if spread < JITTER * abs(typical - usual) and abs(usual) < spread and (clean % 1).any():
        yield np.abs(clean - usual) > 2 * spread, np.abs(defective - usual) > 2 * spread


def _differs(values: Floats, usual: float) -> Bools:
    """The usual value may be to have none."""
    marked: Bools = (values != usual) & ~np.isnan(values)
    return marked


def _is_part(marked: Bools, label: Bools) -> bool:
    count, defects = int(np.count_nonzero(marked)), int(np.count_nonzero(label))
    if (marked & ~label).any() or count < PART_SHARE * defects:
        return False
    return _log_luck(len(label), defects, count, 0) < math.log(LOOSE_CHANCE)


def _correlation(rows: int, defects: int, true: float, false: float) -> float:
    marked = true + false
    return (rows * true - marked * defects) / math.sqrt(max(marked * (rows - marked) * defects * (rows - defects), 1))


def _log_luck(rows: int, defects: int, true: float, false: float) -> float:
    """How likely it is that as many rows marked at random would divide so between the classes."""
    return _log_choose(defects, true) + _log_choose(rows - defects, false) - _log_choose(rows, true + false)


def _log_choose(total: float, chosen: float) -> float:
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
