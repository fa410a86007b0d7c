"""`faultcast explain`."""

from pathlib import Path
from typing import Annotated, Literal

from faultcast.cli import options
from faultcast.cli.output import emit, protect_inputs
from faultcast.report.render import chosen_format, write_figures

Format = Literal["table", "json", "csv", "parquet", "markdown", "html", "svg", "dot", "xmlbif"]


def explain(
    model: Path,
    table: str | None = None,
    /,
    *,
    what_if: list[str] | None = None,
    adapt: bool = False,
    as_is: bool = False,
    top: options.Top = 10,
    figures: options.Figures = None,
    format: Annotated[Format | None, options.FORMAT] = None,
    output: options.Output = None,
) -> None:
    """Show what drives a model's risk: overall, or for each row of a table.

    A Bayesian network is drawn by the formats html and svg, and exported by dot and xmlbif.

    Parameters
    ----------
    model
        A file written by `faultcast train`.
    table
        Rows to give reasons for. They need the model's metrics, and no label.
    what_if
        A condition such as "v(g) <= 10", whose risk is compared with that of the other rows. May be repeated.
    adapt
        Align each column with the training table by its ranks, for another project's or another tool's metrics.
    as_is
        Score columns that are empty or far from the training table's as they stand, rather than refuse them.
    """
    from faultcast.report.views.explain import ExplanationView
    from faultcast.workflows.explain import explain

    protect_inputs(output, model, table)
    explanation = explain(model, table, what_if=what_if or (), adapt=adapt, as_is=as_is)
    emit(ExplanationView(explanation, details=chosen_format(format, output) != "table"), format, output, top)
    if figures:
        write_figures(ExplanationView(explain(explanation.model), details=True), figures)
