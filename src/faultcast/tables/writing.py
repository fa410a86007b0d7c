"""Columns of results as the bytes of a CSV, Parquet or ARFF file."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from faultcast.support.errors import InputError
from faultcast.support.text import suggestion
from faultcast.tables.escaping import encodable, guarded

Values = Sequence[Any] | NDArray[Any]

LIST_SEPARATOR = "; "
ARFF_ESCAPES = {"\\": "\\\\", "'": "\\'", "\n": "\\n", "\r": "\\r", "\t": "\\t"}


def table_bytes(records: Mapping[str, Values], format: str) -> bytes:
    """Write equally long columns. None and NaN are missing; a list of texts is joined, except in Parquet."""
    writers = {"csv": _csv, "parquet": _parquet, "arff": _arff}
    if format not in writers:
        raise InputError(f"a table cannot be written as {format}; {suggestion(format, writers)}")
    return writers[format]([encodable(name) for name in records], [series_of(values) for values in records.values()])


def series_of(values: Values) -> pl.Series:
    """Hand Python or NumPy values to polars."""
    is_numeric = values.dtype.kind not in "OU" if isinstance(values, np.ndarray) else set(map(type, values)) == {float}
    if not is_numeric:
        values = [_plain(value) for value in values]
    series = pl.Series("", values, strict=False)
    return series.fill_nan(None) if series.dtype.is_float() else series


def _plain(value: object) -> object:
    if isinstance(value, str):
        return encodable(str(value))
    if isinstance(value, list | tuple | np.ndarray):
        return [_plain(item) for item in value]
    if isinstance(value, np.generic):
        value = value.item()
    return None if value != value else value


def _flat(column: pl.Series) -> pl.Series:
    """Join lists, and write counts held as floats without a decimal point."""
    if column.dtype == pl.List:
        return column.cast(pl.List(pl.String)).list.join(LIST_SEPARATOR)
    if column.dtype.is_float() and ((column == column.floor()) & (column.abs() < 2**53)).all():
        return column.cast(pl.Int64)
    return column


def _csv(names: Sequence[str], columns: Sequence[pl.Series]) -> bytes:
    cells = [guarded(column) if column.dtype == pl.String else column for column in map(_flat, columns)]
    stream = io.BytesIO()
    if names:
        _frame(guarded(pl.Series(names)).to_list(), cells).write_csv(stream)
    return stream.getvalue()


def _parquet(names: Sequence[str], columns: Sequence[pl.Series]) -> bytes:
    stream = io.BytesIO()
    _frame(names, columns).write_parquet(stream)
    return stream.getvalue()


def _arff(names: Sequence[str], columns: Sequence[pl.Series]) -> bytes:
    columns = [_flat(column) for column in columns]
    kinds = [_arff_kind(column) for column in columns]
    quoted_names = _quoted(pl.Series(names, dtype=pl.String))
    attributes = "".join(f"@attribute {name} {kind}\n" for name, kind in zip(quoted_names, kinds, strict=True))
    cells = [_quoted(column) if kind == "string" else column for column, kind in zip(columns, kinds, strict=True)]
    stream = io.BytesIO()
    stream.write(f"@relation faultcast\n\n{attributes}\n@data\n".encode())
    _frame(names, cells).write_csv(stream, include_header=False, null_value="?", quote_style="never")
    return stream.getvalue()


def _frame(names: Sequence[str], columns: Sequence[pl.Series]) -> pl.DataFrame:
    """Columns get their names last, since polars takes a name such as `*` for a pattern."""
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


def _arff_kind(column: pl.Series) -> str:
    if column.dtype == pl.Boolean:
        return "{false,true}"
    return "numeric" if column.dtype.is_numeric() else "string"


def _quoted(column: pl.Series) -> pl.Series:
    return "'" + column.cast(pl.String).str.replace_many(ARFF_ESCAPES) + "'"
