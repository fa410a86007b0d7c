"""`faultcast predict`."""

from pathlib import Path
from typing import Annotated, Literal

from faultcast.cli import options
from faultcast.cli.output import emit, protect_inputs


def predict(
    model: Path,
    table: str,
    /,
    *,
    cost_ratio: options.CostRatio = None,
    adapt: bool = False,
    as_is: bool = False,
    top: options.Top = 20,
    format: Annotated[Literal["table", "json", "csv", "parquet", "markdown", "html"] | None, options.FORMAT] = None,
    output: options.Output = None,
) -> None:
    """Rank a table's rows by their risk of a defect.

    Parameters
    ----------
    model
        A file written by `faultcast train`.
    table
        A table with the model's metrics, in any order and letter case. It needs no label.
    adapt
        Align each column with the training table by its ranks, for another project's or another tool's metrics.
    as_is
        Score columns that are empty or far from the training table's as they stand, rather than refuse them.
    """
    from faultcast.report.views.prediction import PredictionView
    from faultcast.workflows.predict import predict

    protect_inputs(output, model, table)
    emit(PredictionView(predict(model, table, cost_ratio=cost_ratio, adapt=adapt, as_is=as_is)), format, output, top)
