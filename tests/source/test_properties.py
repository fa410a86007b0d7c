"""Random programs, written out in every language and checked against a plain reading of the definitions."""

import re
from itertools import count
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from faultcast.source.languages import ENDINGS
from tests.helpers.sources import mccabe, measured

FRAMES = {
    "py": "def f(x):\n{}",
    "c": "void f(int x) {{\n{}}}\n",
    "cpp": "void f(int x) {{\n{}}}\n",
    "java": "class A {{ void f(int x) {{\n{}}} }}\n",
    "cs": "class A {{ void f(int x) {{\n{}}} }}\n",
    "js": "function f(x) {{\n{}}}\n",
    "ts": "function f(x: number) {{\n{}}}\n",
    "go": "package p\nfunc f(x int) {{\n{}}}\n",
    "rs": "fn f(x: i32) {{\n{}}}\n",
    "kt": "fun f(x: Int) {{\n{}}}\n",
    "php": "<?php function f($x) {{\n{}}}\n",
    "rb": "def f(x)\n{}end\n",
    "swift": "func f(x: Int) {{\n{}}}\n",
}
PLAIN = ["x = 1", "log(x)"]


def blocks(depth=3, jumps=("return",)):
    """A statement is text, ("if", block, block or None) or ("while", block). A jump can only end a block."""
    statements = [st.sampled_from(PLAIN)]
    if depth:
        inner = blocks(depth - 1, jumps)
        body = blocks(depth - 1, jumps and ("return", "break", "continue"))
        statements += [
            st.tuples(st.just("if"), inner, st.none() | blocks(depth - 1, ())),
            st.tuples(st.just("while"), body),
        ]
    endings = st.sampled_from([[], *([jump] for jump in jumps)])
    return st.builds(list.__add__, st.lists(st.one_of(statements), min_size=1, max_size=3), endings)


def lines_of(block, ending, indent="    "):
    opening, closing = (":", []) if ending == "py" else (" {", [indent + "}"])
    opening, closing = ("", [indent + "end"]) if ending == "rb" else (opening, closing)
    for statement in block:
        if isinstance(statement, str):
            yield indent + statement + ";" * (ending not in ("py", "go", "kt", "rb", "swift"))
            continue
        keyword, body, *otherwise = statement
        yield f"{indent}{'for' if (keyword, ending) == ('while', 'go') else keyword} (x > 0){opening}"
        yield from lines_of(body, ending, indent + "    ")
        for branch in filter(None, otherwise):
            yield indent + {"py": "else:", "rb": "else"}.get(ending, "} else {")
            yield from lines_of(branch, ending, indent + "    ")
        yield from closing


def written(block, ending):
    body = "".join(f"{line}\n" for line in lines_of(block, ending))
    spelling = {"php": ("x", "$x"), "rb": ("continue", "next")}.get(ending, ("", ""))
    return FRAMES[ending].format(body.replace(*spelling))


def metrics_of(code, ending):
    file = measured(ending, code)
    assert not file.skipped
    (function,) = file.functions
    return function.metrics


def flow_graph(block):
    """The successors of each statement, and the statements that call."""
    graph, calls, numbers = {"exit": set()}, set(), count()

    def wire(block, after, jumps):
        for statement in reversed(block):
            vertex = next(numbers)
            if statement in list(jumps):
                vertex = jumps[statement]  # A jump is an edge.
            elif isinstance(statement, str):
                graph[vertex] = {after}
                calls.update([vertex] * (statement == "log(x)"))
            elif statement[0] == "if":
                graph[vertex] = {wire(branch or [], after, jumps) for branch in statement[1:]}
            else:
                graph[vertex] = {after, wire(statement[1], vertex, jumps | {"break": after, "continue": vertex})}
            after = vertex
        return after

    graph["entry"] = {wire(block, "exit", {"return": "exit"})}
    return graph, calls


def reachable(graph, start, avoiding=None):
    found = [start] if start != avoiding else []
    for vertex in found:
        found += [target for target in graph[vertex] if target not in found and target != avoiding]
    return set(found)


