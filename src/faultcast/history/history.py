"""The past as it was known at one landing: who changed what and when, and which changes fixed bugs."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from faultcast.git.commits import mapped_authors
from faultcast.git.objects import read_blobs
from faultcast.history.fixes.detector import CommitClues, diff_scores
from faultcast.history.fixes.footprint import Footprints, footprints
from faultcast.history.record import Record
from faultcast.support.arrays import Bools, Floats, Ints

SWEEPING_FILES = 100
"""A commit that edits more files of product code than this is mechanical, whatever it says."""
COSMETIC_FILES = 5
"""So is one that edits this many and speaks of formatting or licences."""

_BOT = re.compile(r"\[bot\]|\b(?:dependabot|renovate|github-actions|pre-commit-ci)\b|[-_ ]bot <", re.IGNORECASE)
_CODING_AGENT = re.compile(r"copilot|devin|claude|cursor|codex|jules|copybara", re.IGNORECASE)


@dataclass(frozen=True, eq=False)
class Commits:
    """One entry for each commit, merges included, in landing order."""

    id: NDArray[np.bytes_]
    landing: Ints
    time: Ints
    """When it landed."""
    author: Ints
    """One number for each person."""
    is_merge: Bools
    is_work: Bools
    """False for merges, second copies of a commit, bots' commits and mass reformatting."""
    fix_probability: Floats
    """0 for a commit that is no work or has been reverted."""
    claimed_fix: Floats
    """The same probability as it was when the commit landed, which no later revert lowers."""
    is_fix: Bools
    product_files: Ints
    test_files: Ints


@dataclass(frozen=True, eq=False)
class Changes:
    """One entry for each file that each commit added, edited, moved or deleted, in landing order."""

    commit: Ints
    file: Ints
    """Its lifelong number."""
    path: Ints
    """Its name after the commit, as a number in the log's `paths`."""
    status: NDArray[np.bytes_]
    is_work: Bools
    """Whether the commit is work and the content changed."""


@dataclass(frozen=True, eq=False)
class History:
    record: Record
    landing: int
    times: Ints
    """When each landing took place."""
    commits: Commits
    changes: Changes

    @property
    def now(self) -> int:
        return int(self.times[-1])


def history_at(record: Record, landing: int, tree: Mapping[str, str]) -> History:
    """Judge the record up to `landing`, by nothing later. `tree` holds the blob at each of that commit's paths."""
    log = record.log
    commits = log.commits[: np.searchsorted(log.commits["landing"], landing, side="right")]
    changes = log.changes[: np.searchsorted(log.changes["commit"], len(commits))]
    times = record.line.times(landing)
    authors = log.authors[: commits["author"].max() + 1]
    is_new = changes["status"] == b"A"
    shapes = footprints(
        list(log.paths), path=changes["path"], commit=changes["commit"], is_new=is_new, count=len(commits)
    )
    is_work = ~(
        commits["is_merge"]
        | _is_bot(authors)[commits["author"]]
        | _is_second_copy(commits)
        | _is_mechanical(commits, shapes)
        | _is_listed_as_formatting(record, commits, tree)
    )
    unread = np.full((len(commits), diff_scores([]).shape[1]), np.nan)
    clues = CommitClues(commits["message_score"], unread, shapes, np.full(len(commits), -1), is_work)
    probability = record.detector.probabilities(clues) * is_work
    claimed = probability.copy()
    probability[_cancelled(commits, record.detector.is_fix(probability))] = 0
    judged = Commits(
        id=commits["id"],
        landing=commits["landing"],
        time=times[commits["landing"]],
        author=_people(record, authors, tree)[commits["author"]],
        is_merge=commits["is_merge"],
        is_work=is_work,
        fix_probability=probability,
        claimed_fix=claimed,
        is_fix=record.detector.is_fix(probability),
        product_files=shapes.product_files,
        test_files=shapes.test_files,
    )
    files = record.identities.of_changes[: len(changes)]
    worked = is_work[changes["commit"]] & changes["is_edit"]
    return History(
        record, landing, times, judged, Changes(changes["commit"], files, changes["path"], changes["status"], worked)
    )


def _is_bot(authors: list[str]) -> Bools:
    return np.array([bool(_BOT.search(author)) and not _CODING_AGENT.search(author) for author in authors], dtype=bool)


def _is_second_copy(commits: NDArray[np.void]) -> Bools:
    """Whether a commit repeats one that had landed before, as when a branch with cherry-picks is merged."""
    _, firsts, groups = np.unique(commits["origin"].view("<u8"), return_index=True, return_inverse=True)
    original, landings = firsts[groups], commits["landing"]
    is_merged = np.append(landings[1:] == landings[:-1], False)  # A landing's own commit comes last.
    is_copy: Bools = (landings[original] < landings) & (is_merged | is_merged[original])
    return is_copy


def _is_mechanical(commits: NDArray[np.void], shapes: Footprints) -> Bools:
    edited = shapes.product_files - shapes.new_product_files
    is_mechanical: Bools = (edited > SWEEPING_FILES) | (commits["is_cosmetic"] & (edited >= COSMETIC_FILES))
    return is_mechanical


def _is_listed_as_formatting(record: Record, commits: NDArray[np.void], tree: Mapping[str, str]) -> Bools:
    listing = tree.get(".git-blame-ignore-revs")
    texts = [text for _, text in read_blobs(record.repository, [listing] if listing else [])]
    listed = {found for text in texts for found in re.findall(rb"^[0-9a-f]{40,64}", text, re.MULTILINE)}
    return np.array([commit in listed for commit in commits["id"].tolist()] if listed else False, dtype=bool)


def _cancelled(commits: NDArray[np.void], is_fix: Bools) -> list[int]:
    """Commits that fix nothing in the end: those that are undone, and the reverts of fixes or of other reverts."""
    is_revert = commits["reverts"] != b""
    if not is_revert.any():
        return []
    by_start = {start: number for number, start in enumerate(commits["id"].astype("S7").tolist())}
    undone, idle = set[int](), set[int]()
    for revert in np.flatnonzero(is_revert)[::-1].tolist():
        named = commits["reverts"][revert]
        target = by_start.get(named[:7])
        if target is not None and commits["id"][target].startswith(named):
            if revert not in undone:
                undone.add(target)
            if is_fix[target] or is_revert[target]:
                idle.add(revert)
    return sorted(undone | idle)


def _people(record: Record, authors: list[str], tree: Mapping[str, str]) -> Ints:
    """After the .mailmap, authors who share an address or a name are one person."""
    if mailmap := tree.get(".mailmap"):
        authors = mapped_authors(record.repository, authors, mailmap)
    person_by_alias: dict[str, int] = {}
    people = []
    for number, author in enumerate(authors):
        aliases = [alias for alias in author.lower().rstrip(">").replace(" <", "\0<").split("\0") if len(alias) > 1]
        person = next((person_by_alias[alias] for alias in aliases if alias in person_by_alias), number)
        person_by_alias |= dict.fromkeys(aliases, person)
        people.append(person)
    return np.array(people, dtype=np.int32)
