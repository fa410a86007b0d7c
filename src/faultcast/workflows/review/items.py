"""Each reviewed change's risk and reasons, and where it stands among the changes before it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from faultcast.features.changes.change_set import ChangeSet, commit_changes, landing_changes, readable_commits
from faultcast.learning.model import Model
from faultcast.prediction.adaptation import adjustments
from faultcast.prediction.change_risk import Adjustment, Scoring, shipped_change_model
from faultcast.support.arrays import Bools, Ints
from faultcast.workflows.review.result import Item

PEERS, FEWEST_PEERS = 300, 10
"""A change is set against this many of the latest before it."""


class _Peers(NamedTuple):
    changes: ChangeSet
    is_comparable: Bools
    before: Ints
    """How many of them came before each reviewed change."""


def scored_items(
    changes: ChangeSet,
    commits: Sequence[str | None],
    subjects: Mapping[str | None, str],
    model: Model | None,
    *,
    by_commit: bool,
) -> list[Item]:
    """Score with `model`, or else with the shipped one, adapted. `commits` names the changes."""
    chosen = model or shipped_change_model()
    scoring, peers = Scoring(changes, chosen), _peers(changes, by_commit)
    of_peers = Scoring(peers.changes, chosen) if peers else None
    sizes = scoring.table.metrics[:, [scoring.table.columns.index(name) for name in Item._fields[-3:]]].astype(int)
    items = []
    for rows, adjustment in [(np.arange(len(changes)), Adjustment())] if model else adjustments(changes, chosen):
        risks = scoring.risks(adjustment).tolist()
        earlier = of_peers.risks(adjustment) if of_peers else np.zeros(0)
        for row, reasons in zip(rows.tolist(), scoring.reasons(rows, adjustment), strict=True):
            latest = slice(max(peers.before[row] - PEERS, 0), peers.before[row]) if peers else slice(0)
            others = earlier[latest][peers.is_comparable[latest]] if peers else earlier
            standing = float(np.mean(others < risks[row] - 1e-9)) if len(others) >= FEWEST_PEERS else None
            named = (commits[row], subjects.get(commits[row], ""))
            items.append(Item(*named, risks[row], reasons, standing, len(others), *sizes[row].tolist()))
    return items


def _peers(changes: ChangeSet, by_commit: bool) -> _Peers | None:
    """Earlier commits, or for a branch earlier landings, each with all that it merged."""
    if (history := changes.history) is None:
        return None
    commits, is_readable = history.commits, readable_commits(history)
    is_landing = np.diff(commits.landing, append=-1) != 0
    numbers = np.flatnonzero(is_readable if by_commit else is_landing & (is_readable | commits.is_merge))
    before = np.searchsorted(numbers, changes.known)
    first = max(int(before.min()) - PEERS, 0)
    if not len(numbers := numbers[first : before.max()]):
        return None
    if by_commit:
        peers = commit_changes(history, numbers, changes.scope)
    else:
        peers = landing_changes(history, commits.landing[numbers], changes.scope)
    is_work = (commits.is_work | commits.is_merge)[numbers]
    return _Peers(peers, is_work & peers.edits.is_complete & peers.is_in_scope, before - first)
