"""Reading facts about commits in chunks: from the cache where possible, and the rest on several cores."""

import hashlib
import struct
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from faultcast.git.objects import blob_sizes
from faultcast.git.repository import Repository, path_text
from faultcast.support.arrays import Ints
from faultcast.support.cache import Cache
from faultcast.support.parallel import run_tasks
from faultcast.support.progress import tracked

Subject = TypeVar("Subject")

BATCHES = 8


class Chunk(NamedTuple):
    parts: Sequence[bytes]
    """Arrays and lists of names, as bytes."""
    missing: Sequence[str] = ()
    """Blobs that the clone lacked. The chunk is out of date once one of them arrives."""


class Store:
    """The chunks of one kind, about one repository. Each is fetched at most once."""

    def __init__(self, repository: Repository, name: str, variant: str, *, cache: bool, jobs: int | None) -> None:
        clone = [variant, *sorted(repository.shallow_commits), repository.is_partial and repository.common_folder]
        self._salt = hashlib.sha256(ascii(clone).encode()).hexdigest()[:16]
        self._repository, self._cache, self._jobs = repository, Cache(name, enabled=cache), jobs
        self._known: dict[str, Chunk] = {}

    def chunks(
        self,
        subjects: Mapping[str, Subject],
        read: Callable[[list[Subject]], list[Chunk]],
        batched: Callable[[list[Subject]], list[list[Subject]]],
        description: str,
    ) -> list[Chunk]:
        """Give a chunk for each key. The subjects of those that are not stored are `batched`, and each batch `read`.

        A key holds a commit's hash, which stands for its whole ancestry, so no rewritten history meets a stale chunk.
        """
        self._fetch([key for key in subjects if key not in self._known])
        lacking = [key for key in subjects if key not in self._known]
        batches, keys = batched([subjects[key] for key in lacking]), iter(lacking)
        done = run_tasks(read, batches, jobs=self._jobs, prefer="threads", quick=True)
        for chunks in tracked(done, description, len(batches)):  # An interrupted run keeps what it has read.
            fresh = {next(keys): chunk for chunk in chunks}
            self._cache.put({key + self._salt: _packed(chunk) for key, chunk in fresh.items()})
            self._known |= fresh
        return [self._known[key] for key in subjects]

    def holds(self, keys: Iterable[str]) -> bool:
        """Whether all have been given out before."""
        return all(key in self._known for key in keys)

    def _fetch(self, keys: list[str]) -> None:
        stored = self._cache.get(key + self._salt for key in keys) if keys else {}
        chunks = {key.removesuffix(self._salt): _unpacked(value) for key, value in stored.items()}
        arrived = set(blob_sizes(self._repository, (blob for chunk in chunks.values() for blob in chunk.missing)))
        arrived |= {blob[:16] for blob in arrived}
        self._known |= {key: chunk for key, chunk in chunks.items() if arrived.isdisjoint(chunk.missing)}


def in_batches(fewest: int, most: int, subjects: list[Subject]) -> list[list[Subject]]:
    """Enough of them to keep several cores busy to the end."""
    size = min(max(-(-len(subjects) // BATCHES), fewest), most)
    return [subjects[start : start + size] for start in range(0, len(subjects), size)]


class Names(dict[str, int]):
    """Numbers each name in the order in which it is first looked up."""

    def __missing__(self, name: str) -> int:
        self[name] = len(self)
        return len(self) - 1

    def merge(self, packed_names: bytes) -> Ints:
        """Take in a chunk's names, and give the number that each has here."""
        return np.array(list(map(self.__getitem__, _split(packed_names))), dtype=np.int32)

    def find(self, names: Iterable[str]) -> Ints:
        """-1 for a name that is not here."""
        return np.array([self.get(name, -1) for name in names], dtype=np.int64)


def packed_names(names: Iterable[str]) -> bytes:
    return "".join(f"{name}\0" for name in names).encode(errors="surrogateescape")


def _split(names: bytes) -> list[str]:
    return path_text(names).split("\0")[:-1]


def _packed(chunk: Chunk) -> bytes:
    parts = [packed_names(chunk.missing), *chunk.parts]
    return b"".join([struct.pack(f"<B{len(parts)}Q", len(parts), *map(len, parts)), *parts])


def _unpacked(stored: bytes) -> Chunk:
    edges = accumulate(struct.unpack_from(f"<x{stored[0]}Q", stored), initial=1 + 8 * stored[0])
    missing, *parts = [stored[start:stop] for start, stop in pairwise(edges)]
    return Chunk(parts, _split(missing) if missing else ())
