"""Reading code by its words: which lines are code, which are imports, and what each line does.

It needs no syntax tree, so it serves for fragments of a diff and for languages that are not parsed. Whatever asks "is
this line code?" without a tree asks here, and a test checks that the answers are those of the tree.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable
from enum import IntFlag, auto
from functools import cache
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from faultcast.source.conventions import ending_of, language_ending
from faultcast.source.languages import NOTEBOOK_ENDING
from faultcast.support.arrays import Bools, Ints, Records

# Comments and strings.


class _Syntax(NamedTuple):
    """A language's patterns. Each starts with a literal character, so that the search skips all else quickly."""

    comments: tuple[str, ...]
    strings: tuple[str, ...]
    """These may hold a comment's mark without being a comment."""


def _line(mark: str) -> str:
    return rf"{mark}[^\r\n]*"


def _block(start: str, end: str) -> str:
    """A block that is never closed runs to the end, as in a fragment. That also keeps the time linear."""
    # `end` is tried only where its first character stands, which is quicker. That character may be escaped.
    first = end[:2] if end.startswith("\\") else end[0]
    return rf"{start}(?:[^{first}]++|(?!{end}){first})*+(?:{end}|\Z)"


def _nested(start: str, end: str, depth: int = 3) -> str:
    inner = f"{_nested(start, end, depth - 1)}|" if depth else ""
    return rf"{start}(?:[\w\s]+|{inner}(?!{end}).)*+(?:{end}|\Z)"


def _quoted(mark: str, *, stops: str = "") -> str:
    return rf"{mark}(?:[^{mark[0]}\\{stops}]+|\\(?s:.)|(?!{mark}){mark[0]})*+(?:{mark})?"


def _template(depth: int = 2) -> str:
    """The code within one of JavaScript's template strings may hold further strings."""
    inner = (
        rf"\$\{{(?:[^{{}}`\"'/]+|{_template(depth - 1)}|{_DOUBLE}|{_SINGLE}|{_REGEX}|/){{0,200}}+\}}|" if depth else ""
    )
    return rf"`(?:[^`\\$]+|\\(?s:.)|{inner}\$)*+`?"


def _docstring(mark: str) -> str:
    """A docstring has its lines to itself, and is no argument or item."""
    return rf"\n(?<![(\[,\\]\n)(?<![(\[,\\]\r\n)[ \t]*+[rRuU]?{_quoted(mark)}(?<={mark})(?=[ \t]*(?:[\r\n#]|\Z))"


_DOUBLE, _SINGLE = _quoted('"', stops=r"\n"), _quoted("'", stops=r"\n")
_TRIPLES = (_quoted('"""'), _quoted("'''"))
_CHARACTER = r"'(?:[^'\\\n]|[\x80-\xff]{2,4}|\\.[^'\n]{0,8})'"  # A lone quote marks a lifetime, a prime or a symbol.
_VERBATIM = (r'"[^"\n]*"?', r"'[^'\n]*'?")
_ESCAPE = r"\\."
_HEREDOC = _block(r"""<<(?:<[ \t]*|[-~]?)(?: ?['"](?=\w+['"]))?(?P<tag>[A-Z_]\w*+)""", r"\n[ \t]*(?P=tag)\b")
_RUBY_HEREDOC = _HEREDOC.replace("<<", "<<(?! )", 1)  # Before a space, the sign appends.
_REGEX = (
    r"/(?:(?<=[(\[,=:!&|?~\t]/)|(?<=[(,=:!&|?~n> ] /))(?![/* ])"
    r"(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,80}+\]){1,200}+/"
)
_STAR = r"[ \t]*+\*(?:/|(?=[\r\n]|\Z)| (?!.*[;{]\r?(?:\n|\Z))[^\r\n]*)"
_COMMENT_TAIL = rf"\n(?<![\w)\]]\n)(?<![\w)\]]\r\n){_STAR}(?:\r?\n{_STAR})*+"  # After an operand, a star multiplies.
_STARRED, _MARKUP = _block(r"/\*", r"\*/"), _block("<!--", "-->")
_SLASHES = (_line("//"), _STARRED, _COMMENT_TAIL)
_NESTED_SLASHES = (_line("//"), _nested(r"/\*", r"\*/"), _COMMENT_TAIL)
_SCRIPT_STRINGS = (_DOUBLE, _SINGLE, _template(), _REGEX, _ESCAPE)
_HASH = _line("#")
_SHORT_DOCSTRING = rf"\n(?:(?<=\):\n)|(?<=\):\r\n))[ \t]++(?:{_DOUBLE}|{_SINGLE})(?=[ \t]*(?:[\r\n]|\Z))"

