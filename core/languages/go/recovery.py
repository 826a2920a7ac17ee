"""Keeps an unclosed brace from swallowing the declarations after it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node, Point, Range

from codemoor.core.languages.parsing import parse

# As gofmt writes it: at the start of a line, with its comment.
_DECLARATION = re.compile(rb"^(?://.*\n){0,60}(?=(?:func|type|var|const) )", re.M)


def top_level(root: Node, source: bytes) -> Iterator[Node]:
    """The root's children. Broken ones are parsed again, one declaration at a time."""
    for node in root.named_children:
        starts = _inner_starts(node, source) if node.has_error else []
        if not starts:
            yield node
            continue
        point = node.start_point
        for start, end in pairwise([node.start_byte, *starts, node.end_byte]):
            row = point.row + source.count(b"\n", start, end)
            last = node.end_point if end == node.end_byte else Point(row, 0)
            yield from parse("go", source, Range(point, last, start, end)).root_node.named_children
            point = last


def _inner_starts(node: Node, source: bytes) -> list[int]:
    starts: list[int] = []
    keyword = -1
    for match in _DECLARATION.finditer(source, node.start_byte + 1, node.end_byte):
        # The keyword matches once with its comment and once without.
        is_new, keyword = match.end() != keyword, match.end()
        token = node.descendant_for_byte_range(keyword, keyword + 1)
        if is_new and token and not token.type.startswith(("raw_string", "comment")):
            starts.append(match.start())
    return starts
