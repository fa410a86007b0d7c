"""How each construct is wired into the flow graph, in any language."""

import re

from tree_sitter import Node

from faultcast.source.flow.builder import Builder, Site, Targets, Wiring
from faultcast.source.flow.graph import EXIT
from faultcast.source.languages.table import Role

CASE_SEPARATORS = frozenset({":", "=>", "->", ";", "then"})
GUARD = rb"\s+(?:if|unless|when|where)\b"
ALTERNATIVE_FIELDS = frozenset({"alternative", "if_false", "handler"})
BEFORE_LOOP_BODY = frozenset({")", "{", "do"})
# The fields of a loop's header. Any other is run once, before the loop.
LOOP_PARTS = {None: "test", "condition": "test", "update": "step", "increment": "step", "body": "body",
              "alternative": "otherwise"}  # fmt: skip


def _if(flow: Builder, site: Site) -> None:
    """A whole chain of `if`, `else if` and `else`, which nests only once."""
    node, entry, after, targets, depth = site
    roles, inside = flow.grammar.roles, flow.nest(depth)
    rest: list[Node] = []
    while True:
        condition, consequence, alternatives = _branches(flow, node)
        taken = flow.sequence(consequence, after, targets, inside)
        rest += reversed(alternatives)
        if not rest:
            flow.decide(condition, entry, [taken, after], site)
            return
        flow.cognitive += 1
        node = rest.pop()
        if roles[node.kind_id] is Role.ELSE and len(parts := flow.grammar.parts(node)) == 1:
            node = parts[0]
        if roles[node.kind_id] is not Role.IF:
            flow.decide(condition, entry, [taken, flow.sequence([node], after, targets, inside)], site)
            return
        following = flow.graph.add()
        flow.decide(condition, entry, [taken, following], site)
        entry = following


def _branches(flow: Builder, node: Node) -> tuple[list[Node], list[Node], list[Node]]:
    """The condition, the consequence and the alternatives."""
    if (consequence := node.child_by_field_name("consequence")) is None:
        return _unmarked_branches(flow, node)
    parts = node.named_children
    if consequence == parts[-1]:
        return parts[:-1], [consequence], []
    condition = [part for part in parts if part.end_byte <= consequence.start_byte]
    return condition, [consequence], node.children_by_field_name("alternative")


def _unmarked_branches(flow: Builder, node: Node) -> tuple[list[Node], list[Node], list[Node]]:
    """The consequence is a body, or whatever stands between the last condition and `else`."""
    condition: list[Node] = []
    consequence: list[Node] = []
    alternatives: list[Node] = []
    has_condition = past_else = False
    for position, child in enumerate(node.children):
        field = node.field_name_for_child(position)
        if child.type == "else" and field is None:
            past_else = True
        elif not child.is_named or flow.grammar.roles[child.kind_id] is Role.COMMENT:
            continue
        elif past_else or field in ALTERNATIVE_FIELDS:
            alternatives.append(child)
        elif field == "condition":
            has_condition = True
            condition.append(child)
        else:
            consequence.append(child)
    return (condition, consequence, alternatives) if has_condition else (consequence, [], alternatives)


def _choice(flow: Builder, site: Site, condition: list[Node], *branches: list[Node]) -> None:
    inside = flow.nest(site.depth)
    outcomes = [flow.sequence(branch, site.after, site.targets, inside) for branch in branches]
    flow.decide(condition, site.entry, outcomes, site)


def _ternary(flow: Builder, site: Site) -> None:
    _choice(flow, site, *_branches(flow, site.node))


def _infix_ternary(flow: Builder, site: Site) -> None:
    parts = flow.grammar.parts(site.node)
    _choice(flow, site, parts[1:2], parts[:1], parts[2:])


def _let(flow: Builder, site: Site) -> None:
    if site.node.child_by_field_name("alternative"):
        _ternary(flow, site)
    else:
        _in_order(flow, site, site.node.named_children)


def _loop(flow: Builder, site: Site) -> None:
    node, entry, after, targets, depth = site
    parts = _loop_parts(flow, node)
    is_do = flow.grammar.roles[node.kind_id] is Role.DO_LOOP
    test = flow.graph.add() if parts["once"] or is_do else entry
    step = flow.sequence(parts["step"], test, targets, depth)
    if label := flow.labels.get(node.start_byte) or _own_label(node):
        flow.breaks[label], flow.continues[label] = after, step
    inside = flow.nest(depth)
    body = flow.sequence(parts["body"], step, Targets(after, step, *targets[2:5], targets), inside)
    flow.cognitive += len(parts["otherwise"])
    flow.decide(parts["test"], test, [body, flow.sequence(parts["otherwise"], after, targets, inside)], site)
    if test != entry:
        flow.graph.join(entry, body if is_do else flow.sequence(parts["once"], test, targets, depth))


def _loop_parts(flow: Builder, node: Node) -> dict[str, list[Node]]:
    parts: dict[str, list[Node]] = {"once": [], "test": [], "step": [], "body": [], "otherwise": []}
    holders = [node]
    for holder in holders:
        previous, children = "", holder.children
        for position, child in enumerate(children):
            role = flow.grammar.roles[child.kind_id]
            if role is Role.COMMENT:
                continue
            if role is Role.LOOP_HEADER:
                holders.append(child)
            elif child.is_named:
                field = holder.field_name_for_child(position) or ("body" if previous in BEFORE_LOOP_BODY else None)
                is_collection = field is None and any(other.type in ("in", "as") for other in children)
                parts["once" if is_collection else LOOP_PARTS.get(field, "once")].append(child)
            previous = child.type
    return parts


