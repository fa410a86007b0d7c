"""Where a reviewer should look within a change: at which passages first, and in which functions those lie."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from faultcast.features.changes.former_lines import former_events
from faultcast.features.changes.passages import ChangedCode
from faultcast.features.changes.reviewed import ReviewedChange
from faultcast.features.lines import decoded_lines
from faultcast.features.reasons.passages import with_deletions_first
from faultcast.features.reasons.themes import Facts, Row
from faultcast.features.snapshot import Snapshot
from faultcast.findings.past_fixes import PastFix, listed_fixes, without_subjects
from faultcast.git.diffs import FileChange
from faultcast.history.past import Columns, Events
from faultcast.prediction.forecast import Reasons, shipped_model
from faultcast.prediction.logic_first import reading_priority
from faultcast.project import Code
from faultcast.support.arrays import Ints
from faultcast.support.days import YEAR_DAYS
from faultcast.support.text import counted

if TYPE_CHECKING:
    from faultcast.reader.reading import Reading

MOST_REMOVED_LINES = 12
NOTABLE_COMPLEXITY = 5


class ChangedPassage(NamedTuple):
    path: str
    start_line: int
    end_line: int
    """Lines are those of the file as the change leaves it. A deletion stands at the line above its gap."""
    name: str | None
    """The name of its function."""
    lines: int
    """How many of its lines the change wrote, or deleted below."""
    expected_fixes: float
    reasons: list[str]
    is_written: bool
    """This is false if the change only deleted lines there."""
    past_fixes: Sequence[PastFix] = ()
    """The fixes to the lines that it keeps, rewrites or deletes, newest first."""
    reader_score: float | None = None
    concern: str | None = None
    """These two are a language model's opinion, if one read the passage."""


class ChangedFunction(NamedTuple):
    path: str
    name: str | None
    """None stands for the file's code outside any function."""
    line: int
    """Where its first passage to read starts."""
    start_line: int
    end_line: int
    lines_changed: int
    complexity: int | None
    complexity_before: int | None
    """This is None if the function is new."""
    fixes_last_year: int
    is_written: bool
    """This is false if the change only deleted lines there."""

    @property
    def reasons(self) -> list[str]:
        now, before, lines = self.complexity or 1, self.complexity_before, counted(self.lines_changed, "line")
        reasons = [f"new, {lines}" if self.name and before is None else f"{lines} changed"]
        if before is not None and now != before:
            reasons.append(f"complexity {'up' if now > before else 'down'} from {before} to {now}")
        elif now >= NOTABLE_COMPLEXITY:
            reasons.append(f"complexity {now}")
        if self.fixes_last_year:
            reasons.append(f"{counted(self.fixes_last_year, 'fix', 'fixes')} in the past year")
        return reasons


class DiffLine(NamedTuple):
    number: int
    """A removed line has the number that it had before the change."""
    text: str
    sign: str
    """This is `+`, `-` or nothing."""


class _FormerFunction(NamedTuple):
    complexity: int | None = None
    fixes_last_year: int = 0


@dataclass(frozen=True, eq=False)
class Guide:
    passages: list[ChangedPassage]
    """They are in the order in which to read them."""
    functions: list[ChangedFunction]
    code: Code
    """The changed files, as the change leaves them."""
    changes: Mapping[str, FileChange]
    """The diff of each path."""

    def excerpts(self, passages: Sequence[ChangedPassage]) -> list[list[DiffLine]]:
        """Give each passage's lines, with those that the change removed there."""
        paths = list({passage.path for passage in passages})
        texts = dict(zip(paths, map(decoded_lines, self.code.read(paths)), strict=True))
        return [list(_excerpt(passage, texts[passage.path], self.changes[passage.path])) for passage in passages]

    def with_opinions(self, reading: "Reading") -> "Guide":
        """Add what a reader made of the passages, and let it lead their order."""
        passages = list(self.passages)
        for place, opinion in reading.opinions.items():
            passages[place] = passages[place]._replace(reader_score=opinion.score, concern=opinion.concern)
        passages = [passages[place] for place in reading.ordered(range(len(passages)))]
        functions = {(function.path, function.name): function for function in self.functions}
        ordered = []
        for passage in passages:
            if function := functions.pop((passage.path, passage.name), None):
                ordered.append(function._replace(line=passage.start_line))
        return replace(self, passages=passages, functions=ordered)

    def without_source(self) -> "Guide":
        passages = [passage._replace(past_fixes=without_subjects(passage.past_fixes)) for passage in self.passages]
        return replace(self, passages=passages)


