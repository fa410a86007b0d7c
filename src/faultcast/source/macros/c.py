"""The macros of C and C++ that a line's shape gives away. The grammar misreads many of these without noticing.

The text has no comments or directives left. Every line break stays.
"""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from faultcast.source.languages.table import DOUBLE_QUOTED

UPPER_CASE = rb"_*+[A-Z][A-Z\d_]*+(?!\w)"
_PLAIN = rb"""[^()"']++|%b|'(?:[^'\\]|\\.[^']{0,9})'""" % DOUBLE_QUOTED
ARGUMENTS = rb"\((?:%b)*+\)" % _PLAIN
for _ in range(4):
    ARGUMENTS = rb"\((?:%b|%b)*+\)" % (_PLAIN, ARGUMENTS)

_LINE = re.compile(
    rb"\n(?P<indent>[ \t]*+(?:\}[ \t]*+)?(?:else[ \t]++)?)(?!(?:if|for|while|switch|return|else|do|catch|case)\b)"
    rb"(?P<name>%b(?=[ \t]*+[\n({])|(?<=[ \t])\w++(?=[ \t]*+\()|forever\b)(?P<arguments>[ \t]*+%b)?+"
    rb"(?=(?P<gap>\s*+)(?P<next>\w++(?:::~?\w++)*+[ \t]*+\(?|[{}~\[(*+-]|\Z))" % (UPPER_CASE, ARGUMENTS)
)
_LOOP_WORDS = re.compile(
    rb"for_?each|for_?all|forever|(?:^|_)(?:each|for|loop|iter|iterate|walk|while|repeat|rep|traverse|scan)\d*(?:_|$)"
)
_IF_WORDS = re.compile(rb"(?:^|_)(?:if|unless)(?:_|$)")
_BLOCK_WORDS = re.compile(rb"lock|guard|with|scope|try|catch|except|test|section|case|switch|once|begin|start|end")
_DEFINITION = re.compile(rb"\s*(\w++)(?:\([^()]*+\))?(?s:(.*))")
_OPEN_HEADING = re.compile(rb"(\w++)\s*+(?:%b)(?:\s*+(?:\{|else))?\s*+$" % ARGUMENTS)
_OPENS_BLOCK = re.compile(rb"(?:\)|\belse|\b(?:struct|union|class)\b[^=;{}]*)\s*\{$")
_CONTINUED = (b"const", b"override", b"noexcept", b"final", b"try")
_STATEMENT_ENDS = (b";", b"{", b"}", b")", b":", b"else", b"do")

Keywords = Mapping[bytes, bytes]
"""For each macro that a file defines, the keyword that it amounts to: `while`, `if` or none."""


def keywords_of(definitions: Iterable[bytes]) -> Keywords:
    keywords: dict[bytes, bytes] = {}
    for definition in filter(None, map(_DEFINITION.match, definitions)):
        body = definition[2].replace(b"\\", b" ").strip()
        keyword = b""
        if body.endswith((b")", b"{", b"else")) and not body.startswith((b"(", b"do")):
            heading = _OPEN_HEADING.search(body[-500:])
            words = set(re.findall(rb"\b(?:for|while|if)\b", body)) if heading else set()
            keyword = b"while" if words - {b"if"} else b"if" if words else b""
            if heading and not keyword:
                keyword = keywords.get(heading[1]) or _keyword_by_name(heading[1])
        keywords[definition[1]] = keywords.get(definition[1]) or keyword
    return keywords


def keyword_for(name: bytes, keywords: Keywords) -> bytes:
    """What a macro stands for when a statement follows it."""
    return keywords[name] if name in keywords else _keyword_by_name(name)


