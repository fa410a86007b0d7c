"""Components and notebooks measure as their code does in a file of its own, at the lines where they store it."""

import json
from pathlib import Path

import pytest

from tests.helpers.sources import cyclomatic_by_name, measured

PROGRAMS = Path(__file__).with_name("programs")


def notebook(*cells, indent=1, **metadata):
    output = {"output_type": "stream", "text": ["def printed():\n", "x" * 50_000]}
    code = [{"cell_type": "code", "outputs": [output], "source": source} for source in cells]
    prose = {"cell_type": "markdown", "source": ["def described(): pass\n"]}
    return json.dumps({"cells": [prose, *code], "metadata": metadata}, indent=indent)


@pytest.mark.parametrize("ending", ["vue", "svelte"])
@pytest.mark.parametrize(("attributes", "twin"), [("", "js"), (' setup lang="ts" generic="T extends A<B>"', "ts")])
def test_scripts_of_a_component(ending, attributes, twin):
    script = (PROGRAMS / f"flow.{twin}").read_text()
    top = f"<!-- <script>function old() {{}}</script> -->\n<p>{{if || x}}</p>\n<script{attributes}>\n"
    file, plain = measured(ending, f"{top}{script}</script>\n\n<style></style>\n"), measured(twin, script)
    assert file.functions == [f._replace(start_line=f.start_line + 3, end_line=f.end_line + 3) for f in plain.functions]
    added = [ours - theirs for ours, theirs in zip(file.metrics, plain.metrics, strict=True)]
    assert (added[:4], any(added[4:]), file.skipped) == ([4, 1, 1, 0], False, [])


def test_cells_of_a_notebook():
    script = (PROGRAMS / "flow.py").read_text()
    lines = script.splitlines(keepends=True)
    text = notebook(["%matplotlib inline\n", "files = !ls\n", "len?"], ["%%bash\n", "if [ a ]; then b; fi"], lines)
    file, plain, stored = measured("ipynb", text), measured("py", script), text.splitlines()
    assert ([f.metrics for f in file.functions], file.skipped) == ([f.metrics for f in plain.functions], [])
    for ours, theirs in zip(file.functions, plain.functions, strict=True):
        assert json.dumps(lines[theirs.start_line - 1]) in stored[ours.start_line - 1]
        assert ours.end_line - ours.start_line == theirs.end_line - theirs.start_line
    assert file.lines == plain.lines + 3


def test_a_notebook_on_one_line_with_cells_as_strings():
    file = measured("ipynb", notebook("def f(x):\n    return x or 1", "def g(): pass", indent=None))
    assert (cyclomatic_by_name(file), {f.end_line for f in file.functions}) == ({"f": 2, "g": 1}, {1})


def test_an_error_in_a_notebook_is_reported_at_its_stored_line():
    text = notebook(["x = = 1\n"], ["def f(): pass\n"])
    line = text[: text.index("x = =")].count("\n") + 1
    file = measured("ipynb", text)
    assert (cyclomatic_by_name(file), file.skipped[0].partition(":")[0]) == ({"f": 1}, f"line {line}")


@pytest.mark.parametrize(
    ("ending", "text"),
    [
        ("ipynb", notebook(["f <- function() 1\n"], kernelspec={"language": "R"})),
        ("ipynb", notebook(["x = 1\n"])[:-9]),
        ("ipynb", '{"cells": [1]}'),
        ("ipynb", "[" * 100_000),
        ("vue", '<script lang="coffee">\nf = -> 1\n</script>\n'),
    ],
    ids=["R", "cut short", "odd cell", "deep", "CoffeeScript"],
)
def test_what_cannot_be_parsed_keeps_its_lines_and_says_why(ending, text):
    file = measured(ending, text)
    assert (file.language, file.lines > 0, len(file.skipped)) == (None, True, 1)
