"""TypeScript's types."""

from abc import ABC, abstractmethod

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.flow import FlowWalker
from codemoor.core.languages.walker import children, has_token

ITEM = "$item"  # the prelude's member for what indexing and iterating give
AWAITED = "$awaited"
STRING, NUMBER, BOOLEAN = map(x.builtin, ("String", "Number", "Boolean"))
_PREDEFINED: dict[str, Expr] = {"string": STRING, "number": NUMBER, "boolean": BOOLEAN}
_PREDEFINED |= dict.fromkeys(("void", "undefined", "null", "never"), x.NOTHING)
_OPEN = ("", None, 0, 0)  # a value may have more keys than its type lists


def array_of(item: Expr) -> Expr:
    return (x.BUILTIN, "Array", (item,))


def item_of(holder: Expr, position: int | None = None) -> Expr:
    return holder and (x.ITEM, holder, position, ITEM)


def awaited(value: Expr) -> Expr:
    return value and (x.UNWRAP, value, AWAITED)


class TypeWalker(FlowWalker, ABC):
    this: Expr = None
    cls: Expr = None

    @abstractmethod
    def parameters(self, node: Node | None, expected: Expr) -> list[Parameter]:
        """Read them, and declare them in the current block."""

    def key_of(self, node: Node | None) -> str:
        """The name of a property, or "" if it is computed."""
        if node is None or node.type == "computed_property_name":
            self.visit(node)
            return ""
        return self.text(node)[1:-1] if node.type == "string" else self.text(node)

    def type_name(self, node: Node, kind: int) -> Expr:
        name = self.text(node)
        if node.type in ("type_identifier", "identifier"):
            # A variable of that name hides no type.
            local = self.locals.values.get(name)
            named = local if local and local[0] == x.DEFINED else self.locals.free(name, self.scope)
        elif node.type in ("nested_type_identifier", "nested_identifier", "member_expression"):
            owner, *_, node = children(node)
            name = self.text(node)
            named = (x.MEMBER, self.type_name(owner, f.READ), name)
        else:
            return self.visit(node)
        self.refer(node, named, kind, name)
        return named

    def type_arguments(self, node: Node | None) -> tuple[Expr, ...]:
        return tuple(map(self.visit, children(node)))

    def type_parameters(self, node: Node) -> tuple[str, ...]:
        """Declare a definition's own in the current block."""
        listed = children(node.child_by_field_name("type_parameters"))
        names = [self.text(parameter.child_by_field_name("name")) for parameter in listed]
        for name in names:
            self.locals.declare("<" + name, (x.TYPEVAR, name, None))
        for name, parameter in zip(names, listed, strict=True):
            default = self.visit(parameter.child_by_field_name("value"))
            if bound := self.visit(parameter.child_by_field_name("constraint")) or default:
                self.locals.declare("<" + name, (x.TYPEVAR, name, bound))
        return tuple(names)

    def named_type(self, node: Node, kind: int = f.TYPE) -> Expr:
        if node.type != "generic_type":
            variable = self.locals.values.get("<" + self.text(node))
            return variable or (x.TYPE, self.type_name(node, kind), ())
        head = node.children[0]
        args = self.type_arguments(node.child_by_field_name("type_arguments"))
        match self.text(head), args:
            case "ReturnType", (function,):
                return (x.PARAMETER, function, -1)
            case "InstanceType", (cls,):
                return (x.TYPE, cls, ())
            case "Awaited", (promised,):
                return awaited(promised)
        return (x.TYPE, self.type_name(head, kind), args)

    def on_type_identifier(self, node: Node) -> Expr:
        return _PREDEFINED.get(self.text(node)) or self.named_type(node)

    on_nested_type_identifier = on_generic_type = named_type

    def on_predefined_type(self, node: Node) -> Expr:
        return _PREDEFINED.get(self.text(node))

    def on_this_type(self, node: Node) -> Expr:
        return self.cls and (x.SELF, self.cls)

    def on_type_annotation(self, node: Node) -> Expr:
        return self.visit_children(node)

    on_parenthesized_type = on_readonly_type = on_literal_type = on_type_annotation
    on_optional_type = on_constraint = on_default_type = on_type_query = on_type_annotation
    on_type_predicate_annotation = on_type_annotation

    def on_type_predicate(self, node: Node) -> Expr:
        return (x.PREDICATE, self.visit(node.child_by_field_name("type")))

    def on_union_type(self, node: Node) -> Expr:
        return x.either(self.type_arguments(node))

    def on_intersection_type(self, node: Node) -> Expr:
        return (x.ALL, self.type_arguments(node))

    def on_array_type(self, node: Node) -> Expr:
        return array_of(self.visit_children(node))

    def on_tuple_type(self, node: Node) -> Expr:
        parts = children(node)
        items = tuple([self.visit(part.child_by_field_name("type") or part) for part in parts])
        return array_of(None) if has_token(node, "rest_type") else (x.TUPLE, items)

    def on_lookup_type(self, node: Node) -> Expr:
        holder, *_, key = children(node)
        value, index = self.visit(holder), self.visit(key)
        if index and index[0] == x.STRING and index[1]:
            return (x.MEMBER, value, index[1])
        return item_of(value) if index is NUMBER else None

    def on_infer_type(self, node: Node) -> Expr:
        return None

    def on_conditional_type(self, node: Node) -> Expr:
        self.locals.open()
        for inferred in _inferred(node.child_by_field_name("right")):
            self.locals.declare("<" + self.text(inferred), (x.TYPEVAR, "", None))
        self.visit_children(node)
        self.locals.close()
        return None

    def on_function_type(self, node: Node) -> Expr:
        self.locals.open()
        self.type_parameters(node)
        this = self.this
        parameters = self.parameters(node.child_by_field_name("parameters"), None)
        self.this = this
        written = node.child_by_field_name("return_type") or node.child_by_field_name("type")
        result = self.visit(written)
        self.locals.close()
        if node.type in ("constructor_type", "construct_signature"):
            return (x.STATIC, result)
        return (x.FUNCTION, tuple([type_ for _, type_, _ in parameters]), result)

    on_constructor_type = on_function_type

    def on_object_type(self, node: Node) -> Expr:
        fields = [_OPEN]
        callable_as = []
        for member in children(node):
            name = self.key_of(member.child_by_field_name("name"))
            if member.type == "property_signature":
                fields.append((name, self.visit(member.child_by_field_name("type")), 0, 0))
            elif member.type == "method_signature":
                fields.append((name, self.on_function_type(member), 0, 0))
            elif member.type == "index_signature":
                fields.append((ITEM, self.index_signature(member), 0, 0))
            elif member.type in ("call_signature", "construct_signature"):
                callable_as.append(self.on_function_type(member))
        return callable_as[0] if callable_as else (x.RECORD, tuple(fields))

    def index_signature(self, node: Node) -> Expr:
        self.locals.open()
        for clause in children(node):
            if clause.type == "mapped_type_clause":
                name = self.text(clause.child_by_field_name("name"))
                self.visit(clause.child_by_field_name("type"))
                self.locals.declare("<" + name, (x.TYPEVAR, "", None))
        value = self.visit_children(node.child_by_field_name("type") or node.children[0])
        self.locals.close()
        return value


def _inferred(node: Node | None) -> list[Node]:
    if node is not None and node.type == "infer_type":
        return children(node)[:1]
    return [name for child in children(node) for name in _inferred(child)]
