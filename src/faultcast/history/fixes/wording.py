"""What a commit's message says: many messages at once become the named clues that the fitted weights apply to."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np

from faultcast.history.fixes.concepts import CONCEPTS, NO_CONCEPT, meaning, words_of
from faultcast.support.arrays import Bools, Floats, Ints

SUBJECT_CHARACTERS = 200
BODY_OPENING, BODY_ENDING = 240, 120  # The problem is stated first, and the issue that it closes last.

KINDS = [*CONCEPTS, "other"]
SAYS_FIX = "subject: <fix>"
CLOSINGS = [f"{part}: {verb} #" for part in ("subject", "body") for verb in ("closes", "fixes")]
DECLARATIONS = [DECLARED_FIX, DECLARED_OTHER, DECLARED_UPKEEP] = ["type: fix", "type: other", "type: upkeep"]
_PLACES = ["subject", "body", "first", "beside fix in subject", "beside fix in body"]
_NAMES = [
    *(f"{place}: <{kind}>" for place in _PLACES for kind in KINDS),
    *(f"subject: <{first}> <{second}>" for first in KINDS for second in KINDS),
    *CLOSINGS,
    *DECLARATIONS,
]
_FIX, _ISSUE = KINDS.index("fix"), KINDS.index("issue")

_BREAK = "\0"  # Git allows it in no message.
_LETTERS_ONLY = bytes(
    ord(c) if not c.isascii() else ord(c.lower()) if c.isalpha() or c in "#\0" else 32 for c in map(chr, range(256))
)
_MERGE = re.compile(
    r"Merge (?:pull request #\d+ from [^/\s]+/?(\S*)|(?:remote-tracking )?branch '([^'\s]+)'.*)\s*"
    r"|Merged PR \d+: "
)
_LATER_ITEM = re.compile(r"\n\* .*")
_SIGNATURE = re.compile(r"\n[\w-]++(?<=-[bB]y|-[iI][dD]): .*")

_UPKEEP = (
    r"typos?|spelling|grammar|wording|docs?|documentation|(?:java|js|rust|go|php)docs?|docstrings?|readme|changelog"
    r"|(?:es|py|cpp|ts|go)?lint(?:s|er|ing)?|clippy|checkstyle|pep8|flake8|mypy|(?:go|rust)fmt|cod(?:e|ing) style"
    r"|tests?|test ?(?:cases?|suite)|ci|builds?"
)
_VAGUE_UPKEEP = r"comments?|style|formatting|whitespace|indentation|warnings?|compil(?:e|er|ation)"
_QUALIFIERS = (
    r"(?:(?:a|an|the|some|more|few|another|minor|small|stupid|broken|failing|flaky|unit|integration|review|unused)\s+)*"
)
_ENDS = r"(?:\s+(?:errors?|failures?|warnings?|issues?|violations?|breakage|again))?\s*(?:$|[.(#!])"
_CONTINUES = r"(?:\s+(?:errors?|failures?|warnings?|issues?|violations?))?\s+(?:in|on|for|with|after|under|due)\b"
_UPKEEP_FIX = re.compile(
    rf"(?:^|[:\]] ?)(?:fix(?:e[sd]|ing)?(?:\([^)]*\))?:?\s+{_QUALIFIERS}"
    rf"(?:(?:{_UPKEEP})(?:{_ENDS}|{_CONTINUES})|(?:{_VAGUE_UPKEEP}){_ENDS}|typos?\b)"
    rf"|{_QUALIFIERS}(?:{_UPKEEP}|{_VAGUE_UPKEEP})\s+fix(?:e[sd])?\s*(?:$|[.(#!]))"
)
_UPKEEP_SCOPE = re.compile(rf"(?!build$)(?:{_UPKEEP}|deps(?:-dev)?)")  # Many products have a `build` of their own.
_CONVENTIONAL = re.compile(r"(\w+)(?:\(([^)]*)\))?!?:\s")
_FIX_TYPES = frozenset({"fix", "bugfix", "hotfix", "bug"})
_OTHER_TYPES = frozenset({"feat", "chore", "refactor", "perf", "docs", "doc", "test", "tests", "style", "ci", "build"})


@dataclass(frozen=True, eq=False)
class Clues:
    """A sparse matrix: message `rows[i]` shows the clue `names[columns[i]]` with strength `values[i]`."""

    names: list[str]
    rows: Ints
    columns: Ints
    values: Floats

    def showing(self, name: str) -> Ints:
        """The messages with that clue."""
        rows: Ints = self.rows[self.columns == self.names.index(name)]
        return rows


def find_clues(messages: Sequence[str]) -> Clues:
    """The concepts in each part of a message and their order, the issues that it closes, its type, and its words."""
    texts = [part for message in messages for part in subject_and_body(message)]
    stems, kinds, words, parts = _split(texts)
    is_closing, is_kept = _closings(stems, kinds, words, parts)
    closings = np.unique(parts[is_closing] * 2 + (kinds[is_closing] == _FIX))
    kinds, words, parts = kinds[is_kept], words[is_kept], parts[is_kept]
    present = _concepts_present(len(messages), parts, kinds)
    declared = np.array(list(map(_declaration, texts[::2])), dtype=np.intp)
    declared[present[:, _NAMES.index("beside fix in subject: <typo>")]] = DECLARATIONS.index(DECLARED_UPKEEP)
    declaring = np.flatnonzero(declared >= 0)

    # A word counts for less in a long text, and for less in the body than in the subject.
    strength = np.tile([2.0, 1.0], len(messages)) / np.sqrt(np.bincount(parts, minlength=len(texts)) + 8)
    rows, concepts = np.divmod(np.flatnonzero(present), present.shape[1])
    in_body = concepts // len(KINDS) == _PLACES.index("body")
    paired = np.flatnonzero((parts[1:] & 1 == 0) & (parts[1:] == parts[:-1]))
    blocks: list[tuple[Ints, Ints, Floats | float]] = [
        (rows, concepts, np.where(in_body, np.minimum(6 * strength[2 * rows + 1], 1), 1)),
        (parts[paired] >> 1, (len(_PLACES) + kinds[paired]) * len(KINDS) + kinds[paired + 1], 0.5),
        (closings >> 2, len(_NAMES) - len(DECLARATIONS) - len(CLOSINGS) + (closings & 3), 2.0),
        (declaring, len(_NAMES) - len(DECLARATIONS) + declared[declaring], 2.0),
        (parts >> 1, len(_NAMES) + words, strength[parts]),
    ]
    joined = (np.concatenate(arrays) for arrays in zip(*(np.broadcast_arrays(*block) for block in blocks), strict=True))
    return Clues([*_NAMES, *stems], *joined)


def concepts_in(texts: Sequence[str]) -> Bools:
    """Texts by `KINDS`: whether each has a word of that kind."""
    _, kinds, _, parts = _split(texts)
    present = np.zeros((len(texts), len(KINDS)), dtype=bool)
    present[parts, kinds] = True
    return present


def subject_and_body(message: str) -> tuple[str, str]:
    """The parts that are weighed. A merge's subject is its branch and title; a squashed commit lists only its first."""
    message = message.lstrip().replace(_BREAK, " ")
    if merged := _MERGE.match(message):
        message = f"{merged[1] or merged[2] or ''} {message[merged.end() :]}"
    end = message.find("\n", 0, SUBJECT_CHARACTERS)
    if end < 0:
        end = SUBJECT_CHARACTERS
    body = message[end:].lstrip()
    if body.startswith("* "):
        body = _LATER_ITEM.sub("", body)
    if len(body) > BODY_OPENING + BODY_ENDING:
        body = f"{body[:BODY_OPENING]} {body[-BODY_ENDING:]}"
    return message[:end], _SIGNATURE.sub("", f"\n{body}") if ": " in body else body


