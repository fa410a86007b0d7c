"""`faultcast origins`."""

from pathlib import Path
from typing import Annotated, Literal

from faultcast.cli.options import FORMAT, Jobs, NoCache, Output, Top
from faultcast.cli.output import emit, protect_inputs

Format = Literal["table", "json", "csv", "markdown", "html"]


def origins(
    *fixes: str,
    repo: Path = Path(),
    no_trailers: bool = False,
    format: Annotated[Format | None, FORMAT] = None,
    output: Output = None,
    top: Top = 3,
    jobs: Jobs = None,
    no_cache: NoCache = False,
) -> None:
    """Name the commits that introduced the bugs that fixes removed.

    A `Fixes:` trailer or a revert is taken at its word. Otherwise the lines that the fix changed are blamed, looking
    through whitespace, comments, moves, renames and reformatting, and the commits behind them are ranked.

    Parameters
    ----------
    fixes
        The fixing commits: hashes, tags or other revisions.
    repo
        The git repository.
    no_trailers
        Blame the changed lines even if the message names the origin.
    """
    from faultcast.report.views.origins import OriginsView
    from faultcast.workflows import origins as workflow

    protect_inputs(output)
    result = workflow.origins(fixes, repo, trailers=not no_trailers, jobs=jobs, cache=not no_cache)
    emit(OriginsView(result), format, output, top)
