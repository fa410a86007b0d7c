"""Names and parameters of functions."""

import re
from collections import Counter
from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from tree_sitter import Node

from faultcast.source.grammar import Grammar, part_of
from faultcast.source.languages.table import Role
from faultcast.source.walker import Unit

MAX_NAME_LENGTH = 200
MAX_SCOPES = 20
NOT_PARAMETERS = frozenset({b"void", b"*", b"/"})
_TYPE_ARGUMENTS = re.compile(r"(?<=\w)(?<!operator)<[^<>]*>")
MAX_QUOTE = 60
_LAST_WORD = re.compile(r"([\w$]+)\W*$")
_CALLEE_END = re.compile(r"(?:<[^<>()]*>+)?\W*$")
_TOPIC = re.compile(rb"""\(?\s*((["'`]).{0,200}?\2|:\w+)""")
ARGUMENTS = ("arguments", "argument_list", "call_suffix", "constructor_suffix", "annotated_lambda")
_RECEIVER_TYPE = re.compile(r"(\w+)(?:\[.*\])?\W*$")


class Declared(NamedTuple):
    node: Node
    name: str
    anonymous: bool
    parameters: int


def declared_in(unit: Unit, prefix: str, source: bytes, grammar: Grammar) -> list[Declared]:
    """The functions directly inside a unit. Namesakes are told apart by their trait, parameters or first line."""
    found = []
    details = []
    for node, scope, trait in _with_scopes(unit, grammar):
        name, parameters = _signature(node, grammar)
        name = name or _bound_name(node, grammar)
        qualified = prefix + scope + (name or _description(node, source, grammar))
        found.append(Declared(node, qualified, not name, _count(parameters, grammar)))
        details.append((trait or parameters) if name else node)
    if len({function.name for function in found}) == len(found):
        return found
    sharing = Counter(function.name for function in found)
    return [
        function._replace(name=_with_detail(function, detail, source, grammar))
        if sharing[function.name] > 1
        else function
        for function, detail in zip(found, details, strict=True)
    ]


def text_of(node: Node | None) -> str:
    """On one line, and not absurdly long."""
    text = node.text if node else None
    return " ".join(text[: 4 * MAX_NAME_LENGTH].decode(errors="replace").split())[:MAX_NAME_LENGTH] if text else ""


def _with_scopes(unit: Unit, grammar: Grammar) -> Iterator[tuple[Node, str, Node | None]]:
    """Each function in order, with the names of the scopes around it and the trait that it implements."""
    scopes: list[Node] = []
    names: list[str] = []  # Of the outer scopes; found only once a function needs them.
    for node in sorted(unit.declarations, key=attrgetter("start_byte")):  # The walk lists outer ones first.
        while scopes and scopes[-1].end_byte <= node.start_byte:
            scopes.pop()
        del names[len(scopes) :]
        if node.id not in unit.functions:
            scopes.append(node)
            continue
        if len(names) < len(scopes):
            unnamed = scopes[len(names) : MAX_SCOPES]
            names += [_signature(scope, grammar)[0] or _bound_name(scope, grammar) for scope in unnamed]
        trait = scopes[-1].child_by_field_name("trait") if scopes else None
        yield node, ".".join([*filter(None, names), ""]), trait


def _signature(node: Node, grammar: Grammar) -> tuple[str, Node | None]:
    """The name that a function or scope declares, if any, and its parameter list."""
    field = node.child_by_field_name
    parameters = field("parameters") or field("parameter") or _unmarked_parameters(node, grammar)
    if pattern := grammar.table.names.get(node.type):

        def text_for(found: re.Match[str]) -> str:
            return text_of(part_of(node, found[1])) if found[1] else _bound_name(node, grammar)

        return _tidy(re.sub(r"\{(\w*)\}", text_for, pattern)), parameters
    if declarator := field("declarator"):
        return _declarator(declarator)
    name = text_of(field("name"))
    if (receiver := field("receiver")) and (owner := _RECEIVER_TYPE.search(text_of(receiver))):
        name = f"{owner[1]}.{name}"
    return _tidy(name), parameters


def _unmarked_parameters(node: Node, grammar: Grammar) -> Node | None:
    """The innermost list; or the function itself, where parameters stand in none."""
    lists = grammar.table.parameter_lists.split()
    found = node if grammar.table.parameters else None
    while lists and (inner := next((child for child in node.children if child.type in lists), None)):
        found = node = inner
    return found


def _declarator(node: Node) -> tuple[str, Node | None]:
    """In C, the name lies at the centre of layers of pointers, brackets and parameter lists."""
    parameters = None
    while node.type.endswith("declarator"):
        parameters = node.child_by_field_name("parameters") or parameters
        inner = node.child_by_field_name("declarator")
        if inner and _is_macro_call(node, inner):
            return text_of(node), None
        if inner and inner.type == node.type == "function_declarator":  # As in `int PREFIXED(open)(char *path)`.
            return text_of(inner), parameters
        if inner is None and not node.type.startswith("abstract"):
            inner = next((part for part in node.named_children if not part.type.startswith(("ms_", "comment"))), None)
        if inner is None:
            return "", parameters
        node = inner
    name = text_of(node)
    return _tidy(name if parameters else name.partition("(")[0]), parameters


