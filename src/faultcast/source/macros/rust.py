"""Rust's grammar leaves the arguments of a macro as bare tokens. Most are ordinary code, which is parsed here."""

import re

from tree_sitter import Node, Range

from faultcast.source.grammar import Grammar

WORTH_PARSING = re.compile(rb"\b(?:fn|if|match|for|while|loop|return|break|continue)\b|&&|\||\?[^}]")


def code_in(tokens: Node, source: bytes, grammar: Grammar) -> list[Node]:
    """The bracketed tokens as a block, tuple or array; or the functions among them; or else just the tokens."""
    children = tokens.children
    whole = grammar.parse(source, tokens.range).named_descendant_for_byte_range(*tokens.byte_range)
    if whole and whole.byte_range == tokens.byte_range and not whole.has_error:
        return [whole]
    brackets = [child for child in children if child.type in ("{", "}", "(", ")")]
    if len(brackets) == 2 and any(child.type == "fn" for child in children):
        opening, closing = brackets
        inside = Range(opening.end_point, closing.start_point, opening.end_byte, closing.start_byte)
        return [grammar.parse(source, inside)]
    return children
