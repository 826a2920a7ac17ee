"""The one line that is shown for a definition, without comments, string values and lambdas."""

import re
from collections.abc import Container, Iterator

from tree_sitter import Node

from codemoor.core.languages.prose import one_line

_SUSPECT = re.compile(rb"""["'#\\]|lambda""")
_STAND_INS = {
    "string": b"...",
    "concatenated_string": b"...",
    "lambda": b"...",
    "comment": b"",
    "line_continuation": b"",
}


def signature(masked: bytes, node: Node, end: int, quoted_types: Container[int]) -> str:
    """The node's text up to `end`. Strings that start at one of `quoted_types` are kept."""
    at = node.start_byte
    parts = []
    for hidden in _hidden(node, end) if _SUSPECT.search(masked, at, end) else ():
        if hidden.start_byte not in quoted_types:
            parts += [masked[at : hidden.start_byte], _STAND_INS[hidden.type]]
            at = hidden.end_byte
    parts.append(masked[at:end])
    return one_line(b"".join(parts)).rstrip(" :=")


def _hidden(node: Node, end: int) -> Iterator[Node]:
    for child in node.named_children:
        if child.start_byte >= end:
            break
        if child.type in _STAND_INS:
            yield child
        else:
            yield from _hidden(child, end)
