"""What Prettier and Biome may change in TypeScript and JavaScript, and which parts are types."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence, braced
from codemoor.core.languages.token_literals import spell_number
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
    without_leading,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules
from codemoor.core.languages.typescript import token_text

_BLOCK = "statement_block"
_CHAIN = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_HEADS = ("if_statement", "while_statement", "do_statement", "switch_statement", "with_statement")


def _links(node: Node) -> Iterator[Node]:
    """The steps of `a.b().c`, from the last."""
    while node.type in _CHAIN and node.children:
        yield node
        node = node.children[0]


def _is_optional(link: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in link.children)


def _is_constructor(link: Node) -> bool:
    """Whether the chain that `link` is part of comes after `new`."""
    while (outer := link.parent) and outer.type in _CHAIN and outer.start_byte == link.start_byte:
        link = outer
    return outer is not None and outer.type == "new_expression"


def _insists(operand: Node, parent: Node) -> bool:
    if parent.type == "new_expression":
        return _PRECEDENCE.is_operator(operand) and (
            operand.type not in _CHAIN or any(n.type == "call_expression" for n in _links(operand))
        )
    if parent.type in _CHAIN and parent.children[0].end_byte >= operand.end_byte:
        if operand.type == "call_expression" and _is_constructor(parent):
            return True
        # `(a?.b).c` throws where `a?.b.c` does not.
        return not _is_optional(parent) and any(map(_is_optional, _links(operand)))
    return parent.type in _HEADS


_PRECEDENCE = Precedence(
    rows=(
        "right assignment_expression augmented_assignment_expression arrow_function"
        " yield_expression ternary_expression function_type constructor_type conditional_type",
        "any ??",
        "any || union_type",
        "any && intersection_type",
        "left |",
        "left ^",
        "left &",
        "left == != === !==",
        "left < > <= >= in instanceof",
        "left << >> >>>",
        "left + -",
        "left * / %",
        "right **",
        "right unary_expression await_expression index_type_query readonly_type infer_type",
        "right update_expression",
        "left member_expression subscript_expression call_expression array_type lookup_type",
    ),
    groups=frozenset(("parenthesized_expression", "parenthesized_type")),
    casts={
        "as_expression": 0,
        "satisfies_expression": 0,
        "non_null_expression": 0,
        "type_assertion": -1,
    },
    insists=_insists,
)
_braced = braced(_BLOCK)


def _body(node: Node, parent: Node) -> Sequence[Part]:
    inner = [child for child in operands(node) if child.type != "empty_statement"]
    parts = statements(inner, _imported_names)
    # A block needs no mark, and a `{` on the line after `namespace N` is read as one.
    parts = [
        part
        for part, following in pairwise((*parts, STATEMENT))
        if not (part is STATEMENT and isinstance(following, Node) and following.type == _BLOCK)
    ]
    # The mark tells `() => {}` from `() => ({})`.
    return parts if node.type == "program" else (b"{", *(parts or (STATEMENT,)), b"}")


def _case(node: Node, parent: Node) -> Sequence[Part]:
    return statements(child for child in children(node) if child.type != "empty_statement")


def _imported_names(statement: Node) -> list[Sequence[Part]] | None:
    """One entry for each name. An import for its side effects keeps its place."""
    if statement.type not in ("import_statement", "export_statement"):
        return None
    parts = children(statement)
    clause = next((part for part in parts if part.type in ("import_clause", "export_clause")), None)
    if clause is None:
        return None
    names = [
        name
        for item in operands(clause)
        for name in (operands(item) if item.type == "named_imports" else (item,))
    ]
    place = parts.index(clause)
    entries: list[Sequence[Part]] = []
    for name in names:
        words = children(name) or [name]
        only_type = any(word.type == "type" for word in (*parts[:place], words[0]))
        named: list[Part] = [word for word in words if word.type != "type"]
        if name.type == "import_specifier":
            named = [b"{", *named, b"}"]
        entry = [STATEMENT, parts[0], *parts[place + 1 :], *named]
        entries.append([Annotation(entry)] if only_type else entry)
    return entries or None


def _for(node: Node, parent: Node) -> Sequence[Part]:
    """The grammar hangs the header's two semicolons on different nodes from case to case."""
    parts: list[Part] = [b"for", b"("]
    for name, end in (("initializer", STATEMENT), ("condition", STATEMENT), ("increment", b")")):
        parts += (*node.children_by_field_name(name), end)
    rest = list(_braced(node, parent))
    close = next((part for part in node.children if part.type == ")"), None)
    return (*parts, *rest[rest.index(close) + 1 :]) if close else rest


