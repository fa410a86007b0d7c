"""Every `sh` and `python` block of the docs runs."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.docs.pages import PAGES, ROOT, page_name, tokens
from tests.helpers.repositories import RepositoryBuilder

RUNNERS = {"sh": ["bash", "-euo", "pipefail", "-c"], "python": [sys.executable, "-c"]}


def examples(page):
    return [(token.info, token.content) for token in tokens(page) if token.type == "fence" and token.info in RUNNERS]


@pytest.fixture(scope="module")
def shared_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Some of this project's files with a short history of their own, since the real one may be shallow or absent."""
    repository = RepositoryBuilder(tmp_path_factory.mktemp("project"))
    for folder in ("src/faultcast/git", "examples"):
        shutil.copytree(ROOT / folder, repository.path / folder, ignore=shutil.ignore_patterns("__pycache__"))
    repository.commit("Start")
    for number, path in enumerate(sorted(repository.path.glob("src/faultcast/git/[a-z]*.py"))):
        content = path.read_text(encoding="utf-8").replace("return ", "return not ")
        repository.commit("Fix a crash", {path: content}, day=100 * (number + 1))
    return repository.path


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=page_name)
def test_examples_run(page, project, tmp_path, shared_cache):
    clone = shutil.copytree(project, tmp_path / "faultcast")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    variables = os.environ | {"PATH": path, "FAULTCAST_CACHE": str(shared_cache)}
    for language, code in examples(page):
        run = subprocess.run([*RUNNERS[language], code], cwd=clone, env=variables, capture_output=True, text=True)
        assert run.returncode == 0, f"{code}\n{run.stderr}"
