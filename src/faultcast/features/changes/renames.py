"""The lines in which a change does nothing but rename something."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from faultcast.features.lines import Lines, name_hashes
from faultcast.history.patches import CodeDiff, EditedFile
from faultcast.source.text import words
from faultcast.support.arrays import Bools

FEWEST_USES = 2
"""A rename changes at least a declaration and a use. One name in place of another, once, may well be a fix."""
_CONSTANTS = frozenset(b"true false True False null NULL nil None undefined and or not break continue".split())

Swap = tuple[bytes, bytes]
"""An old name, and the new one in its place."""


class _Rewording(NamedTuple):
    """Some lines of a file that differ from those they replace in names alone."""

    file: int
    rows: range
    swaps: list[Swap]


def renamed_lines(diff: CodeDiff, paths: Sequence[str], lines: Lines) -> Bools:
    """Mark these among the `lines` of the changed files, which are at `paths`."""
    file_of_path = {path: file for file, path in enumerate(paths)}
    edited = [file for file in diff.files if file.change.path in file_of_path]
    rewordings = [rewording for file in edited for rewording in _rewordings(file, file_of_path[file.change.path])]
    uses = Counter(swap for rewording in rewordings for swap in rewording.swaps)
    renames = _renames({swap: count for swap, count in uses.items() if count >= FEWEST_USES}, lines)
    is_renamed = np.zeros(len(lines), bool)
    for file, rows, swaps in rewordings:
        if renames.issuperset(swaps):
            is_renamed[lines.starts[file] : lines.starts[file + 1]][rows.start : rows.stop] = True
    return is_renamed


def _renames(uses: dict[Swap, int], lines: Lines) -> set[Swap]:
    """Keep the swaps whose old name is gone from the files, or whose new name stands nowhere else in them."""
    names = np.sort(lines.names) if uses else lines.names

    def occurrences(name: bytes) -> int:
        hashes = name_hashes(name)
        return int((names.searchsorted(hashes, side="right") - names.searchsorted(hashes)).sum())

    return {(old, new) for (old, new), count in uses.items() if not occurrences(old) or occurrences(new) <= count}


def _rewordings(edited: EditedFile, file: int) -> Iterator[_Rewording]:
    """Compare a hunk line by line if it keeps its length, and else as a whole, since a longer name can wrap a line."""
    for hunk, (removed, added) in zip(edited.change.hunks, edited.hunks, strict=True):
        if not hunk.old_count or not hunk.new_count:
            continue
        pairs = [(hunk.new_rows, removed.code, added.code)]
        if hunk.old_count == hunk.new_count:
            by_line = zip(hunk.new_rows, removed.code.split(b"\n")[1:], added.code.split(b"\n")[1:], strict=False)
            pairs = [(range(row, row + 1), old, new) for row, old, new in by_line]
        for rows, old, new in pairs:
            if swaps := _swaps(words(old), words(new)):
                yield _Rewording(file, rows, swaps)


def _swaps(old_words: list[bytes], new_words: list[bytes]) -> list[Swap]:
    """List the names that differ. The list is empty if anything else differs too."""
    if len(old_words) != len(new_words):
        return []
    swaps = [(old, new) for old, new in zip(old_words, new_words, strict=True) if old != new]
    return swaps if all(_is_name(word) for swap in swaps for word in swap) else []


def _is_name(word: bytes) -> bool:
    return word.decode(errors="replace").isidentifier() and word not in _CONSTANTS
