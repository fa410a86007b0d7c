"""`faultcast metrics`."""

from pathlib import Path
from typing import Annotated, Literal

from faultcast.cli.history_options import NoSettings
from faultcast.cli.options import FORMAT, Jobs, NoCache, Output, Top
from faultcast.cli.output import emit, protect_inputs
from faultcast.cli.settings.defaults import with_settings

Format = Literal["table", "json", "csv", "parquet", "arff", "markdown", "html"]


@with_settings("paths", takes_files=True)
def metrics(
    *paths: Path,
    level: Literal["function", "file"] = "function",
    include: list[str] | None = None,
    exclude: list[str] | None = None,
    format: Annotated[Format | None, FORMAT] = None,
    output: Output = None,
    top: Top = 20,
    jobs: Jobs = None,
    no_cache: NoCache = False,
    no_settings: NoSettings = False,
) -> None:
    """Measure McCabe, Halstead and line metrics of source code.

    Reads Python, C, C++, Java, JavaScript, TypeScript, Go, Rust, C#, Kotlin, PHP, Ruby and Swift, also in Vue and
    Svelte components and in notebooks. Tests, examples, and vendored, generated or ignored files
    are left out unless you name them.

    Parameters
    ----------
    paths
        Files and folders, or one bare repository. Default: the current folder.
    level
        Whether a row is a function or a file.
    include
        Measure just the files that match this .gitignore pattern, even tests and vendored code. May be repeated.
    exclude
        Leave out the files that match this .gitignore pattern. May be repeated.
    """
    from faultcast.report.views.metrics import MetricsView
    from faultcast.workflows import metrics as workflow

    protect_inputs(output, *paths)
    result = workflow.metrics(
        paths or ".", level=level, include=include or (), exclude=exclude or (), jobs=jobs, cache=not no_cache
    )
    emit(MetricsView(result), format, output, top)
