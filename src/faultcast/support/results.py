"""What every result that is a table can do in Python: become a data frame, and show itself briefly."""

import html
from abc import ABC, abstractmethod
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING, Any

from faultcast.support.text import counted, printable, valid_unicode

if TYPE_CHECKING:
    import polars as pl

SHOWN_ROWS, SHOWN_COLUMNS, SHOWN_CHARACTERS = 10, 8, 32


class Tabular(ABC):
    """A dataclass that derives from this needs `repr=False`, or it would write its own."""

    @abstractmethod
    def records(self) -> Mapping[str, Any]:
        """The result as one flat table: each column's name, with a list or an array of its values."""

    @abstractmethod
    def headline(self) -> str:
        """What this is, in a line."""

    def shown_records(self) -> Mapping[str, Any]:
        """What a console or a notebook shows the start of."""
        return self.records()

    def to_pandas(self) -> Any:
        """The result as a pandas data frame. faultcast does not install pandas."""
        return import_module("pandas").DataFrame({name: _plain(values) for name, values in self.records().items()})

    def to_polars(self) -> "pl.DataFrame":
        """The result as a polars data frame."""
        import polars as pl

        columns = {valid_unicode(name): _plain(values) for name, values in self.records().items()}
        return pl.DataFrame(columns, strict=False, nan_to_null=True)

    def __repr__(self) -> str:
        rows, rest = self._excerpt()
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join(filter(None, [printable(self.headline()), *lines, rest]))

    def _repr_html_(self) -> str:
        (names, *rows), rest = self._excerpt()
        head, body = _html_row("th", names), "".join(_html_row("td", row) for row in rows)
        title = html.escape(printable(self.headline()))
        return f"<p>{title}</p><table><thead>{head}</thead><tbody>{body}</tbody></table><p>{rest}</p>"

    def _excerpt(self) -> tuple[list[list[str]], str]:
        """The header and the first rows as text, and what is left out."""
        records = self.shown_records()
        names = list(records)[:SHOWN_COLUMNS]
        first_rows = zip(*(records[name][:SHOWN_ROWS] for name in names), strict=True)
        hidden = {"row": max(map(len, records.values()), default=0) - SHOWN_ROWS, "column": len(records) - len(names)}
        rest = " and ".join(counted(count, f"more {noun}") for noun, count in hidden.items() if count > 0)
        return [[_brief(cell) for cell in row] for row in (names, *first_rows)], rest and f"... {rest}"


def _plain(values: Any) -> Any:
    """Arrays of numbers stay as they are. Text must be valid Unicode for the frames' own storage."""
    if hasattr(values, "dtype") and values.dtype.kind in "biuf":
        return values
    values = values.tolist() if hasattr(values, "tolist") else values
    return [valid_unicode(value) if isinstance(value, str) else _listed(value) for value in values]


def _listed(value: Any) -> Any:
    return _plain(value) if isinstance(value, tuple | list) else value


def _brief(cell: Any) -> str:
    if isinstance(cell, tuple | list):
        cell = "; ".join(map(str, cell))
    if cell is None or cell != cell:
        return "-"
    text = printable(format(cell, ".0f" if abs(cell) >= 100 else ".3g") if isinstance(cell, float) else str(cell))
    return text if len(text) <= SHOWN_CHARACTERS else f"{text[: SHOWN_CHARACTERS - 3]}..."


def _html_row(tag: str, cells: list[str]) -> str:
    return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"
