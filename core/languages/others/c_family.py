"""C, C++ and Objective-C, where a name lies deep inside its declarator."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from codemoor.core.languages import facts as f
from codemoor.core.languages.others.forms import (
    GROUP,
    WRAPPER,
    Form,
    Found,
    every,
    first,
    form,
    marked,
    written,
)
from codemoor.core.languages.others.repairs import LEADING_MACROS
from codemoor.core.languages.others.walker import Outline

_RECORDS = {
    "class_specifier": "class",
    "struct_specifier": "struct",
    "union_specifier": "struct",
    "enum_specifier": "enum",
}
_MACRO_NAME = re.compile(r"[A-Z][A-Z0-9_]{2,}")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NO_VALUE = re.compile(r"#\s*define\s+\w+[ \t]*\n")
_OPERATOR = re.compile(r"(?:^|::)\s*(operator\b.*)", re.S)


def _unwrap(node: Node) -> tuple[Node, Node | None]:
    """A declarator's name, and the declarator that makes it a function if it is one."""
    function = None
    while node.type.endswith("declarator"):
        if node.type == "function_declarator":
            function = node
        elif node.type in ("pointer_declarator", "block_pointer_declarator"):
            function = None
        inner = node.child_by_field_name("declarator") or next(
            (c for c in node.named_children if c.type.endswith(("declarator", "identifier"))), None
        )
        if inner is None:
            break
        node = inner
    return node, function


def _named(kind: str, node: Node, body: Node | None, flags: int = 0) -> Found:
    """`A<T>::f` is `f` in `A`."""
    text, operator = written(node), ""
    if found := _OPERATOR.search(text):
        text, operator = text[: found.start(1)], " ".join(found[1].split())
        operator = re.sub(r" (?=\W)|(?<=\W) ", "", operator).replace('"', "")
        operator = operator[:10] + operator[10:].partition("(")[0]
    while "<" in text and (plain := _TEMPLATE_ARGUMENTS.sub("", text)) != text:
        text = plain
    *scopes, name = "".join(text.split()).split("::")
    while inner := node.child_by_field_name("name"):
        node = inner
    holder = ".".join(filter(None, scopes))
    kind = {"function": "method", "variable": "field"}.get(kind, kind) if holder else kind
    return Found(kind, node, operator or name, body, None, holder, flags)


def _record(node: Node) -> Iterable[Found]:
    name, body = first(node, "name"), first(node, "body")
    if name and body:
        yield _named(_RECORDS[node.type], name, body)._replace(members=body)
    elif body and node.type == "enum_specifier":
        yield Found(GROUP, node, members=body)


def _typedef(node: Node) -> Iterable[Found]:
    names = [_unwrap(declarator)[0] for declarator in every(node, "declarator")]
    record = first(node, "type")
    body = first(record, "body")
    if record and body and names and record.type in _RECORDS:
        # Code mostly uses the new name, and not the tag.
        name = names.pop(0)
        signature = f"typedef {record.type.partition('_')[0]} {written(name)}"
        yield Found(_RECORDS[record.type], name, body=body, members=body, signature=signature)
    for name in names:
        yield Found("type", name, body=body)


def _declaration(node: Node) -> Iterable[Found]:
    record, declarators = first(node, "type"), every(node, "declarator")
    value = first(node, "type/body|declarator/value|default_value|=")
    if record and record.type in _RECORDS:
        for found in _record(record):
            if found.kind != GROUP or not declarators:
                yield found
    for declarator in declarators:
        name, function = _unwrap(declarator)
        if function or "operator" in written(name)[:200].replace("::", " ").split():
            # With no type before it, a name in capitals is a macro being used.
            if record or not _MACRO_NAME.fullmatch(written(name)):
                yield _named("function", name, None, f.SIGNATURE)
        elif name.type.endswith("identifier"):
            yield _named("variable", name, value)


def _function(node: Node) -> Iterable[Found]:
    declarator = first(node, "declarator")
    if declarator is None:
        return
    name, function = _unwrap(declarator)
    body = first(node, "field_initializer_list|body|try_statement")
    found = _named("function", name, body)
    if function and not first(node, "type") and _MACRO_NAME.fullmatch(found.name):
        # A macro that defines a function, as `TEST(Suite, Name)` does, is told the name.
        words = [written(word) for word in every(function, "parameters/parameter_declaration")]
        if words and all(word.isidentifier() for word in words):
            kind = "method" if len(words) > 1 else "function"
            found = found._replace(kind=kind, name=words[-1], holder=".".join(words[:-1]))
    if function or found.name.startswith("operator"):
        yield found


def _macro(node: Node) -> Iterable[Found]:
    name, value = first(node, "name"), first(node, "value")
    takes_arguments = node.type == "preproc_function_def"
    # The grammar may fail on the value, but never before it.
    head = first(node, "parameters") or name
    body = next((c for c in node.children if head and c.start_byte >= head.end_byte), None)
    if _NO_VALUE.match(written(node)):
        value = None  # after a trailing space, the grammar takes the next line for the value
    # One with neither is an include guard or a switch.
    if name and (value or takes_arguments):
        yield Found("function" if takes_arguments else "constant", name, body=body)


def _objc_class(kind: str) -> Form:
    def read(node: Node) -> Iterable[Found]:
        if name := first(node, "identifier"):
            inner = [c for c in node.children if c.start_point[0] > name.start_point[0]]
            told = "extension" if first(node, "(") else kind  # a category
            yield Found(told, name, body=inner[0] if inner else None, members=node)

    return read


def _objc_method(node: Node) -> Iterable[Found]:
    """Its name is its selector, such as `insert:at:`."""
    if words := every(node, "identifier"):
        count = len(every(node, "method_parameter"))
        name = "".join(f"{written(word)}:" for word in words[:count]) or written(words[0])
        body = first(node, "compound_statement")
        flags = f.STATIC * bool(first(node, "+")) | f.SIGNATURE * (body is None)
        yield Found("method", words[0], name, body, flags=flags)


def _objc_property(node: Node) -> Iterable[Found]:
    for declarator in every(node, "struct_declaration/struct_declarator"):
        yield Found("property", _unwrap(declarator)[0])


_FORMS = {
    **marked(GROUP, "preproc_if preproc_ifdef preproc_else preproc_elif preproc_elifdef"),
    **marked(GROUP, "namespace_definition linkage_specification declaration_list"),
    **marked(WRAPPER, "template_declaration"),
    **dict.fromkeys(_RECORDS, _record),
    "type_definition": _typedef,
    "declaration": _declaration,
    "field_declaration": _declaration,
    "function_definition": _function,
    "preproc_def": _macro,
    "preproc_function_def": _macro,
    "enumerator": form("constant", body="="),
    "alias_declaration": form("type"),
    "concept_definition": form("interface", body="="),
}
C = Outline(
    _FORMS,
    test=re.compile(rb"\A(?:TYPED_)?TEST(?:_[FP])?\s*\(|\ABOOST_\w+_TEST_CASE"),
    prefix=LEADING_MACROS,
)
OBJC = Outline(
    {
        **_FORMS,
        **marked(GROUP, "implementation_definition qualified_protocol_interface_declaration"),
        "class_interface": _objc_class("class"),
        "class_implementation": _objc_class("class"),
        "protocol_declaration": _objc_class("interface"),
        "method_declaration": _objc_method,
        "method_definition": _objc_method,
        "property_declaration": _objc_property,
    },
    test=re.compile(rb": *XCTestCase\b|\(void\) *test[A-Z_]"),
    prefix=LEADING_MACROS,
)
