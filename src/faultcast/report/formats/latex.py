"""Documents as LaTeX fragments. The tables need the booktabs package."""

from collections.abc import Iterable

from faultcast.report.document import Block, Grid, Heading, Text
from faultcast.support.text import printable

_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
    | {"±": r"$\pm$", "≤": r"$\le$", "≥": r"$\ge$", "→": r"$\to$"}
)


def latex_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(filter(None, map(_block, blocks))) + "\n"


def _escape(text: str) -> str:
    return printable(text).translate(_ESCAPES)


def _row(cells: Iterable[str]) -> str:
    return " & ".join(map(_escape, cells)) + r" \\"


def _block(block: Block) -> str:
    match block:
        case Heading(text):
            return rf"\subsection*{{{_escape(text)}}}"
        case Text(text):
            return _escape(text)
        case Grid(columns, title=title):
            alignment = "".join("l" if column.number_format is None else "r" for column in columns)
            head = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", _row(c.name for c in columns), r"\midrule"]
            caption = rf"\noindent\textbf{{{_escape(title)}}}\nopagebreak" + "\n" if title else ""
            return caption + _centred([*head, *map(_row, block.shown()), r"\bottomrule", r"\end{tabular}%"])
    return ""


def _centred(lines: list[str]) -> str:
    """A table that is wider than the text runs into both margins, not off the page."""
    return "\n".join([r"\begin{center}\small\makebox[\linewidth]{%", *lines, r"}\end{center}"])
