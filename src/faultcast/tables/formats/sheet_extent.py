"""Looking at a workbook before it is parsed.

The parser allocates the whole rectangle that a sheet's cells span, and copies a shared text into each of its uses.
"""

import io
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from faultcast.support.errors import InputError
from faultcast.support.text import counted
from faultcast.tables.cells import check_shape, check_size

MAX_SHEET_CELLS = 30_000_000
_DAMAGED_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)
_WIDE_REFERENCE = re.compile(rb"""\sr=["']([A-Za-z]{2,9})[A-Za-z]*+\d""")
_ROW_REFERENCE = re.compile(rb"""\sr=["'][A-Za-z]*+(\d{1,12})""")
_SHARED_TEXT = re.compile(rb"<(?:\w+:)?si[\s/>]")
_SHARED_REFERENCE = re.compile(rb"""\st=["']s["'][^<]{0,200}+<(?:\w+:)?v>(\d{1,9})""")
_CELL = re.compile(
    rb"""<(?:\w+:)?c\s[^<>]*?\br=["']([A-Za-z]{1,9})(\d{1,12})[^<>]*?"""
    rb"(?:/>|>((?:[^<]++|<(?!/?(?:\w+:)?c[\s>]))*+)</(?:\w+:)?c>)"
)
_EMPTY_ROW = re.compile(rb"<(?:\w+:)?row\b[^<>]*?(?:/>|>\s*</(?:\w+:)?row>)|<(?:\w+:)?dimension\b[^<>]*/>")
ROW_GAP, COLUMN_GAP = 1000, 100  # What lies beyond so many empty rows or columns is no part of the table.
MOST_STRAYS = 100
SMALL_SPAN, SPAN_PER_CELL = 3_000_000, 20


def within_limits(source: str, content: bytes) -> tuple[bytes, tuple[str, ...]]:
    """The workbook without its stray cells, and a note of them. Refuses one that is too large even so."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            check_size(source, sum(part.file_size for part in archive.infolist()))
            parts = {part.filename: archive.read(part) for part in archive.infolist()}
    except InputError:
        raise
    except _DAMAGED_ZIP as error:
        raise InputError(f"{source} is not a readable xlsx workbook: {error}") from error
    shared = b"".join(xml for name, xml in parts.items() if "sharedstrings" in name.lower())
    lengths = dict(enumerate(map(len, _SHARED_TEXT.split(shared)[1:])))
    trimmed, strays = {}, list[str]()
    for name, xml in parts.items():
        if b"sheetData" not in xml:
            continue
        rows, columns = _lines_of(xml)
        if _gaps(rows, ROW_GAP) or _gaps(columns, COLUMN_GAP):
            xml, places = _without_strays(xml)
            trimmed[name], strays, (rows, columns) = xml, strays + places, _lines_of(xml)
        most_cells = min(MAX_SHEET_CELLS, max(SMALL_SPAN, SPAN_PER_CELL * xml.count(b"c>")))
        check_shape(source, max(rows, default=0), max(columns), max_cells=most_cells)
        check_size(source, sum(lengths.get(int(text), 0) for text in _SHARED_REFERENCE.findall(xml)))
    notes = (
        (f"left out {counted(len(strays), 'stray cell')} far from the table, starting at {strays[0]}",)
        if strays
        else ()
    )
    return _zipped(parts | trimmed) if trimmed else content, notes


def _lines_of(xml: bytes) -> tuple[set[int], set[int]]:
    """The rows and the columns that are mentioned. Columns up to Z are taken to be."""
    return set(map(int, set(_ROW_REFERENCE.findall(xml)))), {
        26,
        *map(_column_number, set(_WIDE_REFERENCE.findall(xml))),
    }


def _gaps(lines: Iterable[int], width: int) -> list[int]:
    """The last line before each wide gap."""
    return [before for before, after in pairwise(sorted(lines)) if after - before > width]


def _without_strays(xml: bytes) -> tuple[bytes, list[str]]:
    """Remove the cells that hold only a format, and the strays, whose places are given."""
    filled = [(int(cell[2]), _column_number(cell[1])) for cell in _CELL.finditer(xml) if cell[3]]
    last_row = _last_line(Counter(row for row, _ in filled), ROW_GAP)
    last_column = _last_line(Counter(column for row, column in filled if row <= last_row), COLUMN_GAP)
    places = []

    def kept(cell: re.Match[bytes]) -> bytes:
        if int(cell[2]) <= last_row and _column_number(cell[1]) <= last_column:
            return cell[0]
        if cell[3]:
            places.append((cell[1] + cell[2]).decode())
        return b""

    return _EMPTY_ROW.sub(b"", _CELL.sub(kept, xml)), places


def _last_line(cells: Counter[int], gap: int) -> int:
    """Where the table ends: at the first gap beyond which there are a few cells, and no record."""
    # A full line is a record, unless it lies too far out to be read.
    fullest = max(cells.values(), default=0) * (2 if max(cells, default=0) > SMALL_SPAN // 26 else 1)
    for last in _gaps(cells, gap)[-MOST_STRAYS:]:
        beyond = [count for line, count in cells.items() if line > last]
        if sum(beyond) <= min(MOST_STRAYS, cells.total() / 2) and max(beyond) <= max(2, fullest / 2):
            return last
    return max(cells, default=0)


def _zipped(parts: dict[str, bytes]) -> bytes:
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        for name, xml in parts.items():
            archive.writestr(name, xml)
    return content.getvalue()


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * int(26**place) for place, letter in enumerate(reversed(letters.upper())))
