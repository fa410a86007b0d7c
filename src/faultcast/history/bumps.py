"""Telling a change that only announces a release from one that changes a number which the program uses."""

import re
from collections.abc import Iterable

from faultcast.source.text import PART_OF_NAME

LONGEST_BUMP = 1000
"""A hunk of a bump has at most this many bytes."""

_NUMBER = re.compile(rb"\d+(?:[-.]?(?:a|b|rc|dev|post|alpha|beta|pre)\.?\d*\b)?|[-.](?:dev|snapshot)\d*", re.IGNORECASE)
_COPYRIGHT = re.compile(rb"(?i)copyright\b.*\b(?:19|20)\d\d\b")
_VALUE = re.compile(rb"(?<!\w)v?\d")
_FULL_VERSION = re.compile(rb"""["'][^"']*?\d+\.\d|\d+\.\d+\.\d|[(\[{]\s*\d+\s*,\s*\d+\s*,""")
_CONDITION = re.compile(rb"\b(?:if|elif|unless|while|case|when)\b|[=!<>]=|\s[<>]\s")
_NAME = re.compile(rb"[A-Za-z_]\w*")

_VERSION_WORDS = frozenset(b"version release ver".split())
_COMPONENTS = frozenset(b"major minor micro tiny patch patchlevel build num number code hex".split())
_FORMS = frozenset(b"info string str name tuple".split())
_OF_SOMETHING_ELSE = frozenset(
    b"min max minimum maximum required supported default target since compat legacy protocol api tls ssl http schema"
    b" format wire db database cache".split()
)
"""A version with one of these words in its name decides how the program behaves."""


def is_version_bump(hunks: Iterable[tuple[bytes, bytes]]) -> bool:
    """Whether the old and new code of each hunk differ only in the number of a release or the year of a copyright."""
    lines: list[bytes] = []
    for old, new in hunks:
        if len(old) + len(new) > LONGEST_BUMP or _NUMBER.sub(b"", old).split() != _NUMBER.sub(b"", new).split():
            return False
        lines += filter(bytes.strip, new.split(b"\n"))
    return bool(lines) and all(_COPYRIGHT.search(line) or _declares_release(line) for line in lines)


def _declares_release(line: bytes) -> bool:
    if _CONDITION.search(line) or not (value := _VALUE.search(line)):
        return False
    is_full_version = _FULL_VERSION.search(line) is not None
    return any(_names_release(name, is_full_version) for name in _NAME.findall(line, 0, value.start()))


def _names_release(name: bytes, is_full_version: bool) -> bool:
    """A plain number needs a name such as `VERSION_MINOR`, since `version = 2` may be that of anything."""
    parts = [part.lower() for part in PART_OF_NAME.findall(name)]
    if not parts or not _OF_SOMETHING_ELSE.isdisjoint(parts):
        return False
    if parts in ([b"major"], [b"minor"], [b"patch"], [b"tiny"]):
        return name.isupper()
    if _VERSION_WORDS.isdisjoint(parts) or parts[-1] not in _VERSION_WORDS | _COMPONENTS | _FORMS:
        return False
    return is_full_version or (b"release" not in parts and not _COMPONENTS.isdisjoint(parts[-2:]))
