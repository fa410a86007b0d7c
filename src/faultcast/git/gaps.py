"""Saying why git failed in a clone that was made with `--filter`."""

from collections.abc import Iterator
from contextlib import contextmanager

from faultcast.git.process import GitError
from faultcast.git.repository import Repository
from faultcast.support.errors import InputError


def lacking_content(repository: Repository) -> InputError:
    return InputError(f"{repository.name} lacks the content of old commits; clone it without --filter")


@contextmanager
def explaining_gaps(repository: Repository) -> Iterator[None]:
    try:
        yield
    except GitError as error:
        if repository.is_partial:  # What git says of an object that it may not fetch differs between versions.
            raise lacking_content(repository) from error
        raise
