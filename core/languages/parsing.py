"""The one place that loads grammars and parses."""

from functools import cache
from typing import Any, cast

from tree_sitter import Language as Grammar
from tree_sitter import Parser, Tree
from tree_sitter_language_pack import get_language


@cache
def grammar(name: str) -> Grammar:
    return get_language(cast(Any, name))


def parse(grammar_name: str, source: bytes) -> Tree:
    # A parser is cheap to make and must not be shared between threads.
    return Parser(grammar(grammar_name)).parse(source)
