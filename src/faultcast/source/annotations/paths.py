"""Finding the repository's file for each entry of a report that was written on another machine.

A shared ending proves little: the system has a `util.h` too. So each pair of an entry and a file proposes a *move*, the
beginning to take off the report's path and the one to put on, and a move must be borne out by the report as a whole.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple
from urllib.parse import unquote

from faultcast.source.annotations.reports import Entry

Parts = tuple[str, ...]
MOST_NAMESAKES = 50
"""An ending that more files share says nothing, unless it is the whole name."""


class Move(NamedTuple):
    off: Parts
    on: Parts

    @property
    def is_plain(self) -> bool:
        """Whether one of the two paths is the ending of the other."""
        return not self.off or not self.on


AS_WRITTEN = Move((), ())


class Candidate(NamedTuple):
    path: str
    name: Parts
    move: Move

    @property
    def shared(self) -> int:
        return len(self.name) - len(self.move.off)


Pairs = dict[Entry, list[Candidate]]
Strays = Callable[[Entry, str], int]
"""How many of an entry's lines cannot be lines of code in a file."""


class FileIndex:
    """A repository's files, by each ending of their paths."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_ending: dict[Parts, list[str]] = defaultdict(list)
        self._whole: dict[Parts, list[str]] = defaultdict(list)
        for path in paths:
            parts = tuple(path.lower().split("/"))
            self._whole[parts].append(path)
            for start in range(len(parts)):
                self._by_ending[parts[start:]].append(path)

    def candidates(self, entry: Entry) -> list[Candidate]:
        return [candidate for name in entry.names for candidate in self._named(name)]

    def _named(self, text: str) -> Iterator[Candidate]:
        """The files with the longest ending in common, and those whose whole path is an ending."""
        name, ignores_case, is_longest = _parts(text), bool(re.match(r"[A-Za-z]:|.*\\", text)), True
        for start in range(len(name)):
            ending = name[start:]
            files = (self._by_ending if is_longest else self._whole).get(tuple(map(str.lower, ending)), [])
            if start and len(files) > MOST_NAMESAKES:
                files = self._whole.get(tuple(map(str.lower, ending)), [])
            for path in files:
                parts = tuple(path.split("/"))
                if ignores_case or parts[-len(ending) :] == ending:
                    is_longest = False
                    yield Candidate(path, name, Move(name[:start], parts[: -len(ending)]))


def locate(pairs: Pairs, strays: Strays, near: Collection[str]) -> dict[Entry, list[str]]:
    """The file of each entry that has one; several if nothing tells them apart.

    `pairs` holds every entry of one report. `near` names the repository, and its folders that hold the report.
    """

    def merit(entry: Entry, candidate: Candidate) -> tuple[int, ...]:
        off, on = candidate.move
        hints = sum(part in near or part in entry.modules for part in (*off[-1:], *on))
        is_as_written = candidate.move == AS_WRITTEN and len(entry.names) == 1
        return -strays(entry, candidate.path), hints, is_as_written, candidate.shared, not on, -len(off)

    moves = _moves(pairs, merit)
    located = {}
    for entry, candidates in pairs.items():
        if merits := [(merit(entry, each), each.path) for each in candidates if each.move in moves]:
            best = max(merits)[0]
            located[entry] = sorted({path for own, path in merits if own == best})
    return located


def _moves(pairs: Pairs, merit: Callable[[Entry, Candidate], tuple[int, ...]]) -> set[Move]:
    """Again and again, take the move that finds most of the files still missing, with any twins of it."""
    proposed: dict[Move, Pairs] = defaultdict(lambda: defaultdict(list))
    for entry, candidates in pairs.items():
        for candidate in candidates:
            proposed[candidate.move][entry].append(candidate)
    folders = Counter(folder for names in _files(pairs) for folder in {name[:-1] for name in names})
    proposed = {move: own for move, own in proposed.items() if _fills_its_folders(own, folders)}

    def strength(found: Pairs) -> list[int]:
        merits = (max(merit(entry, each) for each in own) for entry, own in found.items())
        return [len(_files(found)), *map(sum, zip(*merits, strict=True))]

    strengths = {move: strength(found) for move, found in proposed.items()}
    taken: set[Move] = set()
    while True:
        ranked = sorted(filter(proposed.get, strengths), key=strengths.__getitem__, reverse=True)
        if not (best := next((move for move in ranked if _is_credible(move, proposed[move], taken)), None)):
            return taken
        done, highest = set(proposed[best]), strengths[best]
        for move in proposed.keys() & {candidate.move for entry in done for candidate in pairs[entry]}:
            if strengths[move] == highest and proposed[move].keys() == done:
                taken.add(move)
            proposed[move] = {entry: own for entry, own in proposed[move].items() if entry not in done}
            strengths[move] = strength(proposed[move])


def _files(entries: Iterable[Entry]) -> set[tuple[Parts, ...]]:
    """A report may have several entries for a file, such as one for each class."""
    return {tuple(map(_parts, entry.names)) for entry in entries}


def _fills_its_folders(found: Pairs, folders: Mapping[Parts, int]) -> bool:
    """Whether the move finds a fair share of the files that lie beside those it finds."""
    names = {own[0].name for own in found.values()}
    is_as_written = any(each.move == AS_WRITTEN for own in found.values() for each in own)
    return is_as_written or 3 * len(names) >= sum(folders[folder] for folder in {name[:-1] for name in names})


def _is_credible(move: Move, found: Pairs, taken: Collection[Move]) -> bool:
    """Once the repository's place is known, a file elsewhere is more likely a namesake, and needs more to count."""
    if move == AS_WRITTEN or (not move.off and all(entry.is_in_package for entry in found)):
        return True
    is_repeated = len(_files(found)) > 1
    shares_a_folder = any(each.shared > 1 for own in found.values() for each in own)
    if not taken:
        return move.is_plain or is_repeated or shares_a_folder
    is_first_plain = move.is_plain and not any(other.is_plain for other in taken)
    return (shares_a_folder and (is_repeated or is_first_plain)) or any(
        _is_another_checkout(move, other) for other in taken
    )


def _is_another_checkout(move: Move, other: Move) -> bool:
    """As in a report that was merged from several machines: the same folder name, or another kind of system."""
    if not move.off or not other.off or move.on != other.on:
        return False
    return move.off[-1] == other.off[-1] or move.off[0].endswith(":") != other.off[0].endswith(":")


@cache
def _parts(name: str) -> Parts:
    """An absolute path starts with an empty part, or with its drive."""
    path = unquote(name.removeprefix("file://")) if name.startswith("file://") else name
    return tuple(posixpath.normpath(path.replace("\\", "/")).split("/"))


def in_go_modules(entries: Sequence[Entry], manifests: Mapping[str, bytes]) -> dict[Entry, str]:
    """Go names a file by its module, and each go.mod says which module its folder is."""
    folders = {
        f"{found[1].decode(errors='replace')}/": path.removesuffix("go.mod")
        for path, content in sorted(manifests.items(), key=lambda item: -len(item[0]))
        if (found := re.search(rb'^\s*module\s+"?([^\s"]+)', content, re.MULTILINE))
    }
    modules = sorted(folders, key=len, reverse=True)
    return {
        entry: folders[module] + name.removeprefix(module)
        for entry in entries
        if (name := entry.names[0]).endswith(".go") and (module := next(filter(name.startswith, modules), None))
    }
