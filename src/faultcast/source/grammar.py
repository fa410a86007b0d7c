"""A language's table joined with its parser. Both load on first use."""

from functools import cache
from importlib import import_module

from tree_sitter import Language, Node, Parser, Range, Tree

from faultcast.source.languages.table import Role, Syntax

KIND_IDS = 1 << 16  # Errors have the last one.
CLOSERS = frozenset({")", "]", "}", "]]", "\n", "\0"})


class Grammar:
    def __init__(self, table: Syntax) -> None:
        module, _, function = table.grammar.rpartition(".")
        self.table = table
        self.language = Language(getattr(import_module(module), function)())
        self.roles = [Role.OTHER] * KIND_IDS
        self.short_circuits: set[int] = set()
        role_of = {name: role for role, names in table.roles.items() for name in names.split()}
        role_of |= dict.fromkeys(table.imports, Role.IMPORT)
        self.guards: dict[int, str] = {}
        for kind_id in range(self.language.node_kind_count):
            name = self.language.node_kind_for_id(kind_id) or ""
            if self.language.node_kind_is_named(kind_id):
                self.roles[kind_id] = role_of.get(name, Role.OTHER)
                if name in table.guards:
                    self.guards[kind_id] = table.guards[name]
            else:
                self.roles[kind_id] = Role.CLOSER if name in CLOSERS else Role.OPERATOR
            if name in table.short_circuits.split():
                self.short_circuits.add(kind_id)

    def parse(self, source: bytes, only: Range | None = None) -> Node:
        return Parser(self.language, included_ranges=[only] if only else []).parse(source).root_node

    def tree(self, source: bytes, edited: Tree | None = None) -> Tree:
        parser = Parser(self.language)
        return parser.parse(source, edited) if edited else parser.parse(source)

    def parts(self, node: Node) -> list[Node]:
        """The named children, without comments."""
        return [child for child in node.named_children if self.roles[child.kind_id] is not Role.COMMENT]


def part_of(node: Node, name: str) -> Node | None:
    """The child in the field `name`, or else the first of that type."""
    return node.child_by_field_name(name) or next((child for child in node.children if child.type == name), None)


@cache
def grammar_of(language: str) -> Grammar:
    return Grammar(import_module(f"faultcast.source.languages.{language}").TABLE)
