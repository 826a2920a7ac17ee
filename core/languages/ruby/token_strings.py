"""One spelling for Ruby's many ways to write a string, a symbol or a pattern."""

import re
from collections.abc import Callable, Sequence

from tree_sitter import Node

from codemoor.core.languages.token_literals import (
    Piece,
    split_string,
    string,
    unescape,
    unescape_single_quoted,
)
from codemoor.core.languages.token_parts import Part, operands, text


def quoted(node: Node, parent: Node) -> Sequence[Part]:
    literals = operands(node) if node.type == "chained_string" else (node,)
    return string(piece for literal in literals for piece in _content(literal, parent))


def symbol(node: Node, parent: Node) -> Sequence[Part]:
    if node.type in ("simple_symbol", "hash_key_symbol"):
        return (b":" + text(node).removeprefix(b":"),)
    return string(_content(node, parent), b":")


def character(node: Node, parent: Node) -> Sequence[Part]:
    return string([_read_double_quoted(text(node)[1:])])


def pattern(node: Node, parent: Node) -> Sequence[Part]:
    """A regular expression or a shell command, whatever its delimiters."""
    pieces = _inside(node, lambda written: written.replace(b"\\/", b"/"))
    flags = text(node.children[-1])[1:] if node.children else b""
    return (*string(pieces, b"/" if node.type == "regex" else b"`"), b"/" + bytes(sorted(flags)))


def heredoc(node: Node, parent: Node) -> Sequence[Part]:
    """The text counts where the heredoc is opened, as wrapping a line moves it in the tree."""
    opening = text(node)
    body = _heredoc_body(node, opening.lstrip(b"<~-").strip(b"'\"`"))
    if body is None:
        return (opening,)
    written = text(body).rpartition(b"\n")[0]
    indents = re.findall(rb"\n([ \t]*)[^ \t\n]", written) if opening.startswith(b"<<~") else ()
    margin = re.compile(rb"\n[ \t]{0,%d}" % min(map(len, indents), default=0))
    pieces = split_string(
        body,
        body.start_byte,
        body.start_byte + len(written),
        _holes(body),
        lambda part: margin.sub(b"\n", part),
    )
    return string(pieces, b"<<'" if b"'" in opening else b"<<`" if b"`" in opening else b"<<")


def _heredoc_body(opening: Node, word: bytes) -> Node | None:
    root = opening
    while root.parent:
        root = root.parent
    line_end = root.start_byte + text(root).find(b"\n", opening.end_byte - root.start_byte)
    body = root.descendant_for_byte_range(line_end, line_end + 1) if line_end > 0 else None
    while body and body.type != "heredoc_body":
        body = body.parent
    # Several heredocs may open on one line.
    while body and text(body).rpartition(b"\n")[2].strip() != word:
        body = body.next_sibling
    return body


def _content(literal: Node, parent: Node) -> list[Piece]:
    if literal.type in ("bare_string", "bare_symbol"):
        plain = text(parent).startswith((b"%w", b"%i"))
        read = unescape_single_quoted if plain else _read_double_quoted
        return split_string(literal, literal.start_byte, literal.end_byte, _holes(literal), read)
    plain = text(literal).startswith((b"'", b":'", b"%q", b"%s"))
    return _inside(literal, unescape_single_quoted if plain else _read_double_quoted)


def _inside(literal: Node, read: Callable[[bytes], bytes]) -> list[Piece]:
    parts = literal.children
    if len(parts) < 2:
        return [text(literal)]
    return split_string(literal, parts[0].end_byte, parts[-1].start_byte, _holes(literal), read)


def _holes(literal: Node) -> list[Node]:
    return [child for child in literal.children if child.type == "interpolation"]


def _read_double_quoted(written: bytes) -> bytes:
    return unescape(written, b"'\"#")
