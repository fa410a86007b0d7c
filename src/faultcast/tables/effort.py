"""Which metric stands for a row's size, and how many lines it takes to inspect the row."""

from dataclasses import replace

import numpy as np

from faultcast.support.arrays import Floats
from faultcast.tables.names import ADDED_KEYS, DELETED_KEYS, SIZE_KEYS, first_with_key, key_of
from faultcast.tables.table import Table

# The AEEEM change metrics have no size. Net churn would be closer, but is zero or less for a quarter of the classes.
STAND_IN_KEYS = ("linesaddeduntil",)


def with_size(table: Table) -> Table:
    """Fill in `size_column` and `effort` from the metrics' names."""
    numeric = [name for name in table.columns if name not in table.categories]
    sizes = [name for name in numeric if key_of(name) in SIZE_KEYS and gives_sizes(_values(table, name))]
    if size := first_with_key(SIZE_KEYS, sizes):
        return replace(table, size_column=size, effort=as_effort(_values(table, size)))
    if (added := first_with_key(ADDED_KEYS, numeric)) and gives_sizes(_values(table, added)):
        changed = filter(None, (added, first_with_key(DELETED_KEYS, numeric)))
        effort = np.sum([as_effort(_values(table, name)) for name in changed], axis=0)
        return replace(table, size_column=added, effort=effort)
    if (size := first_with_key(STAND_IN_KEYS, numeric)) and gives_sizes(_values(table, size)):
        note = f"no column gives lines of code, so '{size}' stands in for size and effort"
        return replace(table, size_column=size, effort=as_effort(_values(table, size)), notes=(*table.notes, note))
    return table


def gives_sizes(lines: Floats) -> bool:
    """A column that is mostly empty, or 0 throughout, would make a baseline that anything beats."""
    return bool(np.isnan(lines).mean() <= 0.5 and (lines > 0).any())


def as_effort(lines: Floats) -> Floats:
    """No row takes less than nothing to read, and a row of unknown size takes the median."""
    known = lines[~np.isnan(lines)]
    effort: Floats = np.maximum(lines, 0.0)
    if len(known) < len(lines):
        effort[np.isnan(lines)] = max(float(np.median(known)), 0.0) if len(known) else 1.0
    return effort


def _values(table: Table, column: str) -> Floats:
    return table.metrics[:, table.columns.index(column)]
