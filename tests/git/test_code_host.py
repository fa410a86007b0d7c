import pytest

from faultcast.git.code_host import code_host, host_at
from faultcast.git.repository import open_repository
from tests.helpers.repositories import RepositoryBuilder

GITHUB = "https://github.com/o/r/blob/abc/a%20%28b%29%23.py#L3-L9"


@pytest.mark.parametrize(
    ("address", "link"),
    [
        ("git@github.com:o/r.git", GITHUB),
        ("git@github.com-work:o/r", GITHUB),
        ("ssh://git@ssh.github.com:443/o/r.git", GITHUB),
        ("https://x-access-token:se@cr/et@github.com/o/r/", GITHUB),
        ("http://gitlab.example.com:8080/g/s/r.git", "http://gitlab.example.com:8080/g/s/r/-/blob/abc/a%20%28b%29%23.py#L3-9"),
        ("https://me@bitbucket.org/o/r.git", "https://bitbucket.org/o/r/src/abc/a%20%28b%29%23.py#lines-3:9"),
        ("https://codeberg.org/o/r", "https://codeberg.org/o/r/src/commit/abc/a%20%28b%29%23.py#L3-L9"),
        ("https://github.com/o/r?token=secret", None),
        ("https://example.com/o/r", None),
        ("/srv/github.com/r.git", None),
    ],
)  # fmt: skip
def test_links_to_lines(address, link):
    host = host_at(address)
    assert (host and host.file("abc", "a (b)#.py", 3, 9)) == link


def test_origin_is_preferred(tmp_path):
    builder = RepositoryBuilder(tmp_path / "r")
    assert code_host(open_repository(builder.path)) is None
    builder.git("remote", "add", "fork", "git@github.com:me/r")
    builder.git("remote", "add", "origin", "git@code.example.com:o/r")
    host = code_host(open_repository(builder.path), has_gitlab_ci=True)
    assert host.commit("abc") == "https://code.example.com/o/r/-/commit/abc"
