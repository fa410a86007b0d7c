"""Every link and anchor resolves, and the manual's indexes are whole."""

import re

import pytest

from faultcast.cli.main import COMMANDS
from tests.docs.pages import PAGES, ROOT, page_name, tokens

CODE = ("src/**/*.py", "src/**/*.html", "benchmarks/*.py", "training/*.py", "action/*", "*.yml", "*.yaml", "*.toml")


def links(page):
    children = [child for token in tokens(page) for child in token.children or ()]
    found = [child.attrs.get("href") or child.attrs.get("src") for child in children]
    return [link for link in found if link and "://" not in link]


def anchors(page):
    parsed = tokens(page)
    titles = [parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def resolves(link, folder, page=None):
    file, _, anchor = link.partition("#")
    target = folder / file if file else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=page_name)
def test_links_and_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page.parent, page)] == []


def test_pages_that_the_code_names_exist():
    texts = [path.read_text("utf-8") for pattern in CODE for path in ROOT.glob(pattern) if path.is_file()]
    named = {link for text in texts for link in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text)}
    assert named
    assert [link for link in named if not resolves(link, ROOT)] == []


def test_the_readme_links_every_page():
    linked = {ROOT / link.partition("#")[0] for link in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/**/*.md")) - linked == set()


def test_the_reference_lists_every_command():
    reference = (ROOT / "docs/reference.md").read_text("utf-8")
    table = reference.partition("## Commands")[2].partition("##")[0]
    assert set(re.findall(r"^\| \[?`([a-z]+)", table, re.MULTILINE)) == set(COMMANDS)
