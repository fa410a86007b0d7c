"""A plan to hand out. Every format lists its sittings in the same order."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from faultcast.report.document import Block, Entry, Heading, Listing, Text, line_range
from faultcast.support.text import counted, percent
from faultcast.workflows.scan.plan import LONGEST_SITTING, Plan, Sitting
from faultcast.workflows.scan.result import Scan

MOST_NAMES = 3
UNTESTED = "Coverage is no input of the model, and this order is not back-tested."


def what_it_buys(plan: Plan) -> str:
    """What a plan's share of fixes is a share of."""
    return f"of the fixes expected in {'untested lines' if plan.whole.is_by_coverage else 'existing code'}"


def how_it_is_made(plan: Plan) -> str:
    fixes = "expected fixes in untested lines" if plan.whole.is_by_coverage else "expected fixes"
    return (
        f"The passages with the most {fixes} for their length, by file, at most {LONGEST_SITTING} lines a sitting."
        f" Fixes to code that is not yet written come on top.{f' {UNTESTED}' * plan.whole.is_by_coverage}"
    )


def plan_rows(scan: Scan, plan: Plan) -> tuple[list[str], list[dict[str, Any]]]:
    """The columns of a table of the stretches, and its rows."""
    keys = scan.keys("passage")
    rows = [
        {key: getattr(stretch, key) for key in keys} | {"sitting": number, "group": sitting.group}
        for number, sitting in enumerate(plan.sittings, start=1)
        for stretch in scan.with_owners(sitting.stretches)
    ]
    return [*keys, "sitting", *["group"] * bool(scan.group_by)], rows


def plan_data(scan: Scan, plan: Plan) -> dict[str, Any]:
    keys, rows = plan_rows(scan, plan)
    return {
        "level": plan.level,
        "budget_lines": plan.budget_lines,
        "lines": plan.chosen.lines,
        "expected_fixes": plan.chosen.expected_fixes,
        "share_of_lines": plan.share_of_lines,
        "share_of_fixes": plan.share_of_fixes,
        "sittings": [
            {key: getattr(each, key) for key in ("path", "group", "lines", "expected_fixes", "functions")}
            for each in plan.sittings
        ],
        "items": [{key: row[key] for key in keys} for row in rows],
        "left_out": [each._asdict() for each in plan.left_out],
    }


def plan_blocks(scan: Scan, plan: Plan, top: int | None) -> Iterator[Block]:
    if not len(plan.chosen):
        yield Text(
            f"No passage fits in {counted(plan.budget_lines, 'line')}; give a larger --budget."
            if plan.whole.worth.any()
            else "The coverage reports leave no line of these files untested."
        )
        return
    reading = f"{counted(len(plan.sittings), 'sitting')}, {counted(plan.chosen.lines, 'line')}"
    shares = f"{percent(plan.share_of_lines)} of the code and {percent(plan.share_of_fixes)} {what_it_buys(plan)}"
    yield Text(f"{reading}: {shares}.", "strong")
    yield Text(how_it_is_made(plan))
    if plan.left_out:
        places = (
            f"{each.name} at {each.path}:{each.start_line} ({each.planned_lines:,} of {counted(each.lines, 'line')})"
            for each in plan.left_out
        )
        yield Text(f"Among the riskiest functions, but too long to fit whole: {', '.join(places)}.")
    number = 1
    for group, own in groupby(plan.sittings[:top], key=lambda sitting: sitting.group):
        entries = [_entry(scan, sitting) for sitting in own]
        if group:
            lines = sum(sitting.lines for sitting in plan.sittings if sitting.group == group)
            yield Heading(f"{group}: {counted(lines, 'line')}")
        yield Listing(entries, is_checklist=True, start=number)
        number += len(entries)
    if top and top < len(plan.sittings):
        yield Text(f"Showing {top:,} of {counted(len(plan.sittings), 'sitting')}; --top shows more.", "quiet")


def _entry(scan: Scan, sitting: Sitting) -> Entry:
    first, start, names = sitting.stretches[0], sitting.start, sitting.functions
    ranges = ", ".join(line_range(each.start_line, each.end_line) for each in sitting.stretches)
    size = counted(sitting.lines, "line")
    if first.uncovered_lines is not None:
        size += f", {sum(each.uncovered_lines or 0 for each in sitting.stretches):,} of them untested"
    more = f" and {len(names) - MOST_NAMES:,} more" * (len(names) > MOST_NAMES)
    points = [f"in {', '.join(names[:MOST_NAMES])}{more}"] * bool(names)
    points.append(f"line {start.start_line}: {'; '.join(start.reasons)}")
    link = scan.link(sitting.path, first.start_line, first.end_line)
    return Entry(f"{sitting.path}:{ranges}", size, points, link=link)
