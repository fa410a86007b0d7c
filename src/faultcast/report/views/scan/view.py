"""Where the next bugs will be."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

from faultcast.findings.finding import Place
from faultcast.prediction.forecast import ScanItem
from faultcast.prediction.workspace import Basis
from faultcast.report.document import (
    Block,
    Column,
    Grid,
    Heading,
    ListEntry,
    Listing,
    Records,
    Text,
    View,
    how_many_shown,
)
from faultcast.report.views.findings import RULES as FINDING_RULES
from faultcast.report.views.findings import finding_blocks, finding_data, finding_remarks
from faultcast.report.views.passages import item_data, lines_of, links_to, opinion_points, passage_entry, quoted
from faultcast.report.views.reader import reading_data, reading_sentence
from faultcast.report.views.scan.comparison import comparison_blocks, comparison_data
from faultcast.report.views.scan.plan import UNTESTED, plan_blocks, plan_data, plan_records, plan_title
from faultcast.report.views.scan.wording import changed_since, scanned_code
from faultcast.source.selection import skipped_summary
from faultcast.support.text import counted, line_range, percent
from faultcast.workflows.scan.plan import Plan
from faultcast.workflows.scan.result import Scan

if TYPE_CHECKING:
    from faultcast.report.remarks import Remarks
    from faultcast.workflows.scan.backtest_summary import BacktestSummary

PLAIN_ENTRIES = 10
"""The lists that a page holds as plain HTML are this long, unless `top` says otherwise."""


class ScanView(View):
    def __init__(self, scan: Scan) -> None:
        self.scan = scan
        self.title = f"Where the next bugs will be in {scan.name}{changed_since(scan)}"

    @cached_property
    def plan(self) -> Plan:
        return self.scan.plan()

    def data(self) -> dict[str, Any]:
        scan, basis, keys = self.scan, self.scan.basis, self.scan.keys(self.scan.level)
        items = [item_data(item, keys) for item in scan.items]
        data = {
            "repository": scan.name,
            "commit": basis.commit,
            "level": scan.level,
            "model": scan.ranking.forecast.model.name,
            "base_rate": scan.ranking.base_rate,
            "basis": _basis_data(basis) | {"cautions": self.notes()},
            "since": scan.since,
            "findings": list(map(finding_data, scan.findings)),
            "items": items,
            "skipped": [skipped._asdict() for skipped in scan.skipped],
            "partly_parsed": [{"path": path, "parts": parts} for path, parts in scan.partly_parsed.items()],
        }
        if scan.repositories:
            data["items"] = [{"repository": item["path"].partition("/")[0]} | item for item in items]
            data["repositories"] = [
                {"name": name} | _basis_data(summary) for name, summary in scan.repositories.items()
            ]
            data["failures"] = [{"repository": name, "why": why} for name, why in scan.failures.items()]
        if scan.reading:
            data["reader"] = reading_data(scan.reading)
            data["passages"] = [item_data(item, scan.keys("passage")) for item in scan.read_passages]
        if scan.backtest:
            data["backtest"] = _backtest_data(scan.backtest)
        if scan.group_by:
            data["groups"] = [group._asdict() for group in scan.groups]
        if scan.shifts:
            data["comparison"] = comparison_data(scan, scan.shifts)
        if scan.budget:
            data["plan"] = plan_data(scan, self.plan)
        return data

    def records(self) -> Records:
        """Give the plan if a budget was given, and otherwise every item."""
        if not self.scan.budget:
            return self.scan.records()
        return plan_records(self.scan, self.plan)

    def notes(self) -> Sequence[str]:
        return self.scan.basis.cautions

    def remarks(self, top: int) -> "Remarks":
        from faultcast.report.remarks import Remarks
        from faultcast.report.views.scan.remarks import RULES, scan_remarks

        scan = self.scan
        count, noun = (len(self.plan.sittings), "sitting") if scan.budget else (len(scan.ranking), scan.level)
        cautions = [how_many_shown(top, count, noun)] if top < count else []
        remarks = [*finding_remarks(scan.findings, self._link), *scan_remarks(scan, top)]
        rules = [*RULES.values(), FINDING_RULES["twin"]]
        return Remarks(rules=rules, items=remarks, cautions=cautions, work_tree=scan.work_tree)

    def own_formats(self) -> Mapping[str, Callable[[int | None], str]]:
        return {"html": self._page}

    def _page(self, top: int | None) -> str:
        from faultcast.report.views.scan.page import scan_page

        first = top or PLAIN_ENTRIES
        findings = [*finding_blocks(self.scan.findings, self._link), *self._reading_blocks(first)]
        plain = [*self._ranking_blocks(first), *self._comparison_blocks(first)]
        return scan_page(self.scan, self.title, findings, plain, self._group_blocks(first), self.notes())

    def _link(self, place: Place) -> str | None:
        return self.scan.link(place.path, place.start_line, place.end_line)

    def blocks(self, top: int | None) -> Iterator[Block]:
        yield from finding_blocks(self.scan.findings, self._link, top)
        if self.scan.budget or self.scan.level != "passage":  # Or else the ranking itself shows them.
            yield from self._reading_blocks(top or PLAIN_ENTRIES)
        yield from self._ranking_blocks(top)
        yield from self._group_blocks(top)
        yield from self._comparison_blocks(top)
        yield from self._footer()

    def _reading_blocks(self, top: int) -> Iterator[Block]:
        scan = self.scan
        if scan.reading and (read := scan.read_passages):
            yield Heading("Read by a model")
            yield Text(reading_sentence(scan.reading, len(scan.passages)), "quiet")
            yield Listing(_passages(scan, read[:top]))
            yield Text(how_many_shown(top, len(read), "read passage"), "quiet")

    def _ranking_blocks(self, top: int | None) -> Iterator[Block]:
        scan, ranking, where = self.scan, self.scan.ranking, scanned_code(self.scan)
        if not len(ranking):
            yield Text(f"No {scan.level} of product code was found in {where}.")
        elif scan.budget:
            yield Heading(plan_title(scan))
            yield from plan_blocks(scan, self.plan, top)
        else:
            noun = f"untested {scan.level}" if ranking.is_by_coverage else scan.level
            yield Heading(f"Riskiest {noun}s of {where}")
            yield Text(f"Risk is the chance of a bug fix within 182 days. The mean is {percent(ranking.base_rate)}.")
            if scan.reading and scan.level == "passage":
                yield Text(reading_sentence(scan.reading, len(ranking)))
            if scan.since and scan.level != "passage":
                yield Text(f"The risk and the lines are those of each {scan.level}'s changed passages.")
            if ranking.is_by_coverage:
                yield Text(f"Ranked by the fixes expected in untested lines. {UNTESTED}")
            items = ranking.items(top)
            yield Listing(_passages(scan, items) if scan.level == "passage" else _wholes(scan, items))
            yield Text(how_many_shown(top, len(ranking), scan.level), "quiet")

    def _group_blocks(self, top: int | None) -> Iterator[Block]:
        if self.scan.groups:
            yield from _group_blocks(self.scan, top)

    def _comparison_blocks(self, top: int | None) -> Iterator[Block]:
        if self.scan.shifts:
            yield from comparison_blocks(self.scan, self.scan.shifts, top)

    def _footer(self) -> Iterator[Block]:
        scan = self.scan
        if scan.skipped:
            yield Text(f"{skipped_summary(scan.skipped)} --format json lists each one; see also --include.", "quiet")
        if len(scan.ranking):
            yield Text(scan.basis.statement, "quiet")
            if scan.backtest:
                yield Text(scan.backtest.sentence, "strong")
            elif not scan.budget and not scan.ranking.is_by_coverage:
                yield Text("Next: --budget 20% plans a review; --backtest tests that plan on the past.", "quiet")


def _basis_data(basis: Basis) -> dict[str, Any]:
    facts = {field.name: getattr(basis, field.name) for field in fields(Basis)}
    return facts | {"statement": basis.statement, "cautions": basis.cautions}


def _backtest_data(summary: "BacktestSummary") -> dict[str, Any]:
    from faultcast.report.views.backtest import BacktestView

    return BacktestView(summary.backtest).data() if summary.backtest else {"sentence": summary.sentence, "results": []}


def _wholes(scan: Scan, items: Sequence[ScanItem]) -> list[ListEntry]:
    """List files or functions. What to do comes before why."""
    entries = []
    for item, (passage, fix) in zip(items, scan.starting_points(items), strict=True):
        points, links = [], links_to([fix] if fix else [])
        if passage:
            lines = f"lines {line_range(passage.start_line, passage.end_line)}"
            points.append(f"start at {lines}" + (f", in {passage.name}" if passage.name != item.name else ""))
            if address := scan.link(item.path, passage.start_line, passage.end_line):
                links[lines] = address
        if fix:
            points.append(f"last {fix}")
        size = counted(item.lines, "line")
        if item.untested_fixes is not None:
            size += f", {item.uncovered_lines:,} untested, with {item.untested_fixes:.2f} fixes expected there"
        elif scan.ranking.is_by_coverage:
            size += ", in no coverage report"
        entry = ListEntry(
            title=f"{item.path}:{item.start_line}" if item.name else item.path,
            detail=f"{item.name}, {size}" if item.name else size,
            points=[*points, *item.reasons],
            risk=percent(item.risk),
            link=scan.link(item.path, item.start_line, item.end_line),
            links=links,
        )
        entries.append(entry)
    return entries


def _passages(scan: Scan, items: Sequence[ScanItem]) -> list[ListEntry]:
    texts, entries = scan.source(item.path for item in items), []
    for item in items:
        lines = lines_of(item.start_line, item.end_line)
        entry = passage_entry(
            item.path,
            lines,
            item.name,
            item.reasons,
            item.past_fixes or [],
            opinion=opinion_points(item.reader_score, item.concern),
            risk=item.risk,
            source=quoted(texts.get(item.path, []), lines),
            untested=scan.uncovered(item.path),
            link=scan.link(item.path, item.start_line, item.end_line),
        )
        entries.append(entry)
    return entries


def _group_blocks(scan: Scan, top: int | None) -> Iterator[Block]:
    columns = {"name": Column(str(scan.group_by)), "files": Column("files", ","), "lines": Column("lines", ",")}
    columns["expected_fixes"] = Column("expected fixes", ",.1f")
    if scan.ranking.is_by_coverage:
        columns["untested_fixes"] = Column("in untested lines", ",.1f")
    if scan.revision:
        columns["expected_fixes_before"] = Column("expected before", ",.1f")
    yield Heading(f"By {scan.group_by}")
    yield Grid(list(columns.values()), [[getattr(group, key) for key in columns] for group in scan.groups[:top]])
    if top and top < len(scan.groups):
        yield Text(how_many_shown(top, len(scan.groups), str(scan.group_by)), "quiet")
    if scan.group_by == "owner":
        yield Text("These figures describe code, not people. A file with several owners counts for each.", "quiet")
