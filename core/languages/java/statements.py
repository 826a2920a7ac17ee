"""Java's statements: which variables are in scope where."""

import re

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.java import slots
from codemoor.core.languages.java.calls import CallWalker
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import children

_NEGATED_PATTERN = re.compile(rb"!\s*\(.*\binstanceof\b", re.S)


class StatementWalker(CallWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self._subject: Expr = None  # of the innermost switch
        self._yields: list[Expr] = []

    def on_block(self, node: Node) -> Expr:
        self.locals.open()
        for part in node.named_children:
            self.visit(part)
        self.locals.close()
        return None

    on_constructor_body = on_for_statement = on_catch_clause = on_block

    def on_local_variable_declaration(self, node: Node) -> Expr:
        written = self.variable_type(node)
        for declarator in node.children_by_field_name("declarator"):
            self._variable(declarator, self.dimensioned(written, declarator))
        return None

    def _variable(self, node: Node, declared: Expr) -> None:
        name = node.child_by_field_name("name")
        if declared is not None:
            self.declare(name, declared)
        value = self.given(node.child_by_field_name("value"), declared)
        if declared is None:
            self.declare(name, value)

    def on_resource(self, node: Node) -> Expr:
        if node.child_by_field_name("name") is None:
            return self.visit_children(node)
        self._variable(node, self.variable_type(node))
        return None

    def on_try_with_resources_statement(self, node: Node) -> Expr:
        parts = children(node)
        self.locals.open()
        for part in parts[:2]:
            self.visit(part)
        self.locals.close()
        for handler in parts[2:]:
            self.visit(handler)
        return None

    def on_catch_formal_parameter(self, node: Node) -> Expr:
        types = [self.visit(part) for part in children(node) if part.type != "identifier"]
        self.declare(node.child_by_field_name("name"), next(filter(None, types), None))
        return None

    def on_enhanced_for_statement(self, node: Node) -> Expr:
        field = node.child_by_field_name
        declared, items = self.variable_type(node), self.visit(field("value"))
        self.locals.open()
        self.declare(field("name"), declared or (x.MEMBER, items, slots.ITEM))
        self.visit(field("body"))
        self.locals.close()
        return None

    def on_if_statement(self, node: Node) -> Expr:
        """A pattern's variable ends with the branch, unless the test is negated."""
        field = node.child_by_field_name
        condition = field("condition")
        start, end = (condition.start_byte, condition.end_byte) if condition else (0, 0)
        has_pattern = self.source.find(b"instanceof", start, end) >= 0
        scoped = has_pattern and not _NEGATED_PATTERN.search(self.source, start, end)
        if scoped:
            self.locals.open()
        self.visit(condition)
        self.visit(field("consequence") or field("body"))
        if scoped:
            self.locals.close()
        self.visit(field("alternative"))
        return None

    on_while_statement = on_if_statement

    def on_return_statement(self, node: Node) -> Expr:
        for value in children(node):
            self.returns.append(self.given(value, self.result))
        return None

    def on_labeled_statement(self, node: Node) -> Expr:
        for part in children(node)[1:]:
            self.visit(part)
        return None

    on_break_statement = on_continue_statement = on_labeled_statement

    # Switches

    def on_switch_expression(self, node: Node) -> Expr:
        before = self._subject, self._yields
        self._subject = self.visit(node.child_by_field_name("condition"))
        yields: list[Expr] = []
        self._yields = yields
        if body := node.child_by_field_name("body"):
            self.on_block(body)
        self._subject, self._yields = before
        return x.either(yields) if yields else None

    def on_switch_rule(self, node: Node) -> Expr:
        self.locals.open()
        for part in children(node):
            if part.type == "expression_statement":
                self.on_yield_statement(part)
            else:
                self.visit(part)
        self.locals.close()
        return None

    def on_yield_statement(self, node: Node) -> Expr:
        self._yields.append(self.visit_children(node))
        return None

    def on_switch_label(self, node: Node) -> Expr:
        for part in children(node):
            if part.type != "identifier":
                self.visit(part)
                continue
            name = self.text(part)
            slot = name + slots.VARIABLE
            if slot not in self.locals.values and name != "default":
                # An enum's constants are named without the enum.
                meanings = ((x.MEMBER, self._subject, slot), self.lookup(slot))
                self.refer(part, (x.FIRST, meanings), f.READ, name)
        return None
