"""How risky a change is, and where to look."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from faultcast.features.changes.co_changes import CoChange
from faultcast.report.document import BULLET, Block, Cell, Column, Grid, Heading, Records, Text, View
from faultcast.report.findings import finding_formats
from faultcast.report.views.review_findings import RULES, review_findings
from faultcast.support.text import counted, percent
from faultcast.workflows.review.guide import ChangedFunction
from faultcast.workflows.review.result import Review, ReviewItem

MEANING = "Risk is the chance of bringing in a bug that is fixed within a year."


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
            "passages": [passage._asdict() for passage in review.passages],
            "functions": [function._asdict() | {"reasons": function.reasons} for function in review.functions],
            "missing": [companion._asdict() for companion in review.missing],
            "cautions": review.cautions,
        }

    def records(self) -> Records:
        return self.review.records()

    def notes(self) -> Sequence[str]:
        return self.review.cautions

    def own_formats(self) -> Mapping[str, Callable[[int | None], str]]:
        return finding_formats(RULES, lambda top: review_findings(self.review, top))

    def blocks(self, top: int | None) -> Iterator[Block]:
        review = self.review
        yield Heading(self.title)
        if not review.items:
            yield Text(_nothing(review))
            return
        yield from _commits(review.items, top) if review.each else _whole(review, review.items[0])
        if review.functions:
            yield Heading("Read first")
            yield _listing(
                "changed code, and why", ((_place(f), ["; ".join(f.reasons)]) for f in review.functions[:top])
            )
            yield from _rest(top, len(review.functions), "changed place")
        if review.missing:
            yield Heading("Usually changed too, but not here")
            yield _listing("file, and why", ((each.path, [_habit(each)]) for each in review.missing[:top]))
            yield from _rest(top, len(review.missing), "file")


def _nothing(review: Review) -> str:
    if review.target.head is None:
        return "Nothing is staged; `git add` the change first."
    return "There is no commit to score. For uncommitted work, use `git add` and --staged."


def _whole(review: Review, item: ReviewItem) -> Iterator[Block]:
    count = sum(len(commit.parents) < 2 for commit in review.target.commits)
    if len(review.target.commits) == 1:
        yield Text(item.subject)
    size = f"{counted(item.files, 'file')}, +{item.lines_added:,} -{item.lines_removed:,} lines"
    yield Text(f"{counted(count, 'commit')}, {size}" if count > 1 else size, "quiet")
    yield Text(f"Risk {percent(item.risk)}: the chance that it brings in a bug that is fixed within a year.", "strong")
    yield from (Text(f"It is {standing}.") for standing in _standing(item))
    yield Grid([Column("why")], [[reason] for reason in item.reasons])


def _standing(item: ReviewItem) -> Iterator[str]:
    if item.standing is not None:
        yield f"riskier than {item.standing:.0%} of the last {item.peers:,} changes here"


def _commits(items: Sequence[ReviewItem], top: int | None) -> Iterator[Block]:
    yield Text(f"{counted(len(items), 'commit')}, riskiest first. {MEANING}")
    rows: list[list[Cell]] = []
    for item in sorted(items, key=lambda item: -item.risk)[:top]:
        rows.append([percent(item.risk), (item.commit or "")[:9], item.subject])
        rows.extend(["", "", BULLET + fact] for fact in [*_standing(item), *item.reasons])
    yield Grid([Column("risk", ""), Column("commit"), Column("subject, and why")], rows)
    yield from _rest(top, len(items), "commit")


def _listing(heading: str, entries: Iterable[tuple[str, list[str]]]) -> Grid:
    """Reasons stand below their entry, which leaves long paths a whole line."""
    rows: list[list[Cell]] = []
    for number, (entry, reasons) in enumerate(entries, start=1):
        rows.append([number, entry])
        rows.extend(["", BULLET + reason] for reason in reasons)
    return Grid([Column("#", "d"), Column(heading)], rows)


def _place(function: ChangedFunction) -> str:
    return f"{function.path}:{function.line} {function.name or ''}".rstrip()


def _habit(companion: CoChange) -> str:
    return f"in {companion.together} of the last {companion.out_of} changes to {companion.changes_with}"


def _rest(top: int | None, count: int, noun: str) -> Iterator[Block]:
    if top is not None and top < count:
        yield Text(f"Showing {top:,} of {counted(count, noun)}; --top shows more.", "quiet")
