"""Ordering a test suite: which test files belong to a change, or to some lines of code."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from faultcast.features.snapshot import Snapshot
from faultcast.features.suite.evidence import SuiteEvidence
from faultcast.features.suite.files import read_tests
from faultcast.features.suite.links import ADDED, EDITED, RENAMED, UNLINKED
from faultcast.features.suite.sites import LinesToTest, Site, changed_files, sites_of_change, sites_of_lines
from faultcast.history.past import Past
from faultcast.prediction.suite_model import shipped_suite_model
from faultcast.project import Project

if TYPE_CHECKING:  # A scan loads nothing that only a review needs.
    from faultcast.features.changes.reviewed import ReviewedChange

LEAST_PROBABILITY = 0.05
"""A less likely test is not worth naming beside some lines."""
MOST_REASONS = 3


class RankedTest(NamedTuple):
    path: str
    probability: float
    """The chance that a fix here extends this file, given that it extends any. It is 1 if the change edits the file."""
    reasons: list[str]


class Suite:
    """The test files of a tree, which holds the blob at each path. `past` ends at that tree, or before it.

    The files are read when they are first needed, and once.
    """

    def __init__(self, project: Project, past: Past | None, tree: Mapping[str, str]) -> None:
        self._project, self._past, self._tree = project, past, tree

    def for_change(self, change: "ReviewedChange") -> list[RankedTest]:
        """Rank the tests for a change that starts from this tree. Those that it adds or edits come first.

        The others follow if the change has anything to test, as one to documentation has not.
        """
        files = changed_files(change.project, change.diff)
        ranked = list(self._ranked(sites_of_change(files, change.before))) if files else []
        edited = self._edited_by(change)
        places = {test.path: place for place, test in enumerate(ranked)}
        first = sorted(edited, key=lambda path: (places.get(path, -1), path))
        remaining = change.tree_after
        return [
            *(RankedTest(path, 1.0, [edited[path]]) for path in first),
            *(test for test in ranked if test.path in remaining and test.path not in edited),
        ]

    def for_lines(self, snapshot: Snapshot, places: Sequence[LinesToTest], top: int) -> list[list[RankedTest]]:
        """Give the best `top` tests for each place in a snapshot's code, without those that are not linked to it."""
        rankings = (self._ranked([site], LEAST_PROBABILITY) for site in sites_of_lines(snapshot, places))
        return [[test for test in ranking if UNLINKED not in test.reasons][:top] for ranking in rankings]

    @cached_property
    def _evidence(self) -> SuiteEvidence:
        return SuiteEvidence(self._project, self._past, self._tree)

    def _edited_by(self, change: "ReviewedChange") -> dict[str, str]:
        """Give a reason for each test file that the change leaves different."""
        statuses = {file.change.path: file.change.status for file in change.diff.files}
        tree = change.tree_after
        tests = read_tests(self._project, change.store, {path: tree[path] for path in statuses if path in tree})
        return {path: {"A": ADDED, "R": RENAMED}.get(statuses[path], EDITED) for path in tests}

    def _ranked(self, sites: Sequence[Site], least_probability: float = 0) -> Iterator[RankedTest]:
        """Yield the tests that suit the sites, best first."""
        if not self._evidence.paths:
            return
        model, evidence = shipped_suite_model(), list(map(self._evidence.of, sites))
        is_suited = self._evidence.suited_to(sites)
        shares = model.shares(evidence, is_suited)
        probabilities = model.probabilities(shares)

        # A test's reasons are those of the site that it is likeliest for, among those that it is linked to.
        is_linked = np.array([of_site.is_linked[is_suited] for of_site in evidence])
        best_sites = np.where(is_linked.any(axis=0), (shares * is_linked).argmax(axis=0), -1)

        likely = np.flatnonzero(probabilities >= least_probability)
        order = likely[np.argsort(-probabilities[likely], kind="stable")]
        columns = (np.flatnonzero(is_suited), best_sites, probabilities)
        for test, site, probability in zip(*(column[order].tolist() for column in columns), strict=True):
            reasons = evidence[site].reasons(test)[:MOST_REASONS] if site >= 0 else [UNLINKED]
            yield RankedTest(self._evidence.paths[test], probability, reasons)