# These look like comments, but change what the program does.
_GO_DIRECTIVE, _RUBY_DIRECTIVE = "go:[a-z]", " ?frozen_string_literal:"

_DISABLED = r"\n(?:(?<=#if 0\n)|(?<=#if 0\r\n))(?:(?![ \t]*#[ \t]*(?:if|el|endif))[^\n]*+\n)++"

_C = _Syntax((*_SLASHES, _DISABLED), (_block(r'R"(?P<tag>\w{0,16})\(', r'\)(?P=tag)"'), _DOUBLE, _CHARACTER))
_SYNTAXES = {
    "py pyw pyi pyx pxd mojo gd bzl bazel ipynb": _Syntax(
        (_HASH, _docstring('"""'), _docstring("'''"), _SHORT_DOCSTRING), (*_TRIPLES, _DOUBLE, _SINGLE)
    ),
    "rb rake gemspec cr": _Syntax(
        (_line(rf"#(?!\{{|{_RUBY_DIRECTIVE})"), _block(r"\n=begin\b", _line(r"\n=end\b"))),
        (_RUBY_HEREDOC, _DOUBLE, _SINGLE, _REGEX, _ESCAPE),
    ),
    "pl pm raku": _Syntax(
        (_line(r"#(?<!\$#)"), _block(r"\n=[a-z]", r"\n=cut\b")), (_HEREDOC, _DOUBLE, _SINGLE, _REGEX, _ESCAPE)
    ),
    "sh bash zsh ksh fish nu awk tcl yaml yml cmake mk am ac cfg": _Syntax(
        (_line(r"#(?<![^\s;]#)"),), (_HEREDOC, _DOUBLE, _VERBATIM[1], _ESCAPE)
    ),
    "r toml coffee": _Syntax((_HASH,), (*_TRIPLES, _DOUBLE, _SINGLE)),
    "jl": _Syntax((_nested("#=", "=#"), _HASH, _docstring('"""')), (_TRIPLES[0], _DOUBLE, _CHARACTER)),
    "ex exs": _Syntax(
        (_line(r"#(?!\{)"), rf"@(?:module|type)?doc (?:~[sS])?(?:{_TRIPLES[0]}|{_DOUBLE})"),
        (*_TRIPLES, _DOUBLE, _SINGLE),
    ),
    "nim": _Syntax((_nested(r"#\[", r"\]#"), _HASH), (_TRIPLES[0], _DOUBLE, _CHARACTER)),
    "ps1 psm1": _Syntax((_block("<#", "#>"), _HASH), _VERBATIM),
    "js jsx mjs cjs ts mts cts tsx": _Syntax((*_SLASHES, _line("#!")), _SCRIPT_STRINGS),
    "vue svelte": _Syntax((*_SLASHES, _MARKUP), _SCRIPT_STRINGS),
    "go": _Syntax(
        (_line(f"//(?!{_GO_DIRECTIVE})"), _STARRED, _COMMENT_TAIL), (_line("//"), _DOUBLE, _CHARACTER, _block("`", "`"))
    ),
    "rs": _Syntax(_NESTED_SLASHES, (_block(r'r(?P<tag>#{0,8})"', '"(?P=tag)'), _quoted('"'), _CHARACTER)),
    "java groovy gradle dart": _Syntax(_SLASHES, (*_TRIPLES, _DOUBLE, _SINGLE)),
    "kt kts scala sc swift": _Syntax(_NESTED_SLASHES, (_block('"""', '"{3,}'), _DOUBLE, _CHARACTER)),
    "cs": _Syntax(_SLASHES, (_block('"""', '"{3,}'), r'@\$?"(?:[^"]+|"")*+"?', _DOUBLE, _CHARACTER)),
    "php phtml": _Syntax((*_SLASHES, _line(r"#(?!\[)")), (_HEREDOC, _DOUBLE, _SINGLE)),
    "zig": _Syntax((_line("//"),), (_line(r"\\\\"), _DOUBLE, _CHARACTER)),
    "lua luau": _Syntax(
        (_block(r"--\[(?P<level>=*)\[", r"\](?P=level)\]"), _line("--")),
        (_block(r"\[(?P<tag>=*)\[", r"\](?P=tag)\]"), _DOUBLE, _SINGLE),
    ),
    "sql plsql pks pkb": _Syntax((_line("--"), _STARRED), _VERBATIM),
    "adb ads vhd vhdl": _Syntax((_line("--"),), (_VERBATIM[0], _CHARACTER)),
    "lean": _Syntax((_line("--"), _nested("/-", "-/")), (_DOUBLE, _CHARACTER)),
    "pas pp dpr": _Syntax((_line("//"), _block(r"\{(?!\$)", r"\}"), _block(r"\(\*", r"\*\)")), _VERBATIM[1:]),
    "nix": _Syntax((_HASH, _STARRED), (_block("''", "''"), _DOUBLE)),
    "vim": _Syntax((_line(r'\n[ \t]*+"'),), ()),
    "cob cbl": _Syntax((_line(r"\*>"), _line(r"\n.{6}\*")), _VERBATIM),
    "abap": _Syntax((_line('"'), _line(r"\n\*")), _VERBATIM[1:]),
    "hs elm purs": _Syntax(
        (_line(r"--(?<![!$%&*+./<=>?@^|~:-]--)-*+(?![!#$%&*+./<=>?@^~:])"), _nested(r"\{-(?!#)", r"-\}")),
        (_DOUBLE, _CHARACTER),
    ),
    "ml mli": _Syntax((_nested(r"\(\*", r"\*\)"),), (_DOUBLE, _CHARACTER)),
    "fs fsi fsx": _Syntax((_line("//"), _nested(r"\(\*(?!\))", r"\*\)")), (_TRIPLES[0], _DOUBLE, _CHARACTER)),
    "erl hrl": _Syntax((_line("%"),), (r"\$\\?.", _DOUBLE, _SINGLE)),
    "clj cljs cljc el lisp scm rkt": _Syntax((_line(";"),), (_ESCAPE, _quoted('"'))),
    "vb vbs bas": _Syntax((_line("'"),), _VERBATIM[:1]),
    "f90 f95 f03 f08": _Syntax((_line("!"),), _VERBATIM),
    "f for f77": _Syntax((_line("!"), _line(r"\n[cC*](?![A-Za-z])")), _VERBATIM),
    "asm": _Syntax((_line(";"),), _VERBATIM),
    "s": _Syntax((*_SLASHES, _line(r"#(?<!\S#)(?=\s)")), (_DOUBLE,)),
    "css": _Syntax((_STARRED,), (_DOUBLE, _SINGLE)),
    "html xml md rmd qmd rst txt json": _Syntax((_MARKUP,), ()),
}
_SYNTAX_BY_ENDING = {ending: syntax for endings, syntax in _SYNTAXES.items() for ending in endings.split()}
DOCSTRING_ENDINGS = frozenset({"py", "pyw", "pyi", "pyx", "pxd", "mojo", "jl", "ex", "exs"})
"""In these languages a fragment cannot show whether it lies in a docstring, where examples read like code."""
TRIPLE_QUOTES = (b'"""', b"'''")
_OPENS_ARGUMENT = re.compile(rb"(?:[(\[,\\]|\):)\r?\Z")
_SHORT_DOCSTRING_AT = re.compile(_SHORT_DOCSTRING.encode())
INDENTED_ENDINGS = frozenset({"py", "pyx", "pyw", "hs", "nim", "fs", "coffee", NOTEBOOK_ENDING})
"""In these languages indentation has meaning."""


