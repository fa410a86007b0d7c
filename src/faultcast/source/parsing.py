"""From a file's bytes to a syntax tree, and an account of what the tree leaves out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tree_sitter import Node

from faultcast.source.conventions import ending_of
from faultcast.source.grammar import Grammar
from faultcast.source.languages import LANGUAGE_BY_ENDING
from faultcast.source.preprocessor import Preprocessed, preprocess
from faultcast.source.repair import errors_in, repaired

LINES_LISTED = 5
_ONLY_IN_CPP = (
    re.compile(rb"::(?<=\w::)\w"),
    re.compile(rb"\n[ \t]*+(?:template\s*<|(?:namespace|class|using|virtual) |public:|private:)"),
)


@dataclass(frozen=True)
class Parsed:
    root: Node
    source: bytes
    """The text that the tree's positions refer to. Its lines are those of the file."""
    hidden_comments: list[tuple[int, int]]
    skipped: list[str]


def language_of(path: str, source: bytes) -> str | None:
    ending = ending_of(path)
    if ending == "h" and any(sign.search(b"\n" + source) for sign in _ONLY_IN_CPP):
        return "cpp"
    return LANGUAGE_BY_ENDING.get(ending)


def parse(source: bytes, grammar: Grammar) -> Parsed:
    source = _rewritten(source, grammar)
    visible = preprocess(source) if grammar.table.preprocessed else Preprocessed(source)
    root = grammar.parse(visible.source)
    dropped = visible.dropped
    if root.has_error:
        root, broken = repaired(visible.source, root, grammar)
        dropped += [(start, end, "syntax error") for start, end in broken]
    return Parsed(root, source, visible.comments, list(_reports(source, dropped)))


def error_report(trees: list[Node]) -> list[str]:
    """One remark, or none, on the errors that stay in the trees."""
    lines = sorted({error.start_point[0] + 1 for tree in trees for error in errors_in(tree)})
    more = f" and {len(lines) - LINES_LISTED} more" if len(lines) > LINES_LISTED else ""
    place = f"line{'s' * (len(lines) > 1)} {', '.join(map(str, lines[:LINES_LISTED]))}{more}"
    return [f"{place}: syntax not understood; measured as far as it parses"] if lines else []


def _rewritten(source: bytes, grammar: Grammar) -> bytes:
    if not grammar.table.rewrites:
        return source
    # Searching for a line break is far quicker than for `^`, so the first line gets one, after the end of a statement.
    source = b";\n" + source
    for pattern, replacement in grammar.table.rewrites:
        source = re.sub(pattern, replacement, source)
    return source[2:]


def _reports(source: bytes, dropped: list[tuple[int, int, str]]) -> Iterator[str]:
    first, position = 1, 0
    for start, end, why in sorted(dropped):
        first, position = first + source.count(b"\n", position, start), start
        last = first + source.count(b"\n", start, end)
        yield f"line {first}: {why}" if first == last else f"lines {first}-{last}: {why}"
