"""What a commit's files and lines say about whether it fixes a bug. A clue's name is the phrase that users see."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cache, lru_cache

import numpy as np

from faultcast.git.diffs import Diff
from faultcast.history.fixes.wording import KINDS, concepts_in
from faultcast.source.conventions import Kind, ending_of, is_source, kind_of
from faultcast.support.arrays import Bools, Floats, Ints

_LOG_NAMES = "changelog changes news history release*notes whats*new"
_LOG_FOLDERS = f"{_LOG_NAMES} changelogs changelog.d news.d newsfragments .changeset unreleased* upcoming_changes"
CHANGELOGS = tuple(
    layout.format("".join(f"[{letter.upper()}{letter}]" if letter.isalpha() else letter for letter in name))
    for layout, names in (("{}", _LOG_NAMES), ("{}[-._]*", _LOG_NAMES), ("**/{}/**", _LOG_FOLDERS))
    for name in names.split()
)
"""Changelogs and news fragments, as patterns of .gitattributes."""

HUNK_BYTES, DIFF_BYTES, CHANGELOG_BYTES = 1000, 2000, 300
"""How much is read of one hunk, of a commit's code and of its changelog."""
NO_CODE = "changes only comments or docstrings"

_DECLARATION_ENDINGS = (".d.ts", ".pyi", ".h", ".hpp")
_HASH = rb"#(?!!)"
_SLASHES = rb"//|/\*(?!.*\*/[ \t]*\S)|\*(?:/[ \t\r]*$|[ \t\r]*$|\*| (?!.*[;{]\r?$))"
# Without context, the inside of a docstring shows only in being no Python: three words in a row, and none a keyword.
_KEYWORDS = rb"and|as|assert|async|await|def|else|for|from|if|import|in|is|lambda|not|or|select|where|yield"
_NAME = rb"(?!(?:%s)\b)[A-Za-z][a-z]*+" % _KEYWORDS
_DOCSTRING = b"|".join(
    (
        rb"[ru]?(?:\"\"\"|\'\'\')(?![,).]| %|SELECT|INSERT|UPDATE|DELETE)",
        rb":(?:param|type|returns?|rtype|raises?)\b|\.\. \w+::|>>> ",
        rb"(?!(?:select|where|from)\b)[^\"'#=\n]*?\b%s %s %s\b" % (_NAME, _NAME, _NAME),
    )
)
_COMMENTS = {
    **dict.fromkeys(("py", "pyi"), _HASH + b"|" + _DOCSTRING),
    **dict.fromkeys(("pyx", "rb", "sh", "bash", "pl", "pm", "r", "jl", "ex", "exs", "nim", "tcl", "ps1"), _HASH),
    **dict.fromkeys(("sql", "lua", "hs"), rb"--"),
}
_IMPORT = re.compile(rb"(?:import|from|use|using|#\s*include|require|package|namespace)\s")
_STRING = re.compile(rb"\"[^\"\n]*\"|'[^'\n]*'")
_LETTERS_ONLY = bytes(ord(c.lower()) if c.isascii() and c.isalpha() else 32 for c in map(chr, range(256)))
_GUARDS = frozenset(b"if unless elif elsif guard catch except rescue and or".split())
_DEFINITIONS = frozenset(b"def fn func fun function class struct interface public enum trait export pub type".split())
_NULLS = frozenset(b"null nil none nullptr undefined empty".split())
_CLEANUPS = frozenset(b"free close release unlock lock dispose finally defer clear reset flush".split())
_LOGGING = frozenset(b"log logger debug print printf println warn warning".split())
_FIX_FRAGMENT = re.compile(r"(?:^|[^a-z])(?:bug|fix)")
_OTHER_FRAGMENT = re.compile(r"feat|doc|misc|trivial|improv|new_|change_|deprec|remov|break|perf|added")
_CHANGELOG_CLUES = {
    "the changelog calls it a fix": ("fix", "bug"),
    "the changelog describes a fault": ("crash", "wrong", "broken", "fail", "exception", "properly", "not"),
    "the changelog says when it applies": ("when", "cause", "was"),
    "the changelog calls it an addition": ("add", "feature", "allow"),
    "the changelog calls it an improvement": ("improve", "speed", "tidy", "remove", "docs", "typing"),
}


