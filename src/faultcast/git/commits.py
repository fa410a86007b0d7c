"""Commits: their parents, authors, dates and messages."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from faultcast.git.repository import Repository, as_lines

FIELDS = ("%P", "%an <%ae>", "%at", "%ct", "%B")
BLOCK_BYTES = 1 << 18


class Commit(NamedTuple):
    id: str
    parents: tuple[str, ...]
    author: str
    """`Name <address>` as recorded, before any .mailmap."""
    author_time: int
    commit_time: int
    message: str


def read_commits(repository: Repository, revisions: Iterable[str], *options: str) -> Iterator[Commit]:
    """Yield what `git rev-list` finds from `revisions` (hashes, or `^hash` to exclude), newest first.

    To read just the given commits, pass the option `--no-walk=unsorted`.
    """
    layout = "--format=%x00" + "%x00".join(FIELDS) + "%x00"  # Git prints "commit HASH" before it.
    width = len(FIELDS) + 1
    arguments = ("rev-list", layout, "--encoding=UTF-8", *options, "--stdin")
    with repository.stream(*arguments, stdin=as_lines(revisions)) as output:
        rest = b""
        while block := output.read(BLOCK_BYTES):
            fields = (rest + block).split(b"\0")
            whole = (len(fields) - 1) // width * width
            rest = b"\0".join(fields[whole:])
            for start in range(0, whole, width):
                yield _commit(*(field.decode(errors="replace") for field in fields[start : start + width]))


def dated_first_parents(repository: Repository, commit: str, most: int = -1) -> tuple[list[str], list[int]]:
    """List the hashes and commit times of the main line that ends at `commit`, oldest first."""
    fields = (
        repository.run("rev-list", "--first-parent", "--timestamp", f"--max-count={most}", commit, "--")
        .decode()
        .split()
    )
    return fields[::-2], [_time(text) for text in fields[-2::-2]]


def mapped_authors(repository: Repository, authors: list[str], mailmap_blob: str) -> list[str]:
    """Give each `Name <address>` as the .mailmap with that hash, and no other, spells it."""
    settings = ("-c", f"mailmap.blob={mailmap_blob}", "-c", "mailmap.file=")
    mapped = repository.run(*settings, "check-mailmap", "--stdin", stdin=as_lines(authors))
    return mapped.decode(errors="replace").split("\n")[:-1]


def _commit(header: str, parents: str, author: str, author_time: str, commit_time: str, message: str) -> Commit:
    return Commit(header.split()[1], tuple(parents.split()), author, _time(author_time), _time(commit_time), message)


def _time(text: str) -> int:
    """A date that git cannot read, or that lies past the year 5000, counts as 1970."""
    return int(text) if text.isdecimal() and len(text) < 12 else 0
