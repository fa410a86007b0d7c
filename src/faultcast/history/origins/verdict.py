"""Naming the origins of many fixes: by what their messages say, or else by blame, whose results are cached."""

import hashlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

from faultcast.git.blame import blaming
from faultcast.git.commits import Commit
from faultcast.git.objects import list_files, read_blobs
from faultcast.git.repository import Repository
from faultcast.history.fixes.references import references
from faultcast.history.origins.ranking import Candidate, find_clues, rank_candidates, shipped_weights
from faultcast.support.cache import Cache
from faultcast.support.parallel import run_tasks
from faultcast.support.progress import tracked

VERSION = 4
IGNORE_FILE = ".git-blame-ignore-revs"
FEWEST_TASKS, MOST_FIXES_PER_TASK = 8, 8  # The fixes of one task share some runs of git.
LEAST_FOR_FIRST, LEAST_FOR_OTHERS = 0.2, 0.3


@dataclass(frozen=True)
class Verdict:
    method: Literal["trailer", "revert", "blame"]
    candidates: Sequence[Candidate]
    """Likeliest first."""
    is_complete: bool = True
    """False if the clone lacks some of the history or the content that blame needed."""

    @property
    def introduced_by(self) -> list[str]:
        return [
            candidate.commit
            for place, candidate in enumerate(self.candidates)
            if candidate.probability >= (LEAST_FOR_OTHERS if place else LEAST_FOR_FIRST)
        ]


def declared_verdict(repository: Repository, fix: Commit) -> Verdict | None:
    """What the message says, if this clone holds a commit that it names."""
    named = references(fix.message)
    if found := _known(repository, named.fixes, fix):
        return Verdict("trailer", [Candidate(commit, 1.0, "named by the Fixes: trailer") for commit in found])
    if found := _known(repository, named.reverts, fix):
        return Verdict("revert", [Candidate(commit, 1.0, "reverted by the fix") for commit in found])
    return None


def blamed_verdicts(
    repository: Repository, fixes: Sequence[Commit], *, jobs: int | None = None, cache: bool = True
) -> dict[str, Verdict]:
    """By the hash of each fix."""
    if not fixes:
        return {}
    ignored = _ignored_commits(repository, repository.find_commit("HEAD") or fixes[0].id)
    settings = (ignored, shipped_weights(), sorted(repository.shallow_commits))
    salt = hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]
    store = Cache(f"origins-{VERSION}", enabled=cache)
    verdicts = {
        key.partition("-")[0]: Verdict("blame", [Candidate(*fields) for fields in json.loads(stored)])
        for key, stored in store.get(f"{fix.id}-{salt}" for fix in fixes).items()
    }
    waiting = [fix for fix in fixes if fix.id not in verdicts]
    size = min(len(waiting) // FEWEST_TASKS + 1, MOST_FIXES_PER_TASK)
    tasks = [waiting[start : start + size] for start in range(0, len(waiting), size)]
    with blaming(repository, [fix.id for fix in waiting], ignored) as blamer:
        done = run_tasks(partial(find_clues, blamer), tasks, jobs=jobs if tasks[1:] else 1, prefer="threads")
        for task, found in zip(tasks, tracked(done, "Blaming", len(tasks)), strict=True):
            fresh = {
                fix.id: Verdict("blame", rank_candidates(clues), whole)
                for fix, (clues, whole) in zip(task, found, strict=True)
            }
            store.put({f"{fix}-{salt}": json.dumps(v.candidates).encode() for fix, v in fresh.items() if v.is_complete})
            verdicts |= fresh
    return verdicts


def _known(repository: Repository, names: Sequence[str], fix: Commit) -> list[str]:
    return [commit for commit in dict.fromkeys(map(repository.find_commit, names)) if commit and commit != fix.id]


def _ignored_commits(repository: Repository, commit: str) -> list[str]:
    listings = [blob for path, blob in list_files(repository, commit) if path == IGNORE_FILE]
    full_hash = re.compile(rf"^\W*([0-9a-f]{{{len(commit)}}})\b", re.MULTILINE)
    texts = (re.sub("#.*", "", text.decode(errors="replace").lower()) for _, text in read_blobs(repository, listings))
    return sorted({found for text in texts for found in full_hash.findall(text)})
