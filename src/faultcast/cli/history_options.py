"""Options of the commands that read a repository, described once."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter, validators

At = Annotated[str | None, Parameter(help="The revision to take as now; nothing later is used. Default: HEAD.")]
FixPattern = Annotated[
    str | None,
    Parameter(help="A regular expression that the messages of your bug fixes match. Default: fixes are recognised."),
]
BugIds = Annotated[
    Path | None, Parameter(help="A tracker's export, as a table or JSON. A commit that names one of its bugs is a fix.")
]
Fixes = Annotated[list[str] | None, Parameter(help="The hash of a commit that is a bug fix. May be repeated.")]
NotFixes = Annotated[list[str] | None, Parameter(help="The hash of a commit that is no bug fix. May be repeated.")]
Include = Annotated[
    list[str] | None,
    Parameter(help="Take just the files that match this .gitignore pattern, even tests. May be repeated."),
]
Exclude = Annotated[
    list[str] | None, Parameter(help="Leave out the files that match this .gitignore pattern. May be repeated.")
]
NoSettings = Annotated[bool, Parameter(help="Ignore the project's faultcast.toml or [tool.faultcast].")]
Snapshots = Annotated[int, Parameter(help="The most half-yearly steps to go back.", validator=validators.Number(gte=1))]
