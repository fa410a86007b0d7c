import re

from faultcast.source.languages.table import Role, Syntax, replacing

_QUALIFIER = rb"\b(?:\w++\.)++(?=[A-Z]\w*+(?:<[^()]*>)?\()"  # As in `case shapes.Square(var side)`.
_QUALIFIED_RECORD_PATTERN = replacing(
    rb"\b(?:case|instanceof)\s(?:[^-{:;]|-(?!>))*+", lambda pattern: re.sub(_QUALIFIER, b"", pattern[0])
)

TABLE = Syntax(
    grammar="tree_sitter_java.language",
    roles={
        Role.OPERAND: "identifier type_identifier integral_type floating_point_type string_literal",
        Role.COMMENT: "line_comment block_comment",
        Role.FUNCTION: "method_declaration constructor_declaration compact_constructor_declaration lambda_expression"
        " static_initializer",
        Role.SCOPE: "class_declaration interface_declaration enum_declaration record_declaration enum_constant"
        " annotation_type_declaration",
        Role.CALL: "method_invocation object_creation_expression explicit_constructor_invocation",
        Role.SHORT_CIRCUIT: "binary_expression guard",
        Role.IF: "if_statement",
        Role.TERNARY: "ternary_expression",
        Role.LOOP: "for_statement enhanced_for_statement while_statement",
        Role.DO_LOOP: "do_statement",
        Role.SWITCH: "switch_expression",
        Role.CASE: "switch_block_statement_group",
        Role.ARM: "switch_rule",
        Role.TRY: "try_statement try_with_resources_statement",
        Role.CATCH: "catch_clause",
        Role.FINALLY: "finally_clause",
        Role.LABEL: "labeled_statement",
        Role.EXIT: "return_statement throw_statement",
        Role.BREAK: "break_statement yield_statement",
        Role.CONTINUE: "continue_statement",
    },
    short_circuits="&& || when",
    binders={"variable_declarator": "name", "assignment_expression": "left"},
    wrappers="parenthesized_expression cast_expression",
    imports={"import_declaration": ""},
    bodies="block",
    names={"static_initializer": "<static>"},
    catch_all=rb"(?:case null ?, ?)?default",
    repairs=(_QUALIFIED_RECORD_PATTERN,),
)
