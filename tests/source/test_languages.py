"""Every name in a language's table exists in its grammar. A misspelt one would silently count nothing."""

import re

import pytest

from faultcast.source.grammar import grammar_of
from faultcast.source.languages import ENDINGS


@pytest.fixture(params=ENDINGS)
def grammar(request):
    return grammar_of(request.param)


def kinds(language, *, named):
    ids = range(language.node_kind_count)
    return {
        language.node_kind_for_id(i)
        for i in ids
        if language.node_kind_is_visible(i) and language.node_kind_is_named(i) == named
    }


def test_node_names(grammar):
    table = grammar.table
    lists = [*table.roles.values(), table.wrappers, table.bodies, table.parameter_groups, table.block_parent]
    lists += [table.complete, table.parameter_lists, table.parameters, *table.guards]
    names = {*" ".join(lists).split(), *table.binders, *table.imports, *table.names}
    assert names - kinds(grammar.language, named=True) == set()


def test_tokens(grammar):
    assert set(grammar.table.short_circuits.split()) - kinds(grammar.language, named=False) - {"where_keyword"} == set()


def test_field_names(grammar):
    table = grammar.table
    fields = {*table.binders.values(), *table.imports.values(), *re.findall(r"{(\w+)}", "".join(table.names.values()))}
    parts = fields - kinds(grammar.language, named=True) - kinds(grammar.language, named=False)
    assert [field for field in parts if field and not grammar.language.field_id_for_name(field)] == []


def test_no_node_has_two_roles(grammar):
    names = [*" ".join(grammar.table.roles.values()).split(), *grammar.table.imports]
    assert len(names) == len(set(names))