class FileLines(NamedTuple):
    """A file's lines, as git and editors number them."""

    written: list[bytes]
    """A notebook's lines are blank, but for those of its code cells."""
    code: list[bytes]
    """These are the same lines without their comments and docstrings."""
    filled: list[int] | None = None
    """In a notebook, this counts the lines that each holds, blank ones apart. A cell may be stored as one string."""


def split_lines(text: bytes) -> list[bytes]:
    return text.removesuffix(b"\n").split(b"\n")


def read_file(text: bytes, path: str) -> FileLines:
    """Read a whole file, given as UTF-8."""
    if ending_of(path) == NOTEBOOK_ENDING:
        return _read_notebook(text, path)
    return FileLines(split_lines(text), without_comments(text.removesuffix(b"\n"), path))


def without_comments(text: bytes, path: str) -> list[bytes]:
    """Split a text into lines, with comments and docstrings blanked."""
    return blank_comments(b"\n" + text, language_ending(path, text)).split(b"\n")[1:]


def blank_comments(text: bytes, ending: str) -> bytes:
    """Take the comments and docstrings out of a text in which a line break comes before each line."""
    return lexer_of(ending).sub(_blanked, text)


@cache
def lexer_of(ending: str) -> re.Pattern[bytes]:
    """Give a pattern that finds comments and strings. A file with no ending is most often a script or a makefile."""
    comments, strings = _SYNTAX_BY_ENDING.get(ending or "sh", _C)
    marked = (f"{comment}(?P<comment{number}>)" for number, comment in enumerate(comments))
    return re.compile("|".join([*marked, *strings]).encode())


