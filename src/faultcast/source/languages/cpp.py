from dataclasses import replace

from faultcast.source.languages import c
from faultcast.source.languages.table import Role, extended, replacing

# As in `class API_EXPORT Panel {`, which parses as a function. Apart, since a search for a fixed word is far quicker.
_MACROS = rb"(?:[ \t]++[A-Z_][A-Z\d_]++(?:\([^()\n]*\))?)+(?=\s++(?!final\b)[\w:]+\s*(?:final\s*)?[:{])"
_CLASS_MACROS = [replacing(keyword + _MACROS, keyword) for keyword in (b"class", b"struct")]

TABLE = replace(
    c.TABLE,
    grammar="tree_sitter_cpp.language",
    roles=extended(
        c.TABLE.roles,
        {
            Role.OPERAND: "namespace_identifier raw_string_literal",
            Role.FUNCTION: "lambda_expression",
            Role.SCOPE: "class_specifier struct_specifier union_specifier namespace_definition",
            Role.CALL: "new_expression",
            Role.LOOP: "for_range_loop",
            Role.TRY: "try_statement",
            Role.CATCH: "catch_clause",
            Role.EXIT: "throw_statement co_return_statement",
        },
    ),
    short_circuits="&& || and or",
    binders={"init_declarator": "declarator", "assignment_expression": "left", "field_declaration": "declarator"},
    rewrites=(c.LEADING_MACROS, c.WRAPPED_TYPE, *_CLASS_MACROS),
    bodies="try_statement",
)