@dataclass(frozen=True, eq=False)
class Footprints:
    """How many files of each kind several commits added, changed or deleted. Each array has an entry per commit."""

    product_files: Ints
    new_product_files: Ints
    declaration_files: Ints
    """Those product files that are headers or type stubs."""
    test_files: Ints
    other_files: Ints
    """Docs, build files, examples, vendored and generated code."""
    doc_files: Ints
    changelog_files: Ints
    unknown_files: Ints
    """Templates, style sheets, data: these may well belong to the product."""


def footprints(paths: Sequence[str], *, path: Ints, commit: Ints, is_new: Bools, count: int) -> Footprints:
    """Sum up `count` commits. Changed file `i` is `paths[path[i]]`, and belongs to the commit `commit[i]`."""
    kinds = list(map(kind_of, paths))
    is_product, is_test, is_doc, is_unknown = (
        np.array([kind is wanted for kind in kinds], dtype=bool)[path]
        for wanted in (Kind.CODE, Kind.TEST, Kind.DOCS, Kind.OTHER)
    )
    is_declaration = np.array([name.endswith(_DECLARATION_ENDINGS) for name in paths], dtype=bool)[path]
    is_log = np.array(list(map(is_changelog, paths)), dtype=bool)[path]
    groups = (
        is_product,
        is_product & is_new,
        is_product & is_declaration,
        is_test,
        ~(is_product | is_test | is_unknown),
        is_doc & ~is_log,
        is_log,
        is_unknown,
    )
    return Footprints(*(np.bincount(commit[chosen], minlength=count) for chosen in groups))


def file_clues(files: Footprints) -> dict[str, Floats | Bools]:
    """What the names of the changed files show, for each commit."""
    return {
        "changes several files of code": np.log(np.maximum(files.product_files, 1)),
        "adds a file of code": files.new_product_files > 0,
        "changes only declarations": (files.declaration_files > 0) & (files.declaration_files == files.product_files),
        "comes with a test": files.test_files > 0,
        "changes many tests": np.log(np.maximum(files.test_files, 2) / 2),
        "changes the docs": files.doc_files > 0,
        "has a changelog entry": files.changelog_files > 0,
        "changes build files or examples": files.other_files > files.doc_files + files.changelog_files,
    }


@lru_cache(maxsize=1 << 17)
def is_changelog(path: str) -> bool:
    names, folders = _changelog_patterns()
    *above, name = path.split("/")
    return bool(names.match(name) or any(map(folders.match, above))) and not is_source(path)


@cache
def _changelog_patterns() -> tuple[re.Pattern[str], ...]:
    names = (pattern for pattern in CHANGELOGS if "/" not in pattern)
    folders = (pattern.split("/")[1] for pattern in CHANGELOGS if "/" in pattern)
    return tuple(re.compile("|".join(map(translate, patterns))) for patterns in (names, folders))


def line_clues(diffs: Sequence[Diff]) -> tuple[list[str], Floats]:
    """The names of what changed lines can show, and a row for each diff: NaN if it has no lines of product code."""
    names = list(_code_clues([], [], [], 0, 0, 0, is_whole=True))
    rows, entries = np.full((len(diffs), len(names) + 2), np.nan), []
    for row, diff in zip(rows, diffs, strict=True):
        clues, entry, fragments = _read(diff)
        if clues:
            row[:] = [*clues.values(), *(bool(kind.search(fragments)) for kind in (_FIX_FRAGMENT, _OTHER_FRAGMENT))]
        entries.append(entry.replace(b"\0", b" ").decode(errors="replace"))
    said = concepts_in(entries)
    logged = [said[:, list(map(KINDS.index, kinds))].any(axis=1) for kinds in _CHANGELOG_CLUES.values()]
    names += ["its news fragment is filed as a fix", "its news fragment is filed as other work", *_CHANGELOG_CLUES]
    return names, np.column_stack([rows, *logged])


def _read(diff: Diff) -> tuple[dict[str, float], bytes, str]:
    """The clues in the product's code, the start of the changelog entry, and the names of new news fragments."""
    added: list[bytes] = []
    removed: list[bytes] = []
    texts, entry, fragments = [], b"", ""
    plus = minus = hunks = read = size = 0
    is_whole = True
    for change in diff.changes:
        if kind_of(change.path) is Kind.CODE:
            is_whole &= bool(change.hunks)
            text = b""
            for _, old_count, _, new_count, body in change.hunks:
                plus, minus, hunks, size = plus + new_count, minus + old_count, hunks + 1, size + len(body)
                if read + len(text) < DIFF_BYTES:
                    text += body[:HUNK_BYTES]
            if text:
                read += len(text)
                new_code, old_code = _code_lines(ending_of(change.path))
                added += new_code.findall(text)
                removed += old_code.findall(text)
                texts.append(text)
        elif change.hunks and is_changelog(change.path):
            entry += b" ".join(line for hunk in change.hunks[:4] for line in hunk.added)[:CHANGELOG_BYTES] + b" "
            if change.status == "A":
                fragments += " " + change.path.partition("/")[2].lower()
    clues = _code_clues(added, removed, texts, plus, minus, hunks, is_whole=is_whole and read == size) if hunks else {}
    return clues, entry[:CHANGELOG_BYTES], fragments


