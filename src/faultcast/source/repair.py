"""Keeping a syntax error inside the function that holds it.

One missing brace can make the parser misread the rest of a file. So the blocks that indentation shows are parsed one
by one, each within the headings of its classes, and the file is parsed again without those that fail.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice
from operator import itemgetter
from typing import NamedTuple

from tree_sitter import Node

from faultcast.source.grammar import Grammar
from faultcast.source.languages.table import Role
from faultcast.source.layout import Block, blocks_of, body_of, lines_of
from faultcast.source.masking import Span, blanked, masked

MAX_SCOPES = 8
MAX_RETRIALS = 12
MAX_HEADING_BYTES = 2000


def errors_in(root: Node) -> list[Node]:
    """The outermost nodes that the parser could not place or had to invent."""
    errors, nodes = [], [root]
    for node in nodes:
        if node.is_error or node.is_missing:
            errors.append(node)
        elif node.has_error:
            nodes += [child for child in node.children if child.has_error]
    return errors


def repaired(source: bytes, root: Node, grammar: Grammar) -> tuple[Node, list[Span]]:
    """The better tree, and the byte ranges that had to be left out of it."""
    if grammar.table.has_macros and not any(_may_spread(error, source) for error in errors_in(root)):
        return root, []  # Macros cause small errors in most C files.
    code = masked(source, grammar.table.literals)
    broken = list(_Search(source, code, root, grammar).broken(lines_of(code), b"", b"", MAX_SCOPES))
    unbalanced = [] if _is_balanced(code) else [span for span in broken if not _is_balanced(code[slice(*span)])]

    def without(spans: list[Span]) -> _Trial:
        tree = grammar.parse(blanked(source, spans)) if spans else root
        spread = sum(not _within(broken, *error.byte_range) for error in errors_in(tree))
        return _Trial((_health(tree, grammar, broken), -spread), tree, spans)

    # A balanced block often harms nothing around it, and then it is better measured than left out.
    best = without(unbalanced)
    if broken != unbalanced and (clean := without(broken)).merit > best.merit:
        best = clean
        groups = _halves([span for span in broken if span not in unbalanced])
        for group in islice(groups, MAX_RETRIALS):
            if (trial := without([span for span in best.left_out if span not in group])).merit >= best.merit:
                best = trial
            elif len(group) > 1:
                groups += _halves(group)
    return best.tree, best.left_out


def _halves(spans: list[Span]) -> list[list[Span]]:
    middle = len(spans) // 2
    return [half for half in (spans[:middle], spans[middle:]) if half]


class _Trial(NamedTuple):
    merit: tuple[float, int]
    """How well the code outside the broken blocks fares."""
    tree: Node
    left_out: list[Span]


class _Search:
    def __init__(self, source: bytes, code: bytes, root: Node, grammar: Grammar) -> None:
        self.source, self.code, self.root, self.grammar = source, code, root, grammar

    def broken(self, lines: Block, before: bytes, after: bytes, scopes: int) -> Iterator[Span]:
        """The blocks among `lines` that do not parse between `before` and `after`."""
        for block in blocks_of(lines, self.code):
            start, end = block[0].start, block[-1].end
            if self._looks_sound(block) or not self._parse(before, self.source[start:end], after).has_error:
                continue
            body, inner = body_of(block), []
            if body and scopes and body[0].start - start < MAX_HEADING_BYTES:
                heading, closing = before + self.source[start : body[0].start], self.source[body[-1].end : end] + after
                if self._is_scope(heading, self.source[body[0].start : body[-1].end], closing):
                    inner = list(self.broken(body, heading, closing, scopes - 1))
            yield from inner or [(start, end)]

    def _looks_sound(self, block: Block) -> bool:
        """A test that spares most blocks from being parsed again."""
        code = self.code[block[0].start : block[-1].end]
        if not _is_balanced(code):
            return False
        if self.grammar.table.has_macros and b"{" not in code:
            return True  # A declaration, however odd its macros.
        node = self.root.descendant_for_byte_range(block[0].end - len(block[0].code), block[-1].end)
        return node is not None and not node.has_error

    def _is_scope(self, heading: bytes, body: bytes, closing: bytes) -> bool:
        """A class or a namespace, or a function that wraps others."""
        shell = self._parse(heading, closing)
        return not shell.has_error and (
            not _health(shell, self.grammar) or _health(self._parse(body), self.grammar) > 0
        )

    def _parse(self, *pieces: bytes) -> Node:
        return self.grammar.parse(b"".join(pieces) + b"\n")


def _may_spread(error: Node, source: bytes) -> bool:
    if error.is_missing:
        return error.type in ("}", ")")
    text = source[error.start_byte : error.end_byte]
    return b"{" in text or b"}" in text or b"\n" in text


def _within(spans: Sequence[Span], start: int, end: int) -> bool:
    """Whether one of the sorted `spans` holds the range."""
    before = bisect_right(spans, start, key=itemgetter(0))
    return before > 0 and end <= spans[before - 1][1]


def _is_balanced(code: bytes) -> bool:
    return all(code.count(opening) == code.count(closing) for opening, closing in (b"{}", b"()", b"[]"))


def _health(root: Node, grammar: Grammar, ignored: Sequence[Span] = ()) -> float:
    """How many functions parse cleanly. One inside a broken function or an error may be misplaced, so counts half."""
    health, nodes = 0.0, [(root, 1.0)]
    for node, worth in nodes:
        is_function = grammar.roles[node.kind_id] is Role.FUNCTION
        if node.has_error and (is_function or node.is_error):
            worth = 0.5
        elif is_function and not _within(ignored, node.start_byte, node.start_byte):
            health += worth
        if node.has_error or not is_function:
            nodes += [(child, worth) for child in node.named_children]
    return health
