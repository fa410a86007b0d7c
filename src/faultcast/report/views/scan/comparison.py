"""What rose, fell, came and went since an earlier revision."""

from collections.abc import Iterator
from typing import Any

from faultcast.report.document import BULLET, Block, Cell, Column, Grid, Heading, Text
from faultcast.support.text import counted, percent
from faultcast.workflows.scan.comparison import Shift, Shifts
from faultcast.workflows.scan.result import Scan

TITLES = ("Rose", "Fell", "New", "Gone")


def comparison_data(scan: Scan, shifts: Shifts) -> dict[str, Any]:
    own = scan.parts[""].comparison if "" in scan.parts else None
    return {
        "revision": scan.revision,
        "commit": own and own.commit,
        "date": own and own.date,
        "expected_fixes": scan.ranking.expected_fixes,
        "expected_fixes_before": _before(scan),
    } | {kind: [each._asdict() for each in found] for kind, found in zip(Shifts._fields, shifts, strict=True)}


def comparison_blocks(scan: Scan, shifts: Shifts, top: int | None) -> Iterator[Block]:
    own = scan.parts[""].comparison if "" in scan.parts else None
    yield Heading(f"Since {scan.revision}{f' ({own.date})' if own and own.date else ''}")
    was, now = (f"{fixes:,.1f}" for fixes in (_before(scan), scan.ranking.expected_fixes))
    change = f"stay at {now}" if was == now else f"went from {was} to {now}"
    yield Text(f"The fixes to expect in its {scan.level}s within 182 days {change}.", "strong")
    rose, fell, came, went = map(len, shifts)
    yield Text(f"{counted(rose, scan.level)} rose by a point or more, {fell:,} fell, {came:,} came and {went:,} went.")
    columns = [Column("risk", ""), Column("before", ""), Column(f"{scan.level}, and why")]
    for title, found in zip(TITLES, shifts, strict=True):
        if found:
            cut = f", {top:,} of {len(found):,}" if top and top < len(found) else ""
            yield Grid(columns, [row for each in found[:top] for row in _rows(each)], title + cut)


def _before(scan: Scan) -> float:
    return sum((scan.fixes_before(scan.level) or {}).values())


def _rows(shift: Shift) -> Iterator[list[Cell]]:
    risks = (None if risk is None else percent(risk) for risk in (shift.risk, shift.risk_before))
    yield [*risks, f"{shift.path}:{shift.start_line} {shift.name or ''}".rstrip() if shift.start_line else shift.path]
    moved = [f"was in {shift.path_before}" if shift.start_line else f"was {shift.path_before}"]
    for point in [*moved * (shift.path_before not in (None, shift.path)), *shift.reasons]:
        yield ["", "", BULLET + point]
