"""A definition's signature and doc, told by the shapes that grammars have in common."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from tree_sitter import Node

from codemoor.core.languages.prose import first_sentence, one_line

_LONGEST_HEADER = 2000
_MAY_HIDE = re.compile(rb"""["'`@#\[{~%]|/[/*]|--|\(\*|;.|<<|\bfun(?:ction)?\b.*\bfun""", re.S)
_LEFT_OUT = re.compile(r"comment|haddock|^(annotation|attribute(_list|_declaration)?|description)$")
_STRING = re.compile(r"(?i)(^|_)(string|str_lit|char(acter)?_literal|charlist|sigil|heredoc|regex)")
_CODE = re.compile(
    r"lambda|^(block|anonymous_function|(fun|when|switch)_expression|compound_statement|class_body)$"
)
# Broken code, and a macro's arguments, have strings for which there is no node.
_QUOTED = re.compile(rb'"(?:\\.|[^"\\])*"?', re.S)
_BLANKED_LINE = re.compile(rb"\n[ \t]*(?://|#[ \t]*(?:if|el|endif)).*")
_BODY = re.compile(rb"[{;].*", re.S)
_ELIDED = "…".encode()

_OPENERS = re.compile(
    rb"^[ \t]*(?:%+|;+|\#'|--+(?:\[=*\[| ?\|)?|\{- ?\|?|\(\*+|<\#|\.(?i:synopsis))", re.M
)
_CLOSERS = re.compile(rb"(?:\*\)|-\}|\#>|\]=*\])\s*\Z")
_SUMMARY_TAGS = re.compile(
    rb"<summary>|</?(?:c|para)>|<inheritdoc[^>]*>|[@\\](?:brief|doc|notice|title|abstract)\b"
)
_CROSS_REFERENCE = re.compile(rb'<(?:see|paramref|typeparamref) \w+="([^"]*)" ?/>')
_SUMMARY_END = re.compile(
    rb"</summary>|<(?:param|remarks|returns|typeparam)\b|\n\s*\.[A-Z]{4}|\n\W*Copyright\b"
    rb"|# shellcheck \w+=|// swiftlint:|// NOLINT|// clang-format o"
)
_QUOTES = re.compile(rb"""\A(?:~[sS]|raw)?(?:\"\"\"|'''|")|(?:\"\"\"|'''|")\Z""")
_RULER = re.compile(rb"[\s/*#=;%-]*|\s*// ?MARK:.*")
# A docstring may open with the call that it describes, indented further than its text.
_USAGE = re.compile(rb"\A\n(?: {4}.*\n)+\n(?=\S)")


def signature(masked: bytes, nodes: Sequence[Node], start: int, end: int) -> str:
    """The text between the offsets, without attributes, comments, strings and blocks."""
    end = min(end, start + _LONGEST_HEADER)
    pieces = []
    if _MAY_HIDE.search(masked, start, end):
        for node, shown in _hidden(nodes, end):
            if node.start_byte >= start:
                pieces += [masked[start : node.start_byte], shown]
                start = node.end_byte
    text = _BLANKED_LINE.sub(b"", b"".join([*pieces, masked[start:end]]))
    if nodes[-1].has_error:  # its body may have been taken for a part of the header
        text = _BODY.sub(b"", text)
    text = _QUOTED.sub(b'"%s"' % _ELIDED, text).replace(b"\\\n", b" ").rstrip(b" \t\n:={;,\\")
    return one_line(text + b")" * (text.count(b"(") - text.count(b")")))


def _hidden(nodes: Iterable[Node], end: int) -> Iterator[tuple[Node, bytes]]:
    for node in nodes:
        if node.start_byte >= end:
            return
        shown = _shown_for(node.type) if node.is_named else None
        if shown is None:
            yield from _hidden(node.children, end)
        else:
            yield node, shown


@cache
def _shown_for(node_type: str) -> bytes | None:
    if _LEFT_OUT.search(node_type):
        return b" "
    if _STRING.search(node_type):
        return b'""'
    return _ELIDED if _CODE.search(node_type) else None


def comment_above(root: Node, masked: bytes, offset: int) -> str:
    """The first sentence of the comments that end on the line before the offset's."""
    start = masked.rfind(b"\n", max(0, offset - _LONGEST_HEADER), offset) + 1
    end = start
    if masked[start:offset].strip():
        return ""
    # Comments are looked up by place, as some grammars put them inside the node before.
    while start:
        line_start = masked.rfind(b"\n", 0, start - 1) + 1
        line = masked[line_start:start]
        left, right = start - len(line.lstrip()), line_start + len(line.rstrip())
        node = root.named_descendant_for_byte_range(left, right) if left < right else None
        if node is None or not ("comment" in node.type or node.type == "haddock"):
            break
        line_start = node.start_byte - node.start_point[1]
        if masked[line_start : node.start_byte].strip():
            break
        if start < end and _RULER.fullmatch(masked, line_start, right) and right - left > 8:
            break
        start = line_start
    return summary(masked[start:end]) if start < end else ""


def summary(comment: bytes) -> str:
    text = _CLOSERS.sub(b"", _OPENERS.sub(b"", comment[:_LONGEST_HEADER]))
    text = _SUMMARY_END.split(text, maxsplit=1)[0]
    return first_sentence(_CROSS_REFERENCE.sub(rb"\1", _SUMMARY_TAGS.sub(b"", text)))


def docstring(literal: bytes) -> str:
    return first_sentence(_USAGE.sub(b"", _QUOTES.sub(b"", literal)))