def is_string(token: re.Match[bytes]) -> bool:
    """Tell a lexer's strings from its comments."""
    return token.lastgroup in (None, "tag")


def _blanked(token: re.Match[bytes]) -> bytes:
    return token[0] if is_string(token) else b"\n" * token[0].count(b"\n")


def _read_notebook(text: bytes, path: str) -> FileLines:
    """Put each line of the code cells at the line of JSON that stores it."""
    from faultcast.source.embedded.notebooks import cells_of

    cells, line_count = cells_of(text), len(split_lines(text))

    def as_stored(lines: list[bytes]) -> list[list[bytes]]:
        stored: list[list[bytes]] = [[] for _ in range(line_count)]
        for number, line in enumerate(lines, start=1):
            if line.strip():
                stored[cells.stored_line(number) - 1].append(line)
        return stored

    source = cells.source.removesuffix(b"\n")
    written, code = as_stored(source.split(b"\n")), as_stored(without_comments(source, path))
    return FileLines(list(map(b" ".join, written)), list(map(b" ".join, code)), list(map(len, written)))


class QuotedText:
    """A file in a language with docstrings, of which a few lines are wanted.

    Counting triple quotes shows whether those lines lie in a string, and then only that string is read with them.
    That is much quicker than `read_file`, and gives the same if the quotes are paired.
    """

    def __init__(self, text: bytes, ending: str) -> None:
        self._text, self._ending = b"\n" + text + b"\n", ending
        self._breaks = np.flatnonzero(np.frombuffer(self._text, np.uint8) == ord("\n"))
        offsets = ([mark.start() for mark in re.finditer(quotes, self._text)] for quotes in TRIPLE_QUOTES)
        self._quote_rows: list[list[int]] = [(self._breaks.searchsorted(at) - 1).tolist() for at in offsets if at]

    @property
    def is_paired(self) -> bool:
        return not any(len(rows) % 2 for rows in self._quote_rows)

    def code_near_strings(self, rows: range) -> bytes | None:
        """Give these lines as `blank_comments` does, or None if nothing around them bears on how they read."""
        first, after = rows.start, rows.stop
        is_near = bool(rows) and _SHORT_DOCSTRING_AT.match(self._text, self._breaks[first]) is not None
        for quote_rows in self._quote_rows:
            above, up_to_end = bisect_left(quote_rows, rows.start), bisect_left(quote_rows, rows.stop)
            is_near |= above % 2 == 1 or up_to_end > above
            first = min(first, quote_rows[above - 1]) if above % 2 else first
            after = max(after, quote_rows[up_to_end] + 1) if up_to_end % 2 else after
        if not rows or not is_near:
            return None
        start, stop = int(self._breaks[first]), int(self._breaks[after])
        opening = _OPENS_ARGUMENT.search(self._text, max(start - 3, 0), start)  # It tells an argument from a docstring.
        lines = blank_comments((opening[0] if opening else b"") + self._text[start:stop], self._ending).split(b"\n")[1:]
        return b"\n".join([b"", *lines[rows.start - first : rows.stop - first]])


# Words and imports.

_WORD = re.compile(rb"[\w\x80-\xff]+|[^\s,;(){}'\"\\]")
_LAYOUT = b" \t\r\n\f\v,;(){}'\"\\"
NAME = re.compile(rb"[A-Za-z_]\w\w+")
PART_OF_NAME = re.compile(rb"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_IMPORT = re.compile(
    rb"\s*(?:#\s*(?:include|import)\b|import\b(?!\s*[=(.]\s*\S)|from \S+ import\b|extern crate\b"
    rb"|(?:(?:pub\S* |global )?us(?:e|ing)(?: static| function| const)?|package|alias|open)"
    rb" [\w.:\\]+(?: as \w+)?(?:;|\{|\*|\s*$)"
    rb"|(?:(?:local|const|let|var) [^=]+= *)?(?:require|include)(?:_once|_relative)?[ (]+(?:['\"]|__DIR__))"
)


