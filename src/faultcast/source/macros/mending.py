"""Mending the statements of C and C++ that macros keep from parsing.

A statement near an error is parsed by itself, with its blocks emptied. If that fails, the changes that a macro could
explain are tried, mildest first, until it parses. No change moves a byte or removes a decision.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum
from itertools import combinations, islice

from faultcast.source.grammar import Grammar
from faultcast.source.macros.c import ARGUMENTS, UPPER_CASE, Keywords, keyword_for
from faultcast.source.masking import Span, blanked

MAX_TRIALS = 40
"""For one statement."""
MAX_STATEMENT_BYTES = 50_000
REACH = 200
"""How far, in bytes, an error may show after the statement that causes it."""
BUDGET = 20
"""How many times over a file may be parsed in trials."""

_KEYWORDS = frozenset(
    b"if else for while do switch case default return goto break continue sizeof new delete throw try catch operator"
    b" struct union enum class namespace template typename typedef using static extern const volatile void char short"
    b" int long float double signed unsigned bool auto public private protected decltype inline virtual friend".split()
)
_ITEM = re.compile(rb"(?<![\w.])([A-Za-z_]\w*+)(?=(\s*+%b)?)" % ARGUMENTS)
_MACRO_NAME = re.compile(rb"%b|__\w+|_[A-Z]\w*|[A-Z]\w*_\w*[A-Z]{3}\w*|PRI\w+" % UPPER_CASE)
_DECISION = re.compile(
    rb"\b(?:if|for|while|switch|case|return|goto|break|continue)\b|[\w)\]]\s*(?:\s&&\s|\|\||\?)|\{\s"
)
_CHOICE = rb"\b(?:if|for|while|case|catch|and|or)\b|[\w)\]]\s*(?:\s&&\s|\|\||\?)"
_SIMPLE = re.compile(rb"""\s*(?:[&*-]?\w+(?:(?:\.|->)\w+)*|"\.*")\s*""")
_BESIDE_STRING = re.compile(
    rb'(?<=")\s*+(?:\w++(?:%b)?+\s*+)++|(?<![\w"])(?!return|case|extern)(?:\w++\s++)++(?=")' % ARGUMENTS
)
_PARAMETER = re.compile(rb"\(\s*(?:void\s*)?\)|\w[\s*&]+[A-Za-z_]")
_RECORD = re.compile(rb"\b(?:struct|union|class)\b(?:[^()=]|(?:%b|__\w+)\s*%b)*$" % (UPPER_CASE, ARGUMENTS))
_ENUM = re.compile(rb"\benum\b[^()]*$")
_NAMESPACE = re.compile(rb'\bnamespace\b[^()]*$|\bextern\s*"\.*"\s*$')
_LIST = re.compile(rb"(?:=|\breturn)\s*(?:\([^()]*\)\s*)?$")
_DESIGNATOR = re.compile(rb'\s*(?:\.\w|\d|"\.*"\s*[,}])')
_GOES_ON = re.compile(rb"\s*[-,;).=\]<>+|?:{]")
_AFTER_MEMBER = re.compile(rb"\w++((?:[^,(]++|%b)*+)" % ARGUMENTS)
_UP_TO_A_GAP = re.compile(rb"\S++(?:\s\S++)*+\s?")
_SEPARATOR = re.compile(rb"[,(){}]")
_TO_DOTS = bytes(byte if byte == ord("\n") else ord(".") for byte in range(256))
_HALVES = {b"else": b"if(1);%b", b"catch": b"try{}%b", b"try": b"%b catch(...){}", b"do": b"%b while(1)"}
# What is valid, but beyond the grammars, with the group to blank.
_GRAMMAR_GAPS = (
    rb"(=\s*\{\s*\})(?=\s*[,)])",  # A default argument.
    rb"(?:[*&]|const)\s*(=\s*[\w:]+)(?=\s*[,)])",  # That of a parameter without a name.
    rb"((?:extern\s+)?\btemplate\s+(?:class|struct)\b[^;]*)",
    rb"((?:\w+(?:<[^<>]*>)?::)+)\s*\*",  # A pointer to a member.
    rb"(?:->|\.)(\*)(?!\s*\()|(?:-(>\*)|(\.)\*)",
    rb"\benum\b[\w\s]*(:[\w\s:]+)\{",
    rb"\b(?:if|while)\s+(\w+)(?<!constexpr)\s*\(",  # As in `if UNLIKELY(x)`.
    rb"[=(,]\s*(%b)\([\w\s]+\)\s*\{" % UPPER_CASE,  # The type of a compound literal.
    rb"\w(\s*\*+)\s*>",
    rb"(,\s*%b\s*%b)\s*>|<(%b\s*%b)>" % ((UPPER_CASE, ARGUMENTS) * 2),  # As in `template <class T, ENABLE_IF(x)>`.
    rb"[(=,]\s*(unsigned|long|short)\(",
    rb"\bdecltype\s*(%b)" % ARGUMENTS,
    rb"\boffsetof\s*\([^,()]*,\s*\w+([.\[][^()]*)\)",
    rb"\(\s*((?:%b\s+)+)\*" % UPPER_CASE,  # As in `int (WINAPI *open)(void)`.
    rb"\b(?!(?:%b)\b)(\w++)\s++(?=(?:void|char|int|long|unsigned|struct)\b)" % b"|".join(sorted(_KEYWORDS)),
    rb"\busing\b[^;]*(\.\.\.)",
    rb"\bnew\s+[\w:<>, ]+(\*+)\s*\[",
    rb"\b(operator\s+)(?:new|delete)\(",
    rb"\boperator\s+(new|delete)\(",
    rb"~\w+(<[^()]*>)\(",
    rb"\bcase\b[^:]*?(\.\.\.[^:]*):",
    rb"(\b__attribute(?:__)?\s*%b)" % ARGUMENTS,
    rb"\b(?:__)?asm(?:__)?\b((?:\s*\w+)*\s*%b)" % ARGUMENTS,
    rb"(\b(?:__)?typeof)(?:__)?\s*%b" % ARGUMENTS,
    rb"[(=,{]\s*(&&)\s*\w+|\bgoto\s*(\*[^;]*\W)(?=\w+\W*;)",  # Labels as values.
    rb"[;{}\s](:\s*\d+)\s*;",  # A field without a name.
    rb"\b((?:signals|Q_SIGNALS)\s*:|(?:slots|Q_SLOTS)(?=\s*:))",
)


class Place(Enum):
    """Where a statement stands, as the text to parse it in."""

    FILE = b"%b"
    RECORD = b"struct s{%b};"
    FUNCTION = b"void f(){%b;}"
    ENUM = b"enum e{%b};"
    LIST = b"int a[]={%b};"


@dataclass(slots=True)
class _Statement:
    place: Place
    start: int
    end: int = 0
    open_brackets: int = 0
    blocks: list[Span] = field(default_factory=list)


def mended(source: bytes, errors: Sequence[Span], keywords: Keywords, grammar: Grammar) -> list[tuple[int, int]]:
    """The bytes to change, by position. `errors` are sorted, and `source` has no comments or directives."""
    mender, changes = _Mender(grammar, keywords, BUDGET * len(source) + 100_000), []
    for offset, code in _regions(source, errors, grammar):
        ends = [end - offset for _, end in errors]
        for statement in _statements(code):
            nearest = bisect_left(ends, statement.start)
            if nearest < len(errors) and errors[nearest][0] - offset <= statement.end + REACH:
                changes += [(offset + position, new) for position, new in _changes(statement, code, mender)]
    return changes


def _regions(source: bytes, errors: Sequence[Span], grammar: Grammar) -> list[tuple[int, bytes]]:
    """The functions around the errors, by the braces at the margin, with their strings masked."""
    spans: list[Span] = []
    for first, last in errors:
        if spans and last + REACH < spans[-1][1]:
            continue
        start, end = source.rfind(b"\n}\n", 0, max(0, first - REACH)), source.find(b"\n}\n", last + REACH)
        start, end = start + 2 if start >= 0 else 0, end + 2 if end >= 0 else len(source)
        spans.append((spans.pop()[0] if spans and start <= spans[-1][1] else start, end))
    for attempt in (spans, [(0, len(source))]):
        regions = [(start, re.sub(grammar.table.literals, _masked, source[start:end])) for start, end in attempt]
        if all(code.count(b"{") == code.count(b"}") for _, code in regions):  # Else no statement's place is known.
            return regions
    return []


def _masked(literal: re.Match[bytes]) -> bytes:
    return b'"%b"' % literal[0][1:-1].translate(_TO_DOTS)


def _changes(statement: _Statement, code: bytes, mender: "_Mender") -> list[tuple[int, int]]:
    start = statement.start
    before = blanked(code[start : statement.end], [(first - start, last - start) for first, last in statement.blocks])
    # Regular expressions crawl through long runs of spaces, so a statement is mended without its blocks' room.
    kept = [part.span() for part in _UP_TO_A_GAP.finditer(before)]
    before = b"".join(before[first:last] for first, last in kept)
    if not (after := mender.mend(before, statement.place)):
        return []
    positions = (start + offset for span in kept for offset in range(*span))
    return [(position, new) for position, old, new in zip(positions, before, after, strict=True) if old != new]


def _statements(code: bytes) -> Iterator[_Statement]:
    """Inner ones first. A list of values is one statement."""
    current, outer = _Statement(Place.FILE, 0), list[tuple[_Statement, int]]()
    for found in re.finditer(rb"\([^(){};]*+\)|[(){};]", code):
        sign, end = found[0], found.end()
        if sign == b"{":
            outer.append((current, end))
            heading = code[max(current.blocks[-1][1] if current.blocks else current.start, end - 500) : end - 1]
            is_designated = _DESIGNATOR.match(code, end)
            current = _Statement(Place.LIST if is_designated else _place_after(heading, current), end)
            continue
        if sign == b"}" and outer:
            current.end = end - 1
            if code[current.start : current.end].strip():
                yield current
            inside, (current, opening) = current.place, outer.pop()
            current.blocks.append((opening, end - 1))
            if inside not in (Place.FILE, Place.FUNCTION) or _GOES_ON.match(code, end):
                continue
        elif sign != b";":
            current.open_brackets += (sign == b"(") - (sign == b")")
            continue
        if current.open_brackets <= 0:
            current.end = end
            yield current
            current = _Statement(current.place, end)
    current.end = len(code)
    yield current


def _place_after(heading: bytes, around: _Statement) -> Place:
    last = heading.rstrip()[-1:]
    if _LIST.search(heading[-100:]) or (around.place is Place.LIST and last not in (b")", b"]")) or last == b",":
        return Place.LIST
    if b"enum" in heading and _ENUM.search(heading):
        return Place.ENUM
    if _NAMESPACE.search(heading):
        return Place.FILE
    return Place.RECORD if _RECORD.search(heading) and last != b")" else Place.FUNCTION


class _Mender:
    def __init__(self, grammar: Grammar, keywords: Keywords, budget: int) -> None:
        self.grammar, self.keywords, self.budget = grammar, keywords, budget
        self._verdicts: dict[bytes, bool] = {}

    def mend(self, statement: bytes, place: Place) -> bytes | None:
        if self.budget < 0 or len(statement) > MAX_STATEMENT_BYTES or self._parses(statement, place):
            return None
        trials = islice(self._trials(statement, place), MAX_TRIALS)
        if place in (Place.FUNCTION, Place.LIST):
            decisions = len(re.findall(_CHOICE, statement))
            return next(
                (t for t in trials if len(re.findall(_CHOICE, t)) >= decisions and self._parses(t, place)), None
            )
        return next((trial for trial in trials if self._parses(trial, place)), None)

    def _parses(self, statement: bytes, place: Place) -> bool:
        statement = b" ".join(statement.split())
        if place is Place.FUNCTION:  # Complete what is half a statement.
            first = re.match(rb"\w*", statement)
            statement = _HALVES.get(first[0] if first else b"", b"%b") % statement
        text = place.value % statement
        if text not in self._verdicts:
            self.budget -= len(text)
            self._verdicts[text] = self.budget >= 0 and not self.grammar.parse(text).has_error
        return self._verdicts[text]

    def _trials(self, text: bytes, place: Place) -> Iterator[bytes]:
        gaps = (found.span(found.lastindex or 0) for gap in _GRAMMAR_GAPS for found in re.finditer(gap, text))
        text = blanked(text, [*gaps, *(found.span() for found in _BESIDE_STRING.finditer(text))])
        if place is Place.FUNCTION:
            text = self._with_keywords(text)
        yield text
        is_declaration = place in (Place.FILE, Place.RECORD)
        yield (text := self._with_plain_arguments(text, of_macros_only=is_declaration))
        if place is Place.ENUM:  # Members cannot be told from the macros that make or mark them.
            yield blanked(
                text, [item.span(1) for item in _AFTER_MEMBER.finditer(text) if not _DECISION.search(item[1])]
            )
        if place is Place.LIST:
            yield from _lists(text)
        yield from islice(_without_items(text, place), MAX_TRIALS // 2)
        if is_declaration:
            yield from _with_type(text)
            yield (text := self._with_plain_arguments(text, of_macros_only=False))
            yield from _with_type(text)
            yield from _without_items(text, place)

    def _with_keywords(self, text: bytes) -> bytes:
        """For the loop macros that do not start a line."""
        for item in _ITEM.finditer(text):
            has_body = item[2] and re.match(rb"\s*[\w{]", text[item.end(2) : item.end(2) + 200])
            keyword = has_body and item[1] not in _KEYWORDS and keyword_for(item[1], self.keywords)
            if keyword and len(keyword) <= len(item[1]):
                text = text[: item.start()] + keyword.ljust(len(item[1])) + text[item.end() :]
        return text

    def _with_plain_arguments(self, statement: bytes, *, of_macros_only: bool) -> bytes:
        """A macro may be given types, operators or nothing. Cut each such argument down to an expression."""
        text = bytearray(statement)
        for item in reversed(list(_ITEM.finditer(statement))):
            is_call = item[1] not in _KEYWORDS or (item[1] == b"while" and b"," in (item[2] or b""))
            if item[2] and is_call and (not of_macros_only or _MACRO_NAME.fullmatch(item[1])):
                has_some = False
                for start, end in _arguments(bytes(text), item.start(2) + item[2].index(b"(") + 1, item.end(2) - 1):
                    text[start:end] = argument = self._expression_in(bytes(text[start:end]))
                    if text[start - 1] == ord(",") and not (has_some and argument.strip()):
                        text[start - 1] = ord(" ")
                    has_some |= bool(argument.strip())
        return bytes(text)

    def _is_argument(self, text: bytes) -> bool:
        return self._parses(b"x=f(%b)" % text, Place.FUNCTION)

    def _expression_in(self, argument: bytes) -> bytes:
        if not argument.strip() or _SIMPLE.fullmatch(argument) or self._is_argument(argument):
            return argument
        value = blanked(argument, [(0, argument.find(b"=") + 1)]).replace(b";", b" ")
        if value.strip() and self._is_argument(value):
            return value
        if _DECISION.search(argument):
            return argument
        name = next((item for item in _ITEM.finditer(argument) if item[1] not in _KEYWORDS), None)
        return blanked(argument, [(0, name.start()), (name.end(), len(argument))] if name else [(0, len(argument))])


def _arguments(text: bytes, start: int, end: int) -> Iterator[Span]:
    depth = 0
    for sign in _SEPARATOR.finditer(text, start, end):
        depth += (sign[0] in b"({") - (sign[0] in b")}")
        if sign[0] == b"," and not depth:
            yield start, sign.start()
            start = sign.end()
    yield start, end


def _lists(text: bytes) -> Iterator[bytes]:
    """Without the macros that bring their own commas, or that mark a member."""
    items = re.finditer(rb"(?<![\w.])\w++(?:\s*+%b)?+(?=\s*+[\w{.\[])(?<!\w(?=[.\[]))" % ARGUMENTS, text)
    yield blanked(text, [item.span() for item in items if not _DECISION.search(item[0])])
    calls = [item for item in _ITEM.finditer(text) if item[2] and _MACRO_NAME.fullmatch(item[1])]
    yield blanked(text, [(item.start(), item.end(2)) for item in calls if not _DECISION.search(item[2])])


def _without_items(text: bytes, place: Place) -> Iterator[bytes]:
    """Without one or more of the words that stand beside another, as attributes do. The likeliest macros go first."""
    ranked = []
    for item in _ITEM.finditer(text):
        name, arguments = item[1], item[2] or b""
        is_macro = bool(_MACRO_NAME.fullmatch(name))
        if text.startswith(b"::", item.end()):
            continue
        if name in _KEYWORDS or (place is Place.FUNCTION and not (is_macro or arguments or _is_qualifier(item, text))):
            continue
        spans = [(item.start(), item.end() + len(arguments))] if not _DECISION.search(arguments) else []
        if is_macro and re.match(rb"\s*\(\s*\*", arguments):  # As in `int WINAPI (*f)(void)`.
            spans = [item.span()]
        for start, end in spans:
            before, after = text[max(0, start - 200) : start].rstrip(), text[end : end + 200].lstrip()
            if re.match(rb"[\w*&{~]", after) or re.search(rb"[\w)\]*&>}]", before[-1:]):
                declares = bool(_PARAMETER.search(arguments)) and end > item.end()
                ranked.append((declares or not is_macro, declares, not arguments, -start, (start, end)))
    if (
        sum(declares for _, declares, *_ in ranked) == 1
        and place is not Place.FUNCTION
        and text.rstrip().endswith(b"}")
    ):
        ranked = [rank for rank in ranked if not rank[1]]  # That one is the function's name.
    items = [span for *_, span in sorted(ranked)][:MAX_TRIALS]
    macros = items[: sum(not is_other for is_other, *_ in ranked)]
    trials = [[item] for item in macros[:6]]
    if len(macros) > 1:
        trials += [*([*macros[:kept], *macros[kept + 1 :]] for kept in reversed(range(len(macros))[-4:])), macros]
        trials.append([(start, end) for start, end in macros if re.match(rb"\s+\w", text[end : end + 200])])
    trials += [[item] for item in items[len(macros) :]] + [[*macros, item] for item in items[len(macros) :] if macros]
    trials += map(list, combinations(items[:6], 2))
    return (blanked(text, spans) for spans in trials)


def _is_qualifier(word: re.Match[bytes], text: bytes) -> bool:
    """As in `local const char *name` or `char *shared name`."""
    return bool(re.match(rb"[ \t]+\w+[\s*]+[\w*)]", text[word.end() : word.end() + 200])) or text.endswith(
        b"*", 0, word.start()
    )


def _with_type(text: bytes) -> Iterator[bytes]:
    """With the first macro as a type, as in `LIST_HEAD(, job) jobs`; or with none that declares by itself."""
    for item in islice((item for item in _ITEM.finditer(text) if item[2] and not _DECISION.search(item[2])), 1):
        if re.match(rb"\s*[\w*]", text[item.end(2) :]):
            yield (typed := blanked(text, [item.span(2)]))
            yield from islice(_without_items(typed, Place.FILE), 4)
        elif text[item.end(2) :].strip() in (b";", b"") and _MACRO_NAME.fullmatch(item[1]):
            yield blanked(text, [(0, len(text))])
