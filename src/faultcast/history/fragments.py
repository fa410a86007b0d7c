"""A rough reading of code in any language. It works on fragments of a diff, which no parser could read."""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from faultcast.source.conventions import ending_of


class _Syntax(NamedTuple):
    """Patterns. Each starts with a literal character, so that the search skips all else quickly."""

    comments: tuple[str, ...]
    strings: tuple[str, ...]
    """What may hold a comment's mark without being a comment."""


def _line(mark: str) -> str:
    return rf"{mark}[^\r\n]*"


def _block(start: str, end: str) -> str:
    """One that is never closed runs to the end, as in a fragment. That also keeps the time linear."""
    return rf"{start}(?s:.*?)(?:{end}|\Z)"


def _nested(start: str, end: str, depth: int = 3) -> str:
    inner = f"{_nested(start, end, depth - 1)}|" if depth else ""
    return rf"{start}(?:[\w\s]+|{inner}(?!{end}).)*+(?:{end}|\Z)"


def _quoted(mark: str, *, stops: str = "") -> str:
    return rf"{mark}(?:[^{mark[0]}\\{stops}]+|\\(?s:.)|(?!{mark}){mark[0]})*+(?:{mark})?"


def _docstring(mark: str) -> str:
    """A string that has its lines to itself, and is no argument or item."""
    return rf"\n(?<![(\[,\\]\n)(?<![(\[,\\]\r\n)[ \t]*+[rRuU]?{_quoted(mark)}(?<={mark})(?=[ \t]*(?:[\r\n#]|\Z))"


_DOUBLE, _SINGLE = _quoted('"', stops=r"\n"), _quoted("'", stops=r"\n")
_TRIPLES = (_quoted('"""'), _quoted("'''"))
_CHARACTER = r"'(?:[^'\\\n]|[\x80-\xff]{2,4}|\\.[^'\n]{0,8})'"  # A lone quote marks a lifetime, a prime or a symbol.
_VERBATIM = (r'"[^"\n]*"?', r"'[^'\n]*'?")
_ESCAPE = r"\\."
_HEREDOC = _block(r"""<<(?:<[ \t]*|[-~]?)(?: ?['"])?(?P<tag>[A-Z_]\w*+)""", r"\n[ \t]*(?P=tag)\b")
_REGEX = r"/(?:(?<=[(,=:!&|?~]/)|(?<=[(,=:!&|?~n] /))(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,80}+\]){1,200}+/"
_STAR = r"[ \t]*+\*(?:/|(?=[\r\n]|\Z)| (?!.*[;{]\r?(?:\n|\Z))[^\r\n]*)"
_COMMENT_TAIL = rf"\n(?<![\w)\]]\n)(?<![\w)\]]\r\n){_STAR}(?:\r?\n{_STAR})*+"  # After an operand, a star multiplies.
_STARRED, _MARKUP = _block(r"/\*", r"\*/"), _block("<!--", "-->")
_SLASHES = (_line("//"), _STARRED, _COMMENT_TAIL)
_NESTED_SLASHES = (_line("//"), _nested(r"/\*", r"\*/"), _COMMENT_TAIL)
_SCRIPT_STRINGS = (_DOUBLE, _SINGLE, _quoted("`"), _REGEX, _ESCAPE)
_HASH = _line("#")

_C = _Syntax(_SLASHES, (_block(r'R"(?P<tag>\w{0,16})\(', r'\)(?P=tag)"'), _DOUBLE, _CHARACTER))
_HASH_SYNTAXES = {
    "py pyw pyi pyx pxd mojo gd bzl bazel": _Syntax(
        (_HASH, _docstring('"""'), _docstring("'''")), (*_TRIPLES, _DOUBLE, _SINGLE)
    ),
    "rb rake gemspec cr": _Syntax(
        (_line(r"#(?!\{)"), _block(r"\n=begin\b", _line(r"\n=end\b"))), (_HEREDOC, _DOUBLE, _SINGLE, _REGEX, _ESCAPE)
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
}
_OTHER_SYNTAXES = {
    "js jsx mjs cjs ts mts cts tsx": _Syntax(_SLASHES, _SCRIPT_STRINGS),
    "vue svelte": _Syntax((*_SLASHES, _MARKUP), _SCRIPT_STRINGS),
    "go": _Syntax(_SLASHES, (_DOUBLE, _CHARACTER, _block("`", "`"))),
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
    "html xml md rmd qmd rst txt json ipynb": _Syntax((_MARKUP,), ()),
}
_SYNTAX_BY_ENDING = {
    ending: syntax for endings, syntax in (_HASH_SYNTAXES | _OTHER_SYNTAXES).items() for ending in endings.split()
}
HASH_COMMENTED = re.compile("|".join(" ".join(_HASH_SYNTAXES).split()))
"""Matches the endings of languages whose comments start with `#`."""

_WORD = re.compile(rb"[\w\x80-\xff]+|[^\s,;(){}'\"\\]")
_NAME = re.compile(rb"[A-Za-z_]\w\w+")
_IMPORT = re.compile(
    rb"\s*(?:#\s*(?:include|import)\b|import\b(?!\s*[=(.]\s*\S)|from \S+ import\b|extern crate\b"
    rb"|(?:(?:pub\S* |global )?us(?:e|ing)(?: static| function| const)?|package|alias|open)"
    rb" [\w.:\\]+(?: as \w+)?(?:;|\{|\*|\s*$)"
    rb"|(?:(?:local|const|let|var) [^=]+= *)?(?:require|include)(?:_once|_relative)?[ (]+(?:['\"]|__DIR__))"
)


def without_comments(text: bytes, path: str) -> list[bytes]:
    """Split into lines, with comments and docstrings blanked."""
    return _lexer(ending_of(path)).sub(_blanked, b"\n" + text).split(b"\n")[1:]


@cache
def _lexer(ending: str) -> re.Pattern[bytes]:
    """A file with no ending is most often a script or a makefile."""
    comments, strings = _SYNTAX_BY_ENDING.get(ending or "sh", _C)
    marked = (f"{comment}(?P<comment{number}>)" for number, comment in enumerate(comments))
    return re.compile("|".join([*marked, *strings]).encode())


def _blanked(found: re.Match[bytes]) -> bytes:
    return found[0] if found.lastgroup in (None, "tag") else b"\n" * found[0].count(b"\n")


def words(line: bytes) -> list[bytes]:
    """The tokens of a line, without the punctuation that formatters add and remove."""
    return _WORD.findall(line)


def all_words(lines: Iterable[bytes]) -> list[bytes]:
    return words(b" ".join(lines))


def names(line: bytes) -> set[bytes]:
    return set(_NAME.findall(line))


def is_import(line: bytes) -> bool:
    return _IMPORT.match(line) is not None
