"""What a scan had to go by, and so how far to trust it."""

from dataclasses import dataclass

import numpy as np

from faultcast.features.events import HORIZON_DAYS, YEAR_DAYS
from faultcast.features.snapshots.snapshot import Evidence, Snapshot
from faultcast.git.repository import SHALLOW_CAUTION, Repository
from faultcast.history.history import History
from faultcast.support.arrays import Bools
from faultcast.support.days import DAY, date_of
from faultcast.support.text import counted

FEW_FIXES = 20


@dataclass(frozen=True)
class HistorySummary:
    evidence: Evidence
    commit: str | None = None
    date: str | None = None
    commits: int = 0
    """Merges apart. For a subfolder, these three count what touched it."""
    fixes: int = 0
    days: int = 0
    """From the oldest known commit to the scanned one."""
    is_shallow: bool = False
    has_work_tree: bool = False

    @property
    def statement(self) -> str:
        uncommitted = " Uncommitted edits are left out." * self.has_work_tree
        if self.evidence is Evidence.SOURCE:
            return f"Based on the source code alone, without history.{uncommitted}"
        history = f"{counted(self.commits, 'commit')} over {_period(self.days)}"
        return f"Based on the source and {history}, with {counted(self.fixes, 'bug fix', 'bug fixes')}.{uncommitted}"

    @property
    def cautions(self) -> list[str]:
        """What makes this scan weaker than one of a whole, mature repository, with the cure if there is one."""
        has_history = self.evidence is not Evidence.SOURCE
        cautions = {
            SHALLOW_CAUTION: self.is_shallow,
            "With no history to read, the ranking rests on size and complexity, and the risks are those of a typical"
            " project.": not has_history,
            "This clone lacks the content of old commits, so functions are judged by their file's history. A clone"
            " without --filter has it all.": self.evidence is Evidence.NAMES,
            "No commit reads as a bug fix, so the ranking rests on change and size, and the risks are probably too"
            " low. Say how fixes are marked with --fix-pattern or --bug-ids.": has_history and not self.fixes,
            "The history is thin, so trust the order more than the percentages.": has_history
            and self.fixes > 0
            and (self.days < HORIZON_DAYS or self.fixes < FEW_FIXES),
        }
        return [text for text, applies in cautions.items() if applies]


def basis_of(snapshot: Snapshot, repository: Repository | None, commit: str | None) -> HistorySummary:
    if repository is None:
        return HistorySummary(Evidence.SOURCE)
    has_work_tree = repository.work_tree is not None
    if (history := snapshot.history) is None:
        return HistorySummary(Evidence.SOURCE, commit, has_work_tree=has_work_tree)
    commits = history.commits
    own = _commits_within(snapshot, history, repository.prefix) if repository.prefix else np.ones(len(commits.id), bool)
    return HistorySummary(
        snapshot.evidence,
        commit,
        date_of(history.now),
        commits=int((own & ~commits.is_merge).sum()),
        fixes=int((own & commits.is_fix & (commits.product_files > 0)).sum()),
        days=int(history.now - commits.time[own].min(initial=history.now)) // DAY,
        is_shallow=history.record.line.commits[0] in repository.shallow_commits,
        has_work_tree=has_work_tree,
    )


def _commits_within(snapshot: Snapshot, history: History, folder: str) -> Bools:
    """Which commits changed the folder, or its files when they lay elsewhere."""
    changes, within = history.changes, np.zeros(len(history.commits.id), dtype=bool)
    is_inside = np.array([path.startswith(folder) for path in history.record.log.paths], dtype=bool)
    within[changes.commit[is_inside[changes.path] | np.isin(changes.file, snapshot.file_numbers)]] = True
    return within


def _period(days: int) -> str:
    if days >= 2 * YEAR_DAYS:
        return f"{days // YEAR_DAYS} years"
    return f"{days // 30} months" if days >= 60 else counted(max(days, 1), "day")
