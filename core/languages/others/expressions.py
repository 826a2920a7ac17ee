"""The languages in which a definition is an ordinary call, list or assignment."""

import re
from collections.abc import Iterable

from tree_sitter import Node

from codemoor.core.languages import facts as f
from codemoor.core.languages.others.forms import (
    DOC,
    GROUP,
    LEAD,
    OWNER_DOC,
    WRAPPER,
    Form,
    Found,
    every,
    first,
    form,
    holder,
    marked,
    written,
)
from codemoor.core.languages.others.walker import Outline
from codemoor.core.languages.walker import children
from codemoor.core.redaction import redact

_LUA_PATH = re.compile(r"[\w.:]+")


def _lua_named(target: Node | None, function: Node) -> Iterable[Found]:
    """`M.f` is `f` in `M`."""
    if target and _LUA_PATH.fullmatch(written(target)):
        at = first(target, "field|method") or target
        body = first(function, "body|end")
        kind = "method" if first(target, "method") else "function"
        yield Found(kind, at, body=body, holder=written(first(target, "table")))


def _lua_assignment(node: Node) -> Iterable[Found]:
    target, value = (
        first(node, "variable_list/name|name"),
        first(node, "expression_list/value|value"),
    )
    if target is None or value is None:
        return
    if value.type == "function_definition":
        yield from _lua_named(target, value)
    elif node.type != "field" and target.type == "identifier":
        table = value if value.type == "table_constructor" else None
        if not written(first(value, "name")).startswith("require"):
            yield Found("variable", target, body=first(node, "="), members=table)


LUA = Outline(
    {
        **marked(GROUP, "if_statement else_statement elseif_statement do_statement block"),
        **marked(GROUP, "return_statement expression_list table_constructor"),
        **marked(WRAPPER, "variable_declaration"),
        "function_declaration": lambda node: _lua_named(first(node, "name"), node),
        "assignment_statement": _lua_assignment,
        "field": _lua_assignment,
    },
    reassigns=True,
)


def _r_assignment(node: Node) -> Iterable[Found]:
    name, operator = first(node, "lhs"), first(node, "operator")
    if name and name.type == "identifier" and written(operator) in ("<-", "<<-", "="):
        body = first(node, "function_definition/body")
        yield Found("function" if body else "variable", name, body=body or operator)


R = Outline({"binary_operator": _r_assignment}, reassigns=True)

_ELIXIR_MODULES = {"defmodule": "module", "defprotocol": "interface", "defimpl": "module"}
_ELIXIR_FUNCTION = re.compile(r"def(?:|macro|guard|delegate|n)(p?)")


def _elixir_call(node: Node) -> Iterable[Found]:
    word, block = written(first(node, "target")), first(node, "do_block")
    arguments = children(first(node, "arguments"))
    if word in _ELIXIR_MODULES and arguments:
        target = written(first(node, "arguments/keywords/pair/alias"))
        name = f"{written(arguments[0])}.{target}" if target else ""
        yield Found(_ELIXIR_MODULES[word], arguments[0], name, block, block)
    elif (function := _ELIXIR_FUNCTION.fullmatch(word)) and arguments:
        head = arguments[0]
        while written(first(head, "operator")) == "when":
            head = head.children[0]
        at = first(head, "target|operator") or head
        body = block or first(node, "arguments/keywords")
        if not at.child_count and written(at) != "unquote":
            yield Found("function", at, body=body, flags=f.PRIVATE * bool(function[1]))
    elif word in ("if", "unless") and block:
        yield Found(GROUP, block, members=block)


def _elixir_attribute(node: Node) -> Iterable[Found]:
    word = written(first(node, "operand/target"))
    value = next(iter(children(first(node, "operand/arguments"))), None)
    if word in ("doc", "typedoc", "moduledoc") and value and value.type in ("string", "sigil"):
        yield Found(OWNER_DOC if word == "moduledoc" else DOC, value)
    elif word in ("doc", "spec", "impl", "deprecated"):
        yield Found(LEAD, node)
    elif at := first(value, "left/left/target|left/target|left"):
        if word == "callback":
            yield Found("function", at, flags=f.ABSTRACT)
        elif word in ("type", "typep", "opaque"):
            yield Found("type", at, body=first(value, "operator"))


ELIXIR = Outline(
    {**marked(GROUP, "else_block"), "call": _elixir_call, "unary_operator": _elixir_attribute},
    test=re.compile(rb"\Adefmodule [\w.]+Test\b"),
    has_clauses=True,
)

_JULIA_HEADS = frozenset(
    ("signature", "type_head", "where_expression", "typed_expression", "binary_expression")
)


def _julia_head(node: Node) -> Node:
    while node.type in _JULIA_HEADS and node.named_child_count:
        node = node.named_children[0]
    return node


