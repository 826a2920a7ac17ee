"""What gofmt, with or without -s, and goimports may change in Go."""

import re
from collections.abc import Sequence

from tree_sitter import Node

from codemoor.core.languages.token_grouping import Precedence
from codemoor.core.languages.token_literals import number, spell_number, string, unescape
from codemoor.core.languages.token_parts import (
    STATEMENT,
    Part,
    Rewrite,
    children,
    listed,
    operands,
    statements,
    text,
    with_semicolons,
)
from codemoor.core.languages.tokens import SelfReference, TokenRules

_PRECEDENCE = Precedence(
    rows=(
        "any ||",
        "any &&",
        "left == != < <= > >=",
        "left + - | ^",
        "left * / % << >> & &^",
        "right unary_expression pointer_type channel_type",
        "left call_expression selector_expression index_expression slice_expression"
        " type_assertion_expression type_conversion_expression",
    ),
    groups=frozenset(("parenthesized_expression", "parenthesized_type")),
    # `chan (<-chan T)` is not `chan<- chan T`.
    insists=lambda operand, parent: operand.type == parent.type == "channel_type",
)
_DIRECTIVE = re.compile(rb"//(go:(?!build)\w|export |extern )")
_OLD_BUILD_LINE = re.compile(rb"//\s*\+build (.*)")


def _comment(node: Node, parent: Node) -> Sequence[Part]:
    return (b" ".join(text(node).split()),) if _DIRECTIVE.match(text(node)) else ()


def _build_constraint(comments: list[bytes]) -> Sequence[Part]:
    """In the form of `//go:build`, which gofmt adds to a file that has only `// +build`."""

    def join(operator: bytes, terms: list[bytes], nested: bool) -> bytes:
        return b"(%s)" % operator.join(terms) if nested and terms[1:] else operator.join(terms)

    if new := [line for line in comments if line.startswith(b"//go:build")]:
        return (b"".join(new[0].split()),)
    old = [match[1].split() for line in comments if (match := _OLD_BUILD_LINE.match(line))]
    lines = [
        join(b"||", [join(b"&&", term.split(b","), len(line) > 1) for term in line], len(old) > 1)
        for line in old
    ]
    return (b"//go:build" + b"&&".join(lines),) if old else ()


def _statements(node: Node, parent: Node) -> Sequence[Part]:
    found: list[Node] = []
    for child in node.children:
        found += child.children if child.type == "statement_list" else (child,)
    directives = [child for child in found if child.type == "comment"]
    idle = ("comment", "empty_statement", ";", "\n")
    return (*statements(child for child in found if child.type not in idle), *directives)


def _file(node: Node, parent: Node) -> Sequence[Part]:
    found: list[Node] = []
    # The comments before `import "C"` are C code.
    preamble: list[bytes] = []
    comments: list[bytes] = []
    for child in node.named_children:
        if child.type == "comment":
            comments += text(child).split()
        else:
            preamble += comments if text(child).split() == [b"import", b'"C"'] else ()
            comments = []
        if child.type != "comment" or _comment(child, node):
            found.append(child)
    constraint = _build_constraint([text(c) for c in node.children if c.type == "comment"])
    return (*statements(found, _imported_packages), *preamble, *constraint)


def _specs(declaration: Node) -> list[Node]:
    return [
        spec
        for child in operands(declaration)
        for spec in (operands(child) if child.type.endswith("_list") else (child,))
    ]


def _imported_packages(declaration: Node) -> Sequence[Sequence[Part]] | None:
    if declaration.type != "import_declaration":
        return None
    return [(STATEMENT, b"import", spec) for spec in _specs(declaration)]


def _declaration(node: Node, parent: Node) -> Sequence[Part]:
    """A group is its specs one by one, unless constants take their values from their places."""
    specs = _specs(node)
    values = [spec.child_by_field_name("value") for spec in specs if spec.type == "const_spec"]
    if len(specs) > 1 and any(value is None or b"iota" in text(value) for value in values):
        return (b"(", *statements(specs), b")")
    return statements(specs)[1:]


def _spec(node: Node, parent: Node) -> Sequence[Part]:
    """Brings its keyword, so it is the same in a group and alone. `var x = 1` is `x := 1`."""
    parts = children(node)
    if node.type == "var_spec" and len(parts) == 3 and parts[1].type == "=":
        return parts if text(parts[0]) == b"_" else (parts[0], b":=", parts[2])
    return (node.type.partition("_")[0].encode(), *parts)


def _for_clause(node: Node, parent: Node) -> Sequence[Part]:
    if not (node.child_by_field_name("initializer") or node.child_by_field_name("update")):
        return operands(node)
    return with_semicolons(node.children)


