"""A JavaScript module's variables, assignments, imports and exports, in both module systems."""

from functools import partial

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.typescript.definitions import (
    DefinitionWalker,
    constructed_by,
)
from codemoor.core.languages.typescript.expressions import FUNCTIONS, unwrapped
from codemoor.core.languages.walker import children, has_token

_EXPORTS = ("exports", "module.exports")
_SHOWN_VALUES = {"number", "true", "false"}


class ModuleWalker(DefinitionWalker):
    def on_program(self, node: Node) -> Expr:
        self.file.doc = self.opening_comment(node)
        return self.visit_children(node)

    # Variables

    def on_lexical_declaration(self, node: Node) -> Expr:
        declarators = children(node)
        for declarator in declarators:
            if declarator.type == "variable_declarator":
                self._declarator(declarator, node, node if len(declarators) == 1 else declarator)
            else:
                self.visit(declarator)
        return None

    on_variable_declaration = on_using_declaration = on_lexical_declaration

    def _declarator(self, node: Node, statement: Node, whole: Node) -> None:
        name, value = node.children[0], node.child_by_field_name("value")
        annotation = node.child_by_field_name("type")
        content = value and unwrapped(value)
        keyword = statement.children[0].type
        if name.type == "identifier" and content and content.type in (*FUNCTIONS, "class"):
            body = content.child_by_field_name("body")
            if content.type == "class":
                self.class_body(self.declared(name, "class", whole, body), content, body)
                return
            made = self.declared(name, "function", whole, body)
            with self.crediting(made):
                declared = self.visit(annotation)
            self.named_function(made, content, constructed_by(made), declared)
        elif self.at_top or (keyword == "var" and self.body is None):
            self._module_variable(name, whole, annotation, value, keyword == "const")
        else:
            declared = self.visit(annotation)
            naming, self.naming = self.naming, True
            held = self.given(value, declared) if value else x.NOTHING
            self.naming = naming
            if annotation:
                held = (x.ASSIGNED, declared, held)
            depth = self.body.depth if self.body and keyword == "var" else -1
            kept = declared if name.type == "identifier" else None
            self.destructure(name, held, partial(self._local, kept, depth))

    def _local(self, declared: Expr, depth: int, name: Node, value: Expr) -> None:
        is_import = value and _required(value)
        self.declare(self.text(name), [x.SAME, value] if is_import else value, declared, depth)

    def _module_variable(
        self, name: Node, whole: Node, annotation: Node | None, value: Node | None, constant: bool
    ) -> None:
        kind = "constant" if constant else "variable"
        flags = f.BOTH_SIDES * (self.owner.kind == "module")
        written = self.source[value.start_byte : value.start_byte + 8] if value else b""
        if name.type == "identifier" and written != b"require(":
            made = self.define(name, kind, whole, body=value, flags=flags)
            if value is None or value.type in _SHOWN_VALUES:
                made.signature = self.shown(*made.span).rstrip(";")
            self._fill(made, annotation, value)
            return

        def bind(token: Node, part: Expr) -> None:
            if part and _required(part):
                self.bind_import(self.text(token), part)
            else:
                made = self.define(token, kind, whole, flags=flags)
                made.type, made.signature = part, made.name

        self.destructure(name, self.visit(annotation) or self.visit(value), bind)
        if annotation:
            self.visit(value)

    def _fill(self, variable: Definition, annotation: Node | None, value: Node | None) -> None:
        naming, self.naming = self.naming, True
        with self.inside(variable):
            declared = self.visit(annotation)
            held = self.given(value, declared) if value else x.NOTHING
        self.naming = naming
        variable.flags |= f.TYPED * (annotation is not None)
        # An object's own methods say more than the interface that it is declared with.
        is_object = held is not None and held[0] == x.RECORD
        variable.type = (x.ALL, (held, declared)) if is_object and declared else declared or held

    # Assignments

    def on_assignment_expression(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left is None or right is None:
            return self.visit_children(node)
        if left.type == "member_expression" and self.text(left) == "module.exports":
            return self._export_value(f.WHOLE, "exports", node, right)
        if left.type == "member_expression":
            holder, key = self.text(left.children[0]), left.children[-1]
            if holder in _EXPORTS:
                return self._export_value(self.text(key), key, node, right)
            if self.body is None and (method := self._attached(holder, key, node, right)):
                return method
        value = self.given(right, self._expected(left))
        self.destructure(left, value, self.assign)
        return value

    def _expected(self, target: Node) -> Expr:
        if target.type == "member_expression" and target.children[0].type == "this":
            return (x.MEMBER, self.this, self.text(target.children[-1]))
        return self.locals.values.get(":" + self.text(target))

    def on_augmented_assignment_expression(self, node: Node) -> Expr:
        left = node.child_by_field_name("left")
        value = x.either((self.visit(left), self.visit(node.child_by_field_name("right"))))
        if self.text(node.child_by_field_name("operator")) not in ("??=", "||="):
            return None
        if self.text(left) in self.locals.values:
            self.locals.assign(self.text(left), value)
        return value

    def assign(self, target: Node, value: Expr) -> None:
        text = self.text(target)
        if text in self.locals.values:
            self.locals.assign(text, value)
        elif target.type == "member_expression":
            self._assign_member(target, value)
        elif target.type in ("identifier", "shorthand_property_identifier_pattern"):
            self.mention(target, f.WRITE)
            _widen(self.defined(text), value)
        else:
            self.visit(target)
        self.locals.forget(text)

    def _assign_member(self, target: Node, value: Expr) -> None:
        member, token = self.member(target)
        _, holder, name = member
        self.refer(token, member, f.WRITE, name)
        if holder is None:
            return
        if holder[0] == x.RECORD and (text := self.text(target.children[0])) in self.locals.values:
            row, col = token.start_point
            added = (name, value, row + 1, self.code_points(token, col))
            self.locals.assign(text, (x.RECORD, (*holder[1], added)))
        elif (
            holder[0] == x.SELF
            and holder[1][0] == x.DEFINED
            and (cls := self.defined(holder[1][1]))
        ):
            field = self.defined(f"{cls.key}.{name}")
            if field is None and not self.path.endswith(("ts", "tsx")):
                field = self.define(token, "field", target, flags=f.IMPLIED, owner=cls)
                field.type, field.signature = x.NOTHING, name
            _widen(field, value)

    def _attached(self, holder: str, key: Node, node: Node, right: Node) -> Expr:
        """`Thing.prototype.name = function` and `Thing.name = function`, outside any function."""
        function = unwrapped(right)
        name, _, rest = holder.partition(".")
        if (
            function.type not in FUNCTIONS
            or rest not in ("", "prototype")
            or not name.isidentifier()
        ):
            return None
        cls = self.lookup(name)
        with self.inside(self.extension(name, (x.TYPE, cls, ()))):
            body = function.child_by_field_name("body")
            made = self.define(key, "method", node, body=body, flags=f.STATIC * (not rest))
        return self.named_function(made, function, (x.SELF, cls) if rest else cls)

    # Imports and exports

    def _source(self, node: Node) -> Expr:
        source = node.child_by_field_name("source")
        if source is None:
            return None
        specifier = self.text(source)[1:-1]
        module = self.imported(specifier)
        self.refer(source, module, f.IMPORT, specifier)
        return module

    def _imported_name(self, module: Expr, token: Node, name: str) -> Expr:
        target = (x.MEMBER, module, name)
        self.refer(token, target, f.IMPORT, self.text(token))
        return target

    def on_import_statement(self, node: Node) -> Expr:
        module = self._source(node)
        for clause in children(node):
            if clause.type == "import_require_clause":
                self.bind_import(self.text(clause.children[0]), self._source(clause))
            for part in children(clause) if clause.type == "import_clause" else ():
                if part.type == "identifier":
                    self.bind_import(self.text(part), self._imported_name(module, part, "default"))
                elif part.type == "namespace_import":
                    self.bind_import(self.text(part.children[-1]), module)
                for item in children(part) if part.type == "named_imports" else ():
                    if name := item.child_by_field_name("name"):
                        target = self._imported_name(module, name, self.key_of(name))
                        self.bind_import(
                            self.text(item.child_by_field_name("alias") or name), target
                        )
        return None

    def _export(self, slot: str, target: Expr) -> None:
        if not self.scope and (slot == f.STAR or not self.defined(f"{f.EXPORTS}<{slot}")):
            self.bind_import(slot, target, f.EXPORTS)

    def on_export_statement(self, node: Node) -> Expr:
        if declaration := node.child_by_field_name("declaration"):
            return self._export_declaration(node, declaration)
        module = self._source(node)
        if value := node.child_by_field_name("value"):
            return self._export_value("default", "default", node, value)
        parts = children(node)
        if has_token(node, "=") and parts:
            return self._export_value(f.WHOLE, "exports", node, parts[-1])
        if has_token(node, "*"):
            self._export(f.STAR, module)
        for part in parts:
            if part.type == "namespace_export":
                self._export(self.key_of(part.children[-1]), module)
            for item in children(part) if part.type == "export_clause" else ():
                if name := item.child_by_field_name("name"):
                    target = self.mention(name, f.IMPORT) if module is None else None
                    target = target or self._imported_name(module, name, self.key_of(name))
                    self._export(self.key_of(item.child_by_field_name("alias") or name), target)
        return None

    def _export_declaration(self, node: Node, declaration: Node) -> Expr:
        count = len(self.facts.definitions)
        decorators = node.children_by_field_name("decorator")
        if decorators and declaration.type.endswith("class_declaration"):
            self.on_class_declaration(declaration, node)
            with self.crediting(self.facts.definitions[count]):
                for decorator in decorators:
                    self.visit(decorator)
        else:
            self.visit(declaration)
        for made in self.facts.definitions[count:]:
            if (
                made.owner == self.scope
                and made.kind != "extension"
                and made.slot[:1] != f.UNLISTED
            ):
                slot = "default" if has_token(node, "default") else made.slot
                self._export(slot, (x.NAME, made.slot, self.scope))
        return None

    def _export_value(self, slot: str, name: Node | str, node: Node, value: Node) -> Expr:
        """Whatever has no name of its own becomes a symbol under the name that it is exported by."""
        content = unwrapped(value)
        if content.type in (*FUNCTIONS, "class"):
            name = name if isinstance(name, Node) else content.child_by_field_name("name") or name
            body = content.child_by_field_name("body")
            made = self.define(
                name, "class" if content.type == "class" else "function", node, body=body
            )
            made.slot = f.UNLISTED + made.slot
            if content.type == "class":
                target = self.class_body(made, content, body)
            else:
                target = self.named_function(made, content, constructed_by(made))
        elif slot == f.WHOLE or content.type in ("identifier", "assignment_expression"):
            naming, self.naming = self.naming, True
            count = len(self.facts.references)
            target = self.visit(content)
            self.naming = naming
            self._as_imports(count, content)
        elif self.at_top:
            made = self.define(name, "constant", node, body=value)
            made.slot = f.UNLISTED + made.slot
            self._fill(made, None, value)
            target = (x.DEFINED, made.key)
        else:
            target = self.visit(value)
        self._export(slot, target)
        return target

    def _as_imports(self, count: int, exported: Node) -> None:
        """Passing a name on is no use of it."""
        if exported.type in ("identifier", "object"):
            references = self.facts.references
            for at in range(count, len(references)):
                value, line, col, kind, user, name = references[at]
                if kind == f.READ and user == self.user and value and value[0] == x.NAME:
                    references[at] = (value, line, col, f.IMPORT, user, name)


def _required(value: Expr) -> bool:
    """Whether it is a module or one of its members."""
    while value and value[0] == x.MEMBER:
        value = value[1]
    return bool(value and value[0] == x.IMPORT)


def _widen(variable: Definition | None, value: Expr) -> None:
    if variable and variable.kind in ("variable", "field") and not variable.flags & f.TYPED:
        variable.type = x.either((variable.type, value))
