"""Which test files were changed together with which code.

An *episode* is a commit, or all the commits of a short branch, since a fix and its test are often committed apart.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from faultcast.history.past import Past
from faultcast.support.arrays import Floats, Ints, distinct, joined_on, matches_in_sorted, pair_keys, split_keys
from faultcast.support.days import DAY

MOST_COMMITS_IN_EPISODE = 12
"""A merge of more commits than this is many episodes."""
LARGEST_EPISODE = 50
"""Files that share an episode with more tests or more product code than this do so by chance."""
HALF_LIFE_DAYS = 3000
LEAST_TELLING_WEIGHT = 0.1


class Company(NamedTuple):
    """How each test file took part in some episodes."""

    episodes: Ints
    weight: Floats
    """An episode weighs 1 at most, which its tests share. It weighs less the older it is and the more code it edits."""

    @property
    def telling_episodes(self) -> Ints:
        """This is 0 for a test that took part only in a wide episode or two, which says little."""
        return np.where(self.weight >= LEAST_TELLING_WEIGHT, self.episodes, 0)


class SuiteHistory:
    """`tree` holds the blob at each path, and `tests` are some of those paths."""

    def __init__(self, past: Past, tree: Mapping[str, str], tests: Sequence[str]) -> None:
        commits = past.history.commits
        self._test_count = len(tests)
        self._places = {path: place for place, path in enumerate(tree)}
        self._episode_of = _episodes(commits.landing[: past.known])
        self._files, self._file_episodes = self._edits(past, tree)

        test, edit = matches_in_sorted(np.array([self._places[path] for path in tests], dtype=int), self._files)
        episode = self._file_episodes[edit]
        days_ago = np.maximum(past.now - commits.time[: past.known], 0) / DAY
        self.age_days: Floats = days_ago[_first_episodes(test, episode, len(tests))]
        """Each test's first known change is this old."""

        tests_edited = np.bincount(episode, minlength=past.known)
        code_edited = np.zeros(past.known)
        np.maximum.at(code_edited, self._episode_of, commits.product_files[: past.known])
        is_small = np.maximum(tests_edited, code_edited)[episode] <= LARGEST_EPISODE
        self._test_episodes, self._tests = split_keys(np.sort(pair_keys(episode, test)[is_small]))
        self._weights = np.exp2(-days_ago / HALF_LIFE_DAYS) / np.maximum(tests_edited, 1) / np.maximum(code_edited, 1)
        self.overall = self._company(np.arange(past.known))
        """This is each test's part in all episodes."""

    def with_file(self, path: str) -> Company:
        """Give each test's part in the episodes that edited a file, under this name or an earlier one."""
        _, edits = matches_in_sorted(np.array([self._places.get(path, -1)]), self._files)
        return self._company(self._file_episodes[edits])

    def with_commits(self, commits: Ints) -> Company:
        """Give each test's part in the episodes of these commits."""
        return self._company(np.unique(self._episode_of[commits[commits < len(self._episode_of)]]))

    def _company(self, episodes: Ints) -> Company:
        _, edits = matches_in_sorted(episodes, self._test_episodes)
        tests, weights = self._tests[edits], self._weights[self._test_episodes[edits]]
        return Company(
            episodes=np.bincount(tests, minlength=self._test_count),
            weight=np.bincount(tests, weights, self._test_count).astype(float),
        )

    def _edits(self, past: Past, tree: Mapping[str, str]) -> tuple[Ints, Ints]:
        """Pair the place of each file in the tree with the episodes that edited it, in order."""
        history, modifications = past.history, past.history.modifications
        work = np.flatnonzero(modifications.is_work & (modifications.commit < past.known))
        ancestry = history.ancestry(history.files_at(tree))
        names = np.flatnonzero((ancestry.share == 1) & ~ancestry.is_copy)
        edit, name = joined_on(modifications.file[work], ancestry.file[names])
        commit, ancestor = modifications.commit[work[edit]], names[name]
        is_inherited = commit < ancestry.until[ancestor]
        return split_keys(distinct(pair_keys(ancestry.place[ancestor], self._episode_of[commit])[is_inherited]))


def _episodes(landings: Ints) -> Ints:
    """Give each commit's episode, which has the number of its first commit."""
    is_short = np.bincount(landings)[landings] <= MOST_COMMITS_IN_EPISODE
    return np.where(is_short, np.searchsorted(landings, landings), np.arange(len(landings)))


def _first_episodes(test: Ints, episode: Ints, test_count: int) -> Ints:
    """Give each test's first episode. One without any, as in a shallow clone, is as old as the history."""
    first = np.zeros(test_count, int)
    tests, first_edits = np.unique(test, return_index=True)
    first[tests] = episode[first_edits]
    return first
