"""A review's advice as findings, each at a passage that the change wrote. A pull request shows no other lines."""

from collections.abc import Iterator

from faultcast.report.findings import Finding, Rule, passage_subjects
from faultcast.support.text import counted, percent
from faultcast.workflows.review.result import Review

READ_FIRST = Rule(
    "read-first",
    "Read this part of the change first",
    "Of the passages that the change writes, this is among the likeliest to need a bug fix for its length, going by "
    "what it does and by how the lines around it have been changed and fixed.",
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
    written = [passage for passage in review.passages if passage.is_written]
    whole = "The riskiest commit" if review.each else "The whole change"
    verdict = f"{whole} has a {percent(review.risk)} chance of bringing in a bug that is fixed within a year."
    subjects = passage_subjects([(passage.path, passage.name, passage.start_line) for passage in written])
    for passage, subject in zip(written[:top], subjects, strict=False):
        count = review.untested(passage).uncovered_lines or 0
        reasons = [*passage.reasons, *[f"{counted(count, 'line')} that no test runs"] * bool(count)]
        message = f"Read these lines{f' of {passage.name}' * bool(passage.name)} first: {'; '.join(reasons)}. {verdict}"
        yield Finding(READ_FIRST, passage.path, subject, passage.start_line, passage.end_line, message)
    lines = {passage.path: passage.start_line for passage in reversed(written)}
    for other in [other for other in review.missing if other.changes_with in lines][:top]:
        line, often = lines[other.changes_with], f"{other.together} of the last {other.out_of} times"
        message = f"{other.path} changed with this file {often}, but not here."
        yield Finding(MISSING_FILE, other.changes_with, other.path, line, line, message)