def _is_macro_call(declarator: Node, name: Node) -> bool:
    """As in `TEST(Suite, Name) {`, where only the arguments tell one function from the next."""
    if name.type not in ("identifier", "field_identifier") or not (name.text or b"").isupper():
        return False
    return bool(re.fullmatch(r"\w+ ?\( ?(?!void\b)\w+(?:,[\w\s*]+)*\)", text_of(declarator)))


def _tidy(name: str) -> str:
    if name.isidentifier():
        return name
    while (shorter := _TYPE_ARGUMENTS.sub("", name)) != name:
        name = shorter
    return re.sub(r"\s*::\s*", ".", name).strip("\"'`. ")


def _holder(node: Node, grammar: Grammar) -> Node | None:
    holder = node.parent
    for _ in range(3):
        if holder and holder.type in grammar.table.wrappers.split():
            holder = holder.parent
    return holder


def _bound_name(node: Node, grammar: Grammar) -> str:
    """The variable, field or key that a nameless function or scope is assigned to."""
    holder = _holder(node, grammar)
    if not holder or not (field := grammar.table.binders.get(holder.type)):
        return ""
    target = part_of(holder, field)
    if not target or target.end_byte > node.start_byte:
        return ""
    name = _tidy(text_of(target.named_child(0) if target.type == "variable_declaration" else target).lstrip("*& "))
    return name.removeprefix("this.").removeprefix("self.").removeprefix("$this->").replace(".prototype.", ".")


def _description(node: Node, source: bytes, grammar: Grammar) -> str:
    """Describe a nameless function in words from the code, which can be searched for and which other edits leave alone.

    They are the call that it is passed to, or else what stands before it on its line, or else its own first line.
    """
    holder = _holder(node, grammar)
    for call in (holder, holder and holder.parent):
        is_call = call and grammar.roles[call.kind_id] is Role.CALL and call.start_byte < node.start_byte
        if call and is_call and (words := _call_words(call, node, source, grammar)):
            return f"<lambda in {words}>"
    before = source[max(0, node.start_byte - MAX_QUOTE) : node.start_byte].rpartition(b"\n")[2]
    if word := _LAST_WORD.search(before.decode(errors="replace")):
        return f"<lambda after {word[1]}>"
    return f"<lambda: {_first_line(node, source)}>"


def _call_words(call: Node, function: Node, source: bytes, grammar: Grammar) -> str:
    """The callee's last word, with the first argument if that is a string, or else the name given to the result."""
    inner = call.children[0]  # In Kotlin, `f(a) { }` is a call of `f(a)`.
    is_trailing = grammar.roles[inner.kind_id] is Role.CALL and source[inner.end_byte : function.start_byte].isspace()
    parts = (inner if is_trailing else call).named_children
    arguments = next((part for part in parts if part.type.endswith(ARGUMENTS)), function)
    callee = source[max(call.start_byte, arguments.start_byte - 2 * MAX_QUOTE) : arguments.start_byte]
    if not (word := _LAST_WORD.search(_CALLEE_END.sub("", callee.decode(errors="replace")))):
        return ""
    if topic := _TOPIC.match(source, arguments.start_byte):
        return f"{word[1]} {' '.join(topic[1].decode(errors='replace').split())[:MAX_QUOTE]}"
    result = _bound_name(call, grammar)
    return f"{result} = {word[1]}" if result.isidentifier() else word[1]


def _first_line(node: Node, source: bytes) -> str:
    text = source[node.start_byte : min(node.end_byte, node.start_byte + MAX_QUOTE)].partition(b"\n")[0]
    return " ".join(text.decode(errors="ignore").split()).rstrip("{ ") or "{"


def _with_detail(function: Declared, detail: Node | None, source: bytes, grammar: Grammar) -> str:
    if function.anonymous:
        quote = f": {_first_line(function.node, source)}>"
        return function.name if function.name.endswith(quote) else function.name[:-1] + quote
    if detail and grammar.table.parameters:
        return f"{function.name}({', '.join(map(text_of, _loose_parameters(detail, grammar)))})"
    text = text_of(detail)
    return f"{function.name}({text[1:].removesuffix(')').strip(' ,') if text.startswith('(') else text})"


def _loose_parameters(node: Node, grammar: Grammar) -> list[Node]:
    return [child for child in node.children if child.type in grammar.table.parameters.split()]


def _count(parameters: Node | None, grammar: Grammar) -> int:
    """As many as are written between the commas."""
    if parameters is None:
        return 0
    if not parameters.child_count:
        return 1
    if grammar.table.parameters:
        return len(_loose_parameters(parameters, grammar))
    count, counted = 0, False
    groups = grammar.table.parameter_groups
    for child in parameters.children:
        if (kind := child.type) == ",":
            counted = False
        elif kind == groups:
            count += len(child.children_by_field_name("name")) or 1
        elif not counted and child.is_named and not child.is_extra:
            counted = child.end_byte - child.start_byte > len(b"void") or child.text not in NOT_PARAMETERS
            count += counted
    return count
