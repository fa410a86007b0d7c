"""The code that tests are sought for. A site is some lines of one file, with their words and their past."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from faultcast.features.snapshot import Snapshot
from faultcast.git.diffs import FileChange
from faultcast.history.patches import CodeDiff
from faultcast.project import Project
from faultcast.source.conventions import Kind
from faultcast.source.suites import is_runnable_test
from faultcast.source.text import split_lines
from faultcast.support.arrays import Ints, matches_in_sorted
from faultcast.support.text import as_utf8

MOST_SITES = 50
"""Of a huge change, the files with the largest diffs choose the tests."""

LinesToTest = tuple[str, Sequence[int]]
"""This is a path, and the numbers of some of its lines, counted from 1."""


def _no_commits() -> Ints:
    return np.zeros(0, int)


@dataclass(frozen=True, eq=False)
class Site:
    path: str
    text: bytes = b""
    """This is the text of the lines. For a change it is what was removed, and what was added."""
    surroundings: bytes = b""
    """This is the text of the functions that the lines lie in."""
    functions: Sequence[str] = ()
    """These are the names of those functions."""
    line_commits: Ints = field(default_factory=_no_commits)
    """These commits wrote the lines, or earlier versions of them."""

    @property
    def line_count(self) -> int:
        return self.text.count(b"\n") + 1


def changed_files(project: Project, diff: CodeDiff) -> list[FileChange]:
    """List the files of a change that need testing, largest first: its product code, or else helpers and data."""
    product, others = [], []
    for file in diff.files:
        kind = project.kind(file.change.path, file.content_kind)
        if kind is Kind.CODE:
            product.append(file.change)
        elif kind in (Kind.TEST, Kind.OTHER) and not is_runnable_test(file.change.path):
            others.append(file.change)
    return sorted(product or others, key=lambda file: -len(file.hunks.text))[:MOST_SITES]


def sites_of_change(files: Sequence[FileChange], before: Snapshot | None) -> list[Site]:
    """Give a site for each changed file. `before` holds the files of product code as the change found them."""
    blobs = before.code.blobs if before else {}
    places = [(file.old_path, _lines_touched(file)) for file in files if blobs.get(file.old_path) == file.old_blob]
    known = {site.path: site for site in sites_of_lines(before, places)} if before else {}
    return [
        replace(
            known.get(file.old_path) or Site(file.old_path),
            text=b"\n".join(line for hunk in file.hunks for line in hunk.removed + hunk.added),
        )
        for file in files
    ]


def sites_of_lines(snapshot: Snapshot, places: Sequence[LinesToTest]) -> Iterator[Site]:
    """Yield a site for each place. One in a file that the snapshot lacks is known by its path alone."""
    paths = sorted({path for path, _ in places} & snapshot.code.files.keys())
    texts = {path: split_lines(as_utf8(text)) for path, text in zip(paths, snapshot.code.read(paths), strict=True)}
    reader = _SiteReader(snapshot, texts)
    for path, numbers in places:
        yield reader.site(path, numbers) if path in texts else Site(path)


def _lines_touched(file: FileChange) -> list[int]:
    """Number the old lines that a change removes, and those between which it only adds."""
    numbers: list[int] = []
    for hunk in file.hunks:
        rows = hunk.old_rows or range(hunk.old_rows.start - 1, hunk.old_rows.start + 1)
        numbers += [row + 1 for row in rows]
    return numbers


class _SiteReader:
    """A reader gives sites in some of a snapshot's files. `texts` holds the lines of each of those."""

    def __init__(self, snapshot: Snapshot, texts: Mapping[str, list[bytes]]) -> None:
        self._snapshot, self._texts = snapshot, texts
        self._file_rows = {path: row for row, path in enumerate(snapshot.paths)}
        self._event_lines = self._event_commits = _no_commits()
        if texts and (events := snapshot.line_events):
            work = np.flatnonzero(events.is_work)
            by_line = work[np.argsort(events.row[work])]
            self._event_lines, self._event_commits = events.row[by_line], events.commit[by_line]

    def site(self, path: str, numbers: Sequence[int]) -> Site:
        snapshot, file = self._snapshot, self._file_rows[path]
        start, stop = snapshot.lines.starts[file : file + 2]
        owners = snapshot.owners[start:stop]
        rows = np.array([number - 1 for number in numbers if 1 <= number <= len(owners)], dtype=int)
        functions = sorted(set(owners[rows].tolist()) - {-1})
        function_rows = np.flatnonzero(np.isin(owners, functions))
        return Site(
            path=path,
            text=self._text(path, rows),
            surroundings=self._text(path, function_rows),
            functions=[snapshot.functions.measured[function].name for function in functions],
            line_commits=self._commits(start + rows),
        )

    def _text(self, path: str, rows: Ints) -> bytes:
        lines = self._texts[path]
        return b"\n".join([lines[row] for row in rows[rows < len(lines)].tolist()])

    def _commits(self, lines: Ints) -> Ints:
        _, events = matches_in_sorted(lines, self._event_lines)
        return np.unique(self._event_commits[events])
