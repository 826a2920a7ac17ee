"""What rustfmt may change in Rust."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.rust.token_macros import macro_arguments
from codemoor.core.languages.token_grouping import Precedence
from codemoor.core.languages.token_literals import number, string, unescape
from codemoor.core.languages.token_parts import (
    LONE_COMMA,
    Part,
    Rewrite,
    Unordered,
    children,
    listed,
    nothing,
    operands,
    text,
    with_hidden_text,
    without,
    without_last_comma,
    without_leading,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules


def _insists(operand: Node, parent: Node) -> bool:
    # `(a.b)()` calls a field, and `a.b()` a method.
    return operand.type == "field_expression" and parent.type == "call_expression"


_PRECEDENCE = Precedence(
    rows=(
        "right closure_expression return_expression break_expression"
        " assignment_expression compound_assignment_expr",
        "none range_expression",
        "any ||",
        "any && let_chain",
        "none == != < > <= >= let_condition",
        "left |",
        "left ^",
        "left &",
        "left << >>",
        "left + -",
        "left * / %",
        "left type_cast_expression",
        "right unary_expression reference_expression",
        "left call_expression field_expression index_expression try_expression await_expression",
    ),
    insists=_insists,
)
_JUMPS = ("return_expression", "break_expression", "continue_expression")
_LOOPS = ("loop_expression", "while_expression", "for_expression")
_SORTED_ITEMS = ("use_declaration", "extern_crate_declaration", "mod_item")
_DERIVE = re.compile(rb"#\s*\[\s*derive\s*\(")
_DOC = re.compile(rb"#!?\s*\[\s*doc\s*=")


def _items(node: Node, parent: Node) -> Sequence[Part]:
    """Frees each run of `use`, `mod x;` and `extern crate`, with their attributes, from order."""
    parts: list[Part] = []
    attributes: list[Node] = []
    run: list[Sequence[Part]] = []
    for child in children(node):
        if child.type == "attribute_item":
            attributes.append(child)
            continue
        if child.type in _SORTED_ITEMS and child.child_by_field_name("body") is None:
            if not run:
                parts.append(Unordered(run))
            run += [(*attributes, *entry) for entry in _imported_paths(child)]
        elif child.type != "empty_statement":
            run = []
            parts += (*attributes, child)
        attributes = []
    return (*parts, *attributes)


def _imported_paths(item: Node) -> list[Sequence[Part]]:
    """`use a::{b, c}` is `use a::b` and `use a::c`."""
    tree = item.child_by_field_name("argument")
    if tree is None:
        return [(item,)]
    paths: list[Sequence[Part]] = []
    head = [child for child in children(item) if child.end_byte <= tree.start_byte]
    pending = [(head, tree)]
    while pending:
        prefix, tree = pending.pop()
        parts = children(tree)
        if tree.type == "use_list":
            pending += [(prefix, branch) for branch in operands(tree)]
        elif tree.type == "scoped_use_list":
            pending.append((prefix + parts[:-1], parts[-1]))
        elif (parts or [tree])[0].type == "self" and prefix != head and b"::" not in text(tree):
            paths.append((*prefix[:-1], *parts[1:], b";"))
        elif tree.type == "scoped_identifier" and parts[-1].type == "self":
            paths.append((*prefix, *parts[:-2], b";"))
        else:
            paths.append((*prefix, tree, b";"))
    return paths


def _attribute(node: Node, parent: Node) -> Sequence[Part]:
    """Derives that follow each other may be merged, so each trait counts as its own attribute."""
    if _DOC.match(text(node)):
        return ()
    inner = operands(node)
    traits = inner[0].child_by_field_name("arguments") if inner else None
    if traits is None or not _DERIVE.match(text(node)):
        return node.children
    names = b"".join(text(part) for part in children(traits)[1:-1]).split(b",")
    return [word for name in names if name for word in (b"#", b"[", b"derive", name, b"]")]


def _statement(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    return parts[:1] if parts and parts[0].type in _JUMPS + _LOOPS else parts


def _unbraced(body: Node) -> Node:
    """The one expression in a block, for match arms and closures."""
    while body.type == "block":
        inner = [child for child in operands(body) if child.type != "empty_statement"]
        if len(inner) == 1 and inner[0].type == "expression_statement":
            inner = [part for part in _statement(inner[0], body) if isinstance(part, Node)]
        if len(inner) != 1 or inner[0].type.endswith(("_item", "_declaration", "label")):
            break
        body = inner[0]
    return body


def _match_arm(node: Node, parent: Node) -> Sequence[Part]:
    value = node.child_by_field_name("value")
    parts = [_unbraced(c) if c == value else c for c in node.children if c.type != ","]
    return (*parts, b",")


def _closure(node: Node, parent: Node) -> Sequence[Part]:
    body = node.child_by_field_name("body")
    return [_unbraced(child) if child == body else child for child in node.children]


def _closure_parameters(node: Node, parent: Node) -> Sequence[Part]:
    return (b"|", *listed(c for c in children(node) if c.type not in ("|", ",")), b"|")


def _tuple(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    items = [part for part in parts if part.type not in ("(", ")", ",")]
    if len(items) == 1 and parts[-2].type == "," and items[0].type != "remaining_field_pattern":
        return (b"(", items[0], LONE_COMMA, b")")
    return parts


def _field(node: Node, parent: Node) -> Sequence[Part]:
    """`x: x` is `x`."""
    parts = children(node)
    return parts[:-2] if len(parts) > 2 and text(parts[-3]) == text(parts[-1]) else parts


def _where(node: Node, parent: Node) -> Sequence[Part]:
    return without_last_comma(node, parent) if operands(node) else ()


def _extern(node: Node, parent: Node) -> Sequence[Part]:
    return node.children if operands(node) else (b"extern", b'"C')


def _string(node: Node, parent: Node) -> Sequence[Part]:
    prefix, _, rest = text(node).partition(b'"')
    written = rest.rpartition(b'"')[0]
    if b"r" not in prefix:
        # A backslash at a line's end also takes the next line's indentation.
        written = unescape(re.sub(rb"(\\\\)|\\\n\s*", rb"\1", written))
    return string([written], prefix.strip(b"r#") + b'"')


def _self_reference(definition: Node) -> SelfReference:
    owner = definition.parent and definition.parent.parent
    if owner and owner.type in ("impl_item", "trait_item"):
        return SelfReference(bare=False, receivers=(b"self", b"Self"), calls_only=True)
    return SelfReference()


_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    **dict.fromkeys(("line_comment", "block_comment", "empty_statement"), nothing),
    **dict.fromkeys(("source_file", "declaration_list", "block"), _items),
    **dict.fromkeys(("attribute_item", "inner_attribute_item"), _attribute),
    "expression_statement": _statement,
    "match_arm": _match_arm,
    "closure_expression": _closure,
    "closure_parameters": _closure_parameters,
    **dict.fromkeys(("tuple_expression", "tuple_type", "tuple_pattern"), _tuple),
    "or_pattern": without_leading("|"),
    "field_initializer": _field,
    "where_clause": _where,
    "extern_modifier": _extern,
    "visibility_modifier": without("in"),
    "macro_definition": without(";"),
    "token_tree": macro_arguments,
    **dict.fromkeys(("token_repetition", "token_repetition_pattern"), with_hidden_text),
    **dict.fromkeys(("integer_literal", "float_literal"), number),
    **dict.fromkeys(("string_literal", "raw_string_literal"), _string),
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, optional=frozenset(), self_reference=_self_reference)
