"""What happened after a snapshot: the bug fixes that each of its files, functions and passages received."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from faultcast.features.snapshot import Evidence, Level, Snapshot
from faultcast.git.repository import SHALLOW_CURE, lacking_content
from faultcast.history.past import HORIZON_DAYS, MOST_PLACES_FIXED, Past
from faultcast.project import Project
from faultcast.support.arrays import Bools, Floats, Ints, last_place, pair_keys, repeated, split_keys, value_at
from faultcast.support.days import DAY
from faultcast.support.errors import InputError
from faultcast.support.text import date_of
from faultcast.tables.table import Table

DEFAULT_SNAPSHOTS = 8


class LaterFixes(NamedTuple):
    number: Floats
    """Each row received this many fixes. Among passages, a fix's weight of 1 is shared by its hunks."""
    weight: Floats
    """This is like `number`, but counts every change by its probability of being a fix."""


class _LaterEdits(NamedTuple):
    """Each entry is a line of the snapshot, and a later hunk that landed on it."""

    line: Ints
    modification: Ints
    hunk: Ints
    is_inside: Bools


class LabelWindow:
    """A window is the days after a snapshot, judged as of their end. Fixes to later code are in no label."""

    def __init__(self, snapshot: Snapshot, days: int = HORIZON_DAYS) -> None:
        assert snapshot.past is not None
        self._snapshot, self._past = snapshot, snapshot.past
        self._end = self._past.now + days * DAY
        last_landing = snapshot.project.line.landing_at(self._end)
        self._later = snapshot.project.history(max(last_landing, self._past.landing))

    def fixes(self, level: Level) -> LaterFixes:
        if level == "file":
            return self._file_fixes()
        return self._function_fixes() if level == "function" else self._passage_fixes()

    def table(self, level: Level, columns: Sequence[str] = ()) -> Table:
        """Label the snapshot's table, or some of its `columns`, with these fixes."""
        snapshot, past = self._snapshot, self._past
        if snapshot.evidence is Evidence.NAMES:
            raise lacking_content(snapshot.project.git)
        table, fixes = snapshot.table(level, columns, only_wanted=bool(columns)), self.fixes(level).number
        origin = {"commit": snapshot.project.line.commits[past.landing], "date": date_of(past.now)}
        origin_columns = {name: repeated(value, len(table)) for name, value in origin.items()}
        return replace(
            table,
            identifiers=origin_columns | dict(table.identifiers),
            label=fixes > 0,
            label_name="defective",
            defect_counts=fixes,
            label_time=np.full(len(table), float(self._end)),
        )

    def _file_fixes(self) -> LaterFixes:
        """A fix to a file that has been renamed or split off since is one to the file that its code was in."""
        modifications, known = self._later.modifications, self._past.known
        possible_fixes = np.flatnonzero((modifications.commit >= known) & (modifications.fix_probability > 0))
        ancestry = self._later.ancestry(modifications.file[possible_fixes])
        row = self._rows_of_files(ancestry.file)
        held_the_code = (row >= 0) & ~ancestry.is_copy & (ancestry.until >= known)
        modification = possible_fixes[ancestry.place[held_the_code]]
        return self._counted(row[held_the_code], modification, len(self._snapshot.paths))

    def _rows_of_files(self, files: Ints) -> Ints:
        """Give each file's row in the snapshot, or -1.

        In a shallow clone, a file that no known commit added is found by its path.
        """
        log = self._later.archive.log
        row = last_place(files, self._snapshot.file_numbers)
        is_older = (row < 0) & (files >= 0) & ~self._later.modifications.is_addition[files]
        row[is_older] = last_place(log.files["path"][files[is_older]], log.paths.find(self._snapshot.paths))
        return row

    def _function_fixes(self) -> LaterFixes:
        edits = self._later_edits
        function = self._snapshot.owners[edits.line]
        is_within = edits.is_inside & (function >= 0)
        count = len(self._snapshot.functions)
        return self._counted(function[is_within], edits.modification[is_within], count, MOST_PLACES_FIXED)

    def _passage_fixes(self) -> LaterFixes:
        edits, passages = self._later_edits, self._snapshot.passages
        is_within = passages.of_lines[edits.line] >= 0
        line, modification, hunk = edits.line[is_within], edits.modification[is_within], edits.hunk[is_within]
        commit = self._later.modifications.commit[modification]
        share_of_hunk = 1 / np.bincount(hunk)[hunk]
        share_of_commit = share_of_hunk / np.bincount(commit, share_of_hunk)[commit]
        return self._summed(passages.of_lines[line], modification, share_of_commit, len(passages))

    def _counted(self, row: Ints, modification: Ints, count: int, most_rows: float = np.inf) -> LaterFixes:
        """Count each commit once for each row, by its likeliest fix there. One to over `most_rows` counts for none."""
        modifications = self._later.modifications
        likeliest_first = np.argsort(-modifications.fix_probability[modification], kind="stable")
        keys = pair_keys(row, modifications.commit[modification])
        distinct_keys, first = np.unique(keys[likeliest_first], return_index=True)
        fixed_row, commit = split_keys(distinct_keys)
        is_narrow = np.bincount(commit)[commit] <= most_rows
        return self._summed(fixed_row, modification[likeliest_first[first]], is_narrow, count)

    def _summed(self, row: Ints, modification: Ints, share: Floats | Bools, count: int) -> LaterFixes:
        modifications = self._later.modifications
        return LaterFixes(
            number=np.bincount(row, share * modifications.is_fix[modification], count).astype(float),
            weight=np.bincount(row, share * modifications.fix_probability[modification], count).astype(float),
        )

    @cached_property
    def _later_edits(self) -> _LaterEdits:
        """A line record that starts at the snapshot leads each later edit back to one of the snapshot's lines."""
        window, starts = Past.of(self._later, self._past.landing + 1), self._snapshot.lines.starts
        record, sites = window.record, window.record.sites
        path, line = record.beginnings(sites.id)
        file = last_place(path, record.changes.paths.find(self._snapshot.paths))
        modification = window.rows[sites.file_row]
        is_in_snapshot = (path >= 0) & (file >= 0) & (line < value_at(np.diff(starts), file, 0))
        kept = is_in_snapshot & (modification >= 0)
        return _LaterEdits(
            line=(starts[file] + line)[kept],
            modification=modification[kept],
            hunk=sites.hunk[kept],
            is_inside=sites.is_inside[kept],
        )


