"""Which lines of a repository's files the tests run, from any number of reports."""

import base64
import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from faultcast.source.annotations.paths import FileIndex, in_go_modules, locate
from faultcast.source.annotations.reports import Entry, read_report
from faultcast.support.decoding import as_utf8
from faultcast.support.errors import InputError
from faultcast.support.text import counted

COMMENTS = (b"//", b"/*", b"# ")
FEWEST_STRAYS, STRAY_SHARE = 3, 0.1
"""A file has changed if so many of the edges of its measured runs hold no code. Tools get a few wrong by themselves."""
STALE_SHARES = {1: 0.1, 5: 0.02}
"""A report is of another revision if so many files have changed, and are this share of all. Else they are unknown."""

Read = Callable[[Collection[str]], Mapping[str, bytes]]
"""Gives the content of those of some paths that can be read."""


@dataclass(frozen=True)
class Coverage:
    files: Mapping[str, Mapping[int, bool]]
    """For each file that a report knows, whether each measured line of code was run."""
    cautions: Sequence[str] = ()


def read_coverage(
    reports: Iterable[Path], paths: Collection[str], wanted: Collection[str], read: Read, root: Path | None = None
) -> Coverage:
    """The coverage of the `wanted` files. `paths` are all of the repository's, so that no test passes for one of them.

    A line counts as run if any report says so. `root` is where the repository lies on this machine.
    """
    sources, index, wanted = _Sources(read), FileIndex(paths), set(wanted)
    files: dict[str, dict[int, bool]] = {}
    cautions: list[str] = []
    for report in dict.fromkeys(reports):
        entries = read_report(report)
        located = _in_go(entries, paths, read) or _by_endings(entries, index, sources, _folders_of(report, root))
        unsure = {entry: found for entry, found in located.items() if len(found) > 1}
        if len(unsure) == len(located):
            raise InputError(f"{report} matches no file here: {_unsure(unsure) if unsure else _foreign(entries)}")
        own = {entry: path for entry, (path, *others) in located.items() if not others and path in wanted}
        sources.load(own.values())
        changed = {path: why for entry, path in own.items() if (why := sources.why_changed(entry, path))}
        if any(len(changed) >= max(count, share * len(set(own.values()))) for count, share in STALE_SHARES.items()):
            raise InputError(
                f"{report} is of another revision: {_changed(changed)} Run the tests on this one, with no edit left"
                " uncommitted."
            )
        if changed:
            cautions.append(f"{report} is left out for what has changed since: {_changed(changed)}")
        if unsure := {entry: found for entry, found in unsure.items() if wanted.intersection(found)}:
            cautions.append(f"{report} is left out for {counted(len(unsure), 'file')}: {_unsure(unsure)}")
        for entry, path in own.items():
            if path not in changed and path in sources.lines:
                _merge(files.setdefault(path, {}), entry, sources.lines[path])
    return Coverage(files, cautions)


class _Sources:
    """Holds entries against the files that they are said to be about."""

    def __init__(self, read: Read) -> None:
        self._read = read
        self.lines: dict[str, list[bytes]] = {}
        self.strays = cache(self._strays)

    def load(self, paths: Iterable[str]) -> None:
        for path, content in self._read(set(paths) - self.lines.keys()).items():
            self.lines[path] = as_utf8(content).replace(b"\r\n", b"\n").removesuffix(b"\n").split(b"\n")

    def why_changed(self, entry: Entry, path: str) -> str | None:
        if not (lines := self.lines.get(path)) or not entry.runs:
            return None
        if (last := max(run.last for run in entry.runs)) > len(lines):
            return f"it has {counted(len(lines), 'line')}, but the report measures line {last:,}"
        for number, checksum in entry.checksums.items():
            if number and lines[number - 1].isascii() and not _is_checksum_of(lines[number - 1], checksum):
                return f"line {number:,} does not have the report's checksum"
        edges = _edges(entry)
        strays = sorted(number for number in edges if not _is_code(lines[number - 1]))
        if len(strays) >= max(FEWEST_STRAYS, STRAY_SHARE * len(edges)):
            return f"the report measures blank lines or comments, such as line {strays[0]:,}"
        return None

    def _strays(self, entry: Entry, path: str) -> int:
        lines = self.lines.get(path)
        return sum(number > len(lines) or not _is_code(lines[number - 1]) for number in _edges(entry)) if lines else 0


def _in_go(entries: Sequence[Entry], paths: Collection[str], read: Read) -> dict[Entry, list[str]]:
    if not any(entry.names[0].endswith(".go") for entry in entries):
        return {}
    named = in_go_modules(entries, read([path for path in paths if path.rpartition("/")[2] == "go.mod"]))
    return {entry: [path] for entry, path in named.items() if path in paths}


def _by_endings(
    entries: Sequence[Entry], index: FileIndex, sources: _Sources, near: Collection[str]
) -> dict[Entry, list[str]]:
    pairs = {entry: index.candidates(entry) for entry in entries}
    contested = [paths for found in pairs.values() if len(paths := {each.path for each in found}) > 1]
    sources.load(path for paths in contested for path in paths)
    return locate(pairs, sources.strays, near)


def _folders_of(report: Path, root: Path | None) -> Sequence[str]:
    if root is None:
        return ()
    folder = report.resolve().parent
    return folder.relative_to(root.parent).parts if folder.is_relative_to(root) else [root.name]


def _edges(entry: Entry) -> set[int]:
    """Where measured lines begin and end. Some tools measure the blank lines in between, and some the whole file."""
    firsts, lasts = {run.first for run in entry.runs}, {run.last for run in entry.runs}
    edges = {line for line in firsts if line - 1 not in lasts} | {line for line in lasts if line + 1 not in firsts}
    return edges - {0, 1}


def _is_code(line: bytes) -> bool:
    return bool(text := line.strip()) and not text.startswith(COMMENTS)


def _is_checksum_of(line: bytes, checksum: str) -> bool:
    """LCOV leaves the algorithm open, so what does not look like an MD5 passes."""
    digests = [hashlib.md5(line + end, usedforsecurity=False).digest() for end in (b"", b"\r")]
    spellings = [text for each in digests for text in (each.hex(), base64.b64encode(each).decode().rstrip("="))]
    return (given := checksum.rstrip("=")) in spellings or len(given) not in map(len, spellings)


def _merge(known: dict[int, bool], entry: Entry, lines: Sequence[bytes]) -> None:
    for first, last, was_run in set(entry.runs):
        for number in range(max(first, 1), last + 1):
            if _is_code(lines[number - 1]):
                known[number] = was_run or known.get(number, False)


def _foreign(entries: Sequence[Entry]) -> str:
    return f"it names {entries[0].names[0]}{', among others' * (len(entries) > 1)}. Is it of another project?"


def _unsure(unsure: Mapping[Entry, Sequence[str]]) -> str:
    entry, (first, second, *_) = next(iter(unsure.items()))
    return f"its {entry.names[-1]} could be {first} or {second}. Have the tool write paths from the repository's root."


def _changed(changed: Mapping[str, str]) -> str:
    (path, why), others = next(iter(changed.items())), len(changed) - 1
    return f"in {path}, {why}" + (f"; and so on in {counted(others, 'other file')}." if others else ".")
