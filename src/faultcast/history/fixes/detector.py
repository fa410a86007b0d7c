"""Deciding which commits fix bugs."""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from faultcast.git.diffs import Diff
from faultcast.history.fixes.clues import find_clues
from faultcast.history.fixes.declarations import declared_fix
from faultcast.history.fixes.footprint import Footprints, diff_evidence
from faultcast.history.fixes.pattern import search_all
from faultcast.history.fixes.tracker import mentioned_ids, read_bug_ids
from faultcast.support.arrays import Bools, Floats, Ints
from faultcast.support.errors import InputError

VERSION = 1
"""Of the code that reads messages. New weights change the fingerprint by themselves."""
WEIGHTS_FILE = Path(__file__).with_name("weights.json")
THRESHOLD = 0.35  # F1 peaks below one half.
DECLARED = 3.0  # The least log-odds, for or against, of a message that says what it is.
MESSAGES_AT_ONCE = 4096


@dataclass(frozen=True, eq=False)
class Weights:
    """Log-odds for each clue, fitted by training/fixes.py."""

    bias: float
    message: Mapping[str, float]
    diff: Mapping[str, float]
    checksum: str = ""


@dataclass(frozen=True, eq=False)
class CommitClues:
    """What is known of each commit of one history, merges included, in landing order."""

    messages: Floats
    """A row of `message_scores` for each."""
    diffs: Floats
    """A row of `diff_scores` for each; NaN for a merge, and for a commit whose lines were not read."""
    footprints: Footprints
    merge: Ints
    """The number of the merge that brought it in, or -1."""
    is_work: Bools


def diff_scores(diffs: Sequence[Diff]) -> Floats:
    """A row for each diff. Every text file has its hunks, tests and docs too: without context, whitespace included."""
    return np.zeros((len(diffs), 1))


def diff_fingerprint() -> str:
    """Changes whenever `diff_scores` could."""
    return str(VERSION)


@cache
def shipped_weights() -> Weights:
    content = WEIGHTS_FILE.read_bytes()
    return Weights(**json.loads(content), checksum=hashlib.sha256(content).hexdigest())


@dataclass(frozen=True)
class FixDetector:
    """Judges commits in two steps, so that the costly one, reading messages, can be cached by `fingerprint`.

    A team's `pattern` and `bug_ids` replace the fitted weights: a commit is a fix just if it matches either.
    """

    pattern: re.Pattern[str] | None = None
    bug_ids: frozenset[str] = frozenset()
    weights: Weights = field(default_factory=shipped_weights, repr=False)

    @cached_property
    def fingerprint(self) -> str:
        """Changes whenever `message_scores` could."""
        settings = (VERSION, self.weights.checksum, self.pattern and self.pattern.pattern, sorted(self.bug_ids))
        return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]

    def message_scores(self, messages: Sequence[str]) -> Floats:
        """A row for each message: its log-odds of describing a bug fix. Infinite where the team's own rule decides."""
        if self.pattern or self.bug_ids:
            return np.where(self._follow_team_rule(messages), np.inf, -np.inf)[:, None]
        parts = (messages[at : at + MESSAGES_AT_ONCE] for at in range(0, len(messages), MESSAGES_AT_ONCE))
        return np.concatenate([[], *map(self._fitted_scores, parts)])[:, None]

    def message_probabilities(self, messages: Sequence[str]) -> Floats:
        """The probability that each is that of a bug fix, when nothing else is known."""
        return 0.5 + 0.5 * np.tanh(self.message_scores(messages)[:, 0] / 2)

    def probabilities(self, clues: CommitClues) -> Floats:
        """The probability that each commit is a bug fix."""
        return 0.5 + 0.5 * np.tanh((clues.messages[:, 0] + diff_evidence(clues.footprints, self.weights.diff)) / 2)

    def evidence(
        self, clues: CommitClues, number: int, message: str, diff: Diff | None, merge_message: str | None
    ) -> list[str]:
        """Why one commit got its verdict, in plain phrases."""
        return [f"the message {'reads' if clues.messages[number, 0] > 0 else 'does not read'} as a bug fix"]

    def is_fix(self, probabilities: Floats) -> Bools:
        return probabilities >= THRESHOLD

    def _follow_team_rule(self, messages: Sequence[str]) -> Bools:
        follows = np.array(search_all(self.pattern, messages) if self.pattern else [False] * len(messages), dtype=bool)
        if self.bug_ids:
            follows |= np.array([not self.bug_ids.isdisjoint(mentioned_ids(message)) for message in messages], bool)
        return follows

    def _fitted_scores(self, messages: Sequence[str]) -> Floats:
        clues = find_clues(messages)
        weights = np.array([self.weights.message.get(name, 0.0) for name in clues.names])
        scores = self.weights.bias + np.bincount(clues.rows, weights[clues.columns] * clues.values, len(messages))
        declared = np.array(list(map(declared_fix, messages)), dtype=float)  # None becomes NaN.
        scores = np.where(declared == 1, np.maximum(scores, DECLARED), scores)
        return np.where(declared == 0, np.minimum(scores, -DECLARED), scores)


def fix_detector(pattern: str | None = None, bug_ids: Path | str | None = None) -> FixDetector:
    """The shipped detector, or one that follows a team's own pattern or its tracker's export of bug ids."""
    try:
        compiled = re.compile(pattern, re.IGNORECASE | re.MULTILINE) if pattern else None
    except (re.error, OverflowError, RecursionError) as error:
        raise InputError(f"--fix-pattern is not a regular expression: {error}") from error
    return FixDetector(compiled, read_bug_ids(Path(bug_ids)) if bug_ids else frozenset())
