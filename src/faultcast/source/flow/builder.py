"""From syntax to flow graph.

A construct is given its entry vertex and the vertex that follows it, and waits on a stack to be wired between the two.
So nothing recurses, however deep the nesting. Code without decisions or jumps is never looked into.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import NamedTuple

from tree_sitter import Node

from faultcast.source.flow.graph import EXIT, Graph
from faultcast.source.grammar import Grammar
from faultcast.source.languages.table import Role
from faultcast.source.walker import Unit

BEYOND = 1 << 62
COMMENT, OTHER, RETURN = Role.COMMENT, Role.OTHER, Role.EXIT


class Targets(NamedTuple):
    """Where the jumps at some place in the code lead."""

    on_break: int | None = None
    on_continue: int | None = None
    switch: int | None = None
    after_switch: int = EXIT
    next_case: int = EXIT
    outer: "Targets | None" = None
    """Those outside the nearest loop or switch."""


NO_TARGETS = Targets()


class Site(NamedTuple):
    """A construct that waits to be wired."""

    node: Node
    entry: int
    after: int
    targets: Targets
    depth: int


Wiring = Callable[["Builder", Site], None]


class Builder:
    def __init__(self, unit: Unit, grammar: Grammar, wirings: dict[Role, Wiring]) -> None:
        self.graph = Graph()
        self.grammar = grammar
        self.unit = unit
        self.cognitive = 0
        self.nesting = 0
        self.places: dict[tuple[int | None, bytes], int] = {}
        """The vertex of each label, and of each case by its switch."""
        self.gotos: list[tuple[int, int | None, bytes]] = []
        self.breaks: dict[bytes, int] = {}
        self.continues: dict[bytes, int] = {}
        self.labels: dict[int, bytes] = {}
        """The label of the statement that starts at each position."""
        self.open_switches: set[int] = set()
        """Those without a default case."""
        self.guarded_defaults: list[int] = []
        """Where the cases start that test nothing but their guard."""
        self._wirings = wirings
        self._controls = sorted([*unit.controls, *unit.exits, BEYOND])
        self._calls = [*unit.calls, BEYOND]
        self._waiting: list[Site] = []

    def build(self, root: Node) -> Graph:
        graph, roles = self.graph, self.grammar.roles
        graph.entry = graph.add(self.sequence(root.named_children, EXIT, NO_TARGETS, 0))
        while self._waiting:
            site = self._waiting.pop()
            self._wirings[roles[site.node.kind_id]](self, site)
        for vertex, switch, name in self.gotos:
            graph.join(vertex, self.places.get((None, name), self.places.get((switch, name), EXIT)))
        if self.grammar.table.exhaustive:
            for switch in self.open_switches:
                graph.successors[switch] = graph.successors[switch][1:] or graph.successors[switch]
        return graph

    def sequence(self, nodes: Sequence[Node], after: int, targets: Targets, depth: int) -> int:
        """Chain `nodes` in front of `after`, and return the vertex where they begin."""
        controls, calls, roles = self._controls, self._calls, self.grammar.roles
        successors, calling = self.graph.successors, self.graph.calling
        run = None  # The vertex that plain statements are being added to.
        stack = [*nodes]
        while stack:
            node = stack.pop()
            start, end = node.byte_range
            if controls[bisect_left(controls, start)] >= end:
                if run is None:
                    if roles[node.kind_id] is COMMENT:
                        continue
                    successors.append([after])
                    after = run = len(successors) - 1
                if run not in calling and calls[bisect_left(calls, start)] < end:
                    calling.add(run)
            elif (role := roles[node.kind_id]) is OTHER:
                stack += node.named_children
            elif role in self._wirings:
                successors.append([])
                self._waiting.append(Site(node, len(successors) - 1, after, targets, depth))
                after, run = len(successors) - 1, None
            elif node.id not in self.unit.functions:
                after, inside = self._pass(node, role, after, targets)
                stack += inside
                run = None
        return after

    def _pass(self, node: Node, role: Role, after: int, targets: Targets) -> tuple[int, list[Node]]:
        """Where control goes from a node that decides nothing, and the code in it that runs first."""
        inside = node.named_children
        role = self.unit.jumps.get(node.id, role)
        if role is RETURN:
            return EXIT, inside
        if role is Role.BREAK or role is Role.CONTINUE:
            return self._jump_target(inside, role is Role.BREAK, targets), inside
        if role is Role.FALLTHROUGH:
            return targets.next_case, []
        if role is Role.MACRO:
            return after, self.unit.macros.get(node.id, inside)
        if role is Role.CALL:
            after = self.graph.add(after)
            self.graph.calling.add(after)
        return after, inside

    def _jump_target(self, parts: list[Node], is_break: bool, targets: Targets) -> int:
        named = self.breaks if is_break else self.continues
        for part in parts[:2]:
            if (label := part.text or b"") in named:
                self.cognitive += 1
                return named[label]
            if part.type == "integer" and label.isdigit() and len(label) == 1:  # PHP's `break 2`.
                self.cognitive += label > b"1"
                for _ in range(int(label) - 1):
                    targets = targets.outer or targets
        nearest = targets.on_break if is_break else targets.on_continue
        return EXIT if nearest is None else nearest  # Ruby's leave the block that they are in.

    def decide(self, condition: Sequence[Node], entry: int, outcomes: list[int], site: Site) -> int:
        """Run `condition` at `entry`, then choose among `outcomes`. Return the vertex that chooses."""
        graph, vertex = self.graph, entry
        if condition:
            start, end = condition[0].start_byte, condition[-1].end_byte
            if self.has_control(start, end):
                vertex = graph.add()
                graph.join(entry, self.sequence(condition, vertex, site.targets, site.depth))
            elif self._calls[bisect_left(self._calls, start)] < end:
                graph.calling.add(vertex)
            graph.conditions.append((vertex, start, end))
        graph.successors[vertex] = outcomes
        return vertex

    def has_control(self, start: int, end: int) -> bool:
        return self._controls[bisect_left(self._controls, start)] < end

    def nest(self, depth: int) -> int:
        """Count a structure that opens at `depth`, and return the depth inside it."""
        inside = depth + 1
        self.cognitive += inside
        if inside > self.nesting:
            self.nesting = inside
        return inside
