"""Java's types and annotations."""

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.bindings import UNBOUND
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.java import slots
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import Walker, children

ANNOTATIONS = ("annotation", "marker_annotation")
_SCOPED = ("scoped_type_identifier", "scoped_identifier")


class TypeWalker(Walker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        # One expression for each name and plain type in a scope, so that it is evaluated once.
        self._names: dict[tuple[str, str], Expr] = {}
        self._plain_types: dict[tuple[str, str], Expr] = {}

    def name(self, slot: str) -> Expr:
        """What the slot means in the classes around, and in the file."""
        return self._names.setdefault((slot, self.scope), (x.NAME, slot, self.scope))

    def lookup(self, slot: str) -> Expr:
        value: Expr = self.locals.values.get(slot, UNBOUND)
        return self.name(slot) if value is UNBOUND else value

    def on_type_identifier(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode()
        local: Expr = self.locals.values.get(name)
        if local is not None:
            return local if local[0] == x.TYPEVAR else (x.TYPE, self.mention(node, f.TYPE), ())
        if name == "var":
            return None
        found = self._plain_types.get((name, self.scope))
        if found is None:
            found = self._plain_types[name, self.scope] = (x.TYPE, self.lookup(name), ())
        self.refer(node, found[1], f.TYPE, name)
        return found

    def named_type(self, node: Node, kind: int = f.TYPE) -> Expr:
        name, arguments = self.type_parts(node)
        return (x.TYPE, self.type_name(name, kind), self.type_arguments(arguments))

    on_generic_type = on_scoped_type_identifier = on_scoped_identifier = named_type

    def type_parts(self, node: Node) -> tuple[Node, Node | None]:
        """Its name, and its list of type arguments."""
        if node.type == "annotated_type":
            *annotations, node = children(node)
            for annotation in annotations:
                self.visit(annotation)
        if node.type == "generic_type":
            parts = children(node)
            return parts[0], parts[-1]
        return node, None

    def type_arguments(self, node: Node | None) -> tuple[Expr, ...]:
        return tuple([self.visit(argument) for argument in children(node)]) if node else ()

    def type_name(self, node: Node, kind: int) -> Expr:
        tokens = self.segments(node)
        value: Expr = None
        names: list[str] = []
        for token in tokens:
            name = self.text(token)
            if not names:
                value = self.lookup(name)
            elif not any(earlier[:1].isupper() for earlier in names):
                value = (x.FIRST, (slots.qualified([*names, name]), (x.MEMBER, value, name)))
            else:
                value = (x.MEMBER, value, name)
            names.append(name)
            if token is tokens[-1]:
                self.refer(token, value, kind, name)
            elif name[:1].isupper():
                self.refer(token, value, f.TYPE, name)
        return value

    def segments(self, node: Node) -> list[Node]:
        """The names of a dotted name. What is written between them is visited."""
        if node.type == "generic_type":
            node, arguments = self.type_parts(node)
            self.type_arguments(arguments)
        if node.type not in _SCOPED:
            return [node]
        parts = children(node)
        for annotation in parts[1:-1]:
            self.visit(annotation)
        return [*self.segments(parts[0]), parts[-1]]

    def on_integral_type(self, node: Node) -> Expr:
        return slots.PRIMITIVES.get(self.source[node.start_byte : node.end_byte].decode())

    on_floating_point_type = on_boolean_type = on_void_type = on_integral_type

    def on_array_type(self, node: Node) -> Expr:
        return self.dimensioned(self.visit(node.child_by_field_name("element")), node)

    def dimensioned(self, element: Expr, node: Node) -> Expr:
        """The type after the brackets that the node has, as in `int rows[][]`."""
        for part in node.children_by_field_name("dimensions"):
            self.visit(part)
            depth = 1 if part.type == "dimensions_expr" else self.text(part).count("[")
            for _ in range(depth):
                element = x.builtin(slots.ARRAY, element)
        return element

    def on_annotated_type(self, node: Node) -> Expr:
        return self.visit_children(node)

    def on_wildcard(self, node: Node) -> Expr:
        """It counts as its bound: `? super T` is nearly always a callback's parameter."""
        bounds = [self.visit(part) for part in children(node) if part.type != "super"]
        return next(filter(None, bounds), slots.OBJECT)

    def on_catch_type(self, node: Node) -> Expr:
        return x.either(map(self.visit, children(node)))

    def all_of(self, types: list[Node]) -> Expr:
        each = tuple([self.visit(part) for part in types])
        return each[0] if len(each) == 1 else (x.ALL, each)

    def type_parameters(self, node: Node, holder: str) -> tuple[Expr, ...]:
        """Declare them in the open block, under names that no other holder's variables have."""
        listed = node.child_by_field_name("type_parameters")
        if listed is None:
            return ()
        parts = [part for parameter in children(listed) for part in children(parameter)]
        names = [self.text(part) for part in parts if part.type == "type_identifier"]
        for name in names:
            self.locals.declare(name, (x.TYPEVAR, f"{holder}.{name}", None))
        for part in parts:
            if part.type == "type_identifier":
                name = self.text(part)
            elif part.type == "type_bound" and names:
                bound = self.all_of(children(part))
                self.locals.declare(name, (x.TYPEVAR, f"{holder}.{name}", bound))
            else:
                self.visit(part)
        return tuple([self.locals.values[name] for name in names])

    def unbind(self, slot: str) -> None:
        """Let a member hide a local name of the code around its class."""
        if slot in self.locals.values:
            self.locals.declare(slot, UNBOUND)

    def on_annotation(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        named = name and self.type_name(name, f.DECORATE)
        for argument in children(node.child_by_field_name("arguments")):
            key = argument.child_by_field_name("key")
            if key is None:
                self.visit(argument)
                continue
            element = self.text(key)
            self.refer(key, (x.MEMBER, named, element + slots.METHOD), f.READ, element)
            self.visit(argument.child_by_field_name("value"))
        return None

    on_marker_annotation = on_annotation