def past_landings(project: Project, count: int = DEFAULT_SNAPSHOTS) -> list[int]:
    """Choose up to `count` landings for snapshots, oldest first.

    Each is the last whose horizon had passed by the next one, or by the end.
    """
    if count < 1:
        raise InputError(f"--snapshots must be at least 1, not {count}")
    line = project.line
    times, landings = line.times(), [len(line) - 1]
    while len(landings) <= count:
        earlier = int(np.searchsorted(times, times[landings[-1]] - HORIZON_DAYS * DAY, side="right")) - 1
        while earlier >= 0 and line.stamps[earlier] > times[earlier]:  # Only later commits show its clock is fast.
            earlier -= 1
        if earlier < 0:
            break
        landings.append(earlier)
    return landings[1:][::-1]


def past_snapshots(project: Project, landings: Sequence[int]) -> Iterator[Snapshot]:
    """Take the snapshot that a scan of each landing would. They come one by one, to spare memory."""
    if not project.history().has_lines:
        raise lacking_content(project.git)
    return (Snapshot.of(project, landing) for landing in landings)


def past_table(project: Project, level: Level, count: int = DEFAULT_SNAPSHOTS) -> Table:
    """Stack the labelled rows of the latest half-yearly snapshots."""
    snapshots = past_snapshots(project, past_landings(project, count))
    labelled = (LabelWindow(snapshot).table(level) for snapshot in snapshots if snapshot.code.files)
    tables = [table for table in labelled if len(table)]
    if tables:
        return stacked(tables)
    cure = f" {SHALLOW_CURE}" if project.git.shallow_commits else ""
    rows = f"{level}s of product code that are {HORIZON_DAYS} days old"
    raise InputError(f"{project.name} has no {rows}, as a label needs.{cure}")


def stacked(tables: Sequence[Table]) -> Table:
    """Join the rows of several labelled tables."""
    per_row = ("metrics", "label", "defect_counts", "effort", "time", "label_time")
    joined: dict[str, Any] = {name: np.concatenate([getattr(table, name) for table in tables]) for name in per_row}
    names = {name: np.concatenate([table.identifiers[name] for table in tables]) for name in tables[0].identifiers}
    return replace(tables[0], identifiers=names, **joined)