def words(line: bytes) -> list[bytes]:
    """Give the tokens of a line, without the punctuation that formatters add and remove."""
    return _WORD.findall(line)


def all_words(lines: Iterable[bytes]) -> list[bytes]:
    return words(b" ".join(lines))


def without_layout(code: bytes) -> bytes:
    """Run the words together, so that two texts are equal if a formatter could have made one from the other."""
    return code.translate(None, _LAYOUT)


def names(text: bytes) -> set[bytes]:
    return set(NAME.findall(text))


def is_import(line: bytes) -> bool:
    return _IMPORT.match(line) is not None


# What lines do, for millions at once.


class Trait(IntFlag):
    CODE = auto()
    """The line is neither blank nor a comment."""
    IMPORT = auto()
    BRANCH = auto()
    LOOP = auto()
    EXIT = auto()
    """The line returns, or leaves a loop."""
    FAILURE = auto()
    """The line raises, asserts or catches."""
    NULL = auto()
    DECLARATION = auto()


CHECK = Trait.BRANCH | Trait.FAILURE
TRAITS = np.dtype([
    ("fingerprint", "<u4"),  # This is a hash of the line without its whitespace.
    ("traits", "u1"),
    ("indent", "u1"),
    ("length", "u1"),  # Whitespace is left out. Like the other counts, it stops at 255.
    ("branches", "u1"),
    ("calls", "u1"),
])  # fmt: skip
DISTINCTIVE_LENGTH = 10
"""Shorter lines, such as `else {`, occur everywhere."""

# A line with a keyword for imports must also pass `is_import`.
_KEYWORDS = {
    Trait.IMPORT: "import include using use package require require_ include_ crate alias open",
    Trait.BRANCH: "if elif elsif elseif unless guard case when catch except rescue and or",
    Trait.BRANCH | Trait.LOOP: "for foreach while until",
    Trait.EXIT: "return break continue goto yield",
    Trait.FAILURE: "raise throw assert panic try finally defer abort",
    Trait.NULL: "null NULL nil None nullptr",
    Trait.DECLARATION: "def fn func fun function class struct enum typedef public private static type impl extern",
}
_IS_WORD_BYTE = bytes(chr(byte).isalnum() or byte == ord("_") or byte > 127 for byte in range(256))
_FIRST_BYTES = np.array([(1 << 8 * length) - 1 for length in range(9)], dtype=np.uint64)
"""Each mask keeps that many of a number's bytes."""
_MIXER = np.uint64(0x9E3779B97F4A7C15)


def _as_number(word: bytes) -> int:
    return int.from_bytes(word, "little")


_KEYWORD_NUMBERS, _KEYWORD_TRAITS = np.array(
    sorted((_as_number(word.encode()), int(trait)) for trait, listed in _KEYWORDS.items() for word in listed.split()),
    np.uint64,
).T


class Words(NamedTuple):
    """An entry for each word of a text."""

    line: Ints
    start: Ints
    stop: Ints


