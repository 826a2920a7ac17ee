"""What Prettier and the PSR-12 fixers may change in PHP."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence, braced
from codemoor.core.languages.token_literals import (
    Piece,
    number,
    split_string,
    string,
    unescape,
    unescape_single_quoted,
)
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
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_HEADS = ("if_statement", "else_if_clause", "while_statement", "do_statement")
_ASSIGNMENTS = (
    "assignment_expression",
    "augmented_assignment_expression",
    "reference_assignment_expression",
)
_PREFIXES = ("unary_op_expression", "throw_expression", "yield_expression")


def _insists(operand: Node, parent: Node) -> bool:
    if parent.type == "object_creation_expression":
        return "call" in operand.type or operand.type in ("binary_expression", "name")
    if parent.type == "function_call_expression":
        # `($a->b)()` calls a property, and `$a->b()` a method.
        return operand.type.endswith("access_expression") or operand.type == "name"
    return parent.type in (*_HEADS, "switch_statement", "match_expression")


_PRECEDENCE = Precedence(
    rows=(
        "right throw_expression arrow_function include_expression include_once_expression"
        " require_expression require_once_expression",
        "any or",
        "left xor",
        "any and",
        "right print_intrinsic yield_expression " + " ".join(_ASSIGNMENTS),
        "none conditional_expression",
        "any ??",
        "any ||",
        "any &&",
        "left |",
        "left ^",
        "left &",
        "none == != <> === !== <=>",
        "none < > <= >=",
        "left .",
        "left << >>",
        "left + -",
        "left * / %",
        "right unary_op_expression cast_expression error_suppression_expression",
        "left instanceof",
        "right **",
        "right clone_expression update_expression",
        "left function_call_expression member_call_expression member_access_expression"
        " nullsafe_member_call_expression nullsafe_member_access_expression subscript_expression"
        " scoped_call_expression scoped_property_access_expression"
        " class_constant_access_expression",
    ),
    insists=_insists,
)
_braced = braced("compound_statement", "colon_block")
_ESCAPES = re.compile(rb"[efnrtv0-7]|x\w|u\{")
_SHORT_TYPES = {b"integer": b"int", b"boolean": b"bool", b"double": b"float"}


def _file(node: Node, parent: Node) -> Sequence[Part]:
    found = [child for child in operands(node) if child.type != "empty_statement"]
    if found and text(found[-1]).strip() == b"?>":
        found.pop()
    return statements(found, _imported_names)


def _imported_names(statement: Node) -> list[Sequence[Part]] | None:
    if statement.type != "namespace_use_declaration":
        return None
    parts = children(statement)
    group = next((part for part in parts if part.type == "namespace_use_group"), None)
    clauses = [part for part in operands(group or statement) if part.type.endswith("_clause")]
    head = parts[: parts.index(group)] if group else parts[:1]
    return [(STATEMENT, *head, clause) for clause in clauses]


def _if(node: Node, parent: Node) -> Sequence[Part]:
    """`elseif` is `else if`."""
    parts = _braced(node, parent)
    return (b"else", b"if", *parts[1:]) if node.type == "else_if_clause" else parts


def _member(node: Node, parent: Node) -> Sequence[Part]:
    """Modifiers in any order, and `public` whether it is written or implied."""
    parts = children(node)
    attributes = [part for part in parts if part.type == "attribute_list"]
    modifiers = [part for part in parts if part.type.endswith("_modifier")]
    words = [text(modifier).lower() for modifier in modifiers]
    rest = [part for part in parts if part not in attributes and part not in modifiers]
    counted = [(word,) for word in words if word not in (b"public", b"var")]
    return (*attributes, Unordered(counted), *rest)


def _array(node: Node, parent: Node) -> Sequence[Part]:
    """`array(1)` and `list($a)` are `[1]` and `[$a]`."""
    parts = children(node)
    return parts if parts[0].type == "[" else (b"[", *parts[2:-1], b"]")


def _without_empty_arguments(node: Node, parent: Node) -> Sequence[Part]:
    return [child for child in node.children if child.type != "arguments" or operands(child)]


def _exit(node: Node, parent: Node) -> Sequence[Part]:
    return (b"exit", *operands(node))


def _keyword(node: Node, parent: Node) -> Sequence[Part]:
    word = text(node).lower()
    return (_SHORT_TYPES.get(word, word) if node.type == "cast_type" else word,)


def _interpolated(node: Node, start: int, end: int) -> list[Piece]:
    """The braces round an interpolation are optional."""
    holes = [
        child
        for child in children(node)
        if child.type not in ("string_content", "escape_sequence", "nowdoc_string", '"')
        and start <= child.start_byte < end
    ]
    pieces = split_string(
        node, start, end, holes, lambda written: unescape(written, b'"$', _ESCAPES)
    )
    braces = [(hole,) for hole in holes if not hole.is_named]
    return [piece for piece in pieces if piece not in braces]


def _string(node: Node, parent: Node) -> Sequence[Part]:
    written = text(node).lstrip(b"bB")
    if written.startswith(b"'"):
        return string([unescape_single_quoted(written[1:-1])])
    return string(_interpolated(node, node.end_byte - len(written) + 1, node.end_byte - 1))


def _heredoc(node: Node, parent: Node) -> Sequence[Part]:
    """The indentation of the closing word is taken from each line."""
    written = text(node)
    last_line = written.rpartition(b"\n")[2]
    margin = re.compile(rb"\n[ \t]{0,%d}" % (len(last_line) - len(last_line.lstrip())))
    start = node.start_byte + written.find(b"\n")
    end = max(start, node.end_byte - len(last_line) - 1)
    body = node.child_by_field_name("value") if node.type == "heredoc" else None
    skipped = ("string_content", "escape_sequence")
    holes = [child for child in children(body) if child.type not in skipped] if body else []
    return string(split_string(node, start, end, holes, lambda part: margin.sub(b"\n", part)))


def _self_reference(definition: Node) -> SelfReference:
    if definition.type in ("method_declaration", "const_element"):
        receivers = (b"$this", b"self", b"static")
        is_method = definition.type == "method_declaration"
        return SelfReference(bare=False, receivers=receivers, calls_only=is_method)
    return SelfReference()


_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    **dict.fromkeys(("comment", "empty_statement"), nothing),
    "program": _file,
    "compound_statement": block,
    **dict.fromkeys((*_HEADS, "else_clause", "foreach_statement"), _if),
    "for_statement": lambda node, parent: with_semicolons(_braced(node, parent)),
    **dict.fromkeys((*_ASSIGNMENTS, *_PREFIXES), _PRECEDENCE.group_unasked),
    **dict.fromkeys(("method_declaration", "property_declaration", "const_declaration"), _member),
    **dict.fromkeys(("array_creation_expression", "list_literal"), _array),
    **dict.fromkeys(
        ("object_creation_expression", "anonymous_class", "attribute"), _without_empty_arguments
    ),
    "exit_statement": _exit,
    **dict.fromkeys(("null", "boolean", "cast_type", "primitive_type", "relative_scope"), _keyword),
    "variable_name": lambda node, parent: (text(node),),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("string", "encapsed_string"), _string),
    **dict.fromkeys(("heredoc", "nowdoc"), _heredoc),
}

TOKENS = TokenRules(
    rewrite_for=_REWRITES.get, self_reference=_self_reference, caseless_keywords=True
)