def _switch(flow: Builder, site: Site) -> None:
    """The first outcome is that no case matches. Each case adds its own."""
    node, entry, after, targets, depth = site
    roles, parts = flow.grammar.roles, node.named_children
    body = node.child_by_field_name("body")
    first = next((i for i, part in enumerate(parts) if part == body or roles[part.kind_id] is Role.ARM), len(parts))
    switch = flow.decide(parts[:first], entry, [after], site)
    flow.open_switches.add(switch)
    on_break = after if roles[node.kind_id] is Role.SWITCH else targets.on_break
    if label := flow.labels.get(node.start_byte):
        flow.breaks[label] = after
    targets, depth = Targets(on_break, targets.on_continue, switch, after, outer=targets), flow.nest(depth)
    if parts[first:] and roles[parts[-1].kind_id] is Role.DEFAULT:
        flow.graph.successors[switch][0] = flow.sequence([parts.pop()], after, targets, depth)
    flow.sequence(parts[first:], after, targets, depth)


def _case(flow: Builder, site: Site) -> None:
    node, entry, after, targets, depth = site
    roles, children, switch = flow.grammar.roles, node.children, targets.switch
    split = next((i for i, child in enumerate(children) if child.type in CASE_SEPARATORS), len(children))
    pattern, body = children[:split], [child for child in children[split:] if child.is_named]
    if switch is None or not pattern:
        _in_order(flow, site, node.named_children)
        return
    if roles[node.kind_id] is Role.ARM and children[-1].type != "fallthrough":
        targets, after = Targets(*targets[:4], after, targets.outer), targets.after_switch
    start, end = pattern[0].start_byte, pattern[-1].end_byte
    code = pattern + body if flow.has_control(start + 1, end) else body
    flow.graph.join(entry, flow.sequence(code, after, targets, depth))
    flow.graph.conditions.append((switch, start, end))
    name = _spelling(flow, pattern)
    flow.places[switch, name] = entry
    catch_all = re.match(rb"(?:%b)(?:$|(%b))" % (flow.grammar.table.catch_all, GUARD), name)
    if catch_all and catch_all[1]:
        flow.guarded_defaults.append(start)
    if catch_all and not catch_all[1] and switch in flow.open_switches:
        flow.open_switches.remove(switch)
        flow.graph.successors[switch][0] = entry
    else:
        flow.graph.successors[switch].append(entry)


def _try(flow: Builder, site: Site) -> None:
    """Each handler is an alternative to the body."""
    node, entry, after, targets, depth = site
    roles, parts = flow.grammar.roles, node.named_children
    after = flow.sequence([part for part in parts if roles[part.kind_id] is Role.FINALLY], after, targets, depth)
    body = [part for part in parts if roles[part.kind_id] not in (Role.CATCH, Role.FINALLY)]
    outcomes = [flow.sequence(body, after, targets, depth)]
    for handler in (part for part in parts if roles[part.kind_id] is Role.CATCH):
        outcomes.append(flow.sequence([handler], after, targets, flow.nest(depth)))
    flow.decide([], entry, outcomes, site)


def _propagate(flow: Builder, site: Site) -> None:
    decision = flow.graph.add(site.after, EXIT)
    flow.graph.join(site.entry, flow.sequence(site.node.named_children, decision, site.targets, site.depth))


def _label(flow: Builder, site: Site) -> None:
    label, *statements = flow.grammar.parts(site.node) or [site.node]
    name = (label.text or b"").rstrip(b":")
    flow.places[None, name] = site.entry
    if statements:
        flow.breaks[name] = site.after
    if labelled := statements[0] if statements else site.node.next_named_sibling:
        flow.labels[labelled.start_byte] = name
    _in_order(flow, site, statements)


def _block(flow: Builder, site: Site) -> None:
    if label := _own_label(site.node):
        flow.breaks[label] = site.after
    _in_order(flow, site, site.node.named_children)


def _goto(flow: Builder, site: Site) -> None:
    flow.cognitive += 1
    flow.gotos.append((site.entry, site.targets.switch, _spelling(flow, site.node.children[1:]).rstrip(b"; ")))


def _in_order(flow: Builder, site: Site, nodes: list[Node]) -> None:
    flow.graph.join(site.entry, flow.sequence(nodes, site.after, site.targets, site.depth))


def _own_label(node: Node) -> bytes | None:
    first = node.child(0)
    return (first.text or b"").rstrip(b"@") if first and first.type == "label" else None


def _spelling(flow: Builder, nodes: list[Node]) -> bytes:
    """Their text without comments, and with single spaces."""
    text = b" ".join(node.text or b"" for node in nodes if flow.grammar.roles[node.kind_id] is not Role.COMMENT)
    return b" ".join(text.split())


WIRINGS: dict[Role, Wiring] = {
    Role.IF: _if,
    Role.TERNARY: _ternary,
    Role.INFIX_TERNARY: _infix_ternary,
    Role.LET_ELSE: _let,
    Role.LOOP: _loop,
    Role.DO_LOOP: _loop,
    Role.SWITCH: _switch,
    Role.MATCH: _switch,
    Role.CASE: _case,
    Role.ARM: _case,
    Role.TRY: _try,
    Role.PROPAGATE: _propagate,
    Role.LABEL: _label,
    Role.BLOCK: _block,
    Role.GOTO: _goto,
}
