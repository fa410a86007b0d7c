import re

from faultcast.source.languages.table import C_LITERALS, Role, Syntax, replacing

RAW_STRING = rb'R"(?<![^\WuUL8]R")(?P<tag>[^\s()\\"]{0,16})\((?s:.*?)(?:\)(?P=tag)"|\Z)'
# As in `API_EXPORT FORCE_INLINE size_t f(`.
LEADING_MACROS = replacing(
    rb"\n([ \t]*+(?:static |extern |inline |)(?:inline |))(?=[A-Z_])(?:[A-Z_][A-Z\d_]{2,}+ ++){1,4}"
    rb"(?!_)(?=(?:\w++[\s*&]++){1,5}\w++\()",
    rb"\n\1",
)
# As in `EXTERN(int) f(`.
WRAPPED_TYPE = replacing(rb"\n[A-Z_][A-Z\d_]{2,}+\(([a-zA-Z][\w *]*+)\)(?=(?: ++|\n)[a-z]\w*+\()", rb"\n\1")
# Before C89, parameters were declared after their list, and a function needed no type: `f(a, b) int a, b; {`.
_OLD_STYLE = replacing(rb"(\n\w[\w \t*]{0,80}+\(\w[\w\s,]*+\))((?:\s*+\w[\w\s,*\[\]]++;){1,30}+\s*)\{", rb"\1{\2")


def _typed(heading: re.Match[bytes]) -> bytes:
    before = heading.string[max(0, heading.start() - 2000) : heading.start()].rstrip()
    return b"\nint " if before.endswith((b";", b"}")) or not before else b"\n"


_IMPLICIT_INT = replacing(rb"\n(?=\w++[ \t]*+\([^;{}()]*+\)\s*\{)", _typed)

TABLE = Syntax(
    grammar="tree_sitter_c.language",
    roles={
        Role.OPERAND: "identifier field_identifier type_identifier primitive_type number_literal string_literal"
        " char_literal null",
        Role.COMMENT: "comment",
        Role.FUNCTION: "function_definition",
        Role.CALL: "call_expression",
        Role.SHORT_CIRCUIT: "binary_expression",
        Role.IF: "if_statement",
        Role.ELSE: "else_clause",
        Role.TERNARY: "conditional_expression",
        Role.LOOP: "for_statement while_statement",
        Role.DO_LOOP: "do_statement",
        Role.SWITCH: "switch_statement",
        Role.CASE: "case_statement",
        Role.TRY: "seh_try_statement",
        Role.CATCH: "seh_except_clause",
        Role.FINALLY: "seh_finally_clause",
        Role.LABEL: "labeled_statement",
        Role.GOTO: "goto_statement",
        Role.EXIT: "return_statement",
        Role.BREAK: "break_statement",
        Role.CONTINUE: "continue_statement",
    },
    short_circuits="&& ||",
    binders={},
    imports={},
    literals=C_LITERALS + b"|" + RAW_STRING,
    preprocessed=True,
    has_macros=True,
    rewrites=(LEADING_MACROS, WRAPPED_TYPE, _OLD_STYLE, _IMPLICIT_INT),
    block_parent="compound_statement",
)