@cache
def _code_lines(ending: str) -> tuple[re.Pattern[bytes], ...]:
    """What finds the added lines of a diff that are neither blank nor comments, and what finds the removed ones."""
    line = rb"[ \t]*+(?!%s)(\S.*)" % _COMMENTS.get(ending, _SLASHES)
    return tuple(re.compile(start + line, re.MULTILINE) for start in (rb"\n\+", rb"\n-"))


def _code_clues(
    added: list[bytes], removed: list[bytes], texts: list[bytes], plus: int, minus: int, hunks: int, *, is_whole: bool
) -> dict[str, float]:
    """`added` and `removed` are the lines of code in `texts`, the part that was read; the counts are of all lines."""
    lines = len(added) + len(removed)
    new, old = (b"\n".join([line for line in side if not _IMPORT.match(line)]) for side in (added, removed))
    new_words, old_words = new.translate(_LETTERS_ONLY).split(), old.translate(_LETTERS_ONLY).split()
    new_set, old_set = set(new_words), set(old_words)
    fresh, gone = new_set - old_set, old_set - new_set
    new_guards, old_guards = _guards(new, new_words), _guards(old, old_words)
    new_names, old_names = (sum(map(_DEFINITIONS.__contains__, words)) for words in (new_words, old_words))
    is_swap = bool(new and old) and abs(len(added) - len(removed)) < 3
    is_same = bool(new) and not (fresh or gone) and new.translate(None, b" \t\r\n") == old.translate(None, b" \t\r\n")
    is_renumbered = is_swap and new.translate(None, b"0123456789") == old.translate(None, b"0123456789")
    return {
        NO_CODE: is_whole and not lines,
        "changes mostly comments": 3 * lines < sum(text.count(b"\n") for text in texts),
        "changes only imports": lines > 0 and not (new or old),
        "only moves or reformats code": is_same,
        "changes only numbers": is_renumbered and not is_same,
        "changes a version number": b"version" in new_set and is_swap and len(fresh) < 2 and lines < 12,
        "changes only text in quotes": is_swap and not is_same and _STRING.sub(b"", new) == _STRING.sub(b"", old),
        "is a small change": max(0.0, math.log(12 / (plus + minus + 1))),
        "is a large change": max(0.0, math.log((plus + minus + 1) / 12)),
        "changes many places": math.log(max(hunks, 3) / 3),
        "repeats one edit in many places": hunks > 3 and len(fresh) + len(gone) < min(hunks, 8),
        "only removes code": bool(old) and not new,
        "only adds code": bool(new) and not old,
        "removes more than it adds": minus > plus,
        "removes many names": math.log1p(len(gone)) / 2,
        "brings in many names": math.log1p(len(fresh)) / 2,
        "keeps the names of the lines that it edits": len(new_set & old_set) / (len(new_set | old_set) + 1),
        "adds a guard": new_guards > old_guards,
        "removes a guard": new_guards < old_guards,
        "changes a condition": new_guards > 0 and old_guards > 0 and not is_same,
        "adds mostly conditions": min(1.0, 2 * new_guards / (len(added) + 2)),
        "adds a definition": new_names > old_names,
        "removes a definition": new_names < old_names,
        "changes a signature": new_names > 0 and old_names > 0,
        "adds mostly definitions": min(1.0, 3 * new_names / (len(added) + 2)),
        "handles null or empty values": not _NULLS.isdisjoint(fresh),
        "adds cleaning up or locking": not _CLEANUPS.isdisjoint(fresh),
        "changes logging": not _LOGGING.isdisjoint(new_set),
        "changes an operator": is_swap and not (fresh or gone or is_same or is_renumbered),
        "changes preprocessor lines": new.startswith(b"#") or old.startswith(b"#"),
    }


def _guards(code: bytes, words: list[bytes]) -> int:
    return sum(map(_GUARDS.__contains__, words)) + sum(map(code.count, (b"&&", b"||", b"?.", b"??", b"&.")))
