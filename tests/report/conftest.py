import json
import shutil
from contextlib import ExitStack
from functools import cached_property

import pytest

from faultcast.cli.main import main
from tests.helpers.firefox import FIREFOX
from tests.helpers.pages import imported_repository, python_file, watched_page

collect_ignore = [] if FIREFOX else ["test_firefox.py"]

CHROMIUM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser")
"""The headless shell comes first: it builds no window for each page, and so takes a third of the time."""
SHOP = {
    "billing/tax/rates.py": (6, 50),
    "billing/invoice.py": (4, 25),
    "billing/refund.py": (2, 25),
    "web/static/app/cart.py": (4, 50),
    **{f"web/static/app/view_{number}.py": (1, 4 + 3 * number) for number in range(14)},
    "cli.py": (2, 25),
}
"""Each file's number of functions, and the lines of each."""


class Report:
    def __init__(self, repository, options, folder):
        self.repository, self.options, self.path = repository, options, folder / "page.html"
        self._scan_to(self.path)

    @cached_property
    def data(self):
        """The same scan as JSON."""
        output = self.path.with_name("data.json")
        self._scan_to(output)
        return json.loads(output.read_text())

    def _scan_to(self, output):
        assert main(["scan", str(self.repository), "--no-cache", "--jobs=1", f"--output={output}", *self.options]) == 0


@pytest.fixture(scope="session")
def report_on(tmp_path_factory):
    return lambda repository, *options: Report(repository, options, tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="session")
def shop(tmp_path_factory, report_on):
    """Every 30 days for three years, the three billing files and the cart are fixed, and then a view changes."""
    commits = [(0, "Start", {name: python_file(*size) for name, size in SHOP.items()})]
    for month in range(1, 37):
        fixed, changed = list(SHOP)[:4], list(SHOP)[4 + month % 14]
        commits.append((30 * month, "Fix a crash", {name: python_file(*SHOP[name], month) for name in fixed}))
        commits.append((30 * month + 1, "Add an option", {changed: python_file(*SHOP[changed], month)}))
    commits[0][2]["CODEOWNERS"] = "/billing/ @money\n/billing/tax/ @money @law\ncart.py @web\n"
    path = imported_repository(tmp_path_factory.mktemp("shop") / "shop.git", commits)
    with (path / "config").open("a") as settings:
        settings.write('[remote "origin"]\nurl = https://token@github.com/example/shop.git\n')
    return report_on(path)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := next(filter(None, map(shutil.which, CHROMIUM_NAMES)), None)):
        pytest.skip("the browser tests need chromium on the PATH")
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Open a page, and wait for its script if that runs."""
    with ExitStack() as pages:

        def open_page(path, **options):
            page = pages.enter_context(watched_page(browser, path, **options))
            if options.get("java_script_enabled", True):
                page.wait_for_selector("#plain", state="detached")
                page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
            return page

        yield open_page
