"""Numbers as people write them: with either decimal mark, grouped digits, or a word for "missing"."""

from dataclasses import replace

import polars as pl

from faultcast.tables.cells import Cells
from faultcast.tables.names import BOOLEAN_WORDS, identifier_kind

LARGEST = 1e300  # A column of larger numbers can add up to infinity.
MISSING = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "#N/A")
_FORMULA_ERRORS = ("#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!")  # Missing in a workbook too.
_DASHES = ("-", "--", "\N{EN DASH}", "\N{EM DASH}")
_UNKNOWN = ("none", "<na>", "n.a.", "unknown", "missing", "undefined", "not available", "nil")
_NO_NUMBER = [*{word.lower() for word in MISSING}, *_UNKNOWN, *_DASHES, *_FORMULA_ERRORS]

_END = r"(?:[eE][+-]?\d+)?\s*%?$"
_WRITTEN_WITH = {
    ".": rf"^[+-]?(?:[1-9]\d{{0,2}}(?:[,\s'\u2019]\d{{3}})+|\d*)(?:\.\d*)?{_END}",
    ",": rf"^[+-]?(?:[1-9]\d{{0,2}}(?:[.\s'\u2019]\d{{3}})+|\d*)(?:,\d+)?{_END}",
}
_OTHER_MARK = {".": ",", ",": "."}


def has_comma_numbers(values: pl.Series) -> bool:
    """Whether a column of text has numbers with a comma in them."""
    return values.dtype == pl.String and values.str.contains(r"^\s*[+\-\u2212]?[\d.\s]*,\d[\d.,eE+-]*\s*%?$").any()


def with_decimal_mark(cells: Cells) -> Cells:
    """Let the numbers that can be read in only one way settle those that can be read in two."""
    text = [name for name, values in cells.columns.items() if values.dtype == pl.String and not identifier_kind(name)]
    if not any(has_comma_numbers(cells.columns[name]) for name in text):
        return replace(cells, decimal_mark=".")
    marks = _evident_marks(pl.concat([cells.text(name).rename("") for name in text]))
    if not marks:
        return cells
    return replace(cells, decimal_mark=marks[0] if len(marks) == 1 else None)


def parsed_numbers(cells: Cells, column: str) -> tuple[pl.Series, pl.Series]:
    """The column's numbers, null where there is none, and which of its cells hold other text."""
    values = cells.columns[column]
    if values.dtype != pl.String:
        return values.fill_nan(None), values.is_null() & False
    text = cells.text(column)
    numbers = text.cast(pl.Float64, strict=False)
    if numbers.has_nulls() or cells.decimal_mark != ".":
        spellings = text.unique(maintain_order=True)
        numbers = text.replace_strict(spellings, _respelled(cells, column, spellings), return_dtype=pl.Float64)
    is_text = numbers.is_null()
    if is_text.any():
        is_text &= ~text.str.to_lowercase().is_in(_NO_NUMBER)
    return numbers.fill_nan(None), is_text


def numbers_of(cells: Cells, column: str) -> pl.Series:
    """The column's numbers. Other text and infinite values are refused."""
    return checked_numbers(cells, column, *parsed_numbers(cells, column))


def checked_numbers(cells: Cells, column: str, numbers: pl.Series, is_text: pl.Series) -> pl.Series:
    """Refuse what `parsed_numbers` could not read, and infinite or nearly infinite values."""
    cure = "correct it, leave the cell empty, or --ignore the column"
    cells.refuse(column, is_text, f"is not a number; {cure}")
    cells.refuse(column, numbers.is_infinite(), f"is infinite; {cure}")
    cells.refuse(column, numbers.abs() > LARGEST, f"is beyond the limit of {LARGEST:g}; {cure}")
    return numbers


def _evident_marks(text: pl.Series) -> list[str]:
    fits = {mark: text.str.contains(pattern) & text.str.contains(r"\d") for mark, pattern in _WRITTEN_WITH.items()}
    return [mark for mark, other in _OTHER_MARK.items() if (fits[mark] & ~fits[other]).any()]


def _respelled(cells: Cells, column: str, spellings: pl.Series) -> pl.Series:
    text = spellings.str.replace("\N{MINUS SIGN}", "-", literal=True)
    with_point, with_comma = _read_with(text, "."), _read_with(text, ",")
    evident = _evident_marks(text)
    mark = evident[0] if len(evident) == 1 else cells.decimal_mark
    if mark is None and (unsettled := spellings.filter(with_point != with_comma)).len():
        problem = "may have a decimal mark or a thousands separator; save numbers without thousands separators"
        cells.refuse(column, cells.text(column).is_in(unsettled.implode()), problem)
    likelier, other = (with_comma, with_point) if mark == "," else (with_point, with_comma)
    words = text.str.to_lowercase().replace_strict(BOOLEAN_WORDS, default=None, return_dtype=pl.Float64)
    return likelier.fill_null(other).fill_null(words).fill_null(text.cast(pl.Float64, strict=False))


def _read_with(text: pl.Series, mark: str) -> pl.Series:
    digits = text.str.replace_all(rf"[{_OTHER_MARK[mark]}\s'\u2019%]", "").str.replace(",", ".", literal=True)
    numbers = digits.cast(pl.Float64, strict=False).set(~text.str.contains(_WRITTEN_WITH[mark]), None)
    return (numbers / 100).zip_with(text.str.ends_with("%"), numbers)
