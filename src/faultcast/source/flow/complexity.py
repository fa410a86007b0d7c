"""The complexities of one unit."""

from bisect import bisect_left
from typing import NamedTuple

from tree_sitter import Node

from faultcast.source.flow.builder import Builder
from faultcast.source.flow.constructs import WIRINGS
from faultcast.source.flow.reduction import essential_complexity, guards_of_calls, predecessors_in
from faultcast.source.grammar import Grammar
from faultcast.source.languages.table import Role
from faultcast.source.walker import Unit

Span = tuple[int, int]


class Complexity(NamedTuple):
    cyclomatic: int = 1
    essential: int = 1
    design: int = 1
    branches: int = 1
    nesting: int = 0
    cognitive: int = 0


STRAIGHT = Complexity()


def complexity(root: Node, unit: Unit, grammar: Grammar) -> Complexity:
    statements, conditions = _of_graph(root, unit, grammar) if unit.controls else (STRAIGHT, [])
    if not unit.short_circuits and not unit.comprehensions:
        return statements
    # Decisions inside expressions are always structured, so they need no place in the graph.
    positions, guarding, cognitive = _inline_decisions(unit, grammar)
    guards = bytearray(len(positions))
    for start, end in conditions + guarding:
        first, last = bisect_left(positions, start), bisect_left(positions, end)
        guards[first:last] = b"\1" * (last - first)
    return Complexity(
        statements.cyclomatic + len(positions),
        statements.essential,
        statements.design + guards.count(1),
        statements.branches + 2 * len(positions),
        statements.nesting,
        statements.cognitive + cognitive,
    )


def _of_graph(root: Node, unit: Unit, grammar: Grammar) -> tuple[Complexity, list[Span]]:
    """Also give the conditions of the decisions that guard a call."""
    builder = Builder(unit, grammar, WIRINGS)
    graph = builder.build(root)
    for start in builder.guarded_defaults:  # The case and its guard are one decision, which the graph holds.
        later = [pair for pair in unit.short_circuits if pair[1].start_byte >= start]
        if later:
            unit.short_circuits.remove(min(later, key=lambda pair: pair[1].start_byte))
    outcomes = [count for count in map(len, graph.successors) if count > 1]
    essential, guards = 1, {}
    if outcomes:
        successors = graph.reachable()
        predecessors = predecessors_in(successors)
        if len(outcomes) > 1 or outcomes[0] > 2:
            essential = essential_complexity(successors, predecessors)
        if graph.calling:
            guards = guards_of_calls(successors, predecessors, graph.calling)
    measured = Complexity(
        1 + sum(outcomes) - len(outcomes),
        essential,
        1 + sum(guards.values()) - len(guards),
        1 + sum(outcomes),
        builder.nesting,
        builder.cognitive,
    )
    return measured, [(start, end) for vertex, start, end in graph.conditions if vertex in guards]


def _inline_decisions(unit: Unit, grammar: Grammar) -> tuple[list[int], list[Span], int]:
    """Their positions, the spans in which they guard a call, and their cognitive complexity."""

    def calls(start: int, end: int) -> bool:
        return bisect_left(unit.calls, start) < bisect_left(unit.calls, end)

    positions = [token.start_byte for _, token in unit.short_circuits]
    guarding = [
        (node.start_byte, token.end_byte) for node, token in unit.short_circuits if calls(token.end_byte, node.end_byte)
    ]
    # A run of one operator, `a && b && c`, is read as one. Its expressions all start at the same place.
    cognitive = len({(node.start_byte, token.kind_id) for node, token in unit.short_circuits})
    for node in unit.comprehensions:
        loops = [part for part in node.children if grammar.roles[part.kind_id] is Role.COMPREHENSION_LOOP]
        positions += [loop.start_byte for loop in loops]
        cognitive += len(loops)
        if loops and (calls(node.start_byte, loops[0].start_byte) or calls(loops[0].end_byte, node.end_byte)):
            guarding.append((loops[0].start_byte, node.end_byte))
    return sorted(positions), guarding, cognitive
