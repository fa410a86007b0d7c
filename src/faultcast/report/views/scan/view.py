"""Where the next bugs will be."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from faultcast.report.document import BULLET, Block, Cell, Column, Grid, Heading, Records, Text, View
from faultcast.report.findings import finding_formats
from faultcast.report.views.scan.findings import RULES, scan_findings
from faultcast.report.views.skipped import skipped_summary
from faultcast.support.text import counted, percent
from faultcast.workflows.scan.history_summary import HistorySummary
from faultcast.workflows.scan.result import KEYS, Plan, Scan, ScanItem

if TYPE_CHECKING:
    from faultcast.workflows.scan.backtest_summary import BacktestSummary


class ScanView(View):
    def __init__(self, scan: Scan) -> None:
        self.scan, self.record = scan, scan.backtest
        self.title = f"Where the next bugs will be in {scan.name}"

    def data(self) -> dict[str, Any]:
        scan, basis = self.scan, self.scan.basis
        items = _objects(scan.items, scan.level)
        data = {
            "repository": scan.name,
            "commit": basis.commit,
            "level": scan.level,
            "model": scan.ranking.forecast.model.name,
            "base_rate": scan.ranking.base_rate,
            "basis": _basis_data(basis),
            "items": items,
            "skipped": [skipped._asdict() for skipped in scan.skipped],
            "partly_parsed": [{"path": path, "parts": parts} for path, parts in scan.partly_parsed.items()],
        }
        if scan.repositories:
            data["items"] = [{"repository": item["path"].partition("/")[0]} | item for item in items]
            data["repositories"] = [{"name": name} | _basis_data(own) for name, own in scan.repositories.items()]
            data["failures"] = [{"repository": name, "why": why} for name, why in scan.failures.items()]
        if self.record:
            data["backtest"] = _backtest_data(self.record)
        return data | {"plan": _plan_data(scan.plan())} if scan.budget else data

    def records(self) -> Records:
        """The review plan if a budget was given, and otherwise every item."""
        plan = self.scan.plan() if self.scan.budget else None
        items, level = (plan.chosen.items(), plan.level) if plan else (self.scan.items, self.scan.level)
        return {key: [getattr(item, key) for item in items] for key in KEYS[level]}

    def notes(self) -> Sequence[str]:
        return self.scan.basis.cautions

    def own_formats(self) -> Mapping[str, Callable[[int | None], str]]:
        return {"html": self._page, **finding_formats(list(RULES.values()), lambda top: scan_findings(self.scan, top))}

    def _page(self, top: int | None) -> str:
        from faultcast.report.views.scan.page import scan_page

        return scan_page(self.scan, self.record, self.title, self.blocks(top))

    def blocks(self, top: int | None) -> Iterator[Block]:
        scan, basis = self.scan, self.scan.basis
        when = f" ({basis.date})" if basis.date else ""
        where = f" at {basis.commit[:9]}{when}" if basis.commit else ""
        if not len(scan.ranking):
            yield Text(f"No {scan.level} of product code was found in {scan.name}{where}.")
        elif scan.budget:
            yield Heading(f"Review plan for {scan.name}{where}")
            yield from _plan_blocks(scan.plan(), top)
        else:
            yield Heading(f"Riskiest {scan.level}s of {scan.name}{where}")
            yield Text(
                f"Risk is the chance of a bug fix within 182 days. The mean is {percent(scan.ranking.base_rate)}."
            )
            yield _grid(scan.ranking.items(top), scan.level)
            yield Text(_shown(top, len(scan.ranking), scan.level), "quiet")
        yield from self._footer()

    def _footer(self) -> Iterator[Block]:
        scan = self.scan
        if scan.skipped:
            yield Text(f"{skipped_summary(scan.skipped)} --format json lists each one; see also --include.", "quiet")
        if len(scan.ranking):
            yield Text(scan.basis.statement, "quiet")
            if self.record:
                yield Text(self.record.sentence, "strong")
            elif not scan.budget:
                yield Text("Next: --budget 20% plans a review; `faultcast backtest` tests this ranking.", "quiet")


def _basis_data(basis: HistorySummary) -> dict[str, Any]:
    facts = {each.name: getattr(basis, each.name) for each in fields(HistorySummary)}
    return facts | {"statement": basis.statement, "cautions": basis.cautions}


def _objects(items: Sequence[ScanItem], level: str) -> list[dict[str, Any]]:
    return [{key: getattr(item, key) for key in KEYS[level]} for item in items]


def _plan_data(plan: Plan) -> dict[str, Any]:
    return {
        "level": plan.level,
        "budget_lines": plan.budget_lines,
        "lines": plan.chosen.lines,
        "expected_fixes": plan.chosen.expected_fixes,
        "share_of_lines": plan.share_of_lines,
        "share_of_fixes": plan.share_of_fixes,
        "items": _objects(plan.chosen.items(), plan.level),
    }


def _backtest_data(record: "BacktestSummary") -> dict[str, Any]:
    from faultcast.report.views.backtest import BacktestView

    return BacktestView(record.backtest).data() if record.backtest else {"sentence": record.sentence, "results": []}


def _plan_blocks(plan: Plan, top: int | None) -> Iterator[Block]:
    if not len(plan.chosen):
        yield Text(f"No {plan.level} fits in {counted(plan.budget_lines, 'line')}; give a larger --budget.")
        return
    reading = f"{counted(len(plan.chosen), plan.level)}, {counted(plan.chosen.lines, 'line')}"
    shares = f"{percent(plan.share_of_lines)} of the code and {percent(plan.share_of_fixes)} of the expected fixes"
    yield Text(f"{reading}: {shares}.", "strong")
    yield Text("Chosen by fixes per line. Risk is the chance of a bug fix within 182 days.")
    yield _grid(plan.riskiest_first.items(top), plan.level)
    yield Text(_shown(top, len(plan.chosen), plan.level), "quiet")


def _grid(items: Sequence[ScanItem], level: str) -> Grid:
    rows: list[list[Cell]] = []
    for item in items:
        place = f"{item.path}:{item.start_line} {item.name or ''}".rstrip() if item.start_line else item.path
        rows.append([percent(item.risk), item.lines, place])
        rows.extend(["", "", BULLET + reason] for reason in item.reasons)
    return Grid([Column("risk", ""), Column("lines", ","), Column(f"{level}, and why")], rows)


def _shown(top: int | None, count: int, level: str) -> str:
    if top is None or top >= count:
        return f"Showing all {counted(count, level)}."
    return f"Showing {top:,} of {counted(count, level)}; --top shows more."
