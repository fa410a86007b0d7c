r"""Searching commit messages for a team's pattern, in linear time where the pattern allows.

RE2 never backtracks, but its `\w`, `\d`, `\s` and `\b` know ASCII alone. So Python says which of the messages'
characters each atom of the pattern matches, and RE2 is given those. For `\b`, every other letter is written between
two Qs, as is Q itself.
"""

import re
from collections.abc import Callable, Sequence

FLAGS = re.IGNORECASE | re.MULTILINE

_WRAPPED = re.compile(r"[^\W\0-\x7f]|Q")
_TOKEN = re.compile(
    r"(?P<idle>\(\?[a-zA-Z]+\)|\(\?#[^)]*\))"
    r"|(?P<scope>\(\?[a-zA-Z-]*:)|(?P<group>\((?:\?P<\w+>)?(?!\?))|(?P<end>\))"
    r"|(?P<same>[|^$*+?]|\\[AbB]|\{\d+(?:,\d*)?\})|(?P<at_most>\{,\d*\})|(?P<last>\\[Zz])"
    r"|(?P<backtracks>\(|\\[1-9])"
    r"|(?P<atom>\[\^?+\]?+(?:\\.|[^\]\\])*\]|\\(?:x..|u.{4}|U.{8}|N\{.*?\}|0[0-7]{0,2}|.)|.)",
    re.DOTALL,
)
_VERBOSE_TOKEN = re.compile(rf"\s|#[^\n]*|{_TOKEN.pattern}", re.DOTALL)


def is_linear(pattern: str) -> bool:
    """Whether an engine that never backtracks takes it. Look-around and back-references need one that does."""
    return _linear_search(re.compile(pattern, FLAGS), "aQ") is not None


def search_all(pattern: re.Pattern[str], messages: Sequence[str]) -> list[bool]:
    messages = [message.encode(errors="replace").decode() for message in messages]
    if search := _linear_search(pattern, "".join(set("".join(messages)))):
        return [bool(search(_WRAPPED.sub(r"Q\g<0>Q", message).encode())) for message in messages]
    return [bool(pattern.search(message)) for message in messages]


def _linear_search(pattern: re.Pattern[str], alphabet: str) -> Callable[[bytes], object] | None:
    import re2

    parts, scopes = [], []
    for token in (_VERBOSE_TOKEN if pattern.flags & re.VERBOSE else _TOKEN).finditer(pattern.pattern):
        match token.lastgroup:
            case "backtracks":
                return None
            case "scope" | "group":
                scopes.append(token[0] if token["scope"] else "(?:")
                parts.append("(?-m:" if re.search("-.*m", scopes[-1]) else "(?:")
            case "end":
                scopes.pop()
                parts.append(")")
            case "atom":
                matched = re.findall("".join(scopes) + token[0] + ")" * len(scopes), alphabet, pattern.flags)
                parts.append(_any_of("".join(matched)))
            case "at_most":
                parts.append("{0" + token[0][1:])
            case "last":
                parts.append(r"\z")
            case "same":
                parts.append(token[0])
    options = re2.Options()
    options.log_errors, options.max_mem = False, 1 << 27
    try:
        search: Callable[[bytes], object] = re2.compile(
            f"(?ms)(?:[^Q]|Q.Q)*?(?:{''.join(parts)})".encode(), options
        ).match
    except re2.error:
        return None
    return search


def _any_of(characters: str) -> str:
    plain, wrapped = (
        "".join(rf"\x{{{ord(character):x}}}" for character in group) or r"^\x00-\x{10ffff}"
        for group in (_WRAPPED.sub("", characters), _WRAPPED.findall(characters))
    )
    return f"(?:[{plain}]|Q[{wrapped}]Q)"
