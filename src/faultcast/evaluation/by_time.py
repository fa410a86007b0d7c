"""Walking forward through time, training only on labels that were known by then."""

import numpy as np

from faultcast.evaluation.trial import Split, Trial
from faultcast.learning.model import labels_of
from faultcast.support.arrays import Bools, Floats
from faultcast.support.days import DAY
from faultcast.support.errors import InputError
from faultcast.support.rows import distinct_rows
from faultcast.support.text import counted
from faultcast.tables.table import Table

ASSUMED_DELAY_DAYS = 90
MOST_OF_SPAN = 0.2  # An assumed delay takes no more of a short table than this.


def by_time(
    table: Table,
    *,
    periods: int = 5,
    first_share: float = 0.5,
    delay_days: float | None = None,
    drop_duplicates: bool = False,
) -> Trial:
    """Test the rows after the oldest `first_share` in equal periods, each by a model trained before it began.

    A label counts as known at the table's `label_time`, and no sooner than `delay_days` after its row. Where
    neither says, it is taken to be `ASSUMED_DELAY_DAYS` late.
    """
    rows, defective = len(table), int(labels_of(table).sum())
    if (time := table.time) is None or np.isnan(time).any():
        raise InputError(f"{table.name} needs a date in every row; name the column with --time")
    if drop_duplicates:
        oldest_first = np.argsort(time, kind="stable")
        kept = oldest_first[distinct_rows(table.metrics[oldest_first])]
        table, time = table.take(kept), time[kept]
    labels = labels_of(table)
    if periods < 1 or not 0 < first_share < 1 or not (delay_days or 0) >= 0:
        raise InputError("splitting by time needs at least 1 fold, a share between 0 and 1, and a delay of 0 or more")
    known, late = _arrivals(time, table.label_time, delay_days)
    positions = np.linspace(first_share, 1, periods, endpoint=False) * len(table)
    starts = np.unique(np.sort(time)[positions.astype(int)])
    splits = []
    for start, end in zip(starts, [*starts[1:], np.inf], strict=True):
        train, test = np.flatnonzero((time < start) & (known <= start)), np.flatnonzero((time >= start) & (time < end))
        if _has_both(labels[train]):
            splits.append(Split(train, test))
    if not splits:
        cure = "change --label-delay or --train-share, or use --protocol folds"
        raise InputError(
            f"{table.name}: no period has both defective and clean labels known before it ({late}); {cure}"
        )
    design = f"{counted(len(splits), 'period')} after the oldest {first_share:.0%} of rows, {late}"
    return Trial(table.name, table, tuple(splits), rows, defective, design)


def _arrivals(time: Floats, label_time: Floats | None, delay_days: float | None) -> tuple[Floats, str]:
    """When each label became known, and how that was settled, in words."""
    dated = np.full(len(time), np.nan) if label_time is None else label_time
    source = "labels" if np.isnan(dated).all() else "labels known at their date"
    if delay_days is not None:
        late = f"{delay_days:g} days late"
        return np.fmax(
            time + delay_days * DAY, dated
        ), f"labels {late}" if source == "labels" else f"{source} and at least {late}"
    days = min(ASSUMED_DELAY_DAYS, int(MOST_OF_SPAN * np.ptp(time) / DAY))
    known = np.where(np.isnan(dated), time + days * DAY, np.fmax(time, dated))
    if not np.isnan(dated).any():
        return known, source
    return known, f"{source}{'' if source == 'labels' else ' or else'} taken to be {days} days late"


def _has_both(labels: Bools) -> bool:
    return bool(labels.any() and not labels.all())
