"""Following files by their content.

A *file* here is one life at one path: each version continues the version that it was made from, on whichever branch
or project. A file that was renamed, split off, copied or imported is a new one, with the old one as an ancestor.
"""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from faultcast.history.kinship import Descent
from faultcast.history.log import Log
from faultcast.support.arrays import Bools, Floats, Ints, Records, last_place, roots_of

UNKNOWN = -1
FOREVER = np.iinfo(np.int32).max


class Ancestry(NamedTuple):
    """One entry for each file that was asked about, and one for each of its ancestors."""

    place: Ints
    """Among the files that were asked about."""
    file: Ints
    until: Ints
    """The ancestor's changes are inherited up to just before this commit."""
    share: Floats
    """How much of the ancestor was taken."""
    is_copy: Bools


class _Link(NamedTuple):
    file: int
    until: int
    share: float
    is_copy: bool


class Identities:
    """A file's number is the row of the log in which it began, so later commits never alter it."""

    def __init__(self, log: Log, kin: Records) -> None:
        files, rows = log.files, np.arange(len(log.files))
        self._files, self._kin, self._keys = files, kin, _version_keys(files["path"], files["blob"])
        is_new = files["old_blob"] == 0
        made_from = _version_keys(files["path"], np.where(is_new, files["blob"], files["old_blob"]))
        parent = _latest_before(made_from, self._keys)  # A file that comes back unchanged goes on where it left off.
        unmet = np.flatnonzero((parent < 0) & ~is_new)  # As after the cut of a shallow clone.
        if len(unmet):
            parent[unmet] = _latest_before(_version_keys(files["path"], 0), _version_keys(files["path"], 0))[unmet]

        renames = kin[kin["descent"] == Descent.RENAME]
        self.status = files["status"].copy()
        """Of each row, with R for the new name of a renamed file, `-` for its old name, and A for a shim left there."""
        has_shim = files["blob"][renames["source"]] != 0
        self.status[renames["source"]] = np.where(has_shim, b"A", b"-")
        self.status[renames["row"]] = b"R"
        self.is_edit = (self.status != b"-") & (files["blob"] != files["old_blob"])
        self.is_edit[renames["row"]] = files["blob"][renames["row"]] != files["old_blob"][renames["source"]]

        is_given_up = files["pair"][kin["source"]] == files["pair"][kin["row"]]
        self._sources = np.where(is_given_up, parent[kin["source"]], kin["source"])
        parent[renames["source"][has_shim]] = -1
        self.of_rows = roots_of(np.where(parent < 0, rows, parent))

    def of_versions(self, paths: Ints, blobs: NDArray[np.uint64], rows: int) -> Ints:
        """The file that each blob at each path belongs to, by the first `rows` of the log; or `UNKNOWN`."""
        known = np.flatnonzero(np.isin(self._files["path"][:rows], paths))
        place = last_place(_version_keys(paths, blobs).view(np.int64), self._keys[known].view(np.int64))
        return np.append(self.of_rows[known], UNKNOWN)[place]

    def ancestry(self, files: Ints, rows: int, alive: Collection[int]) -> Ancestry:
        """By the first `rows` of the log.

        A branch that missed a rename still edits the old name, and that counts, unless the old file is `alive`.
        """
        has_links = np.flatnonzero(np.isin(files, list(self._links)))
        found = {file: self._ancestors(file, rows, alive) for file in set(files[has_links].tolist())}
        links = [(place, *link) for place in has_links.tolist() for link in found[files[place]]]
        own = (np.arange(len(files)), files, np.full(len(files), FOREVER), np.ones(len(files)), files < UNKNOWN)
        return (
            Ancestry(*map(np.concatenate, zip(own, zip(*links, strict=True), strict=True))) if links else Ancestry(*own)
        )

    @cached_property
    def _links(self) -> dict[int, list[tuple[int, int, int, Descent, float]]]:
        """For each file, its sources: the row that took from each, and the first commit that came too late."""
        kin, commit, links = self._kin[self._sources >= 0], self._files["pair"], defaultdict(list)
        sources = self._sources[self._sources >= 0]
        until = np.where(kin["descent"] == Descent.COPY, commit[sources] + 1, commit[kin["row"]])
        columns = (self.of_rows[kin["row"]], kin["row"], self.of_rows[sources], until, kin["descent"], kin["share"])
        for file, *link in zip(*(column.tolist() for column in columns), strict=True):
            links[file].append(tuple(link))
        return dict(links)

    def _ancestors(self, file: int, rows: int, alive: Collection[int]) -> list[_Link]:
        found, waiting = dict[int, _Link](), [_Link(file, FOREVER, 1.0, False)]
        while waiting:
            heir = waiting.pop()
            for row, source, until, descent, share in self._links.get(heir.file, ()):
                goes_on = descent in (Descent.RENAME, Descent.IMPORT) and source not in alive
                is_copy = heir.is_copy or descent == Descent.COPY
                link = _Link(source, heir.until if goes_on else min(until, heir.until), heir.share * share, is_copy)
                known = found.get(source)
                if (
                    row < rows
                    and source != file
                    and (known is None or (link.share, link.until) > (known.share, known.until))
                ):
                    found[source] = link
                    waiting.append(link)
        return list(found.values())


def _version_keys(paths: Ints, blobs: NDArray[np.uint64] | int) -> NDArray[np.uint64]:
    keys: NDArray[np.uint64] = (paths + 1).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    return keys ^ np.asarray(blobs, dtype=np.uint64)


def _latest_before(asked: NDArray[np.uint64], offered: NDArray[np.uint64]) -> Ints:
    """For each row, the latest earlier one that offers the key that it asks for, or -1."""
    count = len(asked)
    mask = np.uint64((1 << (2 * count).bit_length()) - 1)
    # A key gives up its last bits to its place, since plain numbers sort ten times faster than places by key.
    keys = np.column_stack([asked, offered]).ravel() & ~mask | np.arange(2 * count, dtype=np.uint64)
    places = (np.sort(keys) & mask).astype(np.int64)
    is_offer = places & 1 == 1
    latest = places[np.maximum.accumulate(np.where(is_offer, np.arange(2 * count), 0))][~is_offer] >> 1
    asker, found = places[~is_offer] >> 1, np.full(count, -1)
    found[asker] = np.where((offered[latest] == asked[asker]) & (latest < asker), latest, -1)
    return found
