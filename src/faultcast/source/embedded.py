"""Finding the code in a file, and its language. Components and notebooks hold theirs inside something else."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from faultcast.source.languages import COMPONENT_ENDINGS, ENDINGS, LANGUAGE_BY_ENDING, NOTEBOOK_ENDING
from faultcast.source.masking import blanked
from faultcast.source.results import NO_PARSER

_ONLY_IN_CPP = rb"::(?<=\w::)\w", rb"\n[ \t]*+(?:template\s*<|(?:namespace|class|using|virtual) |public:|private:)"
_OBJECTIVE_C = rb"\n@(?:interface|protocol)\b"
_SCRIPT = (
    rb"""<!--(?s:.*?)(?:-->|\Z)|<script\b((?:[^<>"']|"[^"]*+"|'[^']*+'){0,500}+)(?<!/)>((?s:.*?))(?:</script\s*>|\Z)"""
)
_SCRIPT_LANGUAGE = rb"""\b(?:lang|type)\s*=\s*["']?(?:text/|application/)?([\w+]+)"""
_JSON_STRING = r'"(?:[^"\\\n]++|\\.)*+"(\s*+:)?'
_FOREIGN_CELL = r"\s*%%(?!time|capture|prun)"
_MAGIC = r"^([ \t]*+(?:[\w, ]+= *)?)(?:%%?[a-z].*|!(?!=).*|\?.*|[\w.]+\?\??$)"


class EmbeddedCode(NamedTuple):
    source: bytes
    language: str | None
    why_unparsed: str = NO_PARSER
    markup: bytes = b""
    """The rest of a component, line for line."""
    stored_lines: Sequence[int] = ()
    """For each line of `source`, the line of the file that holds it, where the two differ."""

    def stored_line(self, line: int) -> int:
        return self.stored_lines[min(line, len(self.stored_lines)) - 1] if self.stored_lines else line


def code_of(content: bytes, ending: str) -> EmbeddedCode:
    if ending in COMPONENT_ENDINGS:
        return _scripts(content)
    if ending == NOTEBOOK_ENDING:
        try:
            return _cells(content)
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return EmbeddedCode(content, None, "not a notebook that can be read; only lines are counted")
    if ending == "h" and re.search(_OBJECTIVE_C, b"\n" + content):
        return EmbeddedCode(content, None)
    if ending == "h" and any(re.search(sign, b"\n" + content) for sign in _ONLY_IN_CPP):
        return EmbeddedCode(content, "cpp")
    return EmbeddedCode(content, LANGUAGE_BY_ENDING.get(ending))


def _scripts(page: bytes) -> EmbeddedCode:
    """Of a Vue or Svelte component, with all else blanked."""
    spans, languages = [], set()
    for script in re.finditer(_SCRIPT, page):
        if script[2] is not None:
            named = re.search(_SCRIPT_LANGUAGE, script[1])
            name = named[1].decode().lower() if named and named[1] != b"module" else "js"
            languages.add(language := name if name in ENDINGS else LANGUAGE_BY_ENDING.get(name))
            spans += [script.span(2)] if language else []
    if languages == {None}:
        return EmbeddedCode(page, None)
    edges = [0, *(edge for span in spans for edge in span), len(page)]
    language = next((typed for typed in ("tsx", "typescript") if typed in languages), "javascript")
    return EmbeddedCode(blanked(page, zip(edges[::2], edges[1::2], strict=True)), language, markup=blanked(page, spans))


def _cells(content: bytes) -> EmbeddedCode:
    """The code cells of a notebook, one after another."""
    notebook = json.loads(_with_line_numbers(content.decode()), strict=False)
    about = notebook.get("metadata", {})
    kernel = about.get("kernelspec", {}).get("language") or about.get("language_info", {}).get("name") or ":python"
    language = kernel.partition(":")[2].lower().rstrip("23")
    cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
    lines = [line for cell in cells if cell["cell_type"].endswith(":code") for line in _lines_of(cell)]
    text = "".join(f"{line}\n" for _, line in lines)
    if language == "python":  # IPython's own commands stand as one operand each.
        text = re.sub(_MAGIC, r"\1_", text, flags=re.MULTILINE)
    stored_lines = [number for number, _ in lines]
    return EmbeddedCode(
        text.encode(errors="replace"), language if language in ENDINGS else None, stored_lines=stored_lines
    )


def _with_line_numbers(text: str) -> str:
    """Start each string of a JSON text, other than the keys, with its line and a colon."""
    line, position = 1, 0

    def numbered(string: re.Match[str]) -> str:
        nonlocal line, position
        line, position = line + text.count("\n", position, string.start()), string.start()
        return string[0] if string[1] else f'"{line}:{string[0][1:]}'

    return re.sub(_JSON_STRING, numbered, text)


def _lines_of(cell: dict[str, Any]) -> Iterator[tuple[int, str]]:
    source = cell.get("source", cell.get("input", []))
    pieces = [piece.partition(":") for piece in ([source] if isinstance(source, str) else source)]
    if pieces and not re.match(_FOREIGN_CELL, pieces[0][2]):
        for number, _, text in pieces:
            yield from ((int(number), line.rstrip("\r")) for line in text.removesuffix("\n").split("\n") if text)
