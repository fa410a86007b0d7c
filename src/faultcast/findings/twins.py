"""Twins of a bug: a fix changed some lines in one place, and the same lines still stand in another that is like it.

The rules are simple, since more of them gain nothing: stricter surroundings, a fitted model, co-change between the two
files and twins of pure insertions all leave the share that comes true where it is.
"""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from faultcast.features.snapshot import Snapshot
from faultcast.findings.finding import Finding, Place, Quotes
from faultcast.history.changes import Changes, LineRole
from faultcast.source.text import Trait, has, is_telling, without_layout
from faultcast.support.arrays import Bools, Ints, matches_in_sorted, starts_of

SMALL_FIX = 60
"""A fix that writes and deletes more lines of code than this is a rework, whose single edits prove nothing."""
MOST_REMOVED, MOST_ADDED = 8, 12
MOST_COPIES = 3
"""Lines that stand in more places than this are an idiom."""
LEAST_LIKENESS = {2: 0.6, 4: 0.5}
"""Two places are alike if, within so many lines on each side, this share of their names agree."""
NEARBY = 8

_TOKEN = re.compile(rb""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`\n]*+`|[\w\x80-\xff]+|[^\s,;(){}\\]""")
_PROSE = re.compile(rb"""["'`].*\w\W? \W?\w""")
_LOGGING = re.compile(
    rb"(?i)\s*(?:\w+(?:\.|->|::))*_?(?:log(?:ger|ging|f)?|debug|info|warn|trace|f?print|console)\w{0,7}[.(!]"
)


class Edit(NamedTuple):
    """A hunk that replaced or deleted a few lines. Lines of code are known by their fingerprints."""

    hunk: int
    pair: int
    removed: tuple[int, ...]
    added: tuple[int, ...]
    anchor: int
    """The most distinctive line that was truly deleted is at this place in `removed`."""


class Copy(NamedTuple):
    """A place at which the lines that an edit removed still stand. Both ranges are rows of a snapshot's lines."""

    edit: Edit
    fixed_file: int
    fixed: range
    file: int
    rows: range
    anchor: int
    """This is the row of the edit's most distinctive line."""


def is_small(changes: Changes, is_counted: Bools) -> Bools:
    """Mark the files of the pairs that edit little code in the files that count."""
    edited = (changes.counts["written"] + changes.counts["deleted"]) * is_counted
    is_small: Bools = np.bincount(changes.files["pair"], edited, len(changes))[changes.files["pair"]] <= SMALL_FIX
    return is_small & is_counted


def telling_deletions(changes: Changes, hunks: Bools) -> Ints:
    """Give the rows of `changes.lines` in which the marked hunks deleted a line that can be known again."""
    rows = changes.edits[hunks[changes.line_hunks[changes.edits]]]
    lines = changes.lines[rows]
    return np.compress((lines["role"] == LineRole.DELETED) & is_telling(lines), rows)


def edits_of(changes: Changes, deletions: Ints) -> list[Edit]:
    """Describe the short hunks that hold some of the `telling_deletions`."""
    longest_first = deletions[np.argsort(-changes.lines["length"][deletions].astype(int), kind="stable")]
    hunks, firsts = np.unique(changes.line_hunks[longest_first], return_index=True)
    edits = []
    for hunk, anchor in zip(hunks.tolist(), longest_first[firsts].tolist(), strict=True):
        start, old_count = int(changes.hunk_starts[hunk]), int(changes.hunks["old_count"][hunk])
        lines = changes.lines[start : changes.hunk_starts[hunk + 1]]
        is_code, fingerprints = has(lines, Trait.CODE), lines["fingerprint"]
        removed, added = fingerprints[:old_count][is_code[:old_count]], fingerprints[old_count:][is_code[old_count:]]
        if len(removed) <= MOST_REMOVED and len(added) <= MOST_ADDED:
            pair = int(changes.files["pair"][changes.hunk_files[hunk]])
            edits.append(
                Edit(hunk, pair, tuple(removed.tolist()), tuple(added.tolist()), int(is_code[: anchor - start].sum()))
            )
    return edits


class TwinSearch:
    """A search of a snapshot that holds both the fixed places and every file in which their twins may lie."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot, self._lines = snapshot, snapshot.lines
        self._code_rows = np.flatnonzero(has(self._lines.table, Trait.CODE))
        self._fingerprints = self._lines.table["fingerprint"][self._code_rows]

    def copies(self, edit: Edit, file: int, fixed: range) -> list[Copy]:
        """Find the lines that an edit removed. Its new lines must still stand at the rows `fixed` of that `file`."""
        file_start, file_stop = self._lines.starts[file : file + 2]
        if fixed.start < file_start or fixed.stop > file_stop or self._code_in(fixed) != edit.added:
            return []
        copies = []
        for start in self._starts_of_copies(edit).tolist():
            first, last = self._code_rows[[start, start + len(edit.removed) - 1]].tolist()
            if self._lines.file[first] == self._lines.file[last] and first not in fixed:
                anchor = int(self._code_rows[start + edit.anchor])
                copies.append(Copy(edit, file, fixed, int(self._lines.file[first]), range(first, last + 1), anchor))
            if len(copies) > MOST_COPIES:
                return []
        return copies

    def holds(self, fingerprints: Ints) -> Bools:
        """Mark those that some line of code has."""
        is_held: Bools = self._index[0].searchsorted(fingerprints) < self._index[0].searchsorted(fingerprints, "right")
        return is_held

    def copies_after(self, changes: Changes, edit: Edit) -> list[Copy]:
        """Do as `copies` does, where the snapshot is just as the edit's change left it."""
        path = list(changes.paths)[changes.files["path"][changes.hunk_files[edit.hunk]]]
        if path not in self.snapshot.code.files:
            return []
        file, (_, _, new_start, new_count) = self.snapshot.paths.index(path), changes.hunks[edit.hunk].tolist()
        start = int(self._lines.starts[file]) + new_start
        return self.copies(edit, file, range(start, start + new_count))

    def twins(self, copies: Sequence[Copy]) -> dict[Copy, Finding]:
        """Keep the copies that may well have the same bug, the latest change's first. They get no fix yet.

        A change has one twin in a function at most, and a line is the twin of one change at most.
        """
        alike = sorted(filter(self._is_alike, copies), key=lambda copy: (-copy.edit.pair, copy.rows.start))
        quotes = Quotes(self.snapshot, (file for copy in alike for file in (copy.file, copy.fixed_file)))
        twins, anchors, functions = {}, set[int](), set[tuple[int, int]]()
        for copy in alike:
            function = (copy.edit.pair, int(self.snapshot.owners[copy.rows.start]))
            is_new = copy.anchor not in anchors and (function[1] < 0 or function not in functions)
            if is_new and self._is_statement(copy, quotes) and _acts(copy, quotes):
                anchors.add(copy.anchor)
                functions.add(function)
                twins[copy] = self._finding(copy, quotes)
        return twins

    @cached_property
    def _index(self) -> tuple[Ints, Ints]:
        """These are the fingerprints of the lines of code in rising order, and the place of each among those lines."""
        order = np.argsort(self._fingerprints)
        return self._fingerprints[order].astype(np.int64), order

    def _starts_of_copies(self, edit: Edit) -> Ints:
        """Find where the removed lines follow each other among the lines of code."""
        fingerprints, places = self._index
        _, anchors = matches_in_sorted(np.array([edit.removed[edit.anchor]]), fingerprints)
        starts = np.sort(places[anchors]) - edit.anchor
        starts = starts[(starts >= 0) & (starts + len(edit.removed) <= len(places))]
        lines = self._fingerprints[starts[:, None] + np.arange(len(edit.removed))]
        return np.compress((lines == edit.removed).all(axis=1), starts)

    def _finding(self, twin: Copy, quotes: Quotes) -> Finding:
        place = Place.of(self.snapshot, twin.file, twin.rows)
        return Finding(
            kind="twin",
            path=place.path,
            start_line=place.start_line,
            end_line=place.end_line,
            name=place.name,
            fixed_at=Place.of(self.snapshot, twin.fixed_file, twin.fixed),
            removed=quotes.lines(twin.file, twin.rows),
            added=quotes.lines(twin.fixed_file, twin.fixed),
        )

    def _is_alike(self, copy: Copy) -> bool:
        """Whether the copy's place is like the fixed one, and the edit is still to be made there."""
        here, there = self._body_around(copy.file, copy.rows), self._body_around(copy.fixed_file, copy.fixed)
        if copy.rows.start in there and copy.fixed.start in here:
            return False  # Within one function, the point of a fix is mostly that two places should differ.
        for reach, least in LEAST_LIKENESS.items():
            ours, theirs = self._names_around(copy.rows, here, reach), self._names_around(copy.fixed, there, reach)
            if 2 * len(ours & theirs) < least * (len(ours) + len(theirs)):
                return False
        return (
            not self._has_the_edit(copy, here) and self._could_take_edit(copy, here, there) and not self._renames(copy)
        )

    def _is_statement(self, copy: Copy, quotes: Quotes) -> bool:
        """Signatures are none, and outside functions only conditions are: the rest is imports, types and data."""
        snapshot, table = self.snapshot, self._lines.table[copy.rows.start : copy.rows.stop]
        function = snapshot.owners[copy.rows.start]
        if function < 0:
            is_parsed = bool(snapshot.code.files[snapshot.paths[copy.file]].language)
            return bool(has(table, Trait.BRANCH).any() or not (is_parsed or has(table, Trait.DECLARATION).any()))
        body = self._body_around(copy.file, copy.rows)
        return len(body) == 1 or _passes_signature(quotes.code(copy.file, range(body.start, copy.rows.stop - 1)))

    def _has_the_edit(self, copy: Copy, body: range) -> bool:
        """Whether a line that the fix wrote stands beside the copy already."""
        table = self._lines.table[copy.fixed.start : copy.fixed.stop]
        written = set(table["fingerprint"][is_telling(table)].tolist()) - set(copy.edit.removed)
        return not written.isdisjoint(self._lines.table["fingerprint"][self._around(copy.rows, body, NEARBY)].tolist())

    def _could_take_edit(self, copy: Copy, here: range, there: range) -> bool:
        """An edit that uses a name of its own function, as a rename does, fits only a function that has that name."""
        rest_there = [row for row in there if row not in copy.fixed]
        return self._names(copy.fixed) & self._names(rest_there) <= self._names(here)

    def _renames(self, copy: Copy) -> bool:
        """Whether the edit only swaps a name that has left its file for one that the file uses elsewhere too."""
        old, new = self._names(copy.rows), self._names(copy.fixed)
        if not len(old - new) == len(new - old) == 1:
            return False
        first, stop = self._name_starts[self._lines.starts[copy.fixed_file : copy.fixed_file + 2]]
        uses = Counter(self._lines.names[first:stop].tolist())
        return not uses[min(old - new)] and uses[min(new - old)] > 1

    def _body_around(self, file: int, rows: range) -> range:
        """Give the function that holds some rows, or else the lines near them."""
        snapshot, (file_start, file_stop) = self.snapshot, self._lines.starts[file : file + 2].tolist()
        function = snapshot.owners[rows.start if rows else max(rows.start - 1, file_start)]
        if function < 0:
            return range(max(rows.start - NEARBY, file_start), min(rows.stop + NEARBY, file_stop))
        measured = snapshot.functions.measured[function]
        return range(file_start + measured.start_line - 1, min(file_start + measured.end_line, file_stop))

    def _around(self, rows: range, body: range, reach: int) -> Ints:
        """Give this many lines of code above some rows and below them, as far as they lie in `body`."""
        first, above, below, last = np.searchsorted(self._code_rows, [body.start, rows.start, rows.stop, body.stop])
        return np.concatenate([self._code_rows[first:above][-reach:], self._code_rows[below:last][:reach]])

    def _names_around(self, rows: range, body: range, reach: int) -> set[int]:
        return self._names(self._around(rows, body, reach).tolist())

    def _names(self, rows: Sequence[int]) -> set[int]:
        names, starts = self._lines.names, self._name_starts
        return {name for row in rows for name in names[starts[row] : starts[row + 1]].tolist()}

    @cached_property
    def _name_starts(self) -> Ints:
        return starts_of(self._lines.table["names"])

    def _code_in(self, rows: range) -> tuple[int, ...]:
        first, stop = np.searchsorted(self._code_rows, [rows.start, rows.stop])
        return tuple(self._fingerprints[first:stop].tolist())


def _passes_signature(opening: bytes) -> bool:
    """Whether the first lines of a function hold its whole signature, which ends where its brackets close."""
    depth = 0
    for line in map(bytes.strip, opening.split(b"\n")):
        depth += line.count(b"(") - line.count(b")")
        if line and not line.startswith((b"@", b"#[")) and (depth <= 0 or line.endswith(b"{")):
            return True
    return False


def _acts(copy: Copy, quotes: Quotes) -> bool:
    """Whether the edit changes more than layout, wording or what is logged."""
    old, new = quotes.code(copy.file, copy.rows), quotes.code(copy.fixed_file, copy.fixed)
    is_rewrapped = old.count(b"\n") != new.count(b"\n") and without_layout(old) == without_layout(new)
    if is_rewrapped or _LOGGING.match(old):
        return False
    before, after = Counter(_TOKEN.findall(old)), Counter(_TOKEN.findall(new))
    changed = [*(before - after), *(after - before)]
    return not changed or not all(map(_PROSE.match, changed))
