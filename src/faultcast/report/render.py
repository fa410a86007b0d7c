"""Writing any view in any format. A format is imported only when it is asked for, which keeps the start quick."""

from collections.abc import Callable
from pathlib import Path

from faultcast.report.document import Figure, Records, View
from faultcast.support.errors import InputError
from faultcast.support.files import write_atomically

FORMAT_BY_ENDING = {
    ".json": "json", ".csv": "csv", ".parquet": "parquet", ".arff": "arff", ".md": "markdown", ".tex": "latex",
    ".html": "html", ".sarif": "sarif", ".svg": "svg", ".dot": "dot", ".xmlbif": "xmlbif",
}  # fmt: skip
REMARK_FORMATS = ("sarif", "gitlab", "lines")
UNWRITTEN_ENDINGS = (".xlsx", ".xls", ".ods", ".docx", ".pdf", ".png", ".jpg", ".tsv", ".gz", ".zip")


def chosen_format(format: str | None, output: Path | None, default: str = "table") -> str:
    ending = output.suffix.lower() if output else ""
    if not format and ending in UNWRITTEN_ENDINGS:
        raise InputError(f"cannot write {output}: faultcast has no {ending} format; use .csv, .html or .json")
    return format or FORMAT_BY_ENDING.get(ending, default)


def render(
    view: View,
    format: str,
    *,
    top: int | None = None,
    width: int | None = None,
    styled: bool = False,
    note: Callable[[str], None] | None = None,
) -> bytes:
    """`width` and `styled` describe the terminal, and matter to the `table` format alone.

    `note` is told what a report of remarks leaves out, since only SARIF has a place to say so.
    """
    own_formats = view.own_formats()
    if format in own_formats:
        return own_formats[format](top).encode()
    match format:
        case "json":
            from faultcast.report.formats.json import json_text

            return json_text(view.data()).encode()
        case "markdown":
            from faultcast.report.formats.markdown import markdown_text

            return markdown_text(view.blocks(top), view.notes()).encode()
        case "latex":
            from faultcast.report.formats.latex import latex_text

            return latex_text(view.blocks(top)).encode()
        case "table":
            from faultcast.report.formats.terminal import Screen, terminal_text

            return terminal_text(view.blocks(top), Screen(width, styled)).encode()
        case "html":
            from faultcast.report.formats.html import html_text

            return html_text(view.title, view.blocks(top), view.notes()).encode()
        case _ if format in REMARK_FORMATS:
            return _remarks_text(view, format, top, note).encode()
    records = view.records()
    if records is None:
        raise InputError(f"this result is not one table, so it has no {format} form; use --format json")
    from faultcast.tables.writing import table_bytes

    return table_bytes(records, format)


def _remarks_text(view: View, format: str, top: int | None, note: Callable[[str], None] | None) -> str:
    from faultcast.report.formats.gitlab import gitlab_text
    from faultcast.report.formats.lines import lines_text
    from faultcast.report.formats.sarif import sarif_text
    from faultcast.report.remarks import MOST_REMARKS

    enough = MOST_REMARKS + 1  # The one remark more shows whether any is cut off.
    remarks = view.remarks(min(top or enough, enough))
    if remarks is None:
        raise InputError(f"this result is not about lines of code, so it has no {format} form; use --format json")
    kept, cautions = remarks.items[:MOST_REMARKS], remarks.cautions
    if len(kept) < len(remarks.items):
        cautions = [f"Only the first {MOST_REMARKS:,} results are reported; --format json gives every item."]
    if note:
        for caution in cautions:
            note(caution)
    if format == "lines":
        return lines_text(kept, remarks.work_tree)
    return sarif_text(remarks.rules, kept, cautions) if format == "sarif" else gitlab_text(kept)


def write_table(records: Records, path: Path, format: str | None = None) -> None:
    """Write CSV, or Parquet or ARFF if the name ends so."""
    from faultcast.tables.writing import table_bytes

    by_ending = chosen_format(None, path)
    write_atomically(path, table_bytes(records, format or (by_ending if by_ending in ("parquet", "arff") else "csv")))


def write_figures(view: View, folder: Path) -> None:
    """Write each of the view's figures as SVG and as PNG."""
    from faultcast.report.formats.images import image_bytes

    folder.mkdir(parents=True, exist_ok=True)
    for block in view.blocks(None):
        if isinstance(block, Figure):
            stem = "".join(letter if letter.isalnum() or letter in "-." else "_" for letter in block.name)
            for kind in ("svg", "png"):
                write_atomically(folder / f"{stem}.{kind}", image_bytes(block, kind))