def edges_less_vertices(graph):
    return sum(map(len, graph.values())) - len(graph) + 2


def reduced(graph):
    """Apply any rule anywhere until none applies: sequence, choice, loop."""
    while True:
        before = dict(graph)
        for vertex in [vertex for vertex in graph if vertex not in ("entry", "exit")]:
            sources = [source for source in graph if vertex in graph[source] and source != vertex]
            graph[vertex] = graph[vertex] - {vertex}
            if len(sources) == 1 and (len(graph[vertex]) == 1 or len(graph[sources[0]]) == 1):
                graph[sources[0]] = graph[sources[0]] - {vertex} | graph.pop(vertex)
        if graph == before:
            return graph


def deciders_of(graph, calls):
    """A decision matters if something that matters must follow one of its outcomes, but need not follow both."""
    matter = list(calls)
    deciders = set()
    for vertex in matter:
        for decision, outcomes in graph.items():
            if len({"exit" in reachable(graph, outcome, vertex) for outcome in outcomes}) > 1:
                matter += [decision] * (decision not in deciders)
                deciders.add(decision)
    return deciders


@given(blocks())
@settings(max_examples=60)
def test_every_language_agrees_with_the_definitions(block):
    graph, calls = flow_graph(block)
    expected = edges_less_vertices(graph), edges_less_vertices(reduced(dict(graph))), 1 + len(deciders_of(graph, calls))
    assert {ending: mccabe(metrics_of(written(block, ending), ending)) for ending in FRAMES} == dict.fromkeys(
        FRAMES, expected
    )


@given(blocks(jumps=()))
def test_code_without_jumps_reduces_to_one(block):
    assert metrics_of(written(block, "c"), "c").essential == 1


@given(blocks(), st.sampled_from(list(FRAMES)), st.randoms())
def test_comments_blank_lines_and_renaming_change_no_complexity(block, ending, random):
    code = written(block, ending)
    comment = (
        "# if (a or b): return" if ending in ("py", "rb") else random.choice(["// if (a) {", "/* while (a && b) } */"])
    )
    extras = ["", "\n", f" {comment}", f"\n{comment}"]
    decorated = "".join(f"{line}{random.choice(extras)}\n" for line in code.splitlines())
    renamed = re.sub(r"\bx\b", "iffy", decorated).replace("log", "returned")
    assert metrics_of(renamed, ending)[4:] == metrics_of(code, ending)[4:]


def check_bounds(file):
    for function in file.functions:
        metrics = function.metrics
        assert 1 <= metrics.essential <= metrics.cyclomatic
        assert 1 <= metrics.design <= metrics.cyclomatic
        assert 1 <= function.start_line <= function.end_line <= file.metrics.loc
        assert min(metrics.row()) >= 0
    assert len({function.name for function in file.functions}) == len(file.functions)


EVERY_ENDING = [endings.split()[0] for endings in ENDINGS.values()]
WORDS = "if else while do for switch match case default try catch except goto break continue return fn def func"
SIGNS = "( ) { } [ ] : ; , ? => && ! ' \" ` /* */ // # \\ x f(x) x: 'a: \0 é"
FRAGMENTS = [*WORDS.split(), *SIGNS.split(), "\n", "\n    ", "\n#if A\n", "\n#else\n", "\n#endif\n", "\r", ""]


@pytest.mark.parametrize("ending", EVERY_ENDING)
@given(st.binary(max_size=200))
def test_no_bytes_crash_the_walker(ending, content):
    check_bounds(measured(ending, content))


@pytest.mark.parametrize("ending", EVERY_ENDING)
@given(st.lists(st.tuples(st.integers(0, 1200), st.integers(0, 30), st.sampled_from(FRAGMENTS)), max_size=8))
def test_damaged_programs_stay_within_bounds(ending, edits):
    code = (Path(__file__).with_name("programs") / f"flow.{ending.replace('cc', 'cpp').removesuffix('x')}").read_text()
    for start, length, fragment in edits:
        code = f"{code[:start]} {fragment} {code[start + length :]}"
    check_bounds(measured(ending, code.encode()))
