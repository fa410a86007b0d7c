"""Matching paths against git's patterns. RE2 never backtracks, so no pattern can hang a run."""

import re
import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache, lru_cache
from itertools import compress

from faultcast.support.text import valid_unicode

PATTERNS_AT_ONCE = 100  # RE2 limits the memory of one set.
LONGEST_PATTERN = 500
_WILDCARDS = {"**/": "(?:.*/)?", "/**": "/.*", "*": "[^/]*", "?": "[^/]"}
_CLASSES = {
    "alpha": "a-zA-Z", "digit": "0-9", "alnum": "a-zA-Z0-9", "upper": "A-Z", "lower": "a-z", "xdigit": "0-9a-fA-F",
    "space": " \t", "blank": " \t",
}  # fmt: skip


def ignore_matcher(lines: Iterable[str]) -> Callable[[str], bool | None]:
    """For .gitignore patterns: whether a path matches, is excepted, or (None) neither. `ValueError` if malformed."""
    import re2
    from pathspec import GitIgnoreSpec

    patterns = list(map(_spelled_out, lines))
    groups = (patterns[at : at + PATTERNS_AT_ONCE] for at in range(0, len(patterns), PATTERNS_AT_ONCE))
    try:
        with warnings.catch_warnings(action="ignore", category=FutureWarning):  # That of `re` about "[[".
            specs = [GitIgnoreSpec.from_lines(group, backend="re2") for group in groups]
    except (re.error, re2.error) as error:
        raise ValueError(error) from error

    def matches(path: str) -> bool | None:
        verdicts = (spec.check_file(valid_unicode(path)).include for spec in reversed(specs))
        return next((verdict for verdict in verdicts if verdict is not None), None)

    return matches


def ignore_file_matcher(lines: Iterable[str]) -> Callable[[str], bool | None]:
    """The same for the lines of a file, where a malformed pattern matches nothing, as in git.

    Most patterns are about files that are not source, so each is compiled only once a path may match it.
    """
    patterns = [line for line in lines if line.strip() and line[0] != "#" and len(line) <= LONGEST_PATTERN]
    signs = [_sign_of(pattern.removeprefix("!").strip()) for pattern in patterns]

    def matches(path: str) -> bool | None:
        text = f"/{path}/"
        candidates = tuple(compress(patterns, map(text.__contains__, signs)))
        return _lenient_matcher(candidates)(path) if candidates else None

    return matches


@lru_cache(maxsize=1 << 10)
def _lenient_matcher(patterns: tuple[str, ...]) -> Callable[[str], bool | None]:
    with suppress(ValueError):
        return ignore_matcher(patterns)
    return ignore_matcher(filter(_is_pattern, patterns))


@cache
def _is_pattern(line: str) -> bool:
    with suppress(ValueError):
        return bool(ignore_matcher([line]))
    return False


def _sign_of(pattern: str) -> str:
    """Text that every match holds, once it is put between slashes."""
    if "\\" in pattern or "[:" in pattern or "[]" in pattern.replace("[!", "[").replace("[^", "["):
        return literal_part(pattern)
    return max(re.split(r"/?\*\*+/?|[*?]|\[[^]]*\]?", f"/{pattern.strip('/')}/"), key=len)


@cache
def attribute_matcher(pattern: str) -> Callable[[str], object] | None:
    """For a .gitattributes pattern, or None if it is malformed. Matching a folder says nothing about its files."""
    import re2

    anchored = pattern.removeprefix("/") if "/" in pattern else f"**/{pattern}"
    parts = re.findall(r"(?<![^/])\*\*/|/\*\*$|\*+|\[.+?\]|\\?.", _spelled_out(anchored))
    options = re2.Options()
    options.log_errors = False
    try:
        expression = re2.compile("".join(map(_translated, parts)), options)
    except re2.error:
        return None
    return lambda path: expression.fullmatch(valid_unicode(path))


def literal_part(pattern: str) -> str:
    """Text that every match holds. Looking for it first is a hundred times quicker than matching."""
    plain = re.split(r"[\[\\]", pattern)[0]
    return max((part.strip("/") for part in re.split(r"[*?]", plain)), key=len)


def _translated(part: str) -> str:
    if part[0] == "[" and part[1:]:
        return part.replace("[!", "[^")
    return _WILDCARDS.get(part) or (_WILDCARDS["*"] if part[0] == "*" else re.escape(part[-1]))


def _spelled_out(pattern: str) -> str:
    return re.sub(r"\[:(\w+):\]", lambda found: _CLASSES.get(found[1], found[0]), valid_unicode(pattern))
