"""What Prettier and Biome may change in TypeScript and JavaScript, and which parts are types."""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence, braced
from codemoor.core.languages.token_literals import spell_number, split_string, string, unescape
from codemoor.core.languages.token_parts import (
    LONE_COMMA,
    STATEMENT,
    Annotation,
    Declaration,
    Part,
    Rewrite,
    annotation,
    between,
    children,
    listed,
    nothing,
    operands,
    statements,
    text,
    without_leading,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_CHAIN = ("member_expression", "subscript_expression", "call_expression", "non_null_expression")
_HEADS = ("if_statement", "while_statement", "do_statement", "switch_statement", "with_statement")
_MEMBERS = (
    "pair",
    "method_definition",
    "method_signature",
    "abstract_method_signature",
    "property_signature",
    "public_field_definition",
    "field_definition",
)
_KEYED = frozenset((*_MEMBERS, "pair_pattern", "enum_assignment", "enum_body"))
_BARE_KEY = re.compile(rb"[A-Za-z_$\x80-\xf4][\w$\x80-\xf4]*|\d+(\.\d+)?")
_JSX_LINE_END = re.compile(rb"[ \t]*\n[ \t\n]*")


def _links(node: Node) -> Iterator[Node]:
    """The steps of `a.b().c`, from the last."""
    while node.type in _CHAIN and node.children:
        yield node
        node = node.children[0]


def _is_optional(link: Node) -> bool:
    return any(child.type in ("optional_chain", "?.") for child in link.children)


def _insists(operand: Node, parent: Node) -> bool:
    if parent.type == "new_expression":
        return _PRECEDENCE.is_operator(operand) and (
            operand.type not in _CHAIN or any(n.type == "call_expression" for n in _links(operand))
        )
    if parent.type in _CHAIN and parent.children[0].end_byte >= operand.end_byte:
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
_braced = braced("statement_block")


def _body(node: Node, parent: Node) -> Sequence[Part]:
    inner = [child for child in operands(node) if child.type != "empty_statement"]
    parts = statements(inner, _imported_names)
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


def _type_members(node: Node, parent: Node) -> Sequence[Part]:
    return (b"{", *statements(operands(node)), b"}")


def _number(node: Node, parent: Node) -> Sequence[Part]:
    return (spell_number(text(node), floats_differ=False),)


def _string(node: Node, parent: Node) -> Sequence[Part]:
    written = text(node)[1:-1]
    if parent.type == "jsx_attribute":
        return string([written.replace(b"&quot;", b'"').replace(b"&apos;", b"'")])
    is_key = parent.type in _KEYED and node != parent.child_by_field_name("value")
    return (written,) if is_key and _BARE_KEY.fullmatch(written) else string([_read(written)])


def _read(written: bytes) -> bytes:
    return unescape(written, b"'\"`$")


def _template(node: Node, parent: Node) -> Sequence[Part]:
    holes = [c for c in node.children if c.type in ("template_substitution", "template_type")]
    # A tag sees the escapes as they are written.
    tagged = parent.type == "call_expression" and node == parent.child_by_field_name("arguments")
    read = bytes if tagged else _read
    return string(split_string(node, node.start_byte + 1, node.end_byte - 1, holes, read))


def _regex(node: Node, parent: Node) -> Sequence[Part]:
    pattern, _, flags = text(node).rpartition(b"/")
    return (pattern + b"/" + bytes(sorted(flags)),)


def _jsx_element(node: Node, parent: Node) -> Sequence[Part]:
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


def _self_reference(definition: Node) -> SelfReference:
    if definition.type in _MEMBERS:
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
    **dict.fromkeys(("program", "statement_block"), _body),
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
    "formal_parameters": _parameters,
    **dict.fromkeys(_TYPES, annotation),
    **dict.fromkeys(("optional_parameter", "variable_declarator", *_MEMBERS[1:]), _with_type_marks),
    **dict.fromkeys(("interface_declaration", "type_alias_declaration"), _declaration),
    **dict.fromkeys(("object_type", "interface_body"), _type_members),
    **dict.fromkeys(("union_type", "intersection_type"), without_leading("|", "&")),
    "number": _number,
    "string": _string,
    **dict.fromkeys(("template_string", "template_literal_type"), _template),
    "regex": _regex,
    "jsx_element": _jsx_element,
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
