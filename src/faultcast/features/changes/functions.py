"""The functions that a change touches, in the order in which to read them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from faultcast.features.code import Code
from faultcast.features.snapshots.functions import functions_of
from faultcast.features.snapshots.snapshot import Snapshot
from faultcast.git.diffs import FileChange
from faultcast.history.fragments import is_import, without_comments
from faultcast.source.results import FileMetrics, FunctionMetrics
from faultcast.support.text import counted

Place = tuple[str, str]
"""A function's path and name."""


class ChangedFunction(NamedTuple):
    path: str
    name: str | None
    """None for the file's code outside any function."""
    line: int
    """The first line that the change wrote in it or, if it only deleted, the line beside the gap."""
    start_line: int
    end_line: int
    lines_changed: int
    complexity: int | None
    complexity_before: int | None
    """None if it is new."""
    fixes_last_year: int
    is_written: bool
    """False if the change only deleted lines there."""

    @property
    def weight(self) -> float:
        """A rule of thumb: new logic counts most, and more so in code that is intricate or has often needed fixes."""
        complexity = self.complexity or 1
        new_logic = self.lines_changed + 3 * max(complexity - (self.complexity_before or 1), 0)
        return float(new_logic * (1 + complexity / 5) * (1 + self.fixes_last_year))

    @property
    def reasons(self) -> list[str]:
        is_new, now, before = self.name and self.complexity_before is None, self.complexity or 1, self.complexity_before
        reasons = [
            f"new, {counted(self.lines_changed, 'line')}"
            if is_new
            else f"{counted(self.lines_changed, 'line')} changed"
        ]
        if before is not None and now != before:
            reasons.append(f"complexity {'up' if now > before else 'down'} from {before} to {now}")
        elif now >= 5:
            reasons.append(f"complexity {now}")
        if self.fixes_last_year:
            reasons.append(f"{counted(self.fixes_last_year, 'fix', 'fixes')} in the past year")
        return reasons


def changed_functions(
    changes: Sequence[FileChange], before: Code, after: Code, fixes: Mapping[Place, int]
) -> list[ChangedFunction]:
    """`changes` have hunks without context. `fixes` goes by the paths before the change."""
    found = [
        function
        for change in changes
        if change.path in after.files
        for function in _in_file(change, before.files.get(change.old_path), after.files[change.path], fixes)
    ]
    return sorted(found, key=lambda function: (-function.weight, function.path, function.line))


def fixes_by_function(snapshot: Snapshot) -> dict[Place, int]:
    """In the past year. Empty where the history cannot say."""
    paths, functions = list(snapshot.code.files), snapshot.functions
    fixes = snapshot.columns("function").get("fixes_last_year", ()) if len(functions) else ()
    rows = zip(functions.file_row, functions.measured, fixes, strict=False)
    return {(paths[row], function.name): int(count) for row, function, count in rows}


def _in_file(
    change: FileChange, before: FileMetrics | None, after: FileMetrics, fixes: Mapping[Place, int]
) -> Iterator[ChangedFunction]:
    (old, old_owners), (new, new_owners) = _functions(before), _functions(after)
    written: dict[str | None, list[int]] = defaultdict(list)
    gaps: dict[str | None, list[int]] = defaultdict(list)
    for hunk in change.hunks:
        added = _code_lines(hunk.added, hunk.new_start, change.path)
        for line in added:
            written[new_owners.get(line)].append(line)
        for line in () if added else _code_lines(hunk.removed, hunk.old_start, change.path):
            gaps[old_owners.get(line)].append(max(hunk.new_start, 1))
    for name in written.keys() | gaps.keys():
        lines, is_written = written[name] + gaps[name], bool(written[name])
        if name is None:
            span = (lines[0], min(lines), max(lines))
            yield ChangedFunction(change.path, None, *span, len(lines), None, None, 0, is_written)
        elif name in new:
            _, start, end, _, _, metrics = new[name]
            past = (old[name].metrics.cyclomatic if name in old else None, fixes.get((change.old_path, name), 0))
            line = min(max(lines[0], start), end)
            yield ChangedFunction(
                change.path, name, line, start, end, len(lines), metrics.cyclomatic, *past, is_written
            )


def _functions(file: FileMetrics | None) -> tuple[dict[str, FunctionMetrics], dict[int, str]]:
    """A file's functions by name, and the name of the one that holds each line."""
    functions = functions_of([file] if file else [])
    owners = {
        line: functions.measured[row].name
        for row, start, stop in functions.pieces.tolist()
        for line in range(start + 1, stop + 1)
    }
    return {function.name: function for function in functions.measured}, owners


def _code_lines(lines: list[bytes], first: int, path: str) -> list[int]:
    code = without_comments(b"\n".join(lines), path)
    return [number for number, line in enumerate(code, first) if line.strip() and not is_import(line)]