def _declaration(subject: str) -> int:
    """Which of `DECLARATIONS` a conventional commit's type or a subject such as "Fix lint" makes, or -1."""
    subject = subject.lower()
    if "fix" in subject and _UPKEEP_FIX.search(subject):
        return 2
    if conventional := _CONVENTIONAL.match(subject):
        kind, scope = conventional.groups()
        if kind in _FIX_TYPES:
            return 2 if scope and _UPKEEP_SCOPE.fullmatch(scope) else 0
        if kind in _OTHER_TYPES:
            return 1
    return -1


def _split(texts: Sequence[str]) -> tuple[list[str], Ints, Ints, Ints]:
    """The stem of each distinct word; then for every word its kind, its stem's position and its text's number."""
    spaced = (text if text.isascii() else " ".join(words_of(text)) for text in texts)
    tokens = f" {_BREAK} ".join(spaced).encode().translate(_LETTERS_ONLY, b"'").replace(b"#", b" # ").split()
    numbers: defaultdict[bytes, int] = defaultdict(count(1).__next__, {_BREAK.encode(): 0})
    words = np.fromiter(map(numbers.__getitem__, tokens), np.intp, len(tokens))
    stems, kinds = zip(*(meaning(word.decode()) for word in numbers), strict=True)
    is_word = words > 0
    lengths = np.diff(np.flatnonzero(~is_word), prepend=-1, append=len(words)) - 1
    words = words[is_word]
    return list(stems), np.array(kinds, dtype=np.intp)[words], words, np.repeat(np.arange(len(lengths)), lengths)


def _closings(stems: list[str], kinds: Ints, words: Ints, parts: Ints) -> tuple[Bools, Bools]:
    """Which words are the verb of a phrase such as "fixes #12" or "closes issue #12", and which are in no such phrase.

    Hosts close any issue on these words, so they say little of bugs, and are weighed apart.
    """

    def follows(marked: Bools) -> Bools:
        return np.append(marked[1:] & (parts[1:] == parts[:-1]), False)[: len(marked)]

    is_verb = (kinds == _FIX) | np.array([stem in {"clos", "resolv"} for stem in stems])[words]
    is_reference = np.array([stem in {"#", "http", "gh"} for stem in stems])[words]
    is_reference |= (kinds == _ISSUE) & follows(is_reference)
    is_closing = is_verb & follows(is_reference)
    is_object = np.roll(is_closing, 1)
    return is_closing, ~(is_closing | is_object | (np.roll(is_object & (kinds == _ISSUE), 1) & is_reference))


def _concepts_present(size: int, parts: Ints, kinds: Ints) -> Bools:
    """Messages by `_PLACES` and `KINDS`. Message `i` has the parts `2 * i`, its subject, and `2 * i + 1`."""
    present = np.zeros((2 * size, len(KINDS)), dtype=bool)
    present[parts, kinds] = True
    subject, body = present[::2], present[1::2]
    first = np.zeros_like(subject)
    known = np.flatnonzero((kinds != NO_CONCEPT) & (parts & 1 == 0))
    earliest = known[np.diff(parts[known], prepend=-1) > 0]
    first[parts[earliest] >> 1, kinds[earliest]] = True
    says_fix = subject[:, [_FIX]]
    return np.hstack([subject, body, first, subject & says_fix, body & body[:, [_FIX]] & ~says_fix])
