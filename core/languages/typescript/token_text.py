"""One spelling for strings, templates, patterns and JSX text."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_literals import split_string, string, unescape
from codemoor.core.languages.token_parts import Part, between, children, operands, text

MEMBERS = (
    "pair",
    "method_definition",
    "method_signature",
    "abstract_method_signature",
    "property_signature",
    "public_field_definition",
    "field_definition",
)
_KEYED = frozenset((*MEMBERS, "pair_pattern", "enum_assignment", "enum_body"))
_BARE_KEY = re.compile(rb"[A-Za-z_$\x80-\xf4][\w$\x80-\xf4]*|\d+(\.\d+)?")
_JSX_LINE_END = re.compile(rb"[ \t]*\n[ \t\n]*")
# Prettier formats the CSS, GraphQL and HTML in templates with these tags.
_CODE_TAG = re.compile(
    rb"(css|keyframes|createGlobalStyle|gql|graphql|html|styled)\b|[\w.]+\.each$"
)
_CODE_LAYOUT = re.compile(
    rb"""(["'])([^\n]*?)\1|[\s;]*(\}|\Z)\s*|\A\s+|\s*([{;<>()=|!])\s*|(:)\s*|[\s,]+"""
)


def quoted(node: Node, parent: Node) -> Sequence[Part]:
    written = text(node)[1:-1]
    if parent.type == "jsx_attribute":
        return string([written.replace(b"&quot;", b'"').replace(b"&apos;", b"'")])
    is_key = parent.type in _KEYED and node != parent.child_by_field_name("value")
    return (written,) if is_key and _BARE_KEY.fullmatch(written) else string([_read(written)])


def _read(written: bytes) -> bytes:
    return unescape(written, b"'\"`$")


def template(node: Node, parent: Node) -> Sequence[Part]:
    holes = [c for c in node.children if c.type in ("template_substitution", "template_type")]
    tagged = parent.type == "call_expression" and node == parent.child_by_field_name("arguments")
    # The grammar reads styled(A)<B>`` as two comparisons.
    if tagged or (parent.type == "binary_expression" and parent.children[1].type == ">"):
        # A tag sees the escapes as they are written.
        read = _read_code if _CODE_TAG.match(text(parent.children[0])) else bytes
    else:
        read = _read_code if _is_component_markup(parent) else _read
    return string(split_string(node, node.start_byte + 1, node.end_byte - 1, holes, read))


def _is_component_markup(holder: Node) -> bool:
    """Angular's `template` and `styles`."""
    pair = holder.parent if holder.type == "array" else holder
    key = pair.child_by_field_name("key") if pair else None
    if not pair or not key or text(key).strip(b"'\"") not in (b"template", b"styles"):
        return False
    call = pair.parent and pair.parent.parent and pair.parent.parent.parent
    return call is not None and text(call).startswith(b"Component(")


def _read_code(written: bytes) -> bytes:
    def spell(match: re.Match[bytes]) -> bytes:
        if match[1]:
            return b'"' + match[2] + b'"'
        return match[match.lastindex] if match.lastindex else b" " if match.start() else b""

    return _CODE_LAYOUT.sub(spell, written).replace(b"'", b'"')


def regex(node: Node, parent: Node) -> Sequence[Part]:
    pattern, _, flags = text(node).rpartition(b"/")
    return (pattern + b"/" + bytes(sorted(flags)),)


def jsx_element(node: Node, parent: Node) -> Sequence[Part]:
    """Text as it renders: line ends at its edges vanish, and other runs of space are one."""
    parts: list[Part] = []
    shown = b""
    written, offset, done = text(node), node.start_byte, 0
    for child in children(node):
        if child.type in ("jsx_text", "html_character_reference"):
            continue
        lines = _JSX_LINE_END.split(written[done : child.start_byte - offset])
        shown += b" ".join(line for line in lines if line)
        done = child.end_byte - offset
        if (spaces := _jsx_spaces(child)) is not None:
            shown += spaces
            continue
        parts += (b'"' + re.sub(rb"[ \t]+", b" ", shown), child) if shown else (child,)
        shown = b""
    return parts


def _jsx_spaces(node: Node) -> bytes | None:
    """What `{" "}` or `{/* a comment */}` renders, and None for any other child."""
    if node.type != "jsx_expression":
        return None
    inner = operands(node)
    if not inner:
        return b""
    content = between(node, inner[0].start_byte + 1, inner[0].end_byte - 1)
    return content if inner[0].type == "string" and not content.strip(b" ") else None