def reading_guide(change: ReviewedChange, expected_fixes: float) -> Guide:
    """Share the fixes that are expected of a whole change among its passages."""
    code, before = change.code, change.before
    events = former_events(code, before)
    past_fixes = listed_fixes(before.project if before else change.project, events, change.tree_after)
    model, table, facts = shipped_model("changed-passage"), code.table(), Facts(code.columns | _fix_counts(events))
    assert table.effort is not None
    metrics = model.metrics_of(table)
    priority = reading_priority(table, model.risk(metrics))
    odds = priority * table.effort
    shares = odds / odds.sum()
    order = np.argsort(-priority, kind="stable")
    reasons = Reasons(model, metrics, facts, "changed-passage")(order)
    place = {key: values.tolist() for key, values in table.identifiers.items()}
    is_written = code.passages.total(code.edits["is_added"]) > 0
    passages = [
        ChangedPassage(
            path=place["path"][row],
            start_line=place["start_line"][row],
            end_line=place["end_line"][row],
            name=place["name"][row],
            lines=int(code.passages.sizes[row]),
            expected_fixes=float(shares[row]) * expected_fixes,
            reasons=with_deletions_first(Row(facts, row), why),
            is_written=bool(is_written[row]),
            past_fixes=past_fixes[row],
        )
        for row, why in zip(order.tolist(), reasons, strict=True)
    ]
    changes = {file.change.path: file.change for file in code.diff.files}
    functions = list(_changed_functions(code, order, passages, _former_functions(before), changes))
    return Guide(passages, functions, code.after.code, changes)


def _fix_counts(events: Events) -> Columns:
    """The model's counts leave out deleted lines. A reason must count the fixes that are listed beside it."""
    return {"fixes_ever": events.total(events.is_fix), "fixes_last_year": events.within(events.is_fix, YEAR_DAYS)}


def _former_functions(before: Snapshot | None) -> dict[tuple[str, str], _FormerFunction]:
    """Describe each function as it was before the change, by its path and name."""
    if before is None or not len(before.functions):
        return {}
    functions = before.functions
    fixes = before.history_of_functions.get("fixes_last_year", np.zeros(len(functions))).tolist()
    return {
        (before.paths[file], function.name): _FormerFunction(function.metrics.cyclomatic, int(count))
        for file, function, count in zip(functions.file_row.tolist(), functions.measured, fixes, strict=True)
    }


def _changed_functions(
    code: ChangedCode,
    order: Ints,
    passages: Sequence[ChangedPassage],
    former: Mapping[tuple[str, str], _FormerFunction],
    changes: Mapping[str, FileChange],
) -> Iterator[ChangedFunction]:
    """Yield the functions in which code changed, rather than comments or imports alone."""
    places: dict[tuple[str, int], list[int]] = {}
    for place, (passage, function) in enumerate(zip(passages, code.passages.function[order].tolist(), strict=True)):
        places.setdefault((passage.path, function), []).append(place)
    code_changed = code.code_changed[order].astype(int)
    for (path, function), its_places in places.items():
        its_passages, lines_changed = [passages[place] for place in its_places], int(code_changed[its_places].sum())
        if not lines_changed:
            continue
        measured = code.after.functions.measured[function] if function >= 0 else None
        was = former.get((changes[path].old_path, measured.name), _FormerFunction()) if measured else _FormerFunction()
        yield ChangedFunction(
            path=path,
            name=measured.name if measured else None,
            line=its_passages[0].start_line,
            start_line=measured.start_line if measured else min(passage.start_line for passage in its_passages),
            end_line=measured.end_line if measured else max(passage.end_line for passage in its_passages),
            lines_changed=lines_changed,
            complexity=measured.metrics.cyclomatic if measured else None,
            complexity_before=was.complexity,
            fixes_last_year=was.fixes_last_year,
            is_written=any(passage.is_written for passage in its_passages),
        )


def _excerpt(passage: ChangedPassage, text: Sequence[str], change: FileChange) -> Iterator[DiffLine]:
    """Removed lines stand above those that replace them. Lines that were only deleted may follow the passage."""
    rows = range(passage.start_line - 1, passage.end_line)
    near = [hunk for hunk in change.hunks if hunk.new_rows.start <= rows.stop + 1 and hunk.new_rows.stop >= rows.start]
    hunk_above = {hunk.new_rows.start: hunk for hunk in near}
    for row in range(rows.start, rows.stop + 2):
        hunk = hunk_above.get(row)
        if hunk and (row in rows if hunk.new_count else row > rows.start):
            for number, line in enumerate(hunk.removed[:MOST_REMOVED_LINES], hunk.old_start):
                yield DiffLine(number, line.decode(errors="replace"), "-")
            if hunk.old_count > MOST_REMOVED_LINES:
                rest = counted(hunk.old_count - MOST_REMOVED_LINES, "more line")
                yield DiffLine(hunk.old_start + MOST_REMOVED_LINES, f"... and {rest}", "-")
        if row in rows:
            yield DiffLine(row + 1, text[row], "+" if any(row in hunk.new_rows for hunk in near) else "")
