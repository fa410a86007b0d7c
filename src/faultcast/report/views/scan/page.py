"""Putting the page together. Its headlines are plain HTML, so they show even where scripts do not run."""

from collections import Counter
from collections.abc import Iterable

from faultcast.report.document import Block
from faultcast.report.formats.html import html_text, page_text
from faultcast.report.views.scan.data import packed, page_data
from faultcast.report.views.scan.trust import record_blocks, trust_headline
from faultcast.support.text import counted, percent
from faultcast.workflows.scan.backtest_summary import BacktestSummary
from faultcast.workflows.scan.result import Scan

STYLES = ("scan", "map", "plan", "detail")
SCRIPTS = (
    "dom", "wording", "data", "address", "search", "items", "treemap", "paint", "map", "first", "effort", "plan",
    "table", "timeline", "detail", "main",
)  # fmt: skip
"""They become one module, in this order."""


def scan_page(scan: Scan, record: BacktestSummary | None, title: str, plain: Iterable[Block]) -> str:
    """`plain` is the result as a document, for readers without scripts."""
    if not len(scan.files):
        return html_text(title, plain, scan.basis.cautions)
    return page_text(
        "scan.html",
        styles=STYLES,
        scripts=SCRIPTS,
        title=title,
        plain=plain,
        scan=scan,
        plan=scan.plan(),
        trust=trust_headline(scan, record),
        record=record and record_blocks(record),
        skipped=Counter(each.why for each in scan.skipped).most_common(),
        data=packed(page_data(scan)),
        counted=counted,
        percent=percent,
    )
