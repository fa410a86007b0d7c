from faultcast.source.languages.table import DOUBLE_QUOTED, SINGLE_QUOTED, Role, Syntax
from faultcast.source.layout import open_brackets
from faultcast.source.masking import masked

_TRIPLE_QUOTED = [rb"%b(?:[^\\]|\\(?s:.))*?%b" % (quotes, quotes) for quotes in (b'"""', b"'''")]
LITERALS = b"|".join([rb"#.*", *_TRIPLE_QUOTED, DOUBLE_QUOTED, SINGLE_QUOTED])


def _indent_continuations(source: bytes) -> bytes:
    """Inside brackets indentation means nothing, but the grammar ends a block at a line that has too little."""
    lines, depth, indent = source.split(b"\n"), 0, b""
    for number, code in enumerate(masked(source, LITERALS).split(b"\n")):
        if depth > 0:
            lines[number] = indent + lines[number]
        elif code.strip():
            indent = code[: len(code) - len(code.lstrip())]
        depth += open_brackets(code)
    return source if depth else b"\n".join(lines)


TABLE = Syntax(
    grammar="tree_sitter_python.language",
    roles={
        Role.OPERAND: "identifier integer float",
        Role.TEMPLATE: "string",
        Role.INTERPOLATION: "interpolation",
        Role.CLOSER: "line_continuation",
        Role.COMMENT: "comment",
        Role.DOCSTRING: "expression_statement",
        Role.FUNCTION: "function_definition lambda",
        Role.SCOPE: "class_definition",
        Role.CALL: "call",
        Role.SHORT_CIRCUIT: "boolean_operator if_clause",
        Role.COMPREHENSION: "list_comprehension set_comprehension dictionary_comprehension generator_expression",
        Role.COMPREHENSION_LOOP: "for_in_clause",
        Role.IF: "if_statement elif_clause",
        Role.ELSE: "else_clause",
        Role.INFIX_TERNARY: "conditional_expression",
        Role.LOOP: "for_statement while_statement",
        Role.MATCH: "match_statement",
        Role.ARM: "case_clause",
        Role.TRY: "try_statement",
        Role.CATCH: "except_clause",
        Role.FINALLY: "finally_clause",
        Role.EXIT: "return_statement raise_statement",
        Role.BREAK: "break_statement",
        Role.CONTINUE: "continue_statement",
    },
    short_circuits="and or if",
    binders={"assignment": "left", "named_expression": "name", "pair": "key"},
    wrappers="parenthesized_expression keyword_argument",
    catch_all=rb"case (?!None\b|True\b|False\b|\d)\w+",
    literals=LITERALS,
    repairs=(_indent_continuations,),
    imports={"import_statement": "name", "import_from_statement": "module_name"},
)
