"""Choosing the column that says which rows are defective, and reading it."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from faultcast.support.arrays import Floats
from faultcast.support.errors import InputError
from faultcast.tables.cells import Cells
from faultcast.tables.names import (
    CLASS_WORDS,
    TRUTH,
    is_generic_label,
    is_negated,
    is_plain_label,
    listed,
    tells_of_defects,
    tells_of_the_past,
)
from faultcast.tables.numbers import parsed_numbers

NOT_A_LABEL = "is not a label; expected true/false, yes/no, Y/N, buggy/clean, 0/1 or a count of defects"
SAMPLE_ROWS = 200


def defects_of(cells: Cells, column: str) -> Floats:
    """The defects in each row: 0 or 1 unless the column is a count, and NaN where the cell is empty."""
    if (defects := _by_spelling(cells.columns[column])) is not None:
        return defects
    numbers, is_text = parsed_numbers(cells, column)
    if is_text.any():
        words = _words(cells.text(column)).replace_strict(TRUTH, default=None, return_dtype=pl.Float64)
        cells.refuse(column, is_text & words.is_null(), NOT_A_LABEL)
        numbers = numbers.fill_null(words)
    if numbers.min() == -1 and (numbers.abs() == 1).all():
        numbers = numbers.clip(0)
    cells.refuse(column, (numbers < 0) | (numbers != numbers.floor()) | numbers.is_infinite(), NOT_A_LABEL)
    return numbers.to_numpy()


def _by_spelling(values: pl.Series) -> Floats | None:
    """The quick way, for a column that holds nothing but two words."""
    spellings = values.head(SAMPLE_ROWS).unique().to_list()
    meanings = {TRUTH.get(str(word).lower()): word for word in spellings}
    if values.dtype != pl.String or meanings.keys() != {True, False} or values.has_nulls():
        return None
    is_defective = values == meanings[True]
    return is_defective.to_numpy().astype(float) if (is_defective | (values == meanings[False])).all() else None


def choose_label(cells: Cells, columns: Sequence[str]) -> str:
    """The one of `columns` that is most plainly a label. Equally plain ones must agree on every row."""
    candidates = _candidates(cells, columns)
    if not candidates:
        two_valued = [name for name in columns if _is_two_valued(cells, name)]
        hint = f"candidates: {listed(two_valued)}" if two_valued else f"the columns are: {listed(list(cells.columns))}"
        raise InputError(f"{cells.source} has no column named like a defect label; choose one with --label ({hint})")
    if len(candidates) == 1:
        return candidates[0]
    readable = _readable(cells, candidates)
    first, *others = [np.sign(defects) for defects in readable.values()] or [np.empty(0)]
    if len(readable) < len(candidates) or not all(np.array_equal(first, other, equal_nan=True) for other in others):
        raise InputError(f"{cells.source} has several possible labels: {listed(candidates)}; choose one with --label")
    return min(candidates, key=lambda name: bool((readable[name] > 1).any()))


def defect_counts(cells: Cells, label: str, defects: Floats) -> Floats | None:
    """The label itself if it is a count, or else a count beside it that agrees with it."""
    if (defects > 1).any():
        return defects
    others = _readable(cells, [name for name in cells.columns if name != label and tells_of_defects(name)])
    return next(
        (counts for counts in others.values() if (counts > 1).any() and np.array_equal(np.sign(counts), defects)), None
    )


def _candidates(cells: Cells, columns: Sequence[str]) -> list[str]:
    """Go from the surest sign of a label to the weakest, and stop at the first that any column shows."""
    generic = [name for name in columns if is_generic_label(name) and _is_two_valued(cells, name)]
    plain = [name for name in columns if is_plain_label(name)]
    if len(plain + generic) > 1:
        plain = list(_readable(cells, plain)) or plain  # A column of descriptions may be called `problem`.
    unnegated = [name for name in columns if not is_negated(name) and not tells_of_the_past(name)]
    last = list(cells.columns)[-1]
    return (
        plain + generic
        or list(_readable(cells, [name for name in unnegated if tells_of_defects(name)]))
        or [name for name in unnegated if _has_class_words(cells, name)]
        or list(_readable(cells, [name for name in unnegated if name == last and name in cells.nominal]))
    )


def _readable(cells: Cells, columns: Sequence[str]) -> dict[str, Floats]:
    readable = {}
    for name in columns:
        with suppress(InputError):
            readable[name] = defects_of(cells, name)
    return readable


def _words(text: pl.Series) -> pl.Series:
    """Drop case and punctuation, and the b'...' that SciPy's ARFF reader leaves around a value."""
    return text.str.replace(r"^b'(.*)'$", "${1}").str.to_lowercase().str.replace_all(r"[\s_-]+", "")


def _is_two_valued(cells: Cells, column: str) -> bool:
    defects = _readable(cells, [column]).get(column)
    return defects is not None and not (defects > 1).any() and not np.isnan(defects).all()


def _has_class_words(cells: Cells, column: str) -> bool:
    values = cells.columns[column]
    return values.dtype == pl.String and _words(values.head(SAMPLE_ROWS).fill_null("")).is_in(list(CLASS_WORDS)).all()
