"""Reading a test repository in one call. Commits whose message starts with "Fix" are the fixes."""

from faultcast.features.snapshot import Snapshot
from faultcast.project import Options, Project
from tests.helpers.repositories import DAY, START


def project_of(path, at=None, **options):
    return Project.open(path, at, Options(**{"fix_pattern": "^Fix"} | options))


def snapshot_of(path, at=None, **options):
    return Snapshot.of(project_of(path, at, **options))


def days_of_work(path, *, fixes_only=False, **options):
    """For each ranked file, the days of the commits that are its past."""
    snapshot = snapshot_of(path, **options)
    events = snapshot.file_events
    days = (snapshot.past.history.commits.time[events.commit] - START) // DAY
    kept = events.is_fix | (not fixes_only)
    return {name: sorted(days[kept & (events.row == row)].tolist()) for row, name in enumerate(snapshot.paths)}


def numbered_lines(count, word="line"):
    return "".join(f"{word}_{number} = {number}\n" for number in range(count))


def functions(word, count=8, start=0):
    """Source that shares next to nothing with that of another word."""
    template = "def {w}_{n}({w}):\n    if {w} > {n}000:\n        return {w} - {n}00\n    return {w} * {n}0\n\n\n"
    return "".join(template.format(w=word, n=n) for n in range(start, start + count))
