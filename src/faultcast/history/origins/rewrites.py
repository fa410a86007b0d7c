"""Recognising a line that a commit only reformatted, renamed, or changed in a part that does not matter."""

from collections import Counter
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from faultcast.git.diffs import FileChange, Hunk
from faultcast.history.fragments import names, without_comments, words

LONGEST_HUNK = 2000


class Earlier(NamedTuple):
    """Where a line was before a commit."""

    path: str
    line: int
    is_cosmetic: bool


class Rewrite:
    """What one commit did to one file."""

    def __init__(self, change: FileChange) -> None:
        self.change = change
        self._tokenised: dict[Hunk, list[list[list[bytes]]]] = {}

    def hunk_at(self, line: int) -> Hunk | None:
        return next((hunk for hunk in self.change.hunks if 0 <= line - hunk.new_start < hunk.new_count), None)

    def earlier(self, hunk: Hunk, offset: int, faulty_words: frozenset[bytes] | None) -> Earlier | None:
        """None if the hunk wrote what matters in the line that it adds at `offset`."""
        if not _is_comparable(hunk):
            return None
        removed, added = self._sides(hunk)
        added = [[self._old_names.get(word, word) for word in new] for new in added]
        own = set(added[offset])
        overlaps = [len(own.intersection(old)) / (len(own.union(old)) or 1) for old in removed]
        best = max(range(len(removed)), key=lambda at: (overlaps[at], -abs(at - offset)))
        is_rewrapped = list(chain(*removed)) == list(chain(*added))
        if own and (added[offset] == removed[best] or is_rewrapped):
            return Earlier(self.change.old_path, hunk.old_start + best, True)
        if overlaps[best] >= 0.5 and faulty_words and faulty_words <= set(removed[best]):
            return Earlier(self.change.old_path, hunk.old_start + best, False)
        return None

    def _sides(self, hunk: Hunk) -> list[list[list[bytes]]]:
        """The words of each removed line, and of each added one."""
        if hunk not in self._tokenised:
            sides = (without_comments(b"\n".join(side), self.change.path) for side in (hunk.removed, hunk.added))
            self._tokenised[hunk] = [list(map(words, lines)) for lines in sides]
        return self._tokenised[hunk]

    @cached_property
    def _old_names(self) -> dict[bytes, bytes]:
        """The old name of each new one. A rename replaces a name in several lines, and writes it in none."""
        hunks = self.change.hunks
        still_used = names(b" ".join(line for hunk in hunks for line in hunk.added))
        swaps = Counter(
            swap
            for hunk in hunks
            if hunk.old_count == hunk.new_count and _is_comparable(hunk)
            for old, new in zip(*self._sides(hunk), strict=True)
            if len(old) == len(new)
            for swap in set(zip(new, old, strict=True))
        )
        return {
            new: old
            for (new, old), count in sorted(swaps.items())
            if count > 1 and new != old and old not in still_used and old.isascii() and old.decode().isidentifier()
        }


def _is_comparable(hunk: Hunk) -> bool:
    return hunk.old_count > 0 and max(hunk.old_count, hunk.new_count) <= LONGEST_HUNK