def _julia(kind: str) -> Form:
    def read(node: Node) -> Iterable[Found]:
        parts = children(node)
        if not parts:
            return
        at, body = _julia_head(parts[0]), first(node, "block|end|operator")
        is_call = at.type == "call_expression"
        while at.type in ("call_expression", "parametrized_type_expression"):
            at = at.children[0]
        while at.type in ("field_expression", "quote_expression", "parenthesized_expression"):
            at = _julia_head((at.named_children or at.children)[-1])
        if not at.child_count:
            told = "function" if is_call else kind
            yield Found(told, at, body=body, members=body if kind == "struct" else None)

    return read


JULIA = Outline(
    {
        **marked(DOC, "string_literal"),
        **marked(WRAPPER, "const_statement macrocall_expression macro_argument_list"),
        **marked(GROUP, "if_statement else_clause block"),
        "module_definition": holder("module", body="block"),
        "function_definition": _julia("function"),
        "macro_definition": _julia("function"),
        "assignment": _julia("variable"),
        "struct_definition": _julia("struct"),
        "abstract_definition": _julia("type"),
        "primitive_definition": _julia("type"),
        "typed_expression": form("field", "identifier"),
    },
    reassigns=True,
)


def _zig_declaration(node: Node) -> Iterable[Found]:
    if name := first(node, "FnProto/function"):
        yield Found("function", name, body=first(node, "Block"))
    elif name := first(node, "VarDecl/IDENTIFIER"):
        container = first(node, "VarDecl/ErrorUnionExpr/SuffixExpr/ContainerDecl")
        built_in = first(node, "VarDecl/ErrorUnionExpr/SuffixExpr/BUILTINIDENTIFIER")
        if container:
            kind = "enum" if first(container, "ContainerDeclType/enum") else "struct"
            yield Found(kind, name, body=first(container, "{"), members=container)
        elif written(built_in) != "@import":
            yield Found("variable", name, body=first(node, "VarDecl/="))


ZIG = Outline(
    {
        **marked(LEAD, "pub"),
        "Decl": _zig_declaration,
        "ContainerField": form("field", "IDENTIFIER|ErrorUnionExpr/SuffixExpr/IDENTIFIER", "="),
    }
)

_CLOJURE_KINDS = {
    **dict.fromkeys(("defn", "defn-", "defmacro", "defmulti", "defmethod", "deftest"), "function"),
    **dict.fromkeys(("def", "defonce"), "variable"),
    **dict.fromkeys(("defrecord", "deftype"), "struct"),
    **dict.fromkeys(("defprotocol", "definterface"), "interface"),
    "ns": OWNER_DOC,
}


def _clojure_list(node: Node) -> Iterable[Found]:
    values = every(node, "value")
    word = written(first(values[0], "name")) if values else ""
    name = first(values[1], "sym_name") if len(values) > 1 else None
    kind, rest = _CLOJURE_KINDS.get(word), values[2:]
    if kind is None or name is None:
        return
    has_doc = rest and rest[0].type == "str_lit" and word != "defmethod"
    doc = rest.pop(0) if has_doc and (kind != "variable" or len(rest) > 1) else None
    if kind == OWNER_DOC:
        yield from [Found(kind, doc)] if doc else []
        return
    takes = rest.pop(0) if rest and rest[0].type == "vec_lit" and kind != "variable" else None
    # The docstring stands between the name and the parameters, whose defaults may be strings.
    shown = " ".join(written(takes).split())
    shown = shown if re.fullmatch(r"[^\"#;]{,200}", shown) else "[…]"
    signature = redact(f"({word} {written(name)} {shown}".rstrip() + ")")
    flags = f.PRIVATE * (word == "defn-" or ":private" in written(values[1]))
    flags |= f.TEST * (word == "deftest")
    yield Found(
        kind, name, "", rest[0] if rest else None, flags=flags, doc=doc, signature=signature
    )


CLOJURE = Outline({"list_lit": _clojure_list})

_HCL_KINDS = {"variable": "variable", "output": "variable", "module": "module"}


def _hcl_block(node: Node) -> Iterable[Found]:
    """Named as the language refers to it: `var.size`, `data.image.base`, `bucket.logs`."""
    word, *labels = [c for c in node.children if c.type in ("identifier", "string_lit")] or [node]
    block = written(word)
    if block == "locals":
        for attribute in every(node, "body")[:1]:
            yield Found("extension", word, "local", members=attribute)
        return
    names = [redact(written(label).strip('"')) for label in labels]
    if all(re.fullmatch(r"[\w.-]+", name) for name in (block, *names)):
        *path, name = [{"variable": "var"}.get(block, block), *names]
        at = first(labels[-1], "template_literal") or labels[-1] if labels else word
        described = [
            first(attribute, "expression")
            for attribute in every(node, "body/attribute")
            if written(first(attribute, "identifier")) == "description" and block in _HCL_KINDS
        ]
        yield Found(
            _HCL_KINDS.get(block, "struct"),
            at,
            name,
            first(node, "block_start"),
            holder=".".join(path[block == "resource" :]),
            doc=described[0] if described else None,
            signature=" ".join((block, *names)),
        )


HCL = Outline(
    {**marked(GROUP, "body"), "block": _hcl_block, "attribute": form("constant", "identifier", "=")}
)