def _sequence(node: Node, parent: Node) -> Sequence[Part]:
    # Always in parentheses, so the ones that were written can go.
    items, pending = [], [node]
    while pending:
        item = pending.pop()
        inner = operands(item)
        if item.type == "parenthesized_expression" and inner[:1] and inner[0].type == node.type:
            item, inner = inner[0], operands(inner[0])
        if item.type == node.type:
            pending += reversed(inner)
        else:
            items.append(item)
    return (b"(", *listed(items), b")")


def _array(node: Node, parent: Node) -> Sequence[Part]:
    """A comma with no item before it is a hole."""
    parts = children(node)
    return [
        LONE_COMMA if part.type == "," and parts[at - 1].type in (",", "[") else part
        for at, part in enumerate(parts)
    ]


def _arrow(node: Node, parent: Node) -> Sequence[Part]:
    bare = node.child_by_field_name("parameter")
    if bare is None:
        return node.children
    return [
        p for child in node.children for p in ((b"(", child, b")") if child == bare else (child,))
    ]


def _new(node: Node, parent: Node) -> Sequence[Part]:
    return node.children if node.child_by_field_name("arguments") else (*node.children, b"(", b")")


def _arguments(node: Node, parent: Node) -> Sequence[Part]:
    """The grammar reads `await (a)` as a call."""
    callee = parent.children[0]
    if callee.child_count or text(callee) != b"await" or len(inner := operands(node)) != 1:
        return node.children
    core = _PRECEDENCE.unwrap(inner[0])
    continued = parent.parent is not None and parent.parent.type in _CHAIN
    prefixed = core.type in ("unary_expression", "await_expression", "update_expression")
    loose = _PRECEDENCE.is_operator(core) and core.type not in _CHAIN
    return node.children if loose and (continued or not prefixed) else inner


def _parameters(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    if len(parts) > 2 and parts[1].children and parts[1].children[0].type == "this":
        end = 3 if parts[2].type == "," else 2
        return (parts[0], Annotation(parts[1:2]), *parts[end:])
    return parts


def _with_type_marks(node: Node, parent: Node) -> Sequence[Part]:
    return [Annotation((child,)) if child.type in ("?", "!") else child for child in node.children]


def _declaration(node: Node, parent: Node) -> Sequence[Part]:
    return (Declaration(node.children),)


def _number(node: Node, parent: Node) -> Sequence[Part]:
    return (spell_number(text(node), floats_differ=False),)


def _self_reference(definition: Node) -> SelfReference:
    if definition.type in token_text.MEMBERS:
        return SelfReference(bare=False, receivers=(b"this",))
    return SelfReference(receivers=(b"exports",))


_TYPES = (
    "type_annotation",
    "asserts_annotation",
    "type_predicate_annotation",
    "type_parameters",
    "type_arguments",
    "implements_clause",
)
_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    **dict.fromkeys(("comment", "html_comment"), nothing),
    **dict.fromkeys(("program", _BLOCK), _body),
    **dict.fromkeys(("switch_case", "switch_default"), _case),
    **dict.fromkeys(
        ("if_statement", "else_clause", "while_statement", "do_statement", "for_in_statement"),
        _braced,
    ),
    "for_statement": _for,
    "sequence_expression": _sequence,
    **dict.fromkeys(("array", "array_pattern"), _array),
    "arrow_function": _arrow,
    "new_expression": _new,
    "arguments": _arguments,
    "formal_parameters": _parameters,
    **dict.fromkeys(_TYPES, annotation),
    **dict.fromkeys(
        ("optional_parameter", "variable_declarator", *token_text.MEMBERS[1:]), _with_type_marks
    ),
    **dict.fromkeys(("interface_declaration", "type_alias_declaration"), _declaration),
    **dict.fromkeys(("object_type", "interface_body"), without(",")),
    **dict.fromkeys(("union_type", "intersection_type"), without_leading("|", "&")),
    "number": _number,
    "string": token_text.quoted,
    **dict.fromkeys(("template_string", "template_literal_type"), token_text.template),
    "regex": token_text.regex,
    "jsx_element": token_text.jsx_element,
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
