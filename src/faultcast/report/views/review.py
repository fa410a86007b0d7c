"""How risky a change is, and where to look."""

import math
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from faultcast.features.changes.co_changes import CoChange
from faultcast.features.changes.peers import FEWEST_PEERS
from faultcast.git.target import STAGED
from faultcast.prediction.guide import ChangedPassage
from faultcast.prediction.review import Review, ReviewItem
from faultcast.report.document import (
    BULLET,
    Block,
    Cell,
    Column,
    Grid,
    Heading,
    ListEntry,
    Listing,
    Records,
    SourceLine,
    Text,
    View,
    how_many_shown,
)
from faultcast.report.remarks import Remark, Remarks, Rule, passage_subjects
from faultcast.report.views.findings import RULES as FINDING_RULES
from faultcast.report.views.findings import finding_blocks, finding_data, finding_remarks
from faultcast.report.views.passages import (
    UNTESTED_MARK,
    concern_sentence,
    fix_sentence,
    item_data,
    lines_of,
    links_to,
    opinion_points,
    passage_entry,
    untested_phrase,
)
from faultcast.report.views.reader import reading_data, reading_sentence
from faultcast.report.views.tests_to_run import suite_blocks
from faultcast.support.text import counted, percent

MEANING = "Risk is the chance of bringing in a bug that is fixed within a year."
ORDER = "A passage is a few changed lines. Those likeliest to need a fix, for their length, come first."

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
RULES = (READ_FIRST, MISSING_FILE, *FINDING_RULES.values())


class ReviewView(View):
    def __init__(self, review: Review) -> None:
        self.review = review
        self.title = f"Review of {review.target.title} in {review.name}"

    def data(self) -> dict[str, Any]:
        review = self.review
        return {
            "repository": review.name,
            "base": review.target.base,
            "head": review.target.head,
            "items": [item._asdict() for item in review.items],
            "landings": review.landings,
            "shows_source": review.shows_source,
            "findings": list(map(finding_data, review.findings)),
            "sought_twins": review.sought_twins,
            "passages": [_passage_data(review, passage) for passage in review.passages],
            "functions": [function._asdict() | {"reasons": function.reasons} for function in review.functions],
            "tests": [test._asdict() for test in review.tests],
            "missing": [companion._asdict() for companion in review.missing],
            "cautions": [*_many_landings(review), *review.cautions],
        } | ({"reader": reading_data(review.reading)} if review.reading else {})

    def records(self) -> Records:
        return self.review.records()

    def notes(self) -> Sequence[str]:
        return self.review.cautions

    def remarks(self, top: int) -> Remarks:
        written = [passage for passage in self.review.passages if passage.is_written]
        remarks = [
            *finding_remarks(self.review.findings, self.review.link),
            *_read_first(self.review, written, top),
            *_missing_files(self.review, written, top),
        ]
        cautions = [how_many_shown(top, len(written), "passage")] if top < len(written) else []
        return Remarks(rules=RULES, items=remarks, cautions=cautions, work_tree=self.review.work_tree)

    def blocks(self, top: int | None) -> Iterator[Block]:
        review = self.review
        yield Heading(self.title)
        if not review.items:
            yield Text(_nothing(review))
            return
        yield from (Text(pointer, "strong") for pointer in _many_landings(review))
        yield from finding_blocks(review.findings, review.link, top)
        if review.findings:
            yield Heading("Its risk")
        yield from _commits(review.items, top) if review.each else _whole(review, review.items[0])
        if review.passages:
            yield Heading("Read first")
            yield Text(reading_sentence(review.reading, len(review.passages)) if review.reading else ORDER, "quiet")
            yield Listing(list(_entries(review, review.passages[:top])))
            yield from _rest(top, len(review.passages), "passage")
        if review.coverage and review.passages:
            yield from _untested_blocks(review, top)
        yield from suite_blocks(review.tests)
        if review.missing:
            yield Heading("Usually changed too, but not here")
            yield Listing([ListEntry(other.path, points=[habit_phrase(other)]) for other in review.missing[:top]])
            yield from _rest(top, len(review.missing), "file")


def _passage_data(review: Review, passage: ChangedPassage) -> dict[str, Any]:
    lines, fixes, _ = review.untested(passage)
    keys = [key for key in passage._fields if review.reading or key not in ("reader_score", "concern")]
    return item_data(passage, keys) | ({"uncovered_lines": lines, "untested_fixes": fixes} if review.coverage else {})


def _many_landings(review: Review) -> Iterator[str]:
    if review.landings == 1 or review.each:
        return
    target = review.target
    since = target.title.partition("..")[0] if ".." in target.title else str(target.base)[:9]
    command = shlex.join(["faultcast", "scan", "--since", since or "HEAD", "--at", str(target.head)[:9]])
    yield (
        f"This range spans {review.landings:,} changes that landed one by one, so its risk says little."
        f" To rank what they changed, as before a release, run `{command} --level passage`."
    )


def _nothing(review: Review) -> str:
    if review.target.head:
        return "There is no commit to score. For the work on disk, use --uncommitted."
    if review.target.title == STAGED:
        return "Nothing is staged; `git add` the change first, or use --uncommitted."
    return "Nothing has changed."


def _whole(review: Review, item: ReviewItem) -> Iterator[Block]:
    risk, *standing = risk_sentences("it", item.risk, item.standing, item.peers)
    yield Text(risk, "strong")
    yield from map(Text, standing)
    what = _commits_in_brief(review, item)
    size = f"{counted(item.files, 'file')}, +{item.lines_added:,} -{item.lines_removed:,} lines"
    yield Text(f"{what} · {size}" if what else size, "quiet")
    yield Grid([Column("why")], [[reason] for reason in item.reasons])


