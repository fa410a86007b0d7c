"""The passages that a change wrote or deleted from, and what is known about each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from faultcast.features.changes.deletions import deletions_of, lines_above
from faultcast.features.changes.renames import renamed_lines
from faultcast.features.cutting import SHORTEST
from faultcast.features.lines import Mark, added_lines, files_of_hunks, name_hashes
from faultcast.features.logic import holds_logic
from faultcast.features.passages import Passages, content_columns, heat_columns, split_passages
from faultcast.features.snapshot import Snapshot
from faultcast.git.diffs import FileChange, exists
from faultcast.git.objects import BlobStore
from faultcast.history.changes import Changes, LineRole
from faultcast.history.past import Columns, LineEvents, Past
from faultcast.history.patches import CodeDiff
from faultcast.project import Project
from faultcast.source.conventions import Kind
from faultcast.source.purposes import Purpose
from faultcast.source.text import is_logic
from faultcast.support.arrays import Bools, Floats, Records
from faultcast.tables.table import Table

MOST_FILES = 200
"""Of a huge change, the files that gain most lines are read."""
FEWEST_LINES, MOST_LINES = 30, 2000
"""The changes that an order of reading is learned from, and tested on, add this many lines of product code."""
TEST_BYTES = 200_000

EDIT = np.dtype([
    ("is_added", "?"), ("is_written", "?"), ("is_gap", "?"), ("is_between", "?"),
    ("hunk_written", "<f4"), ("hunk_deleted", "<f4"), ("checks_deleted", "<f4"),
])  # fmt: skip
"""This says what a change did at a line. The line above a deletion stands for it, as its gap.

