"""A rough reading of code in any language. It works on fragments of a diff, which no parser could read."""

import re
from collections.abc import Iterable

from faultcast.source.conventions import ending_of

HASH_COMMENTED = re.compile(r"py[wx]?|rb|sh|bash|p[lm]|r|jl|exs?|nim|tcl|ps1|ya?ml|toml|cmake|mk|am|ac|cfg")

_STRING = rb"""("(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+')"""
_HASH_COMMENTS = re.compile(rb'''#.*|^[ \t]*+r?(?:"""(?s:.*?)"""|\'\'\'(?s:.*?)\'\'\')|''' + _STRING, re.MULTILINE)
_SLASH_COMMENTS = re.compile(rb"//.*|/\*(?s:.*?)(?:\*/|\Z)|^[ \t]*+\*(?:/|$| (?!.*[;{]$).*)|" + _STRING, re.MULTILINE)
_WORD = re.compile(rb"[\w\x80-\xff]+|[^\s,;(){}'\"\\]")
_NAME = re.compile(rb"[A-Za-z_]\w\w+")
_IMPORT = re.compile(rb"\s*(?:#\s*include\b|import\b|from \S+ import\b|(?:using|use|package) [\w.:]+(?:;|\{|\s*$))")


def without_comments(text: bytes, path: str) -> list[bytes]:
    """Split into lines, with comments and docstrings blanked."""
    comments = _HASH_COMMENTS if HASH_COMMENTED.fullmatch(ending_of(path)) else _SLASH_COMMENTS
    return comments.sub(lambda found: found[1] or b"\n" * found[0].count(b"\n"), text).split(b"\n")


def words(line: bytes) -> list[bytes]:
    """The tokens of a line, without the punctuation that formatters add and remove."""
    return _WORD.findall(line)


def all_words(lines: Iterable[bytes]) -> list[bytes]:
    return words(b" ".join(lines))


def names(line: bytes) -> set[bytes]:
    return set(_NAME.findall(line))


def is_import(line: bytes) -> bool:
    return _IMPORT.match(line) is not None
