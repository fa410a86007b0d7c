from faultcast.source.languages.table import C_LITERALS, Role, Syntax

TABLE = Syntax(
    grammar="tree_sitter_go.language",
    roles={
        Role.OPERAND: "identifier field_identifier type_identifier package_identifier interpreted_string_literal"
        " raw_string_literal",
        Role.COMMENT: "comment",
        Role.FUNCTION: "function_declaration method_declaration func_literal",
        Role.CALL: "call_expression",
        Role.SHORT_CIRCUIT: "binary_expression",
        Role.IF: "if_statement",
        Role.LOOP: "for_statement",
        Role.LOOP_HEADER: "for_clause range_clause",
        Role.SWITCH: "expression_switch_statement type_switch_statement select_statement",
        Role.ARM: "expression_case type_case communication_case default_case",
        Role.LABEL: "labeled_statement",
        Role.GOTO: "goto_statement",
        Role.EXIT: "return_statement",
        Role.BREAK: "break_statement",
        Role.CONTINUE: "continue_statement",
        Role.FALLTHROUGH: "fallthrough_statement",
    },
    short_circuits="&& ||",
    binders={
        "short_var_declaration": "left",
        "assignment_statement": "left",
        "var_spec": "name",
        "keyed_element": "key",
    },
    wrappers="parenthesized_expression expression_list literal_element",
    literals=C_LITERALS + rb"|`[^`]*`",
    imports={"import_spec": "path"},
    parameter_groups="parameter_declaration",
)
