"""`faultcast reproduce`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

from faultcast.cli import options
from faultcast.cli.output import emit, note, protect_inputs
from faultcast.support.errors import InputError


def reproduce(
    paper: Literal["undersampling", "bayes"],
    /,
    *,
    data: Path | None = None,
    table: int | None = None,
    repeats: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100))] = 10,
    figures: Path | None = None,
    format: Annotated[Literal["table", "json", "csv", "markdown", "latex", "html"] | None, options.FORMAT] = None,
    output: options.Output = None,
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    no_cache: options.NoCache = False,
) -> None:
    """Rerun one of the two papers, published figures beside measured.

    Parameters
    ----------
    paper
        Clustering-based under-sampling (2018), or Bayesian networks (2023).
    data
        A folder with cm1.arff, jm1.arff and kc1.arff, and for undersampling also kc2.arff and pc1.arff.
        Default: download them once.
    table
        Rerun just the paper's table of this number.
    repeats
        How often the folds are dealt afresh. Both papers have 10; fewer is quicker.
    figures
        The folder for the HTML page and for the figures, as SVG and PNG. Default: faultcast-reproduce-PAPER,
        or none with --table.
    """
    from faultcast.report.render import render, write_figures
    from faultcast.report.views.reproduction.bayes import BayesView
    from faultcast.report.views.reproduction.undersampling import UndersamplingView
    from faultcast.support.files import write_atomically
    from faultcast.workflows.reproduce import data_files, reproduce

    folder = figures or Path(f"faultcast-reproduce-{paper}")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is not a folder; name another with --figures")
    protect_inputs(output, *data_files(paper, data, table).values())
    reproduction = reproduce(paper, data=data, table=table, repeats=repeats, seed=seed, jobs=jobs, cache=not no_cache)
    view = BayesView(reproduction) if paper == "bayes" else UndersamplingView(reproduction)
    emit(view, format, output)
    if table is not None and figures is None:
        return
    write_figures(view, folder)
    write_atomically(page := folder / f"{paper}.html", render(view, "html"))
    note(f"Wrote {page}, and the figures beside it.")
