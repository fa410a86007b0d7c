from faultcast.source.languages.table import C_LITERALS, Role, Syntax, replacing

# The grammar takes a `break` without a label for a variable.
_BARE_JUMPS = tuple(
    replacing(rb"%b(?<!\w%b)(?=[ \t]*+(?:[\n;})]|/[/*]|else\b|\Z))" % (word, word), word + b"@_")
    for word in (b"break", b"continue")
)

TABLE = Syntax(
    grammar="tree_sitter_kotlin.language",
    roles={
        Role.OPERAND: "identifier number_literal float_literal character_literal",
        Role.OPERATOR: "label",
        Role.TEMPLATE: "string_literal multiline_string_literal",
        Role.INTERPOLATION: "interpolation",
        Role.COMMENT: "line_comment block_comment shebang",
        Role.FUNCTION: "function_declaration anonymous_function lambda_literal secondary_constructor"
        " anonymous_initializer getter setter",
        Role.SCOPE: "class_declaration object_declaration object_literal enum_entry",
        Role.CALL: "call_expression constructor_delegation_call",
        Role.SHORT_CIRCUIT: "binary_expression",
        Role.IF: "if_expression",
        Role.LOOP: "for_statement while_statement",
        Role.DO_LOOP: "do_while_statement",
        Role.MATCH: "when_expression",
        Role.ARM: "when_entry",
        Role.TRY: "try_expression",
        Role.CATCH: "catch_block",
        Role.FINALLY: "finally_block",
        Role.EXIT: "return_expression throw_expression",
        Role.JUMP: "labeled_expression",
    },
    short_circuits="&& || ?:",
    binders={"property_declaration": "variable_declaration", "assignment": "left"},
    imports={"import": "qualified_identifier"},
    wrappers="parenthesized_expression value_argument property_delegate",
    bodies="function_body block",
    complete="lambda_literal",
    names={
        "secondary_constructor": "constructor",
        "anonymous_initializer": "init",
        "getter": "{}.get",
        "setter": "{}.set",
        "enum_entry": "{identifier}",
    },
    parameter_lists="function_value_parameters lambda_parameters",
    catch_all=rb"else",
    literals=rb'"""(?s:.*?)"""|' + C_LITERALS,
    rewrites=_BARE_JUMPS,
    repairs=(
        replacing(rb"(\n[ \t]*+)(!?i[sn] [^\n]+?) if (?=[^\n]*->)", rb"\1it \2 && "),  # The guard of a `when` entry.
        replacing(rb"(\n[ \t]*+)else if (?=[^\n{]*->)", rb"\1"),
        replacing(rb"(\{ *+(?:\w+ )*(?:fun|va[lr]) [^\n]*[^\s;{]) *\}", rb"\1; }"),  # A class body on one line.
    ),
)
