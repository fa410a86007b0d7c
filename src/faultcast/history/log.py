"""Reading every commit, in the order in which it landed, with the names of the files that it changed."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from faultcast.git.commits import Commit, read_commits
from faultcast.git.diffs import Diff, diff_commits, list_changes_by_name
from faultcast.git.repository import Repository
from faultcast.history.chunks import Chunk, Names, aligned_stretches, cached_chunks, packed_names
from faultcast.history.fixes.detector import FixDetector
from faultcast.history.fixes.references import references
from faultcast.history.main_line import MainLine
from faultcast.source.conventions import CODE_ENDINGS, is_source
from faultcast.support.cache import Cache

VERSION = 1
STRETCHES = (512, 32, 1)
SOURCE_PATHSPECS = tuple(f":(icase)*.{ending}" for ending in sorted(CODE_ENDINGS))

COMMIT = np.dtype([
    ("id", "S64"),
    ("landing", "<i4"),
    ("author", "<i4"),
    ("message_score", "<f8", 3),
    ("origin", "S8"),  # A digest of author, date and subject, which a cherry-pick or a rebase keeps.
    ("reverts", "S16"),  # The start of a hash.
    ("is_merge", "?"),
    ("is_cosmetic", "?"),
])  # fmt: skip
CHANGE = np.dtype([("commit", "<i4"), ("path", "<i4"), ("old_path", "<i4"), ("status", "S1"), ("is_edit", "?")])

_COSMETIC = re.compile(
    r"re-?format|re-?indent|\bformatt(?:ing|er)\b|\bformat (?:all|code|the|with)|clang-format|rustfmt|gofmt|\bfmt\b"
    r"|prettier|\b(?:run|apply|use) (?:black|isort|ruff|spotless)"
    r"|white ?space|line endings|copyright|licen[cs]e|^style\b"
)


@dataclass(frozen=True, eq=False)
class Log:
    """Recorded facts, before any judgement. Both tables are in landing order."""

    commits: NDArray[np.void]
    changes: NDArray[np.void]
    paths: Names
    authors: list[str]


def read_log(repository: Repository, line: MainLine, detector: FixDetector, *, cache: bool = True) -> Log:
    stretches = aligned_stretches(0, len(line), STRETCHES)
    read = partial(_read_chunks, repository, line, detector)
    store = Cache(f"log-{VERSION}", enabled=cache)
    return _joined(cached_chunks(repository, line, stretches, read, store, detector.fingerprint))


def _read_chunks(repository: Repository, line: MainLine, detector: FixDetector, run: list[range]) -> Iterator[Chunk]:
    first, last = run[0][0], run[-1][-1]
    revisions = [line.commits[last], *([f"^{line.commits[first - 1]}"] if first else [])]
    waiting = {commit.id: commit for commit in read_commits(repository, revisions)}
    landings = {landing: _take_landed(line.commits[landing], waiting) for landing in range(first, last + 1)}
    ordinary = [commit.id for commits in landings.values() for commit in commits if len(commit.parents) < 2]
    diffs = _changed_files(repository, [commit for commit in ordinary if commit not in repository.shallow_commits])
    for stretch in run:
        yield _chunk([(landing, commit) for landing in stretch for commit in landings[landing]], diffs, detector)


def _take_landed(tip: str, waiting: dict[str, Commit]) -> list[Commit]:
    """Remove `tip` and its ancestors from `waiting`, and list them with parents before children."""
    landed, stack = [], [waiting.pop(tip)]
    while stack:
        parent = next((parent for parent in stack[-1].parents if parent in waiting), None)
        if parent:
            stack.append(waiting.pop(parent))
        else:
            landed.append(stack.pop())
    return landed


def _changed_files(repository: Repository, commits: Sequence[str]) -> dict[str, Diff]:
    """Content is compared only where source files both went and came, which may be a rename with edits."""
    diffs = {diff.commit: diff for diff in list_changes_by_name(repository, commits)}
    doubtful = [
        commit
        for commit, diff in diffs.items()
        if {change.status for change in diff.changes if change.status != "M" and is_source(change.path)} >= {"A", "D"}
    ]
    for closer in diff_commits(repository, doubtful, pathspecs=SOURCE_PATHSPECS):
        renames = [change for change in closer.changes if change.status == "R"]
        renamed = {path for change in renames for path in (change.old_path, change.path)}
        others = [change for change in diffs[closer.commit].changes if change.path not in renamed]
        diffs[closer.commit] = closer._replace(changes=others + renames)
    return diffs


def _chunk(landed: Sequence[tuple[int, Commit]], diffs: Mapping[str, Diff], detector: FixDetector) -> Chunk:
    paths, authors = Names(), Names()
    scores = detector.message_scores([commit.message for _, commit in landed]).tolist()
    commits = [
        (commit.id, landing, authors[commit.author], score, *_what_it_says(commit))
        for (landing, commit), score in zip(landed, scores, strict=True)
    ]
    own = {number: diffs[commit.id] for number, (_, commit) in enumerate(landed) if commit.id in diffs}
    changes = [
        (number, paths[change.path], paths[change.old_path], change.status, change.blob != change.old_blob)
        for number, diff in own.items()
        for change in diff.changes
    ]
    tables = [np.array(commits, COMMIT).tobytes(), np.array(changes, CHANGE).tobytes()]
    missing = [blob for diff in own.values() for blob in diff.missing]
    return Chunk([*tables, packed_names(paths), packed_names(authors)], missing)


def _what_it_says(commit: Commit) -> tuple[bytes, str, bool, bool]:
    subject = commit.message.partition("\n")[0]
    origin = hashlib.blake2b(f"{commit.author}{commit.author_time}{subject}".encode(), digest_size=8).digest()
    reverts = next(iter(references(commit.message).reverts), "")
    return origin, reverts, len(commit.parents) > 1, bool(_COSMETIC.search(subject.lower()))


def _joined(chunks: Sequence[Chunk]) -> Log:
    paths, authors = Names(), Names()
    all_commits, all_changes = bytearray(), bytearray()
    for commit_bytes, change_bytes, path_names, author_names in (chunk.parts for chunk in chunks):
        commits, changes = (
            np.frombuffer(bytearray(commit_bytes), COMMIT),
            np.frombuffer(bytearray(change_bytes), CHANGE),
        )
        numbers = paths.merge(path_names)
        changes["path"], changes["old_path"] = numbers[changes["path"]], numbers[changes["old_path"]]
        changes["commit"] += len(all_commits) // COMMIT.itemsize
        commits["author"] = authors.merge(author_names)[commits["author"]]
        all_commits += commits.tobytes()
        all_changes += changes.tobytes()
    commits, changes = _once_each(np.frombuffer(all_commits, COMMIT), np.frombuffer(all_changes, CHANGE))
    return Log(commits, changes, paths, list(authors))


def _once_each(commits: NDArray[np.void], changes: NDArray[np.void]) -> tuple[NDArray[np.void], NDArray[np.void]]:
    """Misled by wrong clocks, git can list commits again that an earlier chunk holds."""
    if len(set(commits["id"].tolist())) == len(commits):
        return commits, changes
    is_first = np.zeros(len(commits), dtype=bool)
    is_first[np.unique(commits["id"], return_index=True)[1]] = True
    changes = changes[is_first[changes["commit"]]]
    changes["commit"] = (np.cumsum(is_first) - 1)[changes["commit"]]
    return commits[is_first], changes
