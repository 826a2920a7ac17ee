"""JavaScript's and TypeScript's functions, classes, objects and types."""

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Base, Definition, Parameter
from codemoor.core.languages.typescript.expressions import FUNCTIONS, unwrapped
from codemoor.core.languages.typescript.statements import StatementWalker
from codemoor.core.languages.typescript.types import ITEM, awaited
from codemoor.core.languages.walker import children, has_token

CALL_SLOT = "()"
_METHODS = {"method_definition", "method_signature", "abstract_method_signature"}
_FIELDS = {"public_field_definition", "field_definition", "property_signature"}


class DefinitionWalker(StatementWalker):
    top_depth = 0  # of the block whose declarations are a module's or a namespace's

    @property
    def at_top(self) -> bool:
        return self.locals.depth == self.top_depth

    def declared(
        self,
        name: Node | str,
        kind: str,
        node: Node,
        body: Node | None,
        flags: int = 0,
        first: Node | None = None,
    ) -> Definition:
        """Define something that a name in the current scope stands for."""
        flags |= f.BOTH_SIDES * (self.owner.kind == "module") | f.LOCAL * (not self.at_top)
        made = self.define(name, kind, node, body=body, first=first, flags=flags)
        if not self.at_top:
            made.slot = f.UNLISTED + made.slot
            if not flags & f.SIGNATURE:
                self.declare(made.name, (x.DEFINED, made.key))
        return made

    # Functions

    def function(self, node: Node, expected: Expr, made: Definition | None = None) -> Expr:
        """Walk any kind of function. `this` stays as the caller set it."""
        field = node.child_by_field_name
        before = self.this, self.naming
        self.naming = False
        if made is None and node.type != "arrow_function":
            self.this = None
        with self.function_body(None) as body:
            if node.type != "arrow_function" and node.type in FUNCTIONS and field("name"):
                self.locals.declare(self.text(field("name")), made and (x.DEFINED, made.key))
            variables = self.type_parameters(node) if field("type_parameters") else ()
            parameters = self.parameters(field("parameters") or field("parameter"), expected)
            written = field("return_type")
            declared = self.visit(written)
            body.declared = declared or (expected and (x.PARAMETER, expected, -1))
            if made and made.name == "constructor":
                self._parameter_properties(node, made, parameters)
            content = field("body")
            if content is not None and content.type != "statement_block":
                self.give_back(content)
            elif content is not None:
                self.visit_children(content)
        self.this, self.naming = before
        result = declared
        if written is None and body.yields:
            result = x.builtin("Generator", x.either(body.yields))
        elif written is None and content is not None:
            result = x.either(body.returns)
            result = x.builtin("Promise", awaited(result)) if has_token(node, "async") else result
        if made is None:
            return (x.FUNCTION, (None,) * len(parameters), result)
        made.parameters, made.type_parameters, made.type = tuple(parameters), variables, result
        made.flags |= f.TYPED * (written is not None)
        return (x.DEFINED, made.key)

    def named_function(
        self, made: Definition, node: Node, this: Expr, expected: Expr = None
    ) -> Expr:
        before = self.this
        if node.type != "arrow_function" or (made.kind == "method" and self.cls):
            self.this = this
        with self.inside(made):
            value = self.function(node, expected, made)
        self.this = before
        return value

    def on_arrow_function(self, node: Node) -> Expr:
        return self.function(node, None)

    on_function_expression = on_generator_function = on_arrow_function

    def on_function_declaration(self, node: Node, name: str = "") -> Expr:
        body = node.child_by_field_name("body")
        token = node.child_by_field_name("name") or name
        made = self.declared(token, "function", node, body, f.SIGNATURE * (body is None))
        made.signature = made.signature or self.shown(*made.span).rstrip(";")
        return self.named_function(made, node, constructed_by(made))

    on_generator_function_declaration = on_function_signature = on_function_declaration

    def _parameter_properties(self, node: Node, made: Definition, found: list[Parameter]) -> None:
        types = {name: type_ for name, type_, _ in found}
        for parameter in children(node.child_by_field_name("parameters")):
            name = parameter.child_by_field_name("pattern")
            if name and (
                has_token(parameter, "accessibility_modifier") or has_token(parameter, "readonly")
            ):
                owner = self.defined(made.owner)
                field = self.define(name, "field", parameter, flags=f.TYPED, owner=owner)
                field.type = types.get(field.name)
                field.signature = self.shown(*field.span).partition(" = ")[0]

    # Objects

    def object(self, node: Node, expected: Expr) -> Expr:
        fields = []
        for part in node.named_children:
            kind = part.type
            if part.is_extra or part.is_error:
                self.visit(part)
                continue
            row, col = part.start_point
            name: str | None = None
            if kind == "spread_element":
                value = self.visit_children(part)
            elif kind == "shorthand_property_identifier":
                name, value = self.text(part), self.mention(part)
            else:
                key = part.child_by_field_name("key") or part.child_by_field_name("name")
                name = self.key_of(key)
                content = part.child_by_field_name("value") or part
                wanted = (x.MEMBER, expected, name) if expected and name else None
                value = self._property(part, key if name else None, unwrapped(content), wanted)
            fields.append((name, value, row + 1, self.code_points(part, col)))
        return (x.RECORD, tuple(fields))

    def on_object(self, node: Node) -> Expr:
        return self.object(node, None)

    def _property(self, part: Node, key: Node | None, content: Node, expected: Expr) -> Expr:
        is_function = content.type in FUNCTIONS or content.type == "method_definition"
        if key is None or not self.naming:
            return (
                self.function(content, expected) if is_function else self.given(content, expected)
            )
        holder = self.owner
        if is_function:
            is_accessor = content is part and (has_token(part, "get") or has_token(part, "set"))
            kind = "property" if is_accessor else "method" if holder.key else "function"
            made = self._member(key, kind, part, content.child_by_field_name("body"))
            this = (x.DEFINED, holder.key) if holder.kind in f.VALUE_KINDS else None
            value = self.named_function(made, content, this, expected)
            if holder.kind in f.FUNCTION_KINDS:
                self.refer(key, value, f.READ, made.name)
            return value
        if content.type != "object" or not self.holds_functions(content):
            return self.given(content, expected)
        made = self._member(key, "field", part, content)
        with self.inside(made):
            made.type = self.object(content, expected)
        return (x.DEFINED, made.key)

    def _member(self, key: Node, kind: str, node: Node, body: Node | None) -> Definition:
        name = self.key_of(key)
        made = self.define(key if key.type != "string" else name, kind, node, body=body)
        if not self.owner.key or self.owner.kind in f.FUNCTION_KINDS:
            made.slot = f.UNLISTED + name
        return made

    # Classes and interfaces

    def on_class_declaration(
        self, node: Node, first: Node | None = None, name: Node | str = ""
    ) -> Expr:
        kind = "interface" if node.type == "interface_declaration" else "class"
        body = node.child_by_field_name("body")
        made = self.declared(
            name or node.child_by_field_name("name") or "", kind, node, body, 0, first
        )
        return self.class_body(made, node, body)

    on_abstract_class_declaration = on_interface_declaration = on_class_declaration

    def on_class(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        made = self.define(node.child_by_field_name("name") or "class", "class", node, body=body)
        made.slot = f.UNLISTED + made.slot
        return self.class_body(made, node, body)

    def class_body(self, made: Definition, node: Node, body: Node | None) -> Expr:
        before = self.cls, self.this, self.naming
        self.cls, self.naming = (x.DEFINED, made.key), False
        with self.inside(made), self.block():
            if node.type == "class" and (own_name := node.child_by_field_name("name")):
                self.locals.declare(self.text(own_name), self.cls)
            made.type_parameters = self.type_parameters(node)
            for part in children(node):
                if part.type == "decorator":
                    self.visit(part)
                    made.signature = self.shown(part.end_byte, made.body_start or 0)
                elif part.type in ("class_heritage", "extends_type_clause"):
                    made.bases += tuple(self._bases(part))
            self._members(body)
        value = self.cls
        self.cls, self.this, self.naming = before
        return value

    def _bases(self, clause: Node) -> list[Base]:
        bases: list[Base] = []
        for part in children(clause):
            if part.type == "implements_clause":
                bases += self._bases(part)
            elif clause.type != "class_heritage":
                bases.append((f.CONFORMS, self.named_type(part, f.INHERIT)))
            else:
                named = self.type_name(part.child_by_field_name("value") or part, f.INHERIT)
                args = self.type_arguments(part.child_by_field_name("type_arguments"))
                bases.append((f.EXTENDS, (x.TYPE, named, args)))
        return bases

    def on_decorator(self, node: Node) -> Expr:
        for part in children(node):
            self.type_name(part, f.DECORATE)
        return None

    def _members(self, body: Node | None) -> None:
        decorators: list[Node] = []
        for member in body.named_children if body else ():
            kind = member.type
            is_static = kind == "class_static_block" or has_token(member, "static")
            instance = (x.SELF, self.cls)
            self.this = (x.STATIC, instance) if is_static else instance
            if kind == "decorator":
                decorators.append(member)
            elif kind in _METHODS or kind in _FIELDS:
                self._class_member(member, decorators, f.STATIC * is_static)
                decorators = []
            elif kind in ("call_signature", "construct_signature", "index_signature"):
                is_index = kind == "index_signature"
                value = self.index_signature(member) if is_index else self.on_function_type(member)
                self.bind_field(ITEM if is_index else CALL_SLOT, value)
            else:
                self.visit(member)

    def bind_field(self, slot: str, value: Expr) -> None:
        """A member that has no name in the source, and so is no symbol."""
        self.bind_import(slot, value, self.owner.key).kind = "nameless"

    def _class_member(self, node: Node, decorators: list[Node], flags: int) -> None:
        key = node.child_by_field_name("name") or node.child_by_field_name("property")
        if key is None:
            return
        name = key if key.type != "string" else self.key_of(key)
        value, annotation = node.child_by_field_name("value"), node.child_by_field_name("type")
        function = node if node.type in _METHODS else None
        if value is not None and unwrapped(value).type in FUNCTIONS:
            function = unwrapped(value)
        body = function.child_by_field_name("body") if function else value
        kind = "method" if function else "field"
        if function is node and (has_token(node, "get") or has_token(node, "set")):
            kind = "property"
        elif function is node and body is None:
            flags |= f.SIGNATURE
        if self.text(key).startswith("#") or self.source.startswith(b"private ", node.start_byte):
            flags |= f.PRIVATE
        first = decorators[0] if decorators else None
        made = self.define(name, kind, node, body=body, first=first, flags=flags)
        own = node.children_by_field_name("decorator")
        start = own[-1].end_byte if own else node.start_byte
        made.signature = self.shown(start, (body.start_byte if body else node.end_byte)).rstrip(
            " =;,"
        )
        with self.crediting(made):
            for part in (*decorators, *own, *[key] * (key.type == "computed_property_name")):
                self.visit(part)
            declared = self.visit(annotation)
            if function is None:
                initial = self.given(value, declared) if value else x.NOTHING
                made.type = declared if annotation else initial
                made.flags |= f.TYPED * (annotation is not None)
        if function:
            self.named_function(made, function, self.this, declared)
            if kind == "property" and made.parameters:
                made.type = made.parameters[0][1]

    # Other types

    def on_type_alias_declaration(self, node: Node) -> Expr:
        name, value = node.child_by_field_name("name") or "", node.child_by_field_name("value")
        if value is not None and value.type == "object_type":
            return self.class_body(self.declared(name, "interface", node, value), node, value)
        made = self.declared(name, "type", node, value)
        with self.crediting(made), self.block():
            made.type_parameters = self.type_parameters(node)
            made.type = self.visit(value)
        return None

    def on_enum_declaration(self, node: Node) -> Expr:
        body = node.child_by_field_name("body")
        made = self.declared(node.child_by_field_name("name") or "", "enum", node, body)
        with self.inside(made):
            for member in body.named_children if body else ():
                if not member.is_extra:
                    name = member.child_by_field_name("name") or member
                    constant = self.define(name, "constant", member, flags=f.STATIC)
                    constant.type, constant.signature = x.builtin("Number"), constant.name
                self.visit(member if member.is_extra else member.child_by_field_name("value"))
        return None

    def on_internal_module(self, node: Node) -> Expr:
        name, body = node.child_by_field_name("name"), node.child_by_field_name("body")
        if name is None or body is None or name.type == "string":
            return self.visit(body)
        self._namespace(node, _segments(name), body)
        return None

    on_module = on_internal_module

    def _namespace(self, node: Node, names: list[Node], body: Node) -> None:
        with self.inside(self.declared(names[0], "module", node, body, f.SCOPE)):
            if names[1:]:
                self._namespace(node, names[1:], body)
            else:
                self.visit_children(body)


def constructed_by(function: Definition) -> Expr:
    """`this` in a function, where its capital letter says that it is a constructor."""
    return (x.SELF, (x.DEFINED, function.key)) if function.name[:1].isupper() else None


def _segments(name: Node) -> list[Node]:
    parts = children(name)
    return [segment for part in parts for segment in _segments(part)] if parts else [name]
