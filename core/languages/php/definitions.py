"""PHP's classes and their members, and constants."""

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Base, Definition
from codemoor.core.languages.php.functions import ANY_ARRAY, FunctionWalker
from codemoor.core.languages.php.names import (
    CLASS,
    CONSTANT,
    FUNCTION,
    NAMES,
    ClassScope,
    slot_of,
)
from codemoor.core.languages.php.types import Doc, Magic, combined
from codemoor.core.languages.prose import first_sentence, one_line
from codemoor.core.languages.walker import children

MIXIN = "<mixin"  # the slot of the class that a `@mixin` tag forwards to
_CLAUSES = ("base_clause", "class_interface_clause")
_SHOWN_VALUES = {"integer", "float", "boolean", "null"}


class PhpWalker(FunctionWalker):
    def on_program(self, node: Node) -> Expr:
        parts = node.named_children
        opening = next((at for at, part in enumerate(parts) if part.type == "comment"), 0)
        if 0 < opening <= 2 and parts[0].type == "php_tag":
            comment, following = parts[opening], parts[opening + 1 : opening + 2]
            documents_next = following and following[0].start_point[0] <= comment.end_point[0] + 1
            if not documents_next or following[0].type.startswith(("namespace", "declare")):
                self.file.doc = first_sentence(self.masked[comment.start_byte : comment.end_byte])
        return self.visit_children(node)

    # Classes

    def on_class_declaration(self, node: Node) -> Expr:
        if name := node.child_by_field_name("name"):
            made = self.define(name, node.type.partition("_")[0], node, flags=self.modifiers(node))
            self.publish(made, CLASS)
            self._class(node, made)
        return None

    on_interface_declaration = on_trait_declaration = on_enum_declaration = on_class_declaration

    def anonymous_class(self, node: Node) -> Expr:
        for part in children(node):
            if part.type == "arguments":
                self.invoke(x.NEW, None, None, part)
        made = self.define("class@anonymous", "class", node, flags=f.LOCAL)
        made.slot, made.doc = f.UNLISTED + made.name, ""
        self._class(node, made)
        return (x.TYPE, (x.DEFINED, made.key), ())

    def _class(self, node: Node, made: Definition) -> None:
        body = node.child_by_field_name("body")
        members = children(body)
        methods = [m.child_by_field_name("name") for m in members if m.type == "method_declaration"]
        outer = self.cls, self.body, self.doc_names
        self.cls = cls = ClassScope(made, {self.text(name).lower() for name in methods})
        self.body, made.body_start = None, body and body.start_byte
        clauses = [part for part in node.named_children if part.type in _CLAUSES]
        with self.inside(made):
            start = self.head(node, made)
            if name := node.child_by_field_name("name"):
                made.signature = self.shown(start, (clauses or [name])[-1].end_byte)
            else:
                made.signature = " ".join(["class", *[self.shown(*c.byte_range) for c in clauses]])
            doc = self.doc_of(node)
            made.type_parameters = tuple(doc.templates)
            made.bases = self._bases(cls, clauses, doc)
            if any(self.text(c).endswith("TestCase") for c in clauses if c.type == "base_clause"):
                made.flags |= f.TEST
            self.visit(body)
            self._documented_members(cls, doc, node)
            self._infer_fields(cls)
        self.cls, self.body, self.doc_names = outer

    def _bases(self, cls: ClassScope, clauses: list[Node], doc: Doc) -> tuple[Base, ...]:
        bases: list[Base] = []
        generic = [*doc.types.get("extends", ()), *doc.types.get("implements", ())]
        for clause in clauses:
            is_parent = clause.type == "base_clause" and cls.definition.kind == "class"
            for name in children(clause):
                base = _with_arguments(self.instance_of(name, f.INHERIT), generic)
                bases.append((f.EXTENDS if is_parent else f.CONFORMS, base))
                cls.parent = base if is_parent else cls.parent
        if cls.definition.kind == "enum":
            bases.append((f.CONFORMS, x.builtin("backedenum")))
        return tuple(bases)

    def on_use_declaration(self, node: Node) -> Expr:
        """A trait's members come before the parent's."""
        if self.cls is None:
            return None
        made, parts = self.cls.definition, children(node)
        generic = self.doc_of(node).types.get("use", [])
        names = [part for part in parts if part.type in NAMES]
        traits = [_with_arguments(self.instance_of(name, f.INHERIT), generic) for name in names]
        made.bases = (*[(f.CONFORMS, trait) for trait in traits], *made.bases)
        for rule in children(parts[-1]) if parts and parts[-1].type == "use_list" else ():
            self._adapt(rule, (x.ALL, tuple(traits)), made)
        return None

    def _adapt(self, rule: Node, traits: Expr, made: Definition) -> None:
        """`T::a insteadof U` and `T::a as b` both say which method a name means."""
        method, *rest = children(rule) or [rule]
        if method.type == "class_constant_access_expression":
            traits, method = self.instance_of(method.children[0]), method.children[-1]
        name = self.text(method)
        target = (x.MEMBER, traits, slot_of(FUNCTION, name))
        self.refer(method, target, f.READ, name)
        if rule.type == "use_instead_of_clause":
            self.bind_import(slot_of(FUNCTION, name), target, made.key)
            for loser in rest:
                self.instance_of(loser)
        elif rest and rest[-1].type == "name":
            self.bind_import(slot_of(FUNCTION, self.text(rest[-1])), target, made.key)

    def _documented_members(self, cls: ClassScope, doc: Doc, node: Node) -> None:
        for member in doc.members:
            if known := member.kind == "property" and cls.fields.get("$" + member.name):
                if not known.flags & f.TYPED:
                    known.type, known.flags = member.type, known.flags | f.TYPED
            elif member.kind == "property" or member.name.lower() not in cls.method_names:
                self._magic(cls, member, node)
        if mixins := doc.types.get("mixin"):
            self.define(MIXIN, "nameless", node).type = mixins[0]

    def _magic(self, cls: ClassScope, member: Magic, node: Node) -> None:
        if member.kind == "property":
            made = self._field(cls, member.name, node, "property", f.TYPED)
        else:
            # It only describes an ancestor's method of that name, if there is one.
            flags, slot = member.flags | f.TYPED | f.IMPLIED, slot_of(FUNCTION, member.name)
            made = self.define(member.name, "method", node, flags=flags, slot=slot)
            cls.method_names.add(member.name.lower())
        made.type, made.parameters, made.doc = member.type, member.parameters, ""
        made.line = made.first_line = made.last_line = member.line
        made.col, made.span = member.col, member.span
        listed = ", ".join(["$" + name for name, _, _ in member.parameters])
        shown = f"${member.name}" if member.kind == "property" else f"{member.name}({listed})"
        made.signature = one_line(f"@{member.kind} {shown}".encode())

    # Properties and constants

    def _field(
        self, cls: ClassScope, name: Node | str, node: Node, kind: str, flags: int
    ) -> Definition:
        plain = name if isinstance(name, str) else self.text(name)
        # Where a method has the name too, the method keeps the plain address.
        written = "$" + plain if plain.lower() in cls.method_names else plain
        made = self.define(written, kind, node, flags=flags, slot="$" + plain, owner=cls.definition)
        made.name, cls.fields[made.slot] = plain, made
        if not isinstance(name, str):
            made.line, made.col = name.start_point[0] + 1, name.start_point[1]
        return made

    def on_property_declaration(self, node: Node) -> Expr:
        cls, doc, declared, start = self.cls, None, None, 0
        if cls is None:
            return None
        parts, flags = children(node), self.modifiers(node)
        elements = [part for part in parts if part.type == "property_element"]
        for element in elements:
            variable = element.children[0]
            made = self._field(cls, variable.children[-1], node, "field", flags)
            with self.crediting(made):
                if doc is None:
                    start, doc = self.head(node, made), self.doc_of(node)
                    declared = self.declared_type(node.child_by_field_name("type"))
                documented = doc.variables.get(made.slot) or next(
                    iter(doc.variables.values()), None
                )
                _give_type(made, combined(declared, documented))
                made.signature = f"{self.shown(start, elements[0].start_byte)} {made.slot}"
                if default := element.child_by_field_name("default_value"):
                    made.body_start = default.start_byte
                    cls.assigned.setdefault(made.slot, []).append(self.visit(default))
                self._hooks(parts[-1], made)
        return None

    def promote(self, parameter: Node, name: Node, type_: Expr) -> None:
        if self.cls is None or not name.child_count:
            return
        made = self._field(
            self.cls, name.children[-1], parameter, "field", self.modifiers(parameter)
        )
        _give_type(made, type_)
        self.cls.assigned.setdefault(made.slot, []).append(type_)
        with self.crediting(made):
            made.signature = self.shown(self.head(parameter, made), name.end_byte)
            self._hooks(parameter.children[-1], made)

    def _hooks(self, node: Node, field: Definition) -> None:
        if node.type != "property_hook_list" or self.cls is None:
            return
        field.kind, field.body_start = "property", field.body_start or node.start_byte
        for hook in children(node):
            with self.own_variables({"$this": self.cls.this, "$value": field.type}):
                self.parameters(hook.child_by_field_name("parameters"), Doc(), None)
                self.visit(hook.child_by_field_name("body"))

    def _infer_fields(self, cls: ClassScope) -> None:
        """A property without a type holds what its class assigns to it."""
        for slot, values in cls.assigned.items():
            made = cls.fields.get(slot)
            if made is None and (token := cls.first_writes.get(slot)):
                made = self._field(cls, token, token, "field", f.IMPLIED)
                made.signature, made.doc = slot, ""
            if made and not made.flags & f.TYPED:
                held = x.either(values)
                made.type = made.type if held is x.NOTHING else held

    def on_const_declaration(self, node: Node) -> Expr:
        flags = self.modifiers(node) | f.STATIC * bool(self.cls)
        elements = [part for part in children(node) if part.type == "const_element"]
        start = 0
        for element in elements:
            name, value = element.children[0], element.children[-1]
            made = self._constant(name, node, value, flags)
            with self.crediting(made):
                start = start or self.head(node, made)
                shown = element if value.type in _SHOWN_VALUES else name
                keywords = self.shown(start, elements[0].start_byte)
                made.signature = f"{keywords} {self.shown(*shown.byte_range)}"
                made.type = self.visit(value)
        return None

    def _constant(self, name: Node, node: Node, value: Node | None, flags: int) -> Definition:
        made = self.define(name, "constant", node, flags=flags)
        made.body_start, made.slot = value and value.start_byte, slot_of(CONSTANT, made.name)
        if self.owner.kind not in f.CLASS_KINDS:
            self.publish(made, CONSTANT)
        return made

    def on_enum_case(self, node: Node) -> Expr:
        name, value = node.child_by_field_name("name"), node.child_by_field_name("value")
        if name and self.cls:
            made = self._constant(name, node, value, f.STATIC | f.TYPED)
            made.type = (x.TYPE, self.cls.named, ())
            with self.crediting(made):
                made.signature = self.shown(self.head(node, made), name.end_byte)
                self.visit(value)
        return None

    def special_call(
        self, name: str, node: Node, given: list[Node], args: tuple[Expr, ...]
    ) -> None:
        if len(given) < 2:
            return
        if name != "define":
            count = len(self.facts.references)
            self.add_item(given[0], x.either(args[1:] or [None]))
            del self.facts.references[count:]  # it was visited as an argument
        elif full_name := self.word_in(given[0]):
            made = self.define(full_name.rpartition("\\")[2], "constant", node, owner=self.file)
            self.publish(made, CONSTANT, full_name)
            made.line, made.col = (
                given[0].end_point[0] + 1,
                given[0].end_point[1] - 1 - len(made.name.encode()),
            )
            made.signature, made.body_start = f"const {made.name}", given[1].start_byte


def _give_type(field: Definition, type_: Expr) -> None:
    """A bare `array` leaves it to the assignments to say what is in it."""
    field.type = type_
    field.flags |= f.TYPED * (type_ is not None and type_ is not ANY_ARRAY)


def _with_arguments(base: Expr, documented: list[Expr]) -> Expr:
    """The base as an `@extends`, `@implements` or `@use` tag has it."""
    same = (t for t in reversed(documented) if t and base and t[0] == x.TYPE and t[1] is base[1])
    return next(same, base)
