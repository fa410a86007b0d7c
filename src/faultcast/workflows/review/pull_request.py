"""What GitHub Actions or GitLab says of the pull request that a job runs for."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from faultcast.support.errors import InputError

PULL_REQUEST_BASES = (
    "GITHUB_BASE_REF",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
    "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
    "CI_MERGE_REQUEST_DIFF_BASE_SHA",
)


@dataclass(frozen=True)
class PullRequest:
    base_branch: str
    base: str | None = None
    """The commit that it builds on. In a fork, the branch of the base's name may be far behind that."""
    head: str | None = None
    """Its last commit."""
    is_checked_out: bool = True
    """Under `pull_request_target`, a job has the default branch instead."""


def announced_pull_request() -> PullRequest | None:
    on_github, on_gitlab, merged_into, parted_at = map(os.environ.get, PULL_REQUEST_BASES)
    if on_github:
        head, is_checked_out = _head_in_event(), os.environ.get("GITHUB_EVENT_NAME") != "pull_request_target"
        if not head and not is_checked_out:
            raise InputError("GITHUB_EVENT_PATH does not give the pull request's commit; name the range to review")
        return PullRequest(on_github, None, head, is_checked_out)
    base = merged_into or parted_at  # Where GitLab merges a request to try it, the second takes in the target's work.
    return PullRequest(branch, base) if (branch := on_gitlab or base) else None


def _head_in_event() -> str | None:
    try:
        return str(json.loads(Path(os.environ["GITHUB_EVENT_PATH"]).read_bytes())["pull_request"]["head"]["sha"])
    except (OSError, ValueError, KeyError, TypeError):
        return None