def with_plain_statements(source: bytes, keywords: Keywords, *, is_cpp: bool) -> bytes:
    """Turn each macro that heads a statement into `while` or `if`, and end each that stands alone with `;`."""
    finished = 0  # Where the last macro that stands alone ends.

    def plain(line: re.Match[bytes]) -> bytes:
        nonlocal finished
        before = source[max(0, line.start() - 2000) : line.start()].rstrip()
        follows_macro = line.start() - finished < 2000 and not source[finished : line.start()].strip()
        if before and not (before.endswith(_STATEMENT_ENDS) or follows_macro or line["indent"].strip()):
            return line[0]
        if keyword := _heading_keyword(line, keywords, is_cpp):
            arguments = line["arguments"] if (line["arguments"] or b"").strip(b"() \t") else b"(1)"
            if line["next"] == b"{" or line["gap"]:
                return b"\n" + line["indent"] + keyword + arguments
        if line["indent"] and line["next"] == b"{" and (heading := _block_heading(line, source, is_cpp)) is not None:
            return b"\n" + line["indent"] + heading + b"\n" * (line["arguments"] or b"").count(b"\n")
        if not _stands_alone(line, b";" if follows_macro else before):
            return line[0]
        finished = line.end()
        return line[0] + b";" if line["arguments"] or line["indent"] else b"\n"

    return _LINE.sub(plain, source)


@lru_cache(maxsize=1 << 12)
def _keyword_by_name(name: bytes) -> bytes:
    words = re.sub(rb"(?<=[a-z])(?=[A-Z])", b"_", name).lower()
    if words.endswith((b"_end", b"_done")) or words.startswith(b"end"):
        return b""
    return b"while" if _LOOP_WORDS.search(words) else b"if" if _IF_WORDS.search(words) else b""


def _heading_keyword(line: re.Match[bytes], keywords: Keywords, is_cpp: bool) -> bytes:
    name, follower = line["name"], line["next"]
    if not line["indent"] or follower in (b"}", b"") or follower.rstrip(b" \t(") in (*_CONTINUED, b"else", b"case"):
        return b""
    if name in keywords:
        return keywords[name]
    if is_cpp and not (name.isupper() or name.islower()):  # A constructor.
        return b""
    if (keyword := _keyword_by_name(name)) and (follower == b"{" or _indents_next(line)):
        return keyword if line["arguments"] or b"forever" in name.lower() else b""
    # C has few other uses for a block after a variable and a collection.
    has_cursor = not is_cpp and follower == b"{" and re.match(rb"\s*\(\w+, ?[&\w]", line["arguments"] or b"")
    return b"while" if has_cursor and not _BLOCK_WORDS.search(name.lower()) else b""


def _block_heading(line: re.Match[bytes], source: bytes, is_cpp: bool) -> bytes | None:
    """What replaces a macro that opens a block and is no loop, as in `TRY {`."""
    name = line["name"]
    if is_cpp and name.endswith(b"TRY") and re.search(rb"CATCH\w*\s*[({]", source[line.end() : line.end() + 20_000]):
        return b"try"
    if is_cpp and b"CATCH" in name and source[max(0, line.start() - 200) : line.start("name")].rstrip().endswith(b"}"):
        return b"catch (...)"
    return None if line["arguments"] else b";"


def _indents_next(line: re.Match[bytes]) -> bool:
    """Whether what follows is set as a body. `RETURN_IF_ERROR(x)` and `WAIT_FOR(x)` have none."""
    _, line_break, indent = line["gap"].rpartition(b"\n")
    is_deeper = len(indent.expandtabs()) > len(line["indent"].expandtabs())
    return not line_break or is_deeper or b"each" in line["name"].lower()


def _stands_alone(line: re.Match[bytes], before: bytes) -> bool:
    follower, breaks = line["next"], line["gap"].count(b"\n")
    if not line["name"].isupper() or follower in (b"{", b"-", b"+") or (follower and not breaks):
        return False
    if follower.rstrip() in _CONTINUED or (before.endswith(b")") and not line["indent"]):
        return False
    if (
        follower == b"}" and before.endswith(b"{") and not _OPENS_BLOCK.search(before[-200:])
    ):  # The only item of a list.
        return False
    # At the margin and right above a function's name, it is the function's type.
    is_name = follower.endswith((b"(", b"*")) and not follower.rstrip(b" \t(").isupper()
    return not (is_name and breaks == 1 and not line["indent"])
