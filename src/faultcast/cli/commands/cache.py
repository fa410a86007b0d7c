"""`faultcast cache`."""

from typing import Annotated, Literal

from faultcast.cli.options import FORMAT, Output
from faultcast.cli.output import emit, protect_inputs


def cache(
    *,
    clear: bool = False,
    format: Annotated[Literal["table", "json", "csv"] | None, FORMAT] = None,
    output: Output = None,
) -> None:
    """Show or clear what is kept between runs.

    Parameters
    ----------
    clear
        Delete it. The next runs are slower, and give the same results.
    """
    from faultcast.report.views.cache import CacheView
    from faultcast.workflows.cache import cache

    protect_inputs(output)
    emit(CacheView(cache(clear=clear)), format, output)