def _range_clause(node: Node, parent: Node) -> Sequence[Part]:
    parts = children(node)
    if parts[0] != node.child_by_field_name("left"):
        return parts
    names = operands(parts[0])
    while names and text(names[-1]) == b"_":
        names.pop()
    return (*listed(names), *parts[1:]) if names else parts[2:]


def _parameters(node: Node, parent: Node) -> Sequence[Part]:
    """No result and one unnamed result need no parentheses."""
    if node == parent.child_by_field_name("result"):
        results = operands(node)
        if len(results) < 2 and not any(result.child_by_field_name("name") for result in results):
            return results
    return node.children


def _slice(node: Node, parent: Node) -> Sequence[Part]:
    """`s[a:len(s)]` is `s[a:]`."""
    operand, end = node.child_by_field_name("operand"), node.child_by_field_name("end")
    if operand and end and b"".join(text(end).split()) == b"len(%s)" % text(operand):
        return [child for child in node.children if child != end]
    return node.children


def _composite(node: Node, parent: Node) -> Sequence[Part]:
    """`[]T{T{1}}` is `[]T{{1}}`, also for pointers, and for the keys and values of a map."""
    parts: list[Part] = []
    kind, body = node.child_by_field_name("type"), node.child_by_field_name("body")
    if kind is None or body is None:
        return node.children
    pending: list[tuple[Node, Node | None]] = [(body, kind)]
    while pending:
        part, expected = pending.pop()
        inner = children(part) if expected else []
        if expected is None:
            parts.append(part)
        elif part.type == "literal_element":
            pending += [(child, expected) for child in reversed(inner)]
        elif part.type == "literal_value":
            pending += reversed(_typed_elements(inner, expected))
        elif value := _value_of_type(part, expected):
            pending.append((value, expected))
        else:
            parts.append(part)
    return (kind, *parts)


def _typed_elements(elements: list[Node], kind: Node) -> list[tuple[Node, Node | None]]:
    if kind.type == "pointer_type":
        kind = kind.children[-1]
    value = kind.child_by_field_name("element") or kind.child_by_field_name("value")
    typed: list[tuple[Node, Node | None]] = []
    for element in elements:
        if element.type == "keyed_element":
            kinds = (kind.child_by_field_name("key"), None, value)
            typed += zip(children(element), kinds, strict=False)
        else:
            typed.append((element, value))
    return typed


def _value_of_type(element: Node, expected: Node) -> Node | None:
    """The braces of a literal that only repeats the expected type."""
    written = b""
    if element.type == "unary_expression" and text(element).startswith(b"&"):
        written, element = b"*", element.children[-1]
    kind = element.child_by_field_name("type") if element.type == "composite_literal" else None
    same = kind and b"".join((written + text(kind)).split()) == b"".join(text(expected).split())
    return element.child_by_field_name("body") if same else None


def _integer(node: Node, parent: Node) -> Sequence[Part]:
    return (spell_number(text(node)).replace(b"0o", b"0"),)


def _self_reference(definition: Node) -> SelfReference:
    receiver = definition.child_by_field_name("receiver")
    declared = operands(receiver) if receiver else []
    if not declared:
        return SelfReference()
    owner = declared[0].child_by_field_name("type")
    while owner and owner.named_children:
        owner = owner.named_children[0]
    names = tuple(map(text, declared[0].children_by_field_name("name")))
    return SelfReference(bare=False, receivers=names, calls_only=True, owner=owner)


_STATEMENT_LISTS = (
    "block",
    "expression_case",
    "type_case",
    "default_case",
    "communication_case",
    "field_declaration_list",
    "interface_type",
)
_REWRITES: dict[str, Rewrite] = {
    **_PRECEDENCE.rewrites(),
    "comment": _comment,
    "source_file": _file,
    **dict.fromkeys(_STATEMENT_LISTS, _statements),
    **dict.fromkeys(("var_declaration", "const_declaration", "type_declaration"), _declaration),
    **dict.fromkeys(("var_spec", "const_spec", "type_spec", "type_alias"), _spec),
    "for_clause": _for_clause,
    "range_clause": _range_clause,
    "parameter_list": _parameters,
    "slice_expression": _slice,
    "composite_literal": _composite,
    "int_literal": _integer,
    **dict.fromkeys(("float_literal", "imaginary_literal"), number),
    "interpreted_string_literal": lambda node, parent: string([unescape(text(node)[1:-1])]),
    "raw_string_literal": lambda node, parent: string([text(node)[1:-1]]),
}

TOKENS = TokenRules(rewrite_for=_REWRITES.get, self_reference=_self_reference)
