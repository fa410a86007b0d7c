from dataclasses import replace

from faultcast.source.languages import javascript
from faultcast.source.languages.table import Role, extended, replacing

REPAIRS = (
    replacing(rb"""\bimport\((["'])[^"'\n]*\1\)(?=\.(?!then\b|catch\b|finally\b)|\[|\s*>)""", b"module"),
    replacing(rb"\bexport type \*", b"export *"),
    replacing(rb"([<,]\s*)(?:in out|in|out) (?=[A-Z]\w*(?:[,>]| extends| =))", rb"\1"),  # Variance.
)

TABLE = replace(
    javascript.TABLE,
    grammar="tree_sitter_typescript.language_typescript",
    roles=extended(
        javascript.TABLE.roles,
        {Role.OPERAND: "type_identifier predefined_type", Role.SCOPE: "abstract_class_declaration internal_module"},
    ),
    binders={
        "variable_declarator": "name",
        "assignment_expression": "left",
        "pair": "key",
        "public_field_definition": "name",
    },
    wrappers="parenthesized_expression as_expression satisfies_expression",
    imports={**javascript.TABLE.imports, "import_require_clause": "source"},
    repairs=REPAIRS,
    dialect="",
)
