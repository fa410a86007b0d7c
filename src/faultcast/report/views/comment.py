"""A review as a pull request's comment, which says much only when there is much to say.

It is made from the review's JSON, so that the action need not review the change once more.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from faultcast.features.lines import decoded_lines
from faultcast.findings.finding import Finding, NumberedLine, Place
from faultcast.findings.past_fixes import PastFix, first_places
from faultcast.git.code_host import CodeHost
from faultcast.git.objects import BlobStore, list_tree
from faultcast.git.repository import open_repository
from faultcast.prediction.suite import RankedTest
from faultcast.project import Contents
from faultcast.report.document import Block, Heading, ListEntry, Listing, Text
from faultcast.report.views.findings import finding_entry
from faultcast.report.views.passages import lines_of, links_to, opinion_points, passage_entry, quoted
from faultcast.report.views.review import risk_sentences
from faultcast.report.views.tests_to_run import suite_blocks
from faultcast.support.errors import InputError
from faultcast.support.text import counted, percent

MOST_ENTRIES = 5
LOW_STANDING = 0.5
"""A change that stands lower than this, and has no finding, gets one line."""

Json = Mapping[str, Any]


def committed_lines(review: Json, folder: str) -> dict[str, list[str]]:
    """Read the files of the passages that a comment shows, unless the review was asked to hold no source."""
    with suppress(InputError, OSError):
        if review.get("shows_source") and review["head"]:
            repository = open_repository(folder)
            contents = Contents(BlobStore(repository), list_tree(repository, review["head"]).files)
            texts = contents.read_present({passage["path"] for passage in review["passages"][:MOST_ENTRIES]})
            return {path: decoded_lines(text) for path, text in texts.items()}
    return {}


@dataclass(frozen=True)
class Comment:
    review: Json
    host: CodeHost
    folder: str
    source: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @property
    def cautions(self) -> Sequence[str]:
        return [] if self._is_brief else self.review["cautions"]

    def blocks(self) -> Iterator[Block]:
        title = "faultcast" if self.folder == "." else f"faultcast in {self.folder}"
        if not self.review["items"]:
            yield Text(f"{title}: there is no change to score.")
        elif self._is_brief:
            risk = percent(self._riskiest["risk"])
            yield Text(f"{title}: no finding, and a risk of {risk}, which is lower than that of most changes here.")
        else:
            yield Heading(title)
            yield from _section("To check", list(map(self._finding, self.review.get("findings", ()))), "finding")
            yield from _section("Fixed here before", self._past_fixes(), "fix", "fixes")
            yield from _section("Read first", list(map(self._passage, self.review["passages"])), "passage")
            yield from suite_blocks([RankedTest(**test) for test in self.review.get("tests", ())])
            yield from self._risk()

    @property
    def _riskiest(self) -> Json:
        item: Json = max(self.review["items"], key=lambda item: item["risk"])
        return item

    @property
    def _is_brief(self) -> bool:
        review = self.review
        stands_low = all(item["standing"] is not None and item["standing"] < LOW_STANDING for item in review["items"])
        has_concern = any(passage.get("concern") for passage in review["passages"])
        return stands_low and not (review.get("findings") or has_concern or review.get("reader", {}).get("failures"))

    def _finding(self, data: Json) -> ListEntry:
        finding = Finding(
            kind=data["kind"],
            path=data["path"],
            start_line=data["start_line"],
            end_line=data["end_line"],
            name=data["name"],
            fix=data["fix"] and self._fix(data["fix"]),
            fixed_at=data["fixed_at"] and Place(**data["fixed_at"]),
            removed=[NumberedLine(**line) for line in data["removed"]],
            added=[NumberedLine(**line) for line in data["added"]],
        )
        return replace(finding_entry(finding, self._link), points=[data["message"]])

    def _past_fixes(self) -> list[ListEntry]:
        passages = self.review["passages"]
        fixes = first_places(
            (_place_of(passage), map(self._fix, passage.get("past_fixes", ()))) for passage in passages
        )
        return [
            ListEntry(str(place), place.name or "", [str(fix)], link=self._link(place), links=links_to([fix]))
            for place, fix in fixes
        ]

    def _passage(self, passage: Json) -> ListEntry:
        place = _place_of(passage)
        lines = lines_of(place.start_line, place.end_line)
        source = quoted(self.source.get(place.path, ()), lines)
        opinion = opinion_points(passage.get("reader_score"), passage.get("concern"))
        return passage_entry(
            place.path,
            lines,
            place.name,
            passage["reasons"],
            (),
            opinion=opinion,
            source=source,
            link=self._link(place),
        )

    def _risk(self) -> Iterator[Block]:
        item = self._riskiest
        subject = "this change" if len(self.review["items"]) == 1 else f"its riskiest commit, {item['commit'][:9]},"
        sentences = risk_sentences(subject, item["risk"], item["standing"], item["peers"])
        if item["reasons"]:
            sentences.append(f"Why: {'; '.join(item['reasons'])}.")
        yield Text(" ".join(sentences))

    def _fix(self, data: Json) -> PastFix:
        return PastFix(**data)._replace(link=self.host.commit(data["commit"]))

    def _link(self, place: Place) -> str | None:
        head = self.review["head"]
        return self.host.file(head, place.path, place.start_line, place.end_line) if head else None


def _section(title: str, entries: Sequence[ListEntry], noun: str, plural: str | None = None) -> Iterator[Block]:
    if entries:
        yield Heading(title)
        yield Listing(entries[:MOST_ENTRIES])
    if len(entries) > MOST_ENTRIES:
        yield Text(f"These are the first {MOST_ENTRIES} of {counted(len(entries), noun, plural)}.")


def _place_of(passage: Json) -> Place:
    return Place(passage["path"], passage["start_line"], passage["end_line"], passage["name"])
