"""Where a reviewer should look: at which changed functions, and at which files that were left alone."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from faultcast.features.changes.change_set import Scope
from faultcast.features.changes.companions import CoChange, missing_companions
from faultcast.features.changes.functions import ChangedFunction, Place, changed_functions, fixes_by_function
from faultcast.features.code import Code, Reading, code_in
from faultcast.features.snapshots.snapshot import Snapshot
from faultcast.git.diffs import FileChange, diff_commits
from faultcast.git.objects import list_files
from faultcast.git.repository import Repository
from faultcast.git.staged import staged_diff
from faultcast.history.history import History, history_at
from faultcast.source.conventions import Kind
from faultcast.workflows.review.target import Target

MOST_FILES = 200


class Guide(NamedTuple):
    functions: list[ChangedFunction]
    missing: list[CoChange]


@dataclass(frozen=True)
class ChangedCode:
    """The part of a guide that needs no history, and so can be read while history is."""

    changes: list[FileChange]
    before: Code
    after: Code


def changed_code(
    repository: Repository, target: Target, tree: Mapping[str, str], scope: Scope, reading: Reading
) -> ChangedCode:
    """`tree` is that of the target's base. Of a huge change, the files that gain most lines are measured."""
    changes = _changed_files(repository, target)
    product = [change for change in changes if change.hunks and scope.kind(change.path) is Kind.CODE]
    product = sorted(product, key=lambda change: -sum(hunk.new_count for hunk in change.hunks))[:MOST_FILES]
    before = _measured(repository, ((change.old_path, change.old_blob) for change in product), tree, reading)
    after = _measured(repository, ((change.path, change.blob) for change in product), tree, reading)
    return ChangedCode(changes, before, after)


def reading_guide(
    code: ChangedCode, target: Target, history: History | None, tree: Mapping[str, str], scope: Scope, reading: Reading
) -> Guide:
    """`history` reaches to the target's head, and is consulted as it was before the change."""
    fixes, missing = dict[Place, int](), list[CoChange]()
    if history and (fork := target.fork_on(history.record.line.commits)) >= 0:
        repository, past, known = history.record.repository, history_at(history.record, fork, tree), code.before
        if (commit := history.record.line.commits[fork]) != target.base:  # The branch has merged its base since.
            files = (file for file in list_files(repository, commit) if file.path in code.before.files)
            known = _measured(repository, files, tree, reading)
        fixes = fixes_by_function(Snapshot(repository.name, known, past))
        found = missing_companions(past, {change.old_path for change in code.changes}, tree)
        missing = [each for each in found if scope.kind(each.path) and scope.kind(each.changes_with)]
    return Guide(changed_functions(code.changes, code.before, code.after, fixes), missing)


def _measured(
    repository: Repository, blobs: Iterable[tuple[str, str]], tree: Mapping[str, str], reading: Reading
) -> Code:
    attributes = {path: blob for path, blob in tree.items() if path.endswith(".gitattributes")}
    return code_in(repository, attributes | {path: blob for path, blob in blobs if blob.strip("0")}, reading)


def _changed_files(repository: Repository, target: Target) -> list[FileChange]:
    """With hunks that have no context."""
    if target.head is None:
        return staged_diff(repository, target.base, ["--no-text"]).changes
    pair = f"{target.head} {target.base}" if target.base else target.head
    (diff,) = diff_commits(repository, [pair], hunks=True, ignore_whitespace=True, overrides=["--no-text"])
    return diff.changes
