"""A scan's top entries as findings."""

from collections.abc import Iterator

from faultcast.report.findings import Finding, Rule
from faultcast.support.text import percent
from faultcast.workflows.scan.result import Scan

_BASIS = "The estimate rests on the code's size and complexity, and on how it has been changed and fixed."
_ADVICE = (
    "This is a forecast: no bug has been found. Review changes here with more care, add tests for what was fixed "
    "lately, or simplify the code. `faultcast backtest` shows how well such forecasts have held in this repository."
)
RULES = {
    level: Rule(
        f"risky-{level}",
        f"This {level} is likely to need a bug fix",
        f"The {level} ranks among the first here by its chance of a bug fix within 182 days. {_BASIS}",
        _ADVICE,
    )
    for level in ("file", "function")
}


def scan_findings(scan: Scan, top: int) -> Iterator[Finding]:
    """Those of the review plan, if a budget was given."""
    ranking = scan.plan().chosen if scan.budget else scan.ranking
    for item in ranking.items(top):
        rule = RULES["function" if item.name else "file"]
        why = f" Why: {'; '.join(item.reasons)}." if item.reasons else ""
        message = f"{percent(item.risk)} chance that {item.name or 'this file'} needs a bug fix within 182 days.{why}"
        yield Finding(rule, item.path, item.name, item.start_line or 1, item.end_line or 1, message)
