"""Tracing all of a history's fixes at once, by meeting again the lines that earlier commits wrote.

It is rougher than blame, but far quicker, which labelling whole histories needs.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from faultcast.git.commits import read_commits
from faultcast.history.edits import BESIDE, WRITTEN, Edits
from faultcast.history.fixes.references import references
from faultcast.history.history import History
from faultcast.support.arrays import Bools, Ints

BESIDE_WEIGHT = 0.3
LEAST_SHARE = 0.25

_REPAIR = re.compile(r"\b(?:fix|repair|unbreak|broken|flak|deflak|fail|correct|race\b)")
_POLISH = re.compile(
    r"typo|spell|grammar|lint|format|style|warning|comment|\bdoc|licen[cs]e|whitespace|\bbump|\blinks?\b"
)


def bulk_origins(history: History, numbers: Ints, edits: Edits, files: Ints, counted: Bools) -> list[tuple[int, int]]:
    """Pairs of a fix and its origin, by their places in `numbers`, the commits whose `edits` are given.

    `files` holds the lifelong number of each edited file, and `counted` says in which of them a fix's lines count.
    """
    hashes = history.commits.id[numbers].astype(str).tolist()
    messages = [each.message for each in read_commits(history.record.repository, hashes, "--no-walk=unsorted")]
    declared = list(_declared(history, numbers, messages))
    is_silent_fix = _is_repair(history, numbers, messages)
    is_silent_fix[[fix for fix, _ in declared]] = False
    traced = _traced(edits, files, counted, is_work=history.commits.is_work[numbers], is_fix=is_silent_fix)
    return [(fix, origin) for fix, origin in (*declared, *traced) if 0 <= origin < fix]


def _is_repair(history: History, numbers: Ints, messages: Sequence[str]) -> Bools:
    """The bug fixes, and the repairs of tests or the build. Those mend no product code, but a change broke them."""
    commits, detector = history.commits, history.record.detector
    subjects = (message.partition("\n")[0].lower() for message in messages)
    speaks_of_repair = np.array([bool(_REPAIR.search(text)) and not _POLISH.search(text) for text in subjects], bool)
    scores = history.record.log.commits["message_score"][numbers, 0]
    is_claimed = np.where(np.isinf(scores), scores > 0, speaks_of_repair)  # A team's own rule has the last word.
    is_upkeep = commits.is_work[numbers] & (commits.product_files[numbers] == 0)
    is_repair: Bools = detector.is_fix(commits.claimed_fix[numbers]) | (is_upkeep & is_claimed)
    return is_repair


def _declared(history: History, numbers: Ints, messages: Sequence[str]) -> Iterator[tuple[int, int]]:
    """An origin that is in the history, but not among `numbers`, has the place -1."""
    hashes = history.commits.id.astype(str).tolist()
    by_start = {commit[:7]: number for number, commit in enumerate(hashes)}
    places = {number: place for place, number in enumerate(numbers.tolist())}
    for place, named in enumerate(map(references, messages)):
        for name in named.fixes or named.reverts:
            if name[:7] in by_start and hashes[by_start[name[:7]]].startswith(name):
                yield place, places.get(by_start[name[:7]], -1)


def _traced(edits: Edits, files: Ints, counted: Bools, *, is_work: Bools, is_fix: Bools) -> Iterable[tuple[int, int]]:
    """Each line that a fix deleted, or added code beside, is a vote for the last commit to write such a line."""
    lines = edits.lines[counted[edits.lines["file"]] | (edits.lines["role"] == WRITTEN)]
    change = edits.files["change"][lines["file"]]
    is_written = (lines["role"] == WRITTEN) & is_work[change]
    is_vote = (lines["role"] != WRITTEN) & is_fix[change]
    kept = np.flatnonzero(is_written | is_vote)
    keys = (files[lines["file"]].astype(np.int64) << 32) + lines["fingerprint"]
    order = kept[np.lexsort((is_written[kept], change[kept], keys[kept]))]
    keys, change, is_written = keys[order], change[order], is_written[order]
    latest = np.maximum.accumulate(np.where(is_written, np.arange(len(order)), 0))
    writer = np.where(is_written[latest] & (keys[latest] == keys), change[latest], -1)[~is_written]
    fix, weight = change[~is_written], np.where(lines["role"][order] == BESIDE, BESIDE_WEIGHT, 1.0)[~is_written]
    pairs, pair = np.unique(np.column_stack([fix, writer]), axis=0, return_inverse=True)
    shares = np.bincount(pair, weight) / np.bincount(fix, weight)[pairs[:, 0]]
    newest: dict[int, int] = dict(pairs[shares >= LEAST_SHARE].tolist())  # A later pair replaces an earlier one.
    return newest.items()
