"""JavaScript with Flow's types, which are near enough to TypeScript's once a few are respelt."""

from dataclasses import replace

from faultcast.source.languages import tsx
from faultcast.source.languages.table import replacing

TABLE = replace(
    tsx.TABLE,
    rewrites=(
        replacing(rb"([:<,=|&(\[]\s*+|=> )\?(?=[\w({\[$])", rb"\1"),  # ?Maybe
        replacing(rb"\{\|(?!\|)", b"{"),
        replacing(rb"\|\}", b"}"),
        replacing(rb"\b(import |[{,]\s*+)typeof (?=[\w{*]+(?: as| from|,| \w|\}|\n))", rb"\1"),
        replacing(rb"\b(?:declare )?opaque (type \w+(?:<[^<>\n]*>)?)(?:: [^=;\n]+)?(?= =)", rb"\1"),
        replacing(rb"\bdeclare export (?:default )?", b"declare "),
        replacing(rb"([{,;<\n][ \t]*+(?:static )?)[+-](?=[\w$]+\??[:,>]|\[\w+:)", rb"\1"),  # Variance.
        replacing(rb"(<\s*+|, )([A-Z]\w*): (?=[^\n()=]*>[ (,])", rb"\1\2 extends "),
        replacing(rb"\.\.\.(?=\s*\})", b" "),  # An inexact object type.
        replacing(rb"(?::\s*)?%checks\b", b""),
        replacing(rb"(?<=[<,] )\*(?=[>,])|(?<=<)\*(?=[>,])|(?<=\w<)(?=>)", b"any"),
        replacing(rb"= interface \{", b"= {"),
        replacing(
            rb"(\n[ \t]*+)\.\.\.(?=[A-Z$][\w$]*(?:<.*>)?,?\n)(\S+?)(?:<.*>)?(?=,?\n)", rb"\1\2"
        ),  # A spread type.
        replacing(rb"(?<!\))(: |\()(?:[A-Z][\w.]*(?:<[^<>\n]*>)?|string|number|boolean) =>", rb"\1() =>"),
        replacing(rb"(: \(?)\([A-Z]\w*+[ <|][^():\n]*\) =>", rb"\1() =>"),  # Parameters without names.
    ),
)
