"""Telling which authors are one person."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from faultcast.support.arrays import Bools, Ints, roots_of

_BOT = re.compile(r"\[bot\]|\b(?:dependabot|renovate|github-actions|pre-commit-ci)\b|[-_ ]bot <", re.IGNORECASE)
_CODING_AGENT = re.compile(r"copilot|devin|claude|cursor|codex|jules|copybara", re.IGNORECASE)
_ANONYMOUS = re.compile(r"unknown|root|admin(?:istrator)?|user|ubuntu|yourname|<(?:(?:none|no-?reply|you)@.*|[^@]*)")


def is_bot(authors: Sequence[str]) -> Bools:
    return np.array([bool(_BOT.search(author)) and not _CODING_AGENT.search(author) for author in authors], dtype=bool)


def people_of(authors: Sequence[str], mapped: Sequence[str]) -> Ints:
    """A number for each `Name <address>`. Those who share a name or an address, as written or as `mapped`, are one."""
    leader, first_with = list(range(len(authors))), dict[str, int]()

    def top(number: int) -> int:
        while leader[number] != number:
            number = leader[number]
        return number

    for number, spellings in enumerate(zip(authors, mapped, strict=True)):
        for alias in (alias for spelling in set(spellings) for alias in _aliases(spelling)):
            if (other := first_with.setdefault(alias, number)) != number:
                earlier, later = sorted((top(other), top(number)))
                leader[later] = earlier
    return roots_of(np.array(leader, dtype=np.int32))


def _aliases(author: str) -> Iterator[str]:
    name, _, address = author.casefold().rstrip(">").rpartition(" <")
    plain_name = re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", name))
    if address.endswith("@users.noreply.github.com"):
        address = address.rpartition("+")[2]
    return (alias for alias in (plain_name, f"<{address}") if alias and not _ANONYMOUS.fullmatch(alias))
