"""JavaScript's blocks, patterns and control flow."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.typescript.expressions import ExpressionWalker
from codemoor.core.languages.typescript.types import array_of, awaited, item_of
from codemoor.core.languages.walker import children, has_token

Bind = Callable[[Node, Expr], None]


class StatementWalker(ExpressionWalker):
    @abstractmethod
    def assign(self, target: Node, value: Expr) -> None: ...

    @contextmanager
    def block(self) -> Iterator[None]:
        self.locals.open()
        yield
        self.locals.close()

    def declare(self, name: str, value: Expr, declared: Expr = None, depth: int = -1) -> None:
        self.locals.declare(name, value, declared, depth)
        self.locals.hoist(name, value, self.scope, depth)

    def destructure(self, pattern: Node | None, value: Expr, bind: Bind) -> None:
        """Call `bind` for each name in a pattern, with its part of the value."""
        match pattern and pattern.type:
            case _ if pattern is None:
                return
            case "object_pattern":
                for part in children(pattern):
                    self._destructure_member(part, value, bind)
            case "array_pattern":
                position = 0
                for part in pattern.children[1:-1]:
                    if part.type == ",":
                        position += 1
                    elif part.type == "rest_pattern":
                        self.destructure(part, array_of(item_of(value)), bind)
                    elif not part.is_extra:
                        self.destructure(part, item_of(value, position), bind)
            case "assignment_pattern":
                self.given(pattern.child_by_field_name("right"), value)
                self.destructure(pattern.child_by_field_name("left"), value, bind)
            case "rest_pattern":
                self.destructure((children(pattern) or [None])[0], value, bind)
            case _:
                bind(pattern, value)

    def _destructure_member(self, part: Node, value: Expr, bind: Bind) -> None:
        target: Node | None = part
        if part.type == "object_assignment_pattern":
            self.visit(part.child_by_field_name("right"))
            target = part.child_by_field_name("left")
        key = target
        if part.type == "pair_pattern":
            key, target = part.child_by_field_name("key"), part.child_by_field_name("value")
        member = None
        if key and part.type != "rest_pattern" and (name := self.key_of(key)):
            member = (x.MEMBER, value, name)
            self.refer(key, member, f.IMPORT if value and value[0] == x.IMPORT else f.READ, name)
        self.destructure(target, member, bind)

    def parameters(self, node: Node | None, expected: Expr) -> list[Parameter]:
        found: list[Parameter] = []
        listed = [node] if node is not None and node.type == "identifier" else children(node)
        for parameter in listed:
            pattern = parameter.child_by_field_name("pattern") or parameter
            default = parameter.child_by_field_name("value")
            if pattern.type == "assignment_pattern":
                default, pattern = pattern.child_by_field_name("right"), pattern.children[0]
            for decorator in parameter.children_by_field_name("decorator"):
                self.visit(decorator)
            written = parameter.child_by_field_name("type")
            type_ = self.visit(written)
            if pattern.type == "this":
                self.this = type_
                continue
            initial = self.given(default, type_)
            flags = f.OPTIONAL * (default is not None or parameter.type == "optional_parameter")
            if written is None and pattern.type != "rest_pattern":
                type_ = self._untyped_parameter(expected, len(found), initial)
            self.destructure(pattern, type_, partial(self._declare_parameter, bool(written)))
            if pattern.type == "rest_pattern":
                type_, flags = item_of(type_), f.REST
            found.append((self.text(pattern) if pattern.type == "identifier" else "", type_, flags))
        return found

    def _untyped_parameter(self, expected: Expr, position: int, default: Expr) -> Expr:
        if expected:
            return (x.PARAMETER, expected, position)
        return default and x.either((default, None))

    def _declare_parameter(self, typed: bool, name: Node, value: Expr) -> None:
        self.locals.declare(self.text(name), value, value if typed else None)

    def on_statement_block(self, node: Node) -> Expr:
        self.locals.open()
        self.visit_children(node)
        self.locals.close()
        return None

    def on_if_statement(self, node: Node) -> Expr:
        field = node.child_by_field_name
        self.conditional(field("condition"), field("consequence"), field("alternative"))
        return None

    def on_while_statement(self, node: Node) -> Expr:
        with self.optional(self.test(node.child_by_field_name("condition")).yes):
            self.visit(node.child_by_field_name("body"))
        return None

    def on_for_statement(self, node: Node) -> Expr:
        with self.block(), self.optional():
            self.visit_children(node)
        return None

    on_do_statement = on_switch_body = on_labeled_statement = on_for_statement

    def on_switch_case(self, node: Node) -> Expr:
        with self.optional():
            self.visit_children(node)
        return None

    on_switch_default = on_switch_case

    def on_for_in_statement(self, node: Node) -> Expr:
        items = self.visit(node.child_by_field_name("right"))
        item = item_of(items) if has_token(node, "of") else x.builtin("String")
        item = awaited(item) if has_token(node, "await") else item
        declares = node.child_by_field_name("kind") is not None
        with self.block(), self.optional():
            bind = partial(self._declare_parameter, False) if declares else self.assign
            self.destructure(node.child_by_field_name("left"), item, bind)
            self.visit(node.child_by_field_name("body"))
        return None

    def on_try_statement(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("body"))
        if handler := node.child_by_field_name("handler"):
            with self.block(), self.optional():
                caught = handler.child_by_field_name("parameter")
                self.destructure(caught, None, partial(self._declare_parameter, False))
                self.visit(handler.child_by_field_name("body"))
        return self.visit(node.child_by_field_name("finalizer"))

    def on_return_statement(self, node: Node) -> Expr:
        return self.give_back((children(node) or [None])[0])

    def give_back(self, node: Node | None) -> Expr:
        if node is None:
            return self.returned(x.NOTHING)
        naming, self.naming = self.naming, self.owner.kind in f.FUNCTION_KINDS
        value = self.given(node, self.body and self.body.declared)
        self.naming = naming
        return self.returned(value)

    on_throw_statement = on_break_statement = on_continue_statement = ExpressionWalker.jump
