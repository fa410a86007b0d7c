from faultcast.source.languages.table import Role, Syntax

TABLE = Syntax(
    grammar="tree_sitter_rust.language",
    roles={
        Role.OPERAND: "identifier field_identifier type_identifier primitive_type string_literal raw_string_literal"
        " boolean_literal",
        Role.COMMENT: "line_comment block_comment",
        Role.FUNCTION: "function_item closure_expression",
        Role.SCOPE: "impl_item trait_item mod_item",
        Role.MACRO: "token_tree token_repetition",
        Role.CALL: "call_expression macro_invocation",
        Role.SHORT_CIRCUIT: "binary_expression let_chain match_pattern",
        Role.IF: "if_expression",
        Role.ELSE: "else_clause",
        Role.LET_ELSE: "let_declaration",
        Role.LOOP: "for_expression while_expression loop_expression",
        Role.MATCH: "match_expression",
        Role.ARM: "match_arm",
        Role.PROPAGATE: "try_expression",
        Role.BLOCK: "block",
        Role.EXIT: "return_expression",
        Role.BREAK: "break_expression",
        Role.CONTINUE: "continue_expression",
    },
    short_circuits="&& || if",
    binders={"let_declaration": "pattern", "assignment_expression": "left", "field_initializer": "field"},
    imports={"use_declaration": "argument", "extern_crate_declaration": "name"},
    names={"impl_item": "{type}"},
    catch_all=rb"(?!true\b|false\b)[a-z_]\w*",
    exhaustive=True,
)
