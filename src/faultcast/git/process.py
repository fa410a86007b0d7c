"""Starting git so that no setting, of the user or of the repository, runs a program or downloads anything."""

import os
import re
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from tempfile import TemporaryFile, gettempdir
from typing import IO

from faultcast.support.errors import InputError

LARGEST_TEXT = 2_000_000
"""Diffs take a larger file for binary."""
PINNED_OPTIONS = (
    "--no-pager", "--no-replace-objects", "--no-optional-locks",
    "-c", "core.fsmonitor=", "-c", f"core.attributesFile={os.devnull}", "-c", "core.quotePath=true",
    "-c", "advice.graftFileDeprecated=false", "-c", f"core.bigFileThreshold={LARGEST_TEXT}",
)  # fmt: skip
PINNED_VARIABLES = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",  # Stops a partial clone's downloads in versions that lack the line above.
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_ATTR_NOSYSTEM": "1",
    "GIT_FLUSH": "0",
    "LC_ALL": "C",
}
# A hook inherits variables that point git at another repository. Only these, which locate git and its settings, stay.
KEPT_VARIABLES = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_CEILING_DIRECTORIES", "GIT_DISCOVERY_ACROSS_FILESYSTEM")
KILLED = -9


class GitError(InputError):
    """Git ended with an error. The message is git's own."""


class MissingGitError(InputError):
    """There is no git program to run."""


@contextmanager
def stream_git(
    folder: Path, arguments: Sequence[str], *, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> Iterator[IO[bytes]]:
    """Give the output of a plumbing command as it comes. Leaving the block early ends git; its failure raises."""
    with _holding(stdin) as given, TemporaryFile() as errors:  # Files, unlike pipes, cannot fill up and block.
        process = subprocess.Popen(
            [_program(tuple(os.get_exec_path())), "-C", str(folder), *PINNED_OPTIONS, *arguments],
            stdin=given,
            stdout=subprocess.PIPE,
            stderr=errors,
            env=_environment() | dict(variables or {}),
        )
        assert process.stdout is not None
        with process:
            try:
                yield process.stdout
                if not process.stdout.read(1) and process.wait():
                    errors.seek(0)
                    raise _failure(process.returncode, " ".join(errors.read().decode(errors="replace").split()))
            finally:
                process.kill()


def run_git(
    folder: Path, arguments: Sequence[str], *, stdin: bytes = b"", variables: Mapping[str, str] | None = None
) -> bytes:
    """Return the whole output of a plumbing command."""
    with stream_git(folder, arguments, stdin=stdin, variables=variables) as output:
        return output.read()


@cache
def _program(search_path: tuple[str, ...]) -> str:
    """Never one in the current folder, where Windows would look first: it may be the scanned repository's own."""
    for folder in filter(Path.is_absolute, map(Path, search_path)):
        program = folder / ("git.exe" if os.name == "nt" else "git")
        if os.access(program, os.X_OK) and program.is_file():
            return str(program)
    raise MissingGitError("git is not installed, or not on PATH; see https://git-scm.com/downloads")


def _failure(code: int, message: str) -> Exception:
    """The kernel kills a process without a word when memory runs out."""
    if code == KILLED or re.search("out of memory|cannot allocate memory|mmap failed", message, re.IGNORECASE):
        return MemoryError()
    return GitError(f"git: {message or 'failed'}")


@contextmanager
def _holding(content: bytes) -> Iterator[IO[bytes]]:
    with TemporaryFile(buffering=0) as file:
        try:
            while content:  # A disk that is nearly full takes a part.
                content = content[file.write(content) :]
        except OSError as error:
            cure = "free some space, or set TMPDIR"
            raise InputError(f"cannot write a temporary file in {gettempdir()}: {error.strerror}; {cure}") from error
        file.seek(0)
        yield file


def _environment() -> dict[str, str]:
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(KEPT_VARIABLES)
    }
    return kept | PINNED_VARIABLES
