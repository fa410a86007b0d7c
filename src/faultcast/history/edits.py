"""What each change did to each file: counts of its lines, and their fingerprints, by which they are met again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from faultcast.git.diffs import Diff, FileChange, diff_commits
from faultcast.git.repository import Repository
from faultcast.history.chunks import Chunk, Names, cached_chunks, packed_names
from faultcast.history.fragments import is_import, without_comments
from faultcast.history.main_line import MainLine
from faultcast.source.conventions import Kind, is_source, kind_of
from faultcast.source.selection import MAX_BYTES
from faultcast.support.arrays import Bools
from faultcast.support.cache import Cache
from faultcast.support.progress import tracked

VERSION = 5
DIFF_OPTIONS = ("-U2", "--no-text")
SHORTEST_TELLING_LINE = 8  # Shorter ones, such as `else {`, occur everywhere.
MOST_FINGERPRINTS = 3000
CHANGES_PER_RUN = 500
MOST_OTHER_LINES = 1000  # A larger change to a file that is not source code is data.
WRITTEN, DELETED, BESIDE = range(3)

COUNTS = ("added", "removed", "written", "deleted", "hunks", "branches_written", "branches_deleted", "calls")
FILE = np.dtype([*((name, "<i4") for name in ("change", "path", "old_path", *COUNTS)), ("is_new", "?")])
"""`added` and `removed` count all lines. `written` and `deleted` leave out blank lines, comments and moved code."""
LINE = np.dtype([("file", "<i4"), ("fingerprint", "<u4"), ("role", "u1")])

_ADDED, _REMOVED, _CONTEXT = (re.compile(rb"\n" + sign + rb"(.*)") for sign in (rb"\+", b"-", b" "))
_BRANCH = re.compile(rb"\b(?:if|elif|for|foreach|while|case|catch|except|and|or)\b|&&|\|\|| \? ")


@dataclass(frozen=True, eq=False)
class Edits:
    files: NDArray[np.void]
    """In the order of their changes."""
    lines: NDArray[np.void]
    paths: list[str]
    is_complete: Bools
    """For each change, whether the clone holds the content of all its files."""


class _Hunk(NamedTuple):
    """Lines of code, without comments and indentation."""

    added: list[bytes]
    removed: list[bytes]
    beside: list[bytes]
    """The lines around it, if it removes none."""


def read_edits(repository: Repository, pairs: Sequence[str], *, cache: bool = True) -> Edits:
    """Each pair is "HASH BASE", or the hash of a commit to compare with its one parent."""
    stretches = [range(place, place + 1) for place in range(len(pairs))]
    line, store = MainLine(list(pairs), np.zeros(0, dtype=int)), Cache(f"edits-{VERSION}", enabled=cache)
    read = partial(_read_chunks, repository, pairs)
    return joined_edits(cached_chunks(repository, line, stretches, read, store, longest_run=CHANGES_PER_RUN))


def edit_chunk(diff: Diff) -> Chunk:
    """Sum up one diff that was made with `DIFF_OPTIONS`."""
    hunks = [_hunks(change) for change in diff.changes]
    all_added = {line for own in hunks for hunk in own for line in hunk.added}
    all_removed = {line for own in hunks for hunk in own for line in hunk.removed}
    paths, files, lines = Names(), [], []
    for number, (change, own) in enumerate(zip(diff.changes, hunks, strict=True)):
        written = [line for hunk in own for line in hunk.added if line not in all_removed]
        deleted = [line for hunk in own for line in hunk.removed if line not in all_added]
        beside = [line for hunk in own if not all_removed.issuperset(hunk.added) for line in hunk.beside]
        text = b"".join(hunk.body for hunk in change.hunks)
        counts = (text.count(b"\n+"), text.count(b"\n-"), len(written), len(deleted), len(own))
        branches = [len(_BRANCH.findall(b"\n".join(side))) for side in (written, deleted)]
        calls = sum(line.count(b"(") for line in written)
        files.append((0, paths[change.path], paths[change.old_path], *counts, *branches, calls, change.status == "A"))
        for role, side in ((WRITTEN, written), (DELETED, deleted), (BESIDE, beside)):
            telling = [line for line in side[:MOST_FINGERPRINTS] if len(line) >= SHORTEST_TELLING_LINE]
            lines += [(number, crc32(line), role) for line in telling if not is_import(line)]
    return Chunk([np.array(files, FILE).tobytes(), np.array(lines, LINE).tobytes(), packed_names(paths)], diff.missing)


def joined_edits(chunks: Sequence[Chunk]) -> Edits:
    paths = Names()
    file_parts, line_parts, name_parts = ([chunk.parts[place] for chunk in chunks] for place in range(3))
    files, lines = np.frombuffer(bytearray().join(file_parts), FILE), np.frombuffer(bytearray().join(line_parts), LINE)
    file_counts = np.array([len(part) // FILE.itemsize for part in file_parts], dtype=int)
    line_counts = np.array([len(part) // LINE.itemsize for part in line_parts], dtype=int)
    name_counts = np.array([part.count(0) for part in name_parts], dtype=int)
    numbers = paths.merge(b"".join(name_parts))
    files["change"] = np.repeat(np.arange(len(chunks)), file_counts)
    for name in ("path", "old_path"):
        files[name] = numbers[files[name] + (np.cumsum(name_counts) - name_counts)[files["change"]]]
    lines["file"] += np.repeat(np.cumsum(file_counts) - file_counts, line_counts)
    return Edits(files, lines, list(paths), np.array([not chunk.missing for chunk in chunks], dtype=bool))


def _read_chunks(repository: Repository, pairs: Sequence[str], run: list[range]) -> Iterator[Chunk]:
    wanted = [pairs[stretch.start] for stretch in run]
    diffs = diff_commits(
        repository, wanted, hunks=True, ignore_whitespace=True, overrides=DIFF_OPTIONS, max_bytes=MAX_BYTES
    )
    return map(edit_chunk, tracked(diffs, "Reading changes", len(wanted)))


def _hunks(change: FileChange) -> list[_Hunk]:
    is_small = sum(hunk.old_count + hunk.new_count for hunk in change.hunks) <= MOST_OTHER_LINES
    if not (is_source(change.path) or (is_small and kind_of(change.path) is not Kind.DOCS)):
        return []
    hunks = []
    for hunk in change.hunks:
        added, removed = (_code(side.findall(hunk.body), change.path) for side in (_ADDED, _REMOVED))
        if added or removed:
            hunks.append(_Hunk(added, removed, [] if removed else _code(_CONTEXT.findall(hunk.body), change.path)))
    return hunks


def _code(lines: list[bytes], path: str) -> list[bytes]:
    return list(filter(None, map(bytes.strip, without_comments(b"\n".join(lines), path)))) if lines else []
