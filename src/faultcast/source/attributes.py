"""The `linguist-*` attributes of .gitattributes files, with which a project corrects the conventions."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from faultcast.source.conventions import Kind
from faultcast.source.globs import attribute_matcher, literal_part

KIND_BY_ATTRIBUTE = {"generated": Kind.GENERATED, "vendored": Kind.VENDORED, "documentation": Kind.DOCS}
_LINE = re.compile(r'\s*(?:"([^"]+)"|([^\s#!]\S*))\s(.*linguist-.*)')
_SETTING = re.compile(rf"(?<!\S)([-!]?)linguist-({'|'.join(KIND_BY_ATTRIBUTE)})(?:=(\S*))?(?!\S)")


class _Rule(NamedTuple):
    folder: str
    literal: str
    pattern: str
    settings: dict[Kind, bool | None]


class Attributes:
    """`files` maps the path of each .gitattributes file to its content."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._rules = [
            rule
            for path in sorted(files, key=lambda path: path.count("/"))
            for line in files[path].decode("utf-8-sig", "surrogateescape").splitlines()
            if (rule := _rule(path.removesuffix(".gitattributes"), line))
        ]

    def of(self, path: str) -> dict[Kind, bool | None]:
        """The kinds that `path` is said to be (true) or not to be (false). Deeper files and later lines win."""
        settings: dict[Kind, bool | None] = {}
        for rule in [rule for rule in self._rules if rule.literal in path]:
            matches = attribute_matcher(rule.pattern)  # As in git, a malformed pattern matches nothing.
            if matches and path.startswith(rule.folder) and matches(path.removeprefix(rule.folder)):
                settings |= rule.settings
        return settings


def _rule(folder: str, line: str) -> _Rule | None:
    if not (found := _LINE.match(line)):
        return None
    settings = {
        KIND_BY_ATTRIBUTE[name]: None if sign == "!" else not sign and value != "false"
        for sign, name, value in _SETTING.findall(found[3])
    }
    pattern = found[1] or found[2]
    return _Rule(folder, literal_part(pattern), pattern, settings) if settings else None
