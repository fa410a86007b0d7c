"""A review's advice as findings, each on a line that the change wrote. A pull request shows no others."""

from collections.abc import Iterator

from faultcast.report.findings import Finding, Rule
from faultcast.support.text import percent
from faultcast.workflows.review.result import Review

READ_FIRST = Rule(
    "read-first",
    "Read this part of the change first",
    "Of the places that the change touches, this ranks among the first by its new logic, its complexity and its "
    "recent bug fixes.",
    "This is a forecast: no bug has been found. Start the review here, and check that tests cover the new branches. "
    "Splitting a large change makes each part easier to check.",
)
MISSING_FILE = Rule(
    "missing-file",
    "A file that usually changes with this one did not",
    "Nearly every recent change to this file also changed another one, which this change leaves alone.",
    "Check whether the other file needs a matching edit. If it does not, dismiss this note.",
)
RULES = (READ_FIRST, MISSING_FILE)


def review_findings(review: Review, top: int) -> Iterator[Finding]:
    written = [function for function in review.functions if function.is_written]
    whole = "The riskiest commit" if review.each else "The whole change"
    verdict = f"{whole} has a {percent(review.risk)} chance of bringing in a bug that is fixed within a year."
    for function in written[:top]:
        message = f"Read {function.name or 'this code'} first: {'; '.join(function.reasons)}. {verdict}"
        yield Finding(READ_FIRST, function.path, function.name, function.line, function.line, message)
    lines = {function.path: function.line for function in reversed(written)}
    for other in [other for other in review.missing if other.changes_with in lines][:top]:
        line, often = lines[other.changes_with], f"{other.together} of the last {other.out_of} times"
        message = f"{other.path} changed with this file {often}, but not here."
        yield Finding(MISSING_FILE, other.changes_with, other.path, line, line, message)
