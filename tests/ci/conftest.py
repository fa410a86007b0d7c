import os

import pytest

from tests.helpers.pull_requests import build_project


@pytest.fixture(autouse=True)
def outside_a_pull_request(monkeypatch):
    """These tests may themselves run for one."""
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "CI_MERGE_REQUEST_"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def project(tmp_path, shared_project):
    """A copy that a test may change."""
    return shared_project.copy(tmp_path / "project")


@pytest.fixture(scope="session")
def shared_project(tmp_path_factory):
    return build_project(tmp_path_factory.mktemp("ci") / "project")
