"""The words of test files, as an index that finds the files which share rare words with some code."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from zlib import crc32

import numpy as np

from faultcast.source.text import NAME, PART_OF_NAME
from faultcast.support.arrays import Floats, Ints, Records, pair_keys, ranges, split_keys

TERM = np.dtype([("hash", "<i4"), ("count", "<i4")])
"""A term is a whole name such as `parseURL`, or one of its parts, which are `parse` and `url`."""
SATURATION, LENGTH_DISCOUNT = 1.2, 0.5
"""These are k1 and b of BM25: Robertson and Zaragoza (2009), "The Probabilistic Relevance Framework"."""

_PART = re.compile(PART_OF_NAME.pattern + rb"|\d+")
_PART_MARK = b" "
"""A part is hashed after this, so that it differs from a whole name of the same spelling."""


def whole_terms(names: Iterable[bytes]) -> Ints:
    """Give the distinct terms that stand for these names as they are spelled."""
    return np.sort(_hashes(set(names)))


def part_terms(parts: Iterable[bytes]) -> Ints:
    """Give the distinct terms that stand for these parts of names."""
    return whole_terms([_PART_MARK + part for part in parts])


def is_compound(name: bytes) -> bool:
    """Tell whether a name has several parts, as no keyword or plain word has."""
    return len(parts_of(name)) > 1


def parts_of_all(names: Iterable[bytes]) -> set[bytes]:
    return set(chain.from_iterable(map(parts_of, names)))


@lru_cache(maxsize=1 << 16)
def parts_of(name: bytes) -> tuple[bytes, ...]:
    """Split a name into its words, in lower case and without the `s` of a plural."""
    return tuple([part.lower().removesuffix(b"s") for part in _PART.findall(name) if len(part) > 1])


class WordIndex:
    """An index lists, for each term, the documents that hold it. Each document is a table of `TERM`."""

    def __init__(self, documents: Sequence[Records]) -> None:
        self.count = len(documents)
        terms = np.frombuffer(b"".join(map(np.ndarray.tobytes, documents)), TERM)
        document = np.repeat(np.arange(self.count), list(map(len, documents)))
        lengths = np.bincount(document, terms["count"], self.count)
        relative_lengths = lengths / max(lengths.sum() / max(self.count, 1), 1)
        half_marks = SATURATION * (1 - LENGTH_DISCOUNT + LENGTH_DISCOUNT * relative_lengths)
        strengths = terms["count"] / (terms["count"] + half_marks[document])  # Each further use of a term adds less.
        self._terms, order = split_keys(np.sort(pair_keys(terms["hash"], np.arange(len(terms)))))
        self._documents, self._strengths = document[order], strengths[order]

    def likeness(self, terms: Ints) -> Floats:
        """Score each document by BM25, in which a term counts for more the fewer documents hold it."""
        starts, stops = self._spans(terms)
        rarity = np.log((self.count + 1) / (stops - starts + 0.5))
        term, entry = ranges(starts, stops)
        return np.bincount(self._documents[entry], rarity[term] * self._strengths[entry], self.count).astype(float)

    def shared(self, terms: Ints, most_documents: int) -> Ints:
        """Count the terms that each document holds, of those that are in no more than `most_documents`."""
        starts, stops = self._spans(terms)
        is_rare = stops - starts <= most_documents
        _, entry = ranges(starts[is_rare], stops[is_rare])
        return np.bincount(self._documents[entry], minlength=self.count)

    def _spans(self, terms: Ints) -> tuple[Ints, Ints]:
        return np.searchsorted(self._terms, terms), np.searchsorted(self._terms, terms, side="right")


def document_of(text: bytes) -> Records:
    """Count the terms of a text."""
    names = Counter(NAME.findall(text))
    counts = names.copy()
    for name, count in names.items():
        for part in parts_of(name):
            counts[_PART_MARK + part] += count
    document = np.zeros(len(counts), TERM)
    document["hash"], document["count"] = _hashes(counts), list(counts.values())
    return document


def _hashes(texts: Iterable[bytes]) -> Ints:
    """A hash has 31 bits, so that `pair_keys` can take it."""
    return np.fromiter(map(crc32, texts), np.int64) >> 1
