"""What google-java-format and Prettier may change in Java."""

from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence, braced
from codemoor.core.languages.token_literals import dedent, number, string, unescape
from codemoor.core.languages.token_parts import (
    STATEMENT,
    Part,
    Rewrite,
    Unordered,
    block,
    children,
    nothing,
    operands,
    statements,
    text,
    with_semicolons,
    without,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_HEADS = ("if_statement", "while_statement", "do_statement")
_PRECEDENCE = Precedence(
    rows=(
        "right assignment_expression lambda_expression ternary_expression",
        "any ||",
        "any &&",
        "left |",
        "left ^",
        "left &",
        "left == !=",
        "left < > <= >= instanceof_expression",
        "left << >> >>>",
        "left + -",
        "left * / %",
        "right unary_expression cast_expression",
        "right update_expression array_creation_expression",
        "left method_invocation field_access array_access method_reference",
    ),
    insists=lambda operand, parent: (
        parent.type in (*_HEADS, "switch_expression", "synchronized_statement")
    ),
)
_braced = braced("block")


def _file(node: Node, parent: Node) -> Sequence[Part]:
    return statements(
        operands(node),
        lambda child: [(STATEMENT, child)] if child.type == "import_declaration" else None,
    )


def _modifiers(node: Node, parent: Node) -> Sequence[Part]:
    keywords = [(child,) for child in node.children if not child.is_named]
    return (*operands(node), Unordered(keywords))


def _lambda(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    return (b"(", parts[0], b")", *parts[1:]) if parts[0].type == "identifier" else parts


def _content(literal: Node) -> bytes:
    written = text(literal)
    if not written.startswith(b'"""'):
        return unescape(written[1:-1])
    lines = dedent(written[3:-3].partition(b"\n")[2]).split(b"\n")
    return unescape(b"\n".join(line.rstrip() for line in lines))


def _sum(node: Node, parent: Node) -> Sequence[Part]:
    """A long string may be cut into literals that are joined with `+`."""
    terms: list[Node] = []
    first = node
    while len(found := children(_PRECEDENCE.unwrap(first))) == 3 and found[1].type == "+":
        first = found[0]
        terms.append(found[2])
    if not terms:
        return node.children
    parts: list[Part] = []
    for term in (first, *reversed(terms)):
        if term.type != "string_literal":
            parts += (b"+", term)
        elif parts and isinstance(parts[-1], bytes):
            parts[-1] += _content(term)
        else:
            parts += (b"+", *string([_content(term)]))
    return parts[1:]


def _self_reference(definition: Node) -> SelfReference:
    return SelfReference(receivers=(b"this",), calls_only=definition.type == "method_declaration")


_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    **dict.fromkeys(("line_comment", "block_comment"), nothing),
    "program": _file,
    **dict.fromkeys(("block", "constructor_body"), block),
    **dict.fromkeys((*_HEADS, "enhanced_for_statement"), _braced),
    "for_statement": lambda node, parent: with_semicolons(_braced(node, parent)),
    "modifiers": _modifiers,
    "enum_body": without(","),
    "lambda_expression": _lambda,
    "binary_expression": _sum,
    "string_literal": lambda node, parent: string([_content(node)]),
    **dict.fromkeys(
        (
            "decimal_integer_literal",
            "hex_integer_literal",
            "octal_integer_literal",
            "binary_integer_literal",
            "decimal_floating_point_literal",
            "hex_floating_point_literal",
        ),
        number,
    ),
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
