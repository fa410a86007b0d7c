"""The evidence that each test file of a suite belongs to some code: columns for a model, and links for people."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from faultcast.features.suite.files import read_tests
from faultcast.features.suite.history import Company, SuiteHistory
from faultcast.features.suite.links import Link
from faultcast.features.suite.sites import Site
from faultcast.features.suite.titles import Titles, folder_words, stem_of, title_words
from faultcast.features.suite.words import (
    WordIndex,
    is_compound,
    part_terms,
    parts_of,
    parts_of_all,
    whole_terms,
)
from faultcast.git.objects import BlobStore
from faultcast.history.past import Columns, Past
from faultcast.project import Project
from faultcast.source.suites import DATA, language_family
from faultcast.source.text import names
from faultcast.support.arrays import Bools, Floats, Ints

RARE = 3
"""A name is rare if no more test files than this use it."""
TESTED_FROM_OUTSIDE = frozenset({"c", DATA})
"""These are commonly tested through a program or a binding, in any language."""
_QUALIFIER = re.compile(r".*[.:#]")


class SiteEvidence(NamedTuple):
    """Each array has an entry for each test file."""

    site: Site
    columns: Columns
    links: Mapping[Link, Ints | Bools]
    """This counts the links of each kind, in the order in which they are told."""

    @property
    def is_linked(self) -> Bools:
        is_linked: Bools = np.any([counts > 0 for counts in self.links.values()], axis=0)
        return is_linked

    def reasons(self, test: int) -> list[str]:
        return [link.reason(int(counts[test]), self.site.path) for link, counts in self.links.items() if counts[test]]


class SuiteEvidence:
    """The test files of a tree, which holds the blob at each path. `past` ends at that tree, or before it."""

    def __init__(self, project: Project, past: Past | None, tree: Mapping[str, str]) -> None:
        documents = read_tests(project, BlobStore(project.git), tree) if tree else {}
        self.paths = list(documents)
        self._families = np.array(list(map(language_family, self.paths)), dtype=str)
        self._titles = Titles(list(map(title_words, self.paths)))
        self._folders = Titles(list(map(folder_words, self.paths)))
        self._words = WordIndex(list(documents.values()))
        self._history = SuiteHistory(past, tree, self.paths) if past and documents else None

    def suited_to(self, sites: Sequence[Site]) -> Bools:
        """Mark the tests that are written in a language of the sites, or all if no such test is to be expected."""
        is_same_language = np.isin(self._families, [language_family(site.path) for site in sites])
        if TESTED_FROM_OUTSIDE.issuperset(self._families[is_same_language].tolist()):
            return np.ones(len(self.paths), dtype=bool)
        return is_same_language

    def of(self, site: Site) -> SiteEvidence:
        """Gather the evidence for each test. docs/tests.md describes the columns."""
        columns, links = self._from_history(site)
        word_columns, word_links = self._from_words(site)
        return SiteEvidence(site, columns | word_columns, links | word_links)

    def _from_history(self, site: Site) -> tuple[Columns, dict[Link, Ints | Bools]]:
        history, zeros = self._history, np.zeros(len(self.paths))
        overall = with_file = with_lines = Company(zeros.astype(int), zeros)
        if history:
            overall = history.overall
            with_file, with_lines = history.with_file(site.path), history.with_commits(site.line_commits)
        columns = {
            "changed_with_file": _log_share(with_file.weight),
            "changed_with_lines": _log_share(with_lines.weight),
            "devoted_to_file": np.sqrt(with_file.weight / (overall.weight + 0.5)),
            "age": np.log1p(history.age_days) if history else zeros,
        }
        return columns, {Link.LINES: with_lines.telling_episodes, Link.FILE: with_file.telling_episodes}

    def _from_words(self, site: Site) -> tuple[Columns, dict[Link, Ints | Bools]]:
        words = self._words
        line_names = names(site.text)
        line_parts = parts_of_all(line_names)
        nearby_names = line_names | names(site.surroundings)
        function_names = {_QUALIFIER.sub("", name).encode(errors="replace") for name in site.functions}
        title_share = self._titles.covered_by(title_words(site.path))
        columns = {
            "title_in_file_name": title_share,
            "title_in_lines": self._titles.covered_by(line_parts),
            "title_in_functions": self._titles.covered_by(line_parts | parts_of_all(nearby_names - line_names)),
            "folder_in_path": self._folders.covered_by(folder_words(site.path)),
            "words_of_lines": _against_best(words.likeness(part_terms(line_parts))),
            "words_of_functions": _against_best(words.likeness(part_terms(parts_of_all(function_names)))) ** 3,
            "words_of_file_name": _against_best(words.likeness(part_terms(parts_of(stem_of(site.path))))),
        }
        return columns, {
            Link.NAMESAKE: np.isclose(title_share, 1),
            Link.FUNCTION: words.shared(whole_terms(function_names), RARE),
            Link.RARE_NAMES: words.shared(whole_terms(filter(is_compound, nearby_names)), RARE),
        }


def _log_share(weights: Floats) -> Floats:
    """Give each test's percentage of the weights, on a log scale. A thin history gives lower shares."""
    percentages: Floats = 100 * weights / (weights.sum() + 0.3)
    return np.log1p(percentages)


def _against_best(scores: Floats) -> Floats:
    """Scale the scores so that the best is near 1, unless it is weak itself."""
    relative: Floats = scores / (scores.max(initial=0) + 1)
    return relative
