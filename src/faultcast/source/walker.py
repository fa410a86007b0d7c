"""The one walk over a syntax tree. It sorts the nodes of a function, or of top-level code, by their roles."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from tree_sitter import Node

from faultcast.source.grammar import Grammar, part_of
from faultcast.source.languages.table import Role, Syntax
from faultcast.source.macros.rust import WORTH_PARSING, code_in

DECISIONS_AND_JUMPS = (
    Role.IF, Role.TERNARY, Role.INFIX_TERNARY, Role.LOOP, Role.DO_LOOP, Role.SWITCH, Role.MATCH, Role.CASE, Role.ARM,
    Role.PROPAGATE, Role.LABEL, Role.GOTO, Role.BREAK, Role.CONTINUE, Role.FALLTHROUGH,
)  # fmt: skip
# Looking up a member of an Enum is slow.
TEMPLATE, TOKEN_ROLES = Role.TEMPLATE, (Role.OPERATOR, Role.OPERAND, Role.CLOSER, Role.OTHER)
JUMP_WORD = re.compile(rb"(?P<EXIT>return|throw)|(?P<BREAK>break)\b|(?P<CONTINUE>continue)\b")
MACRO_BUDGET = 10
"""How many times over a file may be parsed again for the sake of nested macros."""


@dataclass(slots=True)
class Unit:
    """What one function holds, apart from the functions inside it. Positions are byte offsets."""

    operators: list[int] = field(default_factory=list)
    operands: list[bytes] = field(default_factory=list)
    calls: list[int] = field(default_factory=list)
    controls: list[int] = field(default_factory=list)
    """Where decisions and jumps start."""
    exits: list[int] = field(default_factory=list)
    """Where returns and throws start. They are kept apart, since on their own they call for no graph."""
    jumps: dict[int, Role] = field(default_factory=dict)
    """By id, the role of each node that only its text shows to be a jump."""
    short_circuits: list[tuple[Node, Node]] = field(default_factory=list)
    """Each expression with its deciding token."""
    comprehensions: list[Node] = field(default_factory=list)
    declarations: list[Node] = field(default_factory=list)
    """The scopes and functions."""
    functions: set[int] = field(default_factory=set)
    """The ids of the latter."""
    macros: dict[int, list[Node]] = field(default_factory=dict)
    """What the tokens of a macro were parsed into, by their id."""


class Walker:
    """Walks the units of one file, and gathers what belongs to the file as a whole."""

    def __init__(self, source: bytes, grammar: Grammar) -> None:
        self.source = source
        self.grammar = grammar
        self.comments: list[tuple[int, int]] = []
        self.imports: list[Node] = []
        self.faulty_macros: list[Node] = []
        self._macro_budget = MACRO_BUDGET * len(source)
        self._unit = Unit()
        self._in_function = False

    def walk(self, root: Node, *, is_function: bool) -> Unit:
        unit = self._unit = Unit()
        self._in_function = is_function
        # This loop is half the cost of measuring, hence the local names, and a list that grows in place of recursion.
        source, roles, visitors = self.source, self.grammar.roles, _VISITORS
        operators, operands = unit.operators, unit.operands
        operator, operand, closer, other = TOKEN_ROLES
        nodes = list(root.children)
        for node in nodes:
            role = roles[kind := node.kind_id]
            if role is operator:
                operators.append(kind)
            elif role is operand:
                operands.append(source[node.start_byte : node.end_byte])
            elif role is other:
                if children := node.children:
                    nodes += children
                else:
                    operands.append(source[node.start_byte : node.end_byte])
            elif role is not closer:
                nodes += visitors[role](self, node)
        unit.calls.sort()
        return unit

    # Each visitor notes its node and returns the nodes to walk next.

    def _descend(self, node: Node) -> list[Node]:
        return node.children

    def _control(self, node: Node) -> list[Node]:
        self._unit.controls.append(node.start_byte)
        children = node.children
        if self.grammar.guards and (guard := self.grammar.guards.get(node.kind_id)):
            self._unit.short_circuits += [(node, child) for child in children if child.type == guard]
        return children

    def _try(self, node: Node) -> list[Node]:
        has_handler = any(self.grammar.roles[child.kind_id] is Role.CATCH for child in node.children)
        return self._control(node) if has_handler else node.children

    def _jump(self, node: Node) -> list[Node]:
        if not (word := JUMP_WORD.match(self.source, node.start_byte)):
            return node.children
        role = self._unit.jumps[node.id] = Role[str(word.lastgroup)]
        return _VISITORS[role](self, node)

    def _exit(self, node: Node) -> list[Node]:
        self._unit.exits.append(node.start_byte)
        return node.children

    def _let(self, node: Node) -> list[Node]:
        return self._control(node) if node.child_by_field_name("alternative") else node.children

    def _call(self, node: Node) -> list[Node]:
        table, last = self.grammar.table, node.end_byte - 1
        if table.exit_calls and self.source.startswith(table.exit_calls, node.start_byte):
            self._unit.jumps[node.id] = Role.EXIT
            return self._exit(node)
        if not (table.subscripts_parse_as_calls and self.source[last] == ord("]")):
            self._unit.calls.append(last)  # A call happens after its arguments.
        if (loaders := table.import_calls) and self.source.startswith(loaders, node.start_byte):
            callee, arguments = node.children[0], node.children[-1]
            if self.source[callee.start_byte : callee.end_byte + 1] in loaders:
                self.imports += [part for part in arguments.named_children[:1] if part.type == "string"]
        return node.children

    def _short_circuit(self, node: Node) -> list[Node]:
        deciding = self.grammar.short_circuits
        children = node.children
        for child in children:
            if child.kind_id in deciding:
                self._unit.short_circuits.append((node, child))
        return children

    def _comprehension(self, node: Node) -> list[Node]:
        self._unit.comprehensions.append(node)
        return node.children

    def _comment(self, node: Node) -> list[Node]:
        self.comments.append(node.byte_range)
        return []

    def _docstring(self, node: Node) -> list[Node]:
        children = node.children
        is_string = len(children) == 1 and self.grammar.roles[children[0].kind_id] is TEMPLATE
        return self._comment(node) if is_string else children

    def _template(self, node: Node) -> list[Node]:
        self._unit.operands.append(text := self.source[node.start_byte : node.end_byte])
        if b"{" not in text and b"\\(" not in text:
            return []
        return [child for child in node.children if self.grammar.roles[child.kind_id] is Role.INTERPOLATION]

    def _import(self, node: Node) -> list[Node]:
        if field_name := self.grammar.table.imports[node.type]:
            self.imports += [
                name.child_by_field_name("name") or name if name.type.startswith("aliased") else name
                for name in node.children_by_field_name(field_name) or filter(None, [part_of(node, field_name)])
            ]
        else:
            self.imports += [part for part in self.grammar.parts(node) if part.text != b"*"][-1:]
        return node.children

    def _scope(self, node: Node) -> list[Node]:
        self._unit.declarations.append(node)
        return node.children

    def _function(self, node: Node) -> list[Node]:
        table = self.grammar.table
        if not node.child_by_field_name("body") and not _has_unmarked_body(node, table):
            return self._scope(node)
        if self._in_function and table.block_parent and (parent := node.parent) and parent.type == table.block_parent:
            return node.children
        self._unit.declarations.append(node)
        self._unit.functions.add(node.id)
        return []

    def _macro(self, node: Node) -> list[Node]:
        start, end = node.byte_range
        if self._macro_budget < end - start or not WORTH_PARSING.search(self.source, start, end):
            return node.children
        self._macro_budget -= end - start
        code = self._unit.macros[node.id] = code_in(node, self.source, self.grammar)
        self.faulty_macros += [part for part in code if part.has_error]
        return code


def _has_unmarked_body(node: Node, table: Syntax) -> bool:
    return node.type in table.complete.split() or any(child.type in table.bodies.split() for child in node.children)


_VISITORS: dict[Role, Callable[[Walker, Node], list[Node]]] = {
    **dict.fromkeys(Role, Walker._descend),
    **dict.fromkeys(DECISIONS_AND_JUMPS, Walker._control),
    Role.TRY: Walker._try,
    Role.JUMP: Walker._jump,
    Role.EXIT: Walker._exit,
    Role.LET_ELSE: Walker._let,
    Role.CALL: Walker._call,
    Role.SHORT_CIRCUIT: Walker._short_circuit,
    Role.COMPREHENSION: Walker._comprehension,
    Role.COMMENT: Walker._comment,
    Role.DOCSTRING: Walker._docstring,
    Role.TEMPLATE: Walker._template,
    Role.IMPORT: Walker._import,
    Role.SCOPE: Walker._scope,
    Role.FUNCTION: Walker._function,
    Role.MACRO: Walker._macro,
}
