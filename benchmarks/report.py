"""Writing the scan page and using it in Chromium. Usage: uv run -m benchmarks.report [REPOSITORY...]"""

import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from faultcast import scan
from faultcast.report.render import render
from faultcast.report.views.scan.view import ScanView
from tests.helpers.pages import watched_page, wide_repository

FILES, FUNCTIONS_EACH = (10_000,), 10
ACTIONS = {
    "draw the map": "document.querySelector('#trail button').click()",
    "open a file": "document.querySelector('#first button').click();"
    " while (!document.querySelector('.passage')) await new Promise((done) => setTimeout(done, 20))",
    "move the slider": "budget.value = 90; budget.dispatchEvent(new Event('input'))",
    "sort files": "headings.children[1].firstChild.click()",
    "search files": "search.value = 'e 1'; search.dispatchEvent(new Event('input'))",
    "list passages": "document.querySelector('[data-level=passage]').click()",
    "sort passages": "headings.children[1].firstChild.click()",
    "search passages": "search.value = 'e 2'; search.dispatchEvent(new Event('input'))",
}
# A timeout that is set during a frame fires once that frame is drawn.
UNTIL_DRAWN = "new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(performance.now() - start))))"


def measure(browser, repository, path):
    result = scan(repository, jobs=1)
    len(result.files)  # Scoring is lazy, and no part of writing the page.
    started = time.process_time()
    path.write_bytes(render(ScanView(result), "html", top=10))
    cost = f"{time.process_time() - started:.2f} CPU s, {path.stat().st_size / 1e6:.2f} MB"
    print(f"{result.name}: {len(result.files):,} files, {len(result.functions):,} functions; page {cost}")
    with watched_page(browser, path) as page:
        page.wait_for_selector("#plain", state="detached")
        tools, spent = page.context.new_cdp_session(page), 0
        tools.send("Performance.enable")
        for name, action in ({"load": ""} | ACTIONS).items():
            start = "performance.now()" if action else 0
            took = page.evaluate(f"async () => {{ const start = {start}; {action}; return {UNTIL_DRAWN}; }}")
            metrics = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
            print(f"  {name:17}{took:6.0f} ms, {1000 * (metrics['ProcessTime'] - spent):6.0f} CPU ms")
            spent = metrics["ProcessTime"]


def main(repositories):
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        browser, folder = playwright.chromium.launch(executable_path=shutil.which("chromium")), Path(name)
        made = (wide_repository(folder / f"made-{files}.git", files, FUNCTIONS_EACH) for files in FILES)
        for repository in (*repositories, *made):
            measure(browser, repository, folder / "page.html")


if __name__ == "__main__":
    main(sys.argv[1:])
