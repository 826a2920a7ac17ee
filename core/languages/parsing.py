"""The one place that loads grammars and parses."""

from functools import cache
from typing import Any, NamedTuple, cast

from tree_sitter import Language as Grammar
from tree_sitter import Node, Parser, Range, Tree
from tree_sitter_language_pack import get_language


class Parsed(NamedTuple):
    path: str
    grammar: str
    source: bytes  # UTF-8, with "\n" line ends and no byte-order mark
    masked: bytes  # the same bytes with secrets masked; all that is shown or stored comes from it
    root: Node


@cache
def grammar(name: str) -> Grammar:
    return get_language(cast(Any, name))


def parse(grammar_name: str, source: bytes, *within: Range) -> Tree:
    """`within` limits it to those parts of the source, such as a type inside a string."""
    # A parser is cheap to make and must not be shared between threads.
    return Parser(grammar(grammar_name), included_ranges=list(within)).parse(source)