class CodeText:
    """Lines of code end to end, each after a line break and without comments.

    Any eight bytes of the text are also read as one number, so that NumPy can compare words.
    """

    def __init__(self, text: bytes) -> None:
        self.text = text.replace(b"\t", b"    ")
        self._padded = self.text + b"\n" + bytes(8)
        self.data = np.frombuffer(self._padded, np.uint8)[:-8]
        self._eight_bytes_at = np.ndarray(len(self.data), "<u8", self._padded, strides=1)
        self._breaks = np.flatnonzero(self.data == ord("\n"))
        self.count = len(self._breaks) - 1
        self.words = self._find_words()

    def traits(self) -> Records:
        """Give a row of `TRAITS` for each line."""
        table, lines = np.zeros(self.count, TRAITS), self.text.split(b"\n")[1:]
        table["fingerprint"], lengths = fingerprints(self.text)
        is_code = lengths > 0
        unindented = np.fromiter(map(len, map(bytes.lstrip, lines)), np.int32, self.count)
        table["length"], table["indent"] = _capped(lengths), _capped(np.diff(self._breaks) - 1 - unindented) * is_code

        keyword_line, keyword_trait = self._keywords()
        traits = np.zeros(self.count, np.uint8)
        np.bitwise_or.at(traits, keyword_line, keyword_trait)
        only_look_like_imports = [row for row in np.flatnonzero(traits & Trait.IMPORT) if not is_import(lines[row])]
        traits[only_look_like_imports] -= np.uint8(Trait.IMPORT)
        branches = np.bincount(keyword_line[keyword_trait & Trait.BRANCH > 0], minlength=self.count)
        branches += self.occurrences(b"&&", b"||", b" ? ")
        table["traits"] = traits | np.where(is_code, Trait.CODE, 0) | np.where(branches > 0, Trait.BRANCH, 0)
        table["branches"], table["calls"] = _capped(branches), _capped(self.occurrences(b"("))
        return table

    def occurrences(self, *patterns: bytes) -> Ints:
        """Count how often each line holds one of these patterns, which are at most eight bytes long."""
        places = []
        for pattern in patterns:
            spaces = len(pattern) - len(pattern.lstrip())  # The byte after them is rarer, and so quicker to look for.
            starts = np.flatnonzero(self.data == pattern[spaces]) - spaces
            places.append(starts[self._eight_bytes_at[starts] & _FIRST_BYTES[len(pattern)] == _as_number(pattern)])
        return np.bincount(np.searchsorted(self._breaks, np.concatenate(places)) - 1, minlength=self.count)

    def word_hashes(self) -> NDArray[np.uint32]:
        """Hash each word by its first eight bytes, its last eight and its length."""
        _, start, stop = self.words
        head = self._heads()
        tail = self._eight_bytes_at[np.maximum(stop - 8, start)] & _FIRST_BYTES[np.minimum(stop - start, 8)]
        mixed = ((head * _MIXER >> np.uint64(7)) + head * _MIXER + tail + (stop - start).astype(np.uint64)) * _MIXER
        return np.asarray(mixed >> np.uint64(32), dtype=np.uint32)

    def _heads(self) -> NDArray[np.uint64]:
        """Read the first eight bytes of each word as a number."""
        _, start, stop = self.words
        heads: NDArray[np.uint64] = self._eight_bytes_at[start] & _FIRST_BYTES[np.minimum(stop - start, 8)]
        return heads

    def _keywords(self) -> tuple[Ints, Ints]:
        """Give the line and the trait of each keyword. `require_` also stands for the longer words that it starts."""
        heads = self._heads()
        nearest = np.minimum(np.searchsorted(_KEYWORD_NUMBERS, heads), len(_KEYWORD_NUMBERS) - 1)
        matches = np.flatnonzero(_KEYWORD_NUMBERS[nearest] == heads)
        trait = _KEYWORD_TRAITS[nearest[matches]].astype(np.uint8)
        is_keyword = (self.words.stop[matches] - self.words.start[matches] <= 8) | (trait == Trait.IMPORT)
        return self.words.line[matches[is_keyword]], trait[is_keyword]

    def _find_words(self) -> Words:
        is_word = np.frombuffer(self._padded.translate(_IS_WORD_BYTE), bool)
        start, stop = (np.flatnonzero(is_word[1:] != is_word[:-1]) + 1).reshape(-1, 2).T
        line = np.repeat(np.arange(self.count), np.diff(np.searchsorted(start, self._breaks)))
        return Words(line, start, stop)


def fingerprints(text: bytes) -> tuple[NDArray[np.uint32], Ints]:
    """Give a hash and the length of each line without its whitespace. A line break comes before each line."""
    lines = text.translate(None, b" \t\r\f\v").split(b"\n")[1:]
    return np.fromiter(map(crc32, lines), np.uint32, len(lines)), np.fromiter(map(len, lines), np.int32, len(lines))


def has(table: Records, trait: Trait) -> Bools:
    """Mark the lines that have any of these traits."""
    has_trait: Bools = table["traits"] & int(trait) > 0
    return has_trait


def is_logic(table: Records) -> Bools:
    """Mark the lines of code other than imports."""
    return has(table, Trait.CODE) & ~has(table, Trait.IMPORT)


def is_telling(table: Records) -> Bools:
    """Mark the lines that are distinctive enough to be known again by their text."""
    telling: Bools = is_logic(table) & (table["length"] >= DISTINCTIVE_LENGTH)
    return telling


def _capped(counts: Ints) -> NDArray[np.uint8]:
    return np.minimum(counts, 255).astype(np.uint8)
