"""What lines of code do, told from their words. It reads millions at once, in any language, whole or in fragments."""

from enum import IntFlag, auto
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from faultcast.support.arrays import Bools, Ints, Records


class Trait(IntFlag):
    CODE = auto()
    """Neither blank nor a comment."""
    IMPORT = auto()
    BRANCH = auto()
    LOOP = auto()
    EXIT = auto()
    """It returns, or leaves a loop."""
    FAILURE = auto()
    """It raises, asserts or catches."""
    NULL = auto()
    DECLARATION = auto()


TRAITS = np.dtype([
    ("fingerprint", "<u4"),  # Of the line without its whitespace.
    ("traits", "u1"),
    ("indent", "u1"),
    ("length", "u1"),  # Without whitespace. Like the other counts, it stops at 255.
    ("branches", "u1"),
    ("calls", "u1"),
])  # fmt: skip
TELLING_LENGTH = 10
"""Shorter lines, such as `else {`, occur everywhere."""

_KEYWORDS = {
    Trait.IMPORT: "import from include using use package require",
    Trait.BRANCH: "if elif elsif elseif unless guard case when catch except rescue and or",
    Trait.BRANCH | Trait.LOOP: "for foreach while until",
    Trait.EXIT: "return break continue goto yield",
    Trait.FAILURE: "raise throw assert panic try finally defer abort",
    Trait.NULL: "null NULL nil None nullptr",
    Trait.DECLARATION: "def fn func fun function class struct enum typedef public private static type impl extern",
}
_IS_WORD = bytes(chr(byte).isalnum() or byte == ord("_") or byte > 127 for byte in range(256))
_MASKS = np.array([(1 << 8 * length) - 1 for length in range(9)], dtype=np.uint64)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _spelled(word: str) -> int:
    return int.from_bytes(word.encode(), "little")


_SPELLINGS, _MEANINGS = np.array(
    sorted((_spelled(word), int(trait)) for trait, words in _KEYWORDS.items() for word in words.split()), np.uint64
).T


class Words(NamedTuple):
    line: Ints
    start: Ints
    stop: Ints
    head: NDArray[np.uint64]
    """The first eight bytes; 0 for a longer word, which is no keyword."""


class CodeText:
    """Lines end to end, each after a line break."""

    def __init__(self, text: bytes) -> None:
        self.text = text.replace(b"\t", b"    ")
        self._padded = self.text + b"\n" + bytes(8)
        self.data = np.frombuffer(self._padded, np.uint8)[:-8]
        self._eights = np.ndarray(len(self.data), "<u8", self._padded, strides=1)
        self.breaks = np.flatnonzero(self.data == ord("\n"))
        self.count = len(self.breaks) - 1
        self.words = self._words()

    def traits(self, uses_hash_comments: Bools | None) -> Records:
        """A comment is told by how its line starts. None says that the text has no comments."""
        table, squeezed = np.zeros(self.count, TRAITS), self.text.translate(None, b" \r\f\v").split(b"\n")[1:]
        table["fingerprint"] = np.fromiter(map(crc32, squeezed), np.uint32, self.count)
        table["length"] = _capped(np.fromiter(map(len, squeezed), np.int32, self.count))
        stripped = np.fromiter(map(len, map(bytes.lstrip, self.text.split(b"\n")[1:])), np.int32, self.count)
        first = self.breaks[1:] - stripped
        table["indent"] = _capped(first - self.breaks[:-1] - 1) * (stripped > 0)
        is_code = stripped > 0
        if uses_hash_comments is not None:
            is_code &= ~self._starts_comment(first, uses_hash_comments)

        words, traits = self.words, np.zeros(self.count, np.uint8)
        place = np.minimum(np.searchsorted(_SPELLINGS, words.head), len(_SPELLINGS) - 1)
        found = np.flatnonzero(_SPELLINGS[place] == words.head)
        line, meaning = words.line[found], _MEANINGS[place[found]].astype(np.uint8)
        opens_line = words.start[found] - first[line] <= (self.data[first[line]] == ord("#"))
        is_import = opens_line & np.isin(self.data[words.stop[found]], list(b' <"'))
        meaning[(meaning == Trait.IMPORT) & ~is_import] = 0
        np.bitwise_or.at(traits, line, meaning)
        branches = np.bincount(line[meaning & int(Trait.BRANCH) > 0], minlength=self.count)
        branches += self.occurrences(b"&&", b"||", b" ? ")
        table["traits"] = (traits | int(Trait.CODE) | int(Trait.BRANCH) * (branches > 0)) * is_code
        table["branches"], table["calls"] = _capped(branches) * is_code, _capped(self.occurrences(b"(")) * is_code
        return table

    def occurrences(self, *patterns: bytes) -> Ints:
        """How often each line holds one of these, which are at most eight bytes long."""
        places = []
        for pattern in patterns:
            rarest = len(pattern) - len(pattern.lstrip())
            starts = np.flatnonzero(self.data == pattern[rarest]) - rarest
            places.append(starts[self._eights[starts] & _MASKS[len(pattern)] == int.from_bytes(pattern, "little")])
        return np.bincount(np.searchsorted(self.breaks, np.concatenate(places)) - 1, minlength=self.count)

    def word_hashes(self) -> NDArray[np.uint32]:
        _, start, stop, _ = self.words
        mask = _MASKS[np.minimum(stop - start, 8)]
        head, tail = self._eights[start] & mask, self._eights[np.maximum(stop - 8, start)] & mask
        mixed = ((head * _MIXER >> np.uint64(7)) + head * _MIXER + tail + (stop - start).astype(np.uint64)) * _MIXER
        return np.asarray(mixed >> np.uint64(32), dtype=np.uint32)

    def _words(self) -> Words:
        is_word = np.frombuffer(self._padded.translate(_IS_WORD), bool)
        start, stop = (np.flatnonzero(is_word[1:] != is_word[:-1]) + 1).reshape(-1, 2).T
        line = np.repeat(np.arange(self.count), np.diff(np.searchsorted(start, self.breaks)))
        return Words(line, start, stop, self._eights[start] & _MASKS[np.where(stop - start > 8, 0, stop - start)])

    def _starts_comment(self, first: Ints, uses_hash_comments: Bools) -> Bools:
        two = self._eights[first] & _MASKS[2]
        by_slash = np.isin(two, [_spelled(mark) for mark in ("//", "/*", "*/", "* ", "*\n", "*\r")])
        return np.where(uses_hash_comments, self.data[first] == ord("#"), by_slash)


def has(table: Records, trait: Trait) -> Bools:
    """Which lines have any of these traits."""
    found: Bools = table["traits"] & int(trait) > 0
    return found


def is_telling(table: Records) -> Bools:
    """Which lines are distinctive enough to be known again by their text."""
    telling: Bools = has(table, Trait.CODE) & ~has(table, Trait.IMPORT) & (table["length"] >= TELLING_LENGTH)
    return telling


def _capped(counts: Ints) -> NDArray[np.uint8]:
    return np.minimum(counts, 255).astype(np.uint8)