The gap of a whole declaration lies between functions, whichever function that line ends.
"""


def product_files(project: Project, diff: CodeDiff) -> list[FileChange]:
    """List the edited files of product code, those that gain most lines first."""
    files = (file for file in diff.files if project.kind(file.change.path, file.content_kind) is Kind.CODE)
    return sorted((file.change for file in files if file.hunks), key=lambda change: -change.hunks.text.count(b"\n+"))


@dataclass(frozen=True, eq=False)
class ChangedCode:
    after: Snapshot
    """This snapshot holds just the changed files, with the past as it was before the change."""
    changes: Changes
    """These hold a single pair: the code before the change, and after it."""
    diff: CodeDiff

    @classmethod
    def of(
        cls,
        project: Project,
        diff: CodeDiff,
        changes: Changes,
        past: Past | None,
        *,
        as_of: int | None = None,
        store: BlobStore | None = None,
        uncommitted: Changes | None = None,
    ) -> "ChangedCode":
        """Measure the changed files, whose blobs are in `store`. `as_of` and `uncommitted` place them in the past."""
        blobs = {file.path: file.blob for file in product_files(project, diff)[:MOST_FILES] if exists(file.blob)}
        after = Snapshot(project, project.measure(blobs, store), past, as_of=as_of, edits=uncommitted)
        return cls(after, changes, diff)

    @cached_property
    def edits(self) -> Records:
        """Each line of the changed files has a row of `EDIT`."""
        changes, lines = self.changes, self.after.lines
        file = files_of_hunks(changes, self.after.paths)
        role_of_edit = changes.lines["role"][changes.edits]
        written = changes.edits[role_of_edit == LineRole.WRITTEN]
        deleted = changes.edits[role_of_edit == LineRole.DELETED]
        edits = np.zeros(len(lines), EDIT)

        added_rows, new_lines = added_lines(changes, lines, file)
        edits["is_added"][new_lines] = lines.marked(Mark.FILLED)[new_lines]
        edits["is_written"][new_lines] = np.isin(added_rows, written)

        deletes_logic = changes.per_hunk(deleted, is_logic(changes.lines[deleted])) > 0
        deletions = np.flatnonzero((changes.per_hunk(written) == 0) & deletes_logic & (file >= 0))
        gaps = lines_above(lines, file[deletions], changes.hunks["new_start"][deletions])
        edits["is_gap"][gaps] = True
        edits["is_between"][gaps] = ~edits["is_added"][gaps]
        edits["is_between"][gaps[changes.is_inside[deletions]]] = False

        edited_lines = np.concatenate([new_lines, gaps])
        hunk = np.concatenate([changes.line_hunks[added_rows], deletions])
        edits["hunk_written"][edited_lines] = changes.per_hunk(written)[hunk]
        edits["hunk_deleted"][edited_lines] = changes.per_hunk(deleted)[hunk]
        edits["checks_deleted"][edited_lines] = np.maximum(changes.checks_lost(changes.edits)[hunk], 0)
        return edits

    @cached_property
    def passages(self) -> Passages:
        owners = np.where(self.edits["is_between"], -1, self.after.owners)
        return split_passages(self.after.lines, owners, self.edits["is_added"] | self.edits["is_gap"])

    @cached_property
    def columns(self) -> Columns:
        passages, edits, after = self.passages, self.edits, self.after
        added_in_files = np.bincount(after.lines.file, edits["is_added"], len(after.paths))
        group = after.owners + 1  # Group 0 holds the lines outside any function.
        share_of_functions = np.bincount(group, edits["is_added"]) / np.maximum(np.bincount(group), 1)
        is_replacing = edits["hunk_deleted"] > 0
        columns = content_columns(passages, after.function_source) | {
            "lines_written": passages.total(edits["is_written"]),
            "lines_replacing": passages.total(edits["is_written"] & is_replacing),
            "lines_deleted": self._share_of_hunks("hunk_deleted"),
            "checks_deleted": self._share_of_hunks("checks_deleted"),
            "edit_written_share": passages.mean(edits["is_written"]),
            "edit_replacing_share": passages.mean(is_replacing),
            "edit_hunk_lines": passages.mean(edits["hunk_written"]),
            "edit_of_function": share_of_functions[passages.function + 1],
            "edit_of_file": (added_in_files / np.diff(after.lines.starts))[passages.file],
            "edit_in_file": (added_in_files / max(added_in_files.sum(), 1))[passages.file],
            "edit_lines": np.full(len(passages), float(added_in_files.sum())),
        }
        columns |= self._logic_columns() | self._test_columns() | self._repetition_columns()
        return columns | heat_columns(passages, after.line_events or LineEvents.none(len(after.lines)))

    @property
    def code_changed(self) -> Floats:
        """The change wrote, moved or only deleted this many lines of code in each passage. Imports do not count."""
        table, edits = self.after.lines.table, self.edits
        is_code = edits["is_added"] & is_logic(table)
        is_gap_in_body = edits["is_gap"] & ~edits["is_between"]
        return self.passages.total(is_code + is_gap_in_body * edits["hunk_deleted"])

    def table(self) -> Table:
        passages = self.passages
        return Table(
            name=self.after.project.name,
            columns=tuple(self.columns),
            metrics=np.array(list(self.columns.values())).T,
            identifiers=passages.identifiers(self.after.paths, self.after.functions),
            size_column="lines",
            effort=np.maximum(passages.sizes, SHORTEST),
        )

    def _share_of_hunks(self, amount: str) -> Floats:
        """Share an amount of each hunk among the lines that it wrote, or give it to its gap, and sum by passage."""
        edits = self.edits
        per_line = edits[amount] / np.maximum(edits["hunk_written"], 1)
        return self.passages.total(np.where(edits["is_written"] | edits["is_gap"], per_line, 0))

    def _logic_columns(self) -> Columns:
        """Judge a passage by what the change did to it: a line that was only moved or renamed does nothing new."""
        passages, edits, after, table = self.passages, self.edits, self.after, self.after.lines.table
        deletions = deletions_of(self.diff, after.paths, after.lines)
        purposes = np.where(edits["is_written"], table["purpose"], Purpose.NONE)
        purposes[edits["is_written"] & renamed_lines(self.diff, after.paths, after.lines)] = Purpose.DATA
        purposes[edits["is_gap"] & ~edits["is_between"] & (deletions.actions > 0)] = Purpose.ACTION
        return {
            "is_logic": holds_logic(passages, purposes, after.is_script).astype(float),
            "checks_lost": passages.total(deletions.checks * (edits["checks_deleted"] > 0)),
            "ifs_written": passages.total(table["ifs"] * edits["is_written"]),
        }

    def _test_columns(self) -> Columns:
        """Tell whether tests come with the change, and how many of the passage's names they mention."""
        lines, passages, project = self.after.lines, self.passages, self.after.project
        tests = [file for file in self.diff.files if project.kind(file.change.path, file.content_kind) is Kind.TEST]
        text = b"".join(file.change.hunks.text for file in tests)[:TEST_BYTES]
        return {
            "tests_changed": np.full(len(passages), float(bool(text))),
            "tests_mention": self._share_of_names(np.isin(lines.names, name_hashes(text))),
        }

    def _repetition_columns(self) -> Columns:
        """A line that the change wrote in many places is mechanical; a name that the files had not used is new."""
        lines, is_added = self.after.lines, self.edits["is_added"]
        _, text = np.unique(lines.table["fingerprint"], return_inverse=True)
        is_long = lines.table["length"] > SHORTEST
        is_new = ~np.isin(lines.names, lines.names[~is_added[lines.name_lines]])
        return {
            "edit_repeats": self.passages.mean(is_long & (np.bincount(text, is_added)[text] > 1)),
            "edit_copies": self.passages.mean(is_long & (np.bincount(text, ~is_added)[text] > 0)),
            "edit_new_names": self._share_of_names(is_new),
        }

    def _share_of_names(self, is_marked: Bools) -> Floats:
        """Give the share of each passage's names that are marked."""
        lines, passages = self.after.lines, self.passages
        marked_in_lines = np.bincount(lines.name_lines, is_marked, len(lines))
        share: Floats = passages.total(marked_in_lines) / np.maximum(passages.total(lines.table["names"]), 1)
        return share
