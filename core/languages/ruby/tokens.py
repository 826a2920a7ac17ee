"""What Syntax Tree, rufo and RuboCop's layout rules may change in Ruby."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.ruby import token_strings
from codemoor.core.languages.token_grouping import Precedence
from codemoor.core.languages.token_literals import number
from codemoor.core.languages.token_parts import (
    LONE_COMMA,
    STATEMENT,
    Part,
    Rewrite,
    children,
    listed,
    nothing,
    operands,
    statements,
    text,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_PRECEDENCE = Precedence(
    rows=(
        "left and or",
        "right not@ defined?@",
        "right assignment operator_assignment",
        "none .. ... ..@ ...@",
        "any ||",
        "any &&",
        "none <=> == === != =~ !~",
        "left < <= > >=",
        "left | ^",
        "left &",
        "left << >>",
        "left + -",
        "left * / %",
        "right -@",
        "right **",
        "right !@ ~@ +@ splat_argument block_argument",
        "left call element_reference scope_resolution",
    ),
    binary=frozenset(("binary", "unary", "range")),
    groups=frozenset(("parenthesized_statements",)),
)
_MAGIC_COMMENT = re.compile(rb"#\s*frozen_string_literal:\s*(\w+)")
_CLAUSES = ("rescue", "else", "ensure")


def _file(node: Node, parent: Node) -> Sequence[Part]:
    comments = [child for child in node.children if child.type == "comment"]
    magic = [match[1] for child in comments if (match := _MAGIC_COMMENT.match(text(child)))]
    return (*_statements(node, parent), *magic)


def _statements(node: Node, parent: Node) -> Sequence[Part]:
    parts: list[Part] = []
    for child in children(node):
        if child.type in _CLAUSES:
            parts.append(child)
        elif child.type not in ("then", "do", "empty_statement"):
            parts += statements((child,))
    return parts


def _group(node: Node, parent: Node) -> Sequence[Part]:
    one = len(operands(node)) == 1
    return _PRECEDENCE.regroup(node, parent) if one else _statements(node, parent)


def _modifier(node: Node, parent: Node) -> Sequence[Part]:
    """`a if b` is `if b; a end`."""
    parts = children(node)
    return (*parts[1:], STATEMENT, parts[0], b"end")


def _ternary(node: Node, parent: Node) -> Sequence[Part]:
    """`a ? b : c` is `if a; b else c end`."""
    parts = operands(node)
    if len(parts) != 3:
        return node.children
    return (b"if", parts[0], STATEMENT, parts[1], b"else", STATEMENT, parts[2], b"end")


def _block(node: Node, parent: Node) -> Sequence[Part]:
    return (b"{", *operands(node), b"}")


def _bracketed(node: Node, parent: Node) -> Sequence[Part]:
    """Arguments and parameters always get parentheses, and an empty list never does."""
    inner = [child for child in children(node) if child.type not in ("(", ")")]
    # `super` passes on the arguments, and `Name` alone is a constant.
    if not inner and parent.children[0].type not in ("super", "constant"):
        return ()
    if not inner and parent.child_by_field_name("receiver"):
        return ()
    return (b"(", *inner, b")")


def _targets(node: Node, parent: Node) -> Sequence[Part]:
    """In `|a,|` and `a, = b`, the comma takes the value apart."""
    parts = children(node)
    if len(operands(node)) == 1:
        return [LONE_COMMA if part.type == "," else part for part in parts]
    return [part for part in parts if part.type != ","]


def _pair(node: Node, parent: Node) -> Sequence[Part]:
    """`a: 1` is `:a => 1`, and `a:` is `a: a`."""
    key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
    if key is None:
        return node.children
    labelled = all(child.type != "=>" for child in node.children)
    spelled = token_strings.symbol(key, node) if labelled else (key,)
    return (*spelled, b"=>", value or text(key))


def _rescue(node: Node, parent: Node) -> Sequence[Part]:
    """StandardError is what a bare `rescue` catches."""
    return [c for c in node.children if c.type != "exceptions" or text(c) != b"StandardError"]


def _rescue_modifier(node: Node, parent: Node) -> Sequence[Part]:
    """`a rescue b` is `begin; a; rescue; b; end`."""
    parts = children(node)
    return (b"begin", STATEMENT, parts[0], b"rescue", STATEMENT, parts[-1], b"end")


def _jump(node: Node, parent: Node) -> Sequence[Part]:
    """`return a, b` is `return [a, b]`."""
    values = [value for arguments in operands(node) for value in operands(arguments)]
    spelled = values if len(values) < 2 else (b"[", *listed(values), b"]")
    return (node.type.encode(), *spelled)


def _alias(node: Node, parent: Node) -> Sequence[Part]:
    return [text(part).removeprefix(b":") for part in children(node)]


def _call(node: Node, parent: Node) -> Sequence[Part]:
    """`A::b` is `A.b`."""
    return [b"." if child.type == "::" else child for child in node.children]


def _words(node: Node, parent: Node) -> Sequence[Part]:
    return (b"[", *listed(operands(node)), b"]")


def _self_reference(definition: Node) -> SelfReference:
    return SelfReference(receivers=(b"self",))


_REWRITES: dict[str, Rewrite] = {
    **dict.fromkeys(("comment", "empty_statement", "heredoc_body"), nothing),
    "program": _file,
    **dict.fromkeys(
        ("body_statement", "block_body", "then", "else", "do", "begin", "ensure"), _statements
    ),
    "parenthesized_statements": _group,
    **dict.fromkeys(
        ("if_modifier", "unless_modifier", "while_modifier", "until_modifier"), _modifier
    ),
    "conditional": _ternary,
    **dict.fromkeys(("assignment", "operator_assignment"), _PRECEDENCE.group_unasked),
    **dict.fromkeys(("block", "do_block"), _block),
    **dict.fromkeys(("argument_list", "method_parameters", "lambda_parameters"), _bracketed),
    **dict.fromkeys(("block_parameters", "left_assignment_list"), _targets),
    "pair": _pair,
    "rescue": _rescue,
    "rescue_modifier": _rescue_modifier,
    **dict.fromkeys(("return", "next", "break"), _jump),
    **dict.fromkeys(("alias", "undef"), _alias),
    "call": _call,
    **dict.fromkeys(("string_array", "symbol_array"), _words),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("string", "chained_string", "bare_string"), token_strings.quoted),
    **dict.fromkeys(("simple_symbol", "delimited_symbol", "bare_symbol"), token_strings.symbol),
    **dict.fromkeys(("regex", "subshell"), token_strings.pattern),
    "character": token_strings.character,
    "heredoc_beginning": token_strings.heredoc,
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
