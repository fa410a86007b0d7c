"""What each line holds."""

import re
from collections.abc import Iterable
from operator import add, ne, or_

BLANK, CODE, COMMENT, MIXED = range(4)


def line_kinds(source: bytes, comments: Iterable[tuple[int, int]]) -> bytes:
    """One of the four kinds for each line, given the byte range of each comment."""
    pieces = []
    position = 0
    for start, end in sorted(comments):
        pieces += [source[position:start], b"\n" * source.count(b"\n", max(start, position), end)]
        position = max(end, position)
    pieces.append(source[position:])
    lines = list(map(bytes.strip, source.split(b"\n")))
    if source.endswith(b"\n") or not source:
        lines.pop()
    code = list(map(bytes.strip, b"".join(pieces).split(b"\n")))
    has_comment = bytes(map(ne, lines, code)).replace(b"\1", bytes([COMMENT]))
    return bytes(map(add, map(bool, code), has_comment))


def with_markup(kinds: bytes, markup: bytes) -> bytes:
    """Add the lines of the page that a script was taken from."""
    if not markup:
        return kinds
    comments = [comment.span() for comment in re.finditer(rb"<!--(?s:.*?)(?:-->|\Z)", markup)]
    return bytes(map(or_, kinds.ljust(markup.count(b"\n") + 1, b"\0"), line_kinds(markup, comments)))


def line_counts(kinds: bytes | bytearray) -> tuple[int, int, int, int]:
    """Lines of code, of comment, blank lines, and lines of both."""
    return kinds.count(CODE), kinds.count(COMMENT), kinds.count(BLANK), kinds.count(MIXED)
