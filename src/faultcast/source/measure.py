"""Measuring one file's bytes."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from faultcast.source.flow.complexity import Complexity, complexity
from faultcast.source.grammar import grammar_of
from faultcast.source.lines import line_counts, line_kinds
from faultcast.source.names import Declared, declared_in, text_of
from faultcast.source.parsing import error_report, language_of, parse
from faultcast.source.results import FileMetrics, FunctionMetrics, Metrics
from faultcast.source.walker import Unit, Walker
from faultcast.support.decoding import as_utf8

MAX_FUNCTION_DEPTH = 50


class _Function(NamedTuple):
    """All that is known of a function before the file's lines are classified."""

    name: str
    start_line: int
    end_line: int
    parent: int | None
    anonymous: bool
    counts: tuple[int, ...]


def measure(content: bytes, path: str) -> FileMetrics:
    """Measure a file and each of its functions. Only the ending of `path` matters."""
    source = as_utf8(content).replace(b"\r\n", b"\n")
    language = language_of(path, source)
    if language is None:
        metrics = Metrics._make((*line_counts(line_kinds(source, [])), *Complexity(), 0, 0, 0, 0, 0))
        return FileMetrics(None, metrics, [], [], ["only lines are counted in this language"])
    grammar = grammar_of(language)
    parsed = parse(source, grammar)
    survey = _Survey(Walker(parsed.source, grammar), parsed.root)
    kinds = line_kinds(parsed.source, survey.walker.comments + parsed.hidden_comments)
    functions = list(_with_lines(survey.functions, kinds))
    modules = sorted(survey.walker.imports, key=lambda node: node.start_byte)
    imports = list(dict.fromkeys(text_of(node).strip("\"'`<>") for node in modules))
    total = Metrics._make((*line_counts(kinds), *survey.total()))
    skipped = parsed.skipped + survey.skipped + error_report([parsed.root, *survey.walker.faulty_macros])
    return FileMetrics(language, total, functions, imports, skipped)


class _Survey:
    """Walks top-level code and then each function, outermost first."""

    def __init__(self, walker: Walker, root: Node) -> None:
        self.walker = walker
        self.functions: list[_Function] = []
        self.skipped: list[str] = []
        self._operators: set[int] = set()
        self._operands: set[bytes] = set()
        self._names: defaultdict[str, int] = defaultdict(int)
        unit = walker.walk(root, is_function=False)
        self._top_level = self._counts(root, unit, parameters=0)
        waiting = self._inside(unit, "", None, 1)
        while waiting:
            waiting += self._visit(*waiting.pop())

    def _visit(self, declared: Declared, parent: int | None, depth: int) -> list[tuple[Declared, int | None, int]]:
        node = declared.node.walk().node or declared.node  # A copy, so that the nodes below are freed after its turn.
        start_line, end_line = node.start_point[0] + 1, node.end_point[0] + bool(node.end_point[1])
        if depth > MAX_FUNCTION_DEPTH:
            self.skipped.append(f"line {start_line}: functions nested more than {MAX_FUNCTION_DEPTH} deep")
            return []
        self._names[declared.name] += 1
        name = declared.name if (count := self._names[declared.name]) == 1 else f"{declared.name}#{count}"
        unit = self.walker.walk(node, is_function=True)
        counts = self._counts(node, unit, declared.parameters)
        self.functions.append(_Function(name, start_line, end_line, parent, declared.anonymous, counts))
        return self._inside(unit, f"{name}.", len(self.functions) - 1, depth + 1)

    def _inside(
        self, unit: Unit, prefix: str, parent: int | None, depth: int
    ) -> list[tuple[Declared, int | None, int]]:
        declared = declared_in(unit, prefix, self.walker.grammar) if unit.functions else []
        return [(function, parent, depth) for function in reversed(declared)]

    def _counts(self, node: Node, unit: Unit, parameters: int) -> tuple[int, ...]:
        """The fields of `Metrics` that follow the lines."""
        operators, operands = set(unit.operators), set(unit.operands)
        self._operators |= operators
        self._operands |= operands
        halstead = len(operators), len(operands), len(unit.operators), len(unit.operands)
        return *complexity(node, unit, self.walker.grammar), *halstead, parameters

    def total(self) -> tuple[int, ...]:
        """Sums, but for the deepest nesting and the distinct tokens."""
        top_level = Metrics(0, 0, 0, 0, *self._top_level)
        if self.functions and top_level.cyclomatic == 1:  # Mere declarations are no path to test.
            top_level = top_level._replace(cyclomatic=0, essential=0, design=0, branches=0)
        units = zip(top_level[4:], *(function.counts for function in self.functions), strict=True)
        by_field = dict(zip(Metrics._fields[4:], units, strict=True))
        totals = {name: sum(values) for name, values in by_field.items()}
        totals["nesting"] = max(by_field["nesting"])
        totals["unique_operators"], totals["unique_operands"] = len(self._operators), len(self._operands)
        return tuple(totals.values())


def _with_lines(functions: list[_Function], kinds: bytes) -> Iterator[FunctionMetrics]:
    """After its first line, an inner function's lines are its own and not its parent's."""
    own = [bytearray(kinds[function.start_line - 1 : function.end_line]) for function in functions]
    for inner in functions:
        if inner.parent is not None:
            offset = functions[inner.parent].start_line - 1
            own[inner.parent][inner.start_line - offset : inner.end_line - offset] = b"\xff" * (
                inner.end_line - inner.start_line
            )
    for function, lines in zip(functions, own, strict=True):
        yield FunctionMetrics(*function[:-1], Metrics._make(line_counts(lines) + function.counts))
