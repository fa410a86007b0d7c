"""Making `#if` harmless to the parser, without moving any byte.

Directives are blanked. Branches that can follow one another all stay, since each is real code on some platform.
Where they cannot, because they split a signature, an expression or a pair of braces, only the first stays.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from faultcast.source.languages.table import Syntax
from faultcast.source.masking import Span, blank

MAX_DEPTH = 64
"""As deep as the C standard promises that `#if` can nest. Deeper down, every branch stays."""
_DIRECTIVE = re.compile(
    rb"\n[ \t]*+#[ \t]*+(if|el|endif|define|include|import|undef|pragma|error|warning|line|ident|embed|region|endregion"
    rb"|nullable|(?=\n))((?:[^\n\\]++|\\[ \t]*+\n?)*+)"
)
_NEVER = re.compile(rb"\s+(?:0|false)\s*$")
_HEADER = re.compile(rb'\w*\s*(?:<([^>\n]+)>|"([^"\n]+)")')
_FINAL_ELSE = re.compile(rb"else\b(?!\s*if\b)")
_OF_CONSEQUENCE = re.compile(rb"\b(?:if|for|foreach|while|case|catch)\b|&&|\|\||[?{]")
_TO_DOTS = bytes(byte if byte in b"\n\\" else ord(".") for byte in range(256))


@dataclass
class Preprocessed:
    original: bytes
    source: bytes
    comments: list[Span] = field(default_factory=list)
    """Those that were blanked, and the code that `#if 0` has made a comment of."""
    dropped: list[Span] = field(default_factory=list)
    """The branches that are left out, where they hold a decision or a block."""
    headers: list[str] = field(default_factory=list)
    definitions: list[bytes] = field(default_factory=list)
    """What follows each `#define`."""


def preprocess(source: bytes, table: Syntax) -> Preprocessed:
    """Where there are macros to be understood, comments are blanked too."""
    code, comments = _without_literals(source, table.literals)
    text = bytearray(source)
    result = Preprocessed(source, source, comments if table.has_macros else [])
    for comment in result.comments:
        blank(text, *comment)
    groups: list[list[re.Match[bytes]]] = []
    # The line break in front lets the first line match, and makes each match start at its line's true position.
    for directive in _DIRECTIVE.finditer(b"\n" + code):
        start, word = directive.start(), directive[1]
        end = start + len(directive[0].rstrip()) - 1  # A comment after it stays.
        blank(text, start, end)
        blank(code, start, end)
        if word == b"define":
            result.definitions.append(directive[2])
        elif word in (b"include", b"import") and (header := _HEADER.match(source, directive.start(2) - 1)):
            result.headers.append((header[1] or header[2]).decode(errors="replace"))
        elif word == b"if":
            groups.append([directive])
        elif groups and word == b"el":
            groups[-1].append(directive)
        elif groups and word == b"endif":
            group = [*groups.pop(), directive]
            disabled, dropped = _unwanted(group, code, table) if len(groups) < MAX_DEPTH else ([], [])
            result.comments += disabled
            while disabled and result.dropped and disabled[0][0] <= result.dropped[-1][0] < disabled[0][1]:
                result.dropped.pop()
            result.dropped += [(start, end) for start, end in dropped if _OF_CONSEQUENCE.search(code, start, end)]
            for branch in disabled + dropped:
                blank(text, *branch)
                blank(code, *branch)
    result.source = bytes(text)
    return result


def _without_literals(source: bytes, literals: bytes) -> tuple[bytearray, list[Span]]:
    """The text with its comments blanked and the directives in its strings defused, and where the comments were."""
    code, comments = bytearray(source), []
    for literal in re.finditer(literals, source):
        if (text := literal[0])[0] == ord("/"):
            comments.append(literal.span())
            code[literal.start() : literal.end()] = b" " * len(
                text
            )  # A directive goes on after a comment's line breaks.
        elif b"\n" in text:
            code[literal.start() : literal.end()] = text.translate(_TO_DOTS)
    return code, comments


def _unwanted(directives: list[re.Match[bytes]], code: bytearray, table: Syntax) -> tuple[list[Span], list[Span]]:
    """The branch that is switched off, and those that cannot follow the first."""
    branches = [(opening.end(), closing.start() - 1) for opening, closing in pairwise(directives)]
    branches = [(start, max(start, end)) for start, end in branches]
    disabled = [branches.pop(0)] if _NEVER.match(directives[0][2]) else []
    if len(branches) > 1 and sum(not _stands_alone(code[start:end], table) for start, end in branches) > 1:
        return disabled, [(start, end) for start, end in branches[1:] if code[start:end].strip()]
    return disabled, []


def _stands_alone(branch: bytearray, table: Syntax) -> bool:
    code = re.sub(table.literals, b'"', bytes(branch)).strip()
    balanced = code.count(b"{") == code.count(b"}") and code.count(b"(") == code.count(b")")
    is_finished = not code or code[-1] in b";,:" or b"}" in code or not table.needs_semicolons
    return balanced and is_finished and not _FINAL_ELSE.match(code)
