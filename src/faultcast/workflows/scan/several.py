"""One ranking across several repositories, each scanned by a worker of its own."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from faultcast.features.snapshots.snapshot import Evidence
from faultcast.support.errors import InputError
from faultcast.support.parallel import run_tasks
from faultcast.support.progress import tracked
from faultcast.workflows.scan.basis import HistorySummary
from faultcast.workflows.scan.ranking import Scan
from faultcast.workflows.scan.subject import finished, joined

Task = Callable[[], Scan]
Result = TypeVar("Result")


@dataclass(frozen=True)
class JointSummary(HistorySummary):
    own_cautions: tuple[str, ...] = ()

    @property
    def cautions(self) -> list[str]:
        return list(self.own_cautions)


def scan_several(
    task_for: Callable[[Path], Task], repos: Sequence[str | Path], jobs: int | None, scheduler: str | None
) -> Scan:
    """A repository that fails costs only itself. One that is named twice counts once."""
    if not (folders := list(dict.fromkeys(Path(os.path.realpath(repo)) for repo in repos))):
        raise InputError("name at least one repository")
    tasks = [_or_why_not(partial(task_for, folder)) for folder in folders]
    outcomes = run_tasks(_attempt, tasks, jobs=jobs, scheduler=scheduler)
    named = dict(zip(distinct_names(folders), tracked(outcomes, "Scanning", len(folders)), strict=True))
    scans = {name: outcome for name, outcome in named.items() if isinstance(outcome, Scan)}
    failures = {name: outcome for name, outcome in named.items() if isinstance(outcome, str)}
    if not scans:
        raise InputError("; ".join(dict.fromkeys(failures.values())))
    first = next(iter(scans.values()))
    if len(folders) == 1:
        return first
    subject = joined({name: scan.subject for name, scan in scans.items()})
    bases = {name: scan.basis for name, scan in scans.items()}
    return replace(first, subject=subject, basis=_summed(bases, failures), repositories=bases, failures=failures)


def distinct_names(folders: Sequence[Path]) -> list[str]:
    """Each folder's name, after as many of its parents' as tell it from the others."""
    parts = [folder.parts[1:-1] if folder.name == ".git" else folder.parts[1:] for folder in folders]
    names = []
    for own in parts:
        others = [other for other in parts if other is not own]
        depth = next((n for n in range(1, len(own)) if all(other[-n:] != own[-n:] for other in others)), len(own))
        names.append("+".join(own[-depth:]).removesuffix(".git"))
    return [name if names.count(name) == 1 else f"{name} ({number})" for number, name in enumerate(names, start=1)]


def _attempt(task: Task | str) -> Scan | str:
    return task if isinstance(task, str) else _or_why_not(partial(_portable, task))


def _portable(task: Task) -> Scan:
    scan = task()
    return replace(scan, subject=finished(scan.subject))


def _or_why_not(work: Callable[[], Result]) -> Result | str:
    try:
        return work()
    except (InputError, OSError, MemoryError) as error:
        return str(error) or "out of memory"


def _summed(bases: Mapping[str, HistorySummary], failures: Mapping[str, str]) -> JointSummary:
    each = bases.values()
    cautions = [f"{name}: {caution}" for name, basis in bases.items() for caution in basis.cautions]
    cautions += [f"Not scanned: {name}: {why}" for name, why in failures.items()]
    return JointSummary(
        min((basis.evidence for basis in each), key=list(Evidence).index),
        date=max((basis.date for basis in each if basis.date), default=None),
        commits=sum(basis.commits for basis in each),
        fixes=sum(basis.fixes for basis in each),
        days=max(basis.days for basis in each),
        is_shallow=any(basis.is_shallow for basis in each),
        has_work_tree=any(basis.has_work_tree for basis in each),
        own_cautions=tuple(cautions),
    )