def risk_sentences(subject: str, risk: float, standing: float | None, peers: int) -> list[str]:
    meaning = f"Risk {percent(risk)}: the chance that {subject} brings in a bug that is fixed within a year."
    return [meaning, *(f"It is {phrase}." for phrase in _standing_phrases(standing, peers))]


def _commits_in_brief(review: Review, item: ReviewItem) -> str:
    """Count a change's commits, merges apart, or give the subject of its only one."""
    commits = review.target.commits
    count = sum(len(commit.parents) < 2 for commit in commits)
    if count > 1:
        return counted(count, "commit")
    return item.subject if len(commits) == 1 else ""


def _standing_phrases(standing: float | None, peers: int) -> list[str]:
    """Give one phrase, or none with too few peers. The share is rounded down, so it is never "riskier than 100%"."""
    if standing is None or peers < FEWEST_PEERS:
        return []
    points, others = math.floor(round(100 * standing, 9)), f"of the last {peers:,} changes here"
    if not points:
        return [f"among the least risky {others}"]
    return [f"riskier than {'all' if points == 100 else f'{points}%'} {others}"]


def _commits(items: Sequence[ReviewItem], top: int | None) -> Iterator[Block]:
    yield Text(f"{counted(len(items), 'commit')}, riskiest first. {MEANING}")
    rows: list[list[Cell]] = []
    for item in sorted(items, key=lambda item: -item.risk)[:top]:
        rows.append([percent(item.risk), (item.commit or "")[:9], item.subject])
        facts = [*_standing_phrases(item.standing, item.peers), *item.reasons]
        rows.extend(["", "", BULLET + fact] for fact in facts)
    yield Grid([Column("risk", ""), Column("commit"), Column("subject, and why")], rows)
    yield from _rest(top, len(items), "commit")


def _entries(review: Review, passages: Sequence[ChangedPassage]) -> Iterator[ListEntry]:
    excerpts = review.guide.excerpts(passages) if review.guide and review.shows_source else [[] for _ in passages]
    for passage, excerpt in zip(passages, excerpts, strict=True):
        yield passage_entry(
            passage.path,
            lines_of(passage.start_line, passage.end_line),
            passage.name,
            passage.reasons,
            passage.past_fixes,
            opinion=opinion_points(passage.reader_score, passage.concern),
            source=[SourceLine(line.number, line.text, line.sign) for line in excerpt],
            untested=review.untested(passage).numbers,
            link=review.link(passage),
        )


def _untested_blocks(review: Review, top: int | None) -> Iterator[Block]:
    by_passage = [(passage, review.untested(passage)) for passage in review.passages]
    missed = [(passage, untested) for passage, untested in by_passage if untested.numbers]
    missed.sort(key=lambda pair: -(pair[1].untested_fixes or 0))
    verb = "has" if len(missed) == 1 else "have"
    passages = counted(len(by_passage), "changed passage")
    summary = f"{len(missed):,} of {passages} {verb} lines that no test runs."
    if unknown := sum(untested.uncovered_lines is None for _, untested in by_passage):
        summary += f" No coverage report knows the files of {unknown:,}."
    yield Heading("Risky and untested")
    yield Text(summary)
    if missed:
        yield Listing(list(_untested_entries(review, [passage for passage, _ in missed[:top]])))
        yield from _rest(top, len(missed), "passage")


def _untested_entries(review: Review, passages: Sequence[ChangedPassage]) -> Iterator[ListEntry]:
    """Each shows its untested lines itself, since the list above may end before it."""
    for passage, entry in zip(passages, _entries(review, passages), strict=True):
        untested = [line for line in entry.source if line.mark == UNTESTED_MARK]
        yield replace(entry, points=[untested_phrase(len(review.untested(passage).numbers))], source=untested)


def habit_phrase(companion: CoChange) -> str:
    return f"in {companion.together} of the last {companion.out_of} changes to {companion.changes_with}"


def _rest(top: int | None, count: int, noun: str) -> Iterator[Block]:
    if top is not None and top < count:
        yield Text(how_many_shown(top, count, noun), "quiet")


def _read_first(review: Review, written: Sequence[ChangedPassage], top: int) -> Iterator[Remark]:
    """Remarks stand only at passages that the change wrote, since a pull request shows no other lines."""
    whole = "The riskiest commit" if review.each else "The whole change"
    verdict = f"{whole} has a risk of {percent(review.risk)}: the chance of a bug that is fixed within a year."
    subjects = passage_subjects([(passage.path, passage.name, passage.start_line) for passage in written])
    for passage, subject in zip(written[:top], subjects, strict=False):
        untested = review.untested(passage).uncovered_lines
        reasons = [*passage.reasons, untested_phrase(untested)] if untested else passage.reasons
        lines = f"these lines of {passage.name}" if passage.name else "these lines"
        why = f": {'; '.join(reasons)}" if reasons else ""
        details = concern_sentence(passage.concern) + fix_sentence(passage.past_fixes)
        yield Remark(
            rule=READ_FIRST,
            path=passage.path,
            subject=subject,
            start_line=passage.start_line,
            end_line=passage.end_line,
            message=f"Read {lines} first{why}.{details} {verdict}",
            links=links_to(passage.past_fixes),
        )


def _missing_files(review: Review, written: Sequence[ChangedPassage], top: int) -> Iterator[Remark]:
    first_lines = {passage.path: passage.start_line for passage in reversed(written)}
    for other in [other for other in review.missing if other.changes_with in first_lines][:top]:
        line, often = first_lines[other.changes_with], f"{other.together} of the last {other.out_of} times"
        message = f"{other.path} changed with this file {often}, but not here."
        yield Remark(MISSING_FILE, other.changes_with, other.path, line, line, message)
