"""Excel workbooks."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from faultcast.support.errors import InputError
from faultcast.tables.cells import Cells
from faultcast.tables.escaping import unguarded
from faultcast.tables.formats.header import HEAD_ROWS, header_index
from faultcast.tables.formats.sheet_extent import within_limits
from faultcast.tables.names import distinct_names

if TYPE_CHECKING:
    from fastexcel import ExcelReader


def read_workbook(source: str, content: bytes, keeps_spelling: Callable[[str], bool]) -> Cells:
    """Read the first visible sheet that holds a table."""
    import fastexcel

    content, notes = within_limits(source, content)
    try:
        book = fastexcel.read_excel(content)
        sheet, text = _first_table(source, book)
        numbers = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float").to_polars()
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        raise InputError(f"{source} is not a readable xlsx workbook: {str(error).splitlines()[0]}") from error
    top = header_index(source, text.head(HEAD_ROWS).rows())
    names = distinct_names(unguarded(pl.Series(text.row(top))))
    columns = {
        name: (unguarded(spelled) if keeps_spelling(name) else _at_full_precision(spelled, exact))[top + 1 :]
        for name, spelled, exact in zip(names, text, numbers, strict=True)
    }
    cells = Cells(source, columns, np.arange(top + 2, text.height + 1), notes=notes)
    return cells.noting(f"read the sheet '{sheet}'") if len(book.sheet_names) > 1 else cells


def _first_table(source: str, book: "ExcelReader") -> tuple[str, pl.DataFrame]:
    """A cover sheet has few numbers: under a tenth of those at the top of the fullest sheet."""
    found: list[tuple[int, str, pl.DataFrame]] = []
    for name in book.sheet_names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        if sheet.visible == "visible":
            text = sheet.to_polars().fill_null("")
            numbers = sum(column.head(HEAD_ROWS).cast(pl.Float64, strict=False).count() for column in text)
            found.append((numbers, name, text))
    if not found:
        raise InputError(f"{source} has no visible sheet")
    most = max(numbers for numbers, _, _ in found)
    return next((name, text) for numbers, name, text in found if numbers * 10 >= most)


def _at_full_precision(spelled: pl.Series, exact: pl.Series) -> pl.Series:
    """Read as text, a number is rounded to nine decimals. Dates and truth values are best left as text."""
    rounded = spelled.cast(pl.Float64, strict=False) != exact
    return exact.cast(pl.String).zip_with(rounded.fill_null(False), spelled)
