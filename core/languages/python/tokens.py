"""What black, ruff and isort may change in Python, and which parts are annotations."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence
from codemoor.core.languages.token_literals import Piece, number, split_string, string, unescape
from codemoor.core.languages.token_parts import (
    LONE_COMMA,
    STATEMENT,
    Annotation,
    Declaration,
    Part,
    Rewrite,
    annotation,
    children,
    listed,
    nothing,
    operands,
    statements,
    text,
    without,
    without_last_comma,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_PRECEDENCE = Precedence(
    rows=(
        "right yield named_expression",
        "right lambda conditional_expression",
        "any or",
        "any and",
        "right not_operator",
        "none comparison_operator",
        "left |",
        "left ^",
        "left &",
        "left << >>",
        "left + -",
        "left * / // % @",
        "right unary_operator",
        "right **",
        # The grammar reads `*a.b` as `(*a).b`, so a star has to bind as if it were tight.
        "right await list_splat",
        "left call attribute subscript",
    ),
    binary=frozenset(("binary_operator", "boolean_operator")),
)
_ESCAPES = re.compile(rb"[\nabfnrtuvxNU0-7]")
_TYPING_MODULES = (b"typing", b"typing_extensions", b"__future__")
_IMPORTS = ("import_statement", "import_from_statement", "future_import_statement")


def _suite(node: Node, parent: Node) -> Sequence[Part]:
    in_class = parent.type == "class_definition"

    def sortable(statement: Node) -> Sequence[Sequence[Part]] | None:
        if statement.type in _IMPORTS:
            return _imported_names(statement)
        if _is_for_type_checkers(statement, in_class):
            return [[Annotation((STATEMENT, statement))]]
        return None

    found = [_unwrapped(child) for child in operands(node)]
    parts = statements([child for child in found if not _is_idle(child)], sortable)
    return parts if node.type == "module" else (b"{", *parts, b"}")


def _unwrapped(statement: Node) -> Node:
    # Only some releases of the grammar wrap an expression that is a statement.
    while statement.type in ("expression_statement", "parenthesized_expression"):
        inner = [child for child in children(statement) if child.type not in ("(", ")")]
        if len(inner) != 1:
            break
        statement = inner[0]
    return statement


def _is_idle(statement: Node) -> bool:
    """A docstring, or the `pass` that one may replace."""
    if statement.type == "string":
        return all(child.type != "interpolation" for child in statement.children)
    if statement.type == "concatenated_string":
        return all(_is_idle(child) for child in operands(statement))
    return statement.type == "pass_statement"


def _is_for_type_checkers(statement: Node, in_class: bool) -> bool:
    if statement.type == "assignment":
        return not in_class and statement.child_by_field_name("right") is None
    if statement.type != "if_statement" or statement.child_by_field_name("alternative"):
        return False
    condition = statement.child_by_field_name("condition")
    return bool(condition and re.fullmatch(rb"(\w+\.)?TYPE_CHECKING", text(_unwrapped(condition))))


def _imported_names(statement: Node) -> list[Sequence[Part]]:
    """One entry for each name, because sorting also merges and splits import statements."""
    parts = children(statement)
    cut = next((at + 1 for at, part in enumerate(parts) if part.type == "import"), 0)
    head = [text(part).replace(b" ", b"") for part in parts[:cut]]
    entries: list[Sequence[Part]] = []
    for name in parts[cut:]:
        if name.is_named:
            module = head[1] if len(head) > 1 else text(name.children[0] if name.children else name)
            entry: list[Part] = [STATEMENT, *head, name]
            entries.append([Annotation(entry)] if module in _TYPING_MODULES else entry)
    return entries


def _items(parts: Sequence[Node]) -> list[Part]:
    """The items of a tuple, with the comma that makes a tuple of one."""
    items = [part for part in parts if part.is_named]
    lone = len(items) == 1 and any(part.type == "," for part in parts)
    return [*items, LONE_COMMA] if lone else listed(items)


def _grouped(parts: Sequence[Node]) -> list[Part]:
    """A tuple always gets parentheses, and one item with no comma never does."""
    items = _items(parts)
    return items if len(items) == 1 else [b"(", *items, b")"]


def _tuple(node: Node, parent: Node) -> Sequence[Part]:
    return _grouped(children(node))


def _subscript(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    index = parts[2:-1]
    if len(index) == 1 and (only := _unwrapped(index[0])).type == "tuple" and operands(only):
        index = children(only)
    return (*parts[:2], *_items(index), *parts[2:][-1:])


def _clause_with_tuple(node: Node, parent: Node) -> Sequence[Part]:
    """`match`, `case` and `except` take a tuple for which the grammar makes no node."""
    parts = children(node)
    end = next((at for at, part in enumerate(parts) if part.type in (":", "if_clause")), 0)
    start = next((at for at, part in enumerate(parts) if part.is_named), end)
    if all(part.type != "," for part in parts[start:end]):
        return parts
    return (*parts[:start], *_grouped(parts[start:end]), *parts[end:])


def _generator(node: Node, parent: Node) -> Sequence[Part]:
    # As a call's only argument it may share the call's parentheses.
    shared = parent.type == "call" and parent.child_by_field_name("arguments") == node
    return (b"(", *node.children, b")") if shared else node.children


def _with_clause(node: Node, parent: Node) -> Sequence[Part]:
    items = operands(node)
    only = [_unwrapped(part) for part in operands(items[0])] if len(items) == 1 else []
    # `with (a as b,):` is read as a tuple.
    return listed(operands(only[0]) if only and only[0].type == "tuple" else items)


def _delete(node: Node, parent: Node) -> Sequence[Part]:
    targets, pending = [], operands(node)[::-1]
    while pending:
        target = _unwrapped(pending.pop())
        if target.type in ("tuple", "expression_list"):
            pending += reversed(operands(target))
        else:
            targets.append(target)
    return (b"del", *listed(targets))


def _definition(node: Node, parent: Node) -> Sequence[Part]:
    return [
        Annotation((child,)) if child.type == "type_parameter" else child
        for child in node.children
        if child.type != "->" and (child.type != "argument_list" or operands(child))
    ]


def _string(node: Node, parent: Node) -> Sequence[Part]:
    pieces: list[Piece] = []
    mark = b'"'
    for literal in operands(node) if node.type == "concatenated_string" else (node,):
        parts = literal.children
        if len(parts) < 2:
            pieces.append(text(literal))
            continue
        prefix = text(parts[0]).lower()
        mark = b'b"' if b"b" in prefix else b't"' if b"t" in prefix else b'"'
        pieces += _content(literal, parts, prefix)
    return string(pieces, mark)


def _content(literal: Node, parts: list[Node], prefix: bytes) -> list[Piece]:
    def read(written: bytes) -> bytes:
        if b"f" in prefix or b"t" in prefix:
            written = written.replace(b"{{", b"{").replace(b"}}", b"}")
        return written if b"r" in prefix else unescape(written, known=_ESCAPES)

    holes = [part for part in parts if part.type == "interpolation"]
    # The closing token can take in backslashes that come before the quotes.
    end = literal.end_byte - len(prefix.lstrip(b"bfrtu"))
    return split_string(literal, parts[0].end_byte, end, holes, read)


def _interpolation(node: Node, parent: Node) -> Sequence[Part]:
    # `{x = }` prints its own source, spaces included.
    return (text(node),) if any(child.type == "=" for child in node.children) else node.children


def _format_specifier(node: Node, parent: Node) -> Sequence[Part]:
    return string(split_string(node, node.start_byte, node.end_byte, operands(node), unescape))


def _self_reference(definition: Node) -> SelfReference:
    scope = definition.parent
    while scope and scope.type not in ("class_definition", "function_definition"):
        scope = scope.parent
    if scope and scope.type == "class_definition":
        return SelfReference(bare=False, receivers=(b"self", b"cls"))
    return SelfReference()


_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    **dict.fromkeys(("comment", "line_continuation"), nothing),
    **dict.fromkeys(("module", "block"), _suite),
    **dict.fromkeys(("integer", "float"), number),
    **dict.fromkeys(("string", "concatenated_string"), _string),
    **dict.fromkeys(("interpolation", "format_expression"), _interpolation),
    "format_specifier": _format_specifier,
    **dict.fromkeys(
        ("tuple", "tuple_expression", "expression_list", "pattern_list", "tuple_pattern"), _tuple
    ),
    "expression_statement": _tuple,
    "parenthesized_list_splat": without("(", ")"),
    "subscript": _subscript,
    **dict.fromkeys(("match_statement", "case_clause", "except_clause"), _clause_with_tuple),
    "generator_expression": _generator,
    "with_clause": _with_clause,
    "delete_statement": _delete,
    "lambda_parameters": without_last_comma,
    **dict.fromkeys(_IMPORTS, without("(", ")", ",")),
    **dict.fromkeys(("function_definition", "class_definition"), _definition),
    **dict.fromkeys(("assignment", "typed_parameter", "typed_default_parameter"), without(":")),
    "type": annotation,
    "type_alias_statement": lambda node, parent: (Declaration(node.children),),
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
