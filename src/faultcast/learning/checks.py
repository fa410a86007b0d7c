"""What the parts of a loaded model check their arrays with, so that scoring can neither fail, run away nor mislead.

A part that can be saved has `check(levels)`, where `levels` gives each input's number of categories, or 0. It raises
`ValueError`, or whatever else a wrong type leads to, unless the part could have come from a fit.
"""

import math
from typing import Any

import numpy as np

from faultcast.support.arrays import Ints


def require(holds: Any) -> None:
    if not holds:
        raise ValueError("the model's parts do not fit together")


def check_scorer(scorer: Any, levels: Ints) -> None:
    scorer.check(levels)


def require_numbers(*values: Any) -> None:
    require(all(isinstance(value, int | float) and math.isfinite(value) for value in values))


def require_floats(array: Any, *shape: int, gaps: bool = False) -> None:
    require(array.shape == shape and array.dtype in (np.float32, np.float64))
    require(not np.isinf(array).any() and (gaps or not np.isnan(array).any()))


def require_integers(array: Any, least: int, below: int | Ints, *shape: int) -> None:
    require(array.shape == shape and array.dtype in (np.int32, np.int64) and ((array >= least) & (array < below)).all())


def require_positions(count: int, *values: Any) -> None:
    require(all(type(value) is int and 0 <= value < count for value in values))
