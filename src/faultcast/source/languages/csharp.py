from faultcast.source.languages.table import C_LITERALS, Role, Syntax

TABLE = Syntax(
    grammar="tree_sitter_c_sharp.language",
    roles={
        Role.OPERAND: "identifier predefined_type string_literal raw_string_literal character_literal boolean_literal",
        Role.TEMPLATE: "interpolated_string_expression",
        Role.INTERPOLATION: "interpolation",
        Role.COMMENT: "comment documentation_comment",
        Role.FUNCTION: "method_declaration constructor_declaration destructor_declaration operator_declaration"
        " conversion_operator_declaration local_function_statement accessor_declaration property_declaration"
        " indexer_declaration lambda_expression anonymous_method_expression",
        Role.SCOPE: "class_declaration struct_declaration interface_declaration record_declaration event_declaration",
        Role.CALL: "invocation_expression object_creation_expression implicit_object_creation_expression"
        " constructor_initializer",
        Role.SHORT_CIRCUIT: "binary_expression assignment_expression when_clause catch_filter_clause",
        Role.IF: "if_statement",
        Role.TERNARY: "conditional_expression",
        Role.LOOP: "for_statement foreach_statement while_statement",
        Role.DO_LOOP: "do_statement",
        Role.SWITCH: "switch_statement",
        Role.MATCH: "switch_expression",
        Role.CASE: "switch_section",
        Role.ARM: "switch_expression_arm",
        Role.TRY: "try_statement",
        Role.CATCH: "catch_clause",
        Role.FINALLY: "finally_clause",
        Role.LABEL: "labeled_statement",
        Role.GOTO: "goto_statement",
        Role.EXIT: "return_statement throw_statement throw_expression",
        Role.BREAK: "break_statement",
        Role.CONTINUE: "continue_statement",
    },
    short_circuits="&& || ?? ??= when",
    binders={"variable_declarator": "name", "assignment_expression": "left"},
    wrappers="parenthesized_expression argument",
    imports={"using_directive": ""},
    bodies="block arrow_expression_clause",
    names={
        "indexer_declaration": "this[]",
        "operator_declaration": "operator{operator}",
        "conversion_operator_declaration": "operator {type}",
        "destructor_declaration": "~{name}",
    },
    catch_all=rb"default|(?:case )?(?:_|var \w+)",
    literals=rb'"""(?s:.*?)"""|@\$?"(?:[^"]++|"")*+"|' + C_LITERALS,
    preprocessed=True,
)
