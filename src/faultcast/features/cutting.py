"""Where to cut lines into passages: at the edges of functions, and else between statements.

The edge of a function comes first, so a short class, or a statement that holds a named function, is cut there. A
comment or docstring that is too long for one passage goes on in passages of its own. In a change, the changed lines of
a short statement share a passage with the unchanged ones between them.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from faultcast.features.lines import LONGEST_STATEMENT, Lines, Mark
from faultcast.source.statements import Opening
from faultcast.support.arrays import Bools, Ints, starts_of

SHORTEST, LONGEST = 5, LONGEST_STATEMENT
"""A passage has between these many lines that are not blank, unless its function or its statements do not allow it."""
LONGEST_SPAN = 15
"""No passage reaches over more lines than this, blank ones apart. The extra lines spare a scrap of a line or two."""
LONGEST_GAP = 6
"""Where only some lines are chosen, as in a change, a passage may skip this many between two statements."""

# The worth of a cut is the merit of the line after it, less the cost of the passage before it.
MERIT_OF_OPENING = {
    Opening.STATEMENT: 0,
    Opening.CLAUSE: -8,
    Opening.END: -40,
    Opening.REST_OF_STATEMENT: -40,
    Opening.REST_OF_COMMENT: -60,
}
AFTER_BLANK, AFTER_BLOCK, AFTER_GAP, AFTER_COMMENT, AFTER_HEADING, AT_END = 4, 3, 4, -8, -4, 8
COST_OF_A_LINE, COST_OF_A_MISSING_LINE, COST_OF_AN_EXTRA_LINE = 2, 10, 4
WITHIN_STATEMENT, IMPOSSIBLE = -1000, -10_000
_SIZES = np.arange(1, LONGEST_SPAN + 1)


def passage_edges(lines: Lines, owner: Ints, rows: Ints) -> Ints:
    """Say where each passage starts among `rows`, and then where the last one ends."""
    if not len(rows):
        return np.zeros(1, int)
    position = starts_of(lines.marked(Mark.FILLED))[rows]  # Blank lines take no room.
    skipped = np.diff(position, prepend=0) - 1
    statement = np.cumsum(~lines.table["is_bound"])[rows]
    is_bound = np.diff(statement, prepend=-1) == 0

    # A run is a stretch of chosen lines within one function, or between two, that has no long gap.
    starts_file = np.diff(lines.file[rows], prepend=-1) != 0
    changes_function = np.diff(owner[rows], prepend=-2) != 0
    starts_run = starts_file | changes_function | ((skipped > LONGEST_GAP) & ~is_bound)
    run_stop = _edges(starts_run)[np.cumsum(starts_run)]

    merits = np.select([starts_run, is_bound], [AT_END, WITHIN_STATEMENT], _merits_of_starting(lines, rows, skipped))
    furthest = np.searchsorted(position, position + LONGEST_SPAN)
    next_start = _best_next_starts(merits, run_stop, furthest)
    next_start = _with_comments_apart(next_start, lines.table["opening"][rows], is_bound)

    # All runs are walked at once, a passage at a time.
    starts_passage = np.zeros(len(rows), dtype=bool)
    current = np.flatnonzero(starts_run)
    while len(current):
        starts_passage[current] = True
        following = next_start[current]
        current = following[following < run_stop[current]]
    return _edges(starts_passage)


def _edges(is_start: Bools) -> Ints:
    """List the marked places, and then the end."""
    return np.append(np.flatnonzero(is_start), [len(is_start)])


def _merits_of_starting(lines: Lines, rows: Ints, skipped: Ints) -> Ints:
    """A passage starts best at a statement that follows a pause. A comment or a heading stays with what follows it."""
    table = lines.table
    is_filled, is_code = lines.marked(Mark.FILLED), table["length"] > 0
    merits: Ints = np.array([MERIT_OF_OPENING[opening] for opening in Opening])[table["opening"][rows]]
    merits += AFTER_BLANK * ~is_filled[rows - 1] + AFTER_GAP * (skipped > 0)
    merits += AFTER_COMMENT * (is_filled & ~is_code)[rows - 1]
    step_in = np.diff(table["indent"][rows].astype(int), prepend=0) * (is_code[rows] & np.roll(is_code[rows], 1))
    follows_end = np.roll(table["opening"][rows] == Opening.END, 1)
    merits += AFTER_HEADING * (step_in > 0) + AFTER_BLOCK * ((step_in < 0) | follows_end)
    return merits


def _best_next_starts(merits: Ints, run_stop: Ints, furthest: Ints) -> Ints:
    """Find where the next passage would best start, if one started at each line. It can be no later than `furthest`."""
    place = np.arange(len(merits))
    padded_merits = np.concatenate([merits, np.full(LONGEST_SPAN, AT_END)]).astype(np.int16)
    worth_of_sizes = _worth_by_lines_left()[np.minimum(run_stop - place, LONGEST_SPAN + SHORTEST)]
    worth_of_sizes += sliding_window_view(padded_merits[1:], LONGEST_SPAN)
    has_gaps = np.flatnonzero(furthest < np.minimum(place + LONGEST_SPAN, run_stop))
    worth_of_sizes[has_gaps] += IMPOSSIBLE * ((furthest - place)[has_gaps, None] < _SIZES)
    best_next: Ints = place + _SIZES[np.argmax(worth_of_sizes, axis=1)]
    return best_next


def _worth_by_lines_left() -> Ints:
    """Tabulate what each size of passage is worth, with a row for each number of lines that are left in its run."""
    remnant = np.arange(LONGEST_SPAN + SHORTEST + 1)[:, None] - _SIZES
    missing = np.maximum(SHORTEST - _SIZES, 0) + np.where(remnant > 0, np.maximum(SHORTEST - remnant, 0), 0)
    extra = np.maximum(_SIZES - LONGEST, 0)
    cost = COST_OF_A_LINE * _SIZES + COST_OF_A_MISSING_LINE * missing + COST_OF_AN_EXTRA_LINE * extra
    return np.where(remnant < 0, IMPOSSIBLE, -cost).astype(np.int16)


def _with_comments_apart(next_start: Ints, opening: Ints, is_bound: Bools) -> Ints:
    """End a passage that has to start within a comment where that comment ends, so that no code follows its tail."""
    is_tail = opening == Opening.REST_OF_COMMENT
    may_follow_tail = ~is_tail & ~is_bound
    after_tail = _edges(may_follow_tail)[np.cumsum(may_follow_tail)]
    return np.where(is_tail, np.minimum(next_start, after_tail), next_start)
