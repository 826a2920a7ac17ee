"""JavaScript's expressions."""

from abc import abstractmethod
from typing import Any

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.flow import Test
from codemoor.core.languages.typescript.types import (
    BOOLEAN,
    NUMBER,
    STRING,
    TypeWalker,
    array_of,
    awaited,
    item_of,
)
from codemoor.core.languages.walker import children

FUNCTIONS = frozenset({"arrow_function", "function_expression", "generator_function"})
_TRANSPARENT = frozenset({"parenthesized_expression", "non_null_expression"})
_REGEXP = x.builtin("RegExp")
_LONGEST_STRING = 200


def unwrapped(node: Node) -> Node:
    while node.type in _TRANSPARENT and (inner := children(node)):
        node = inner[-1]
    return node


class ExpressionWalker(TypeWalker):
    # Whether the functions in an object literal become symbols: where the object has a name or is
    # returned, others can call them.
    naming = False

    @abstractmethod
    def function(self, node: Node, expected: Expr) -> Expr: ...

    @abstractmethod
    def object(self, node: Node, expected: Expr) -> Expr: ...

    def given(self, node: Node | None, expected: Expr) -> Expr:
        """Visit a value where a type is expected, which gives callbacks their parameters."""
        if node is None or expected is None:
            return self.visit(node)
        node = unwrapped(node)
        if node.type in FUNCTIONS:
            return self.function(node, expected)
        if node.type == "array":
            return self.on_array(node, item_of(expected))
        if node.type == "ternary_expression":
            return self.on_ternary_expression(node, expected)
        return self.object(node, expected) if node.type == "object" else self.visit(node)

    def on_identifier(self, node: Node) -> Expr:
        return self.mention(node)

    on_shorthand_property_identifier = on_identifier

    def on_this(self, node: Node) -> Expr:
        return self.this

    def on_super(self, node: Node) -> Expr:
        return self.this and (x.SUPER, self.this)

    def member(self, node: Node) -> tuple[Any, Node]:
        parts = node.children
        return (x.MEMBER, self.visit(parts[0]), self.text(parts[-1])), parts[-1]

    def on_member_expression(self, node: Node) -> Expr:
        member, token = self.member(node)
        if member[2] == "prototype":
            return (x.TYPE, member[1], ())
        self.refer(token, member, f.READ, member[2])
        return self.narrowed(node, member)

    def on_subscript_expression(self, node: Node) -> Expr:
        holder = self.visit(node.child_by_field_name("object"))
        written = node.child_by_field_name("index")
        index = self.visit(written)
        if index and index[0] == x.STRING and index[1]:
            return (x.FIRST, ((x.MEMBER, holder, index[1]), item_of(holder)))
        text = self.text(written) if index is NUMBER else ""
        return item_of(holder, int(text) if len(text) < 4 and text.isdecimal() else None)

    def on_call_expression(self, node: Node) -> Expr:
        function = unwrapped(node.children[0])
        arguments = node.child_by_field_name("arguments")
        if function.type == "await_expression" and (inner := children(function)):
            # The grammar reads `await f<T>()` as a call of `await f`.
            return awaited(self._call(x.CALL, node, inner[0], arguments))
        if function.type == "import" or self.text(function) == "require":
            if module := self._required(function, children(arguments)):
                return module
        return self._call(x.CALL, node, function, arguments)

    def _required(self, function: Node, arguments: list[Node]) -> Expr:
        if not arguments or arguments[0].type != "string":
            return None
        specifier = self.text(arguments[0])[1:-1]
        module = self.imported(specifier)
        self.refer(arguments[0], module, f.IMPORT, specifier)
        if function.type == "import":
            return x.builtin("Promise", module)
        self.refer(function, x.call((x.OUTSIDE, "require")), f.CALL, "require")
        return module

    def on_new_expression(self, node: Node) -> Expr:
        function = node.child_by_field_name("constructor")
        arguments = node.child_by_field_name("arguments")
        return self._call(x.NEW, node, unwrapped(function), arguments) if function else None

    def _call(self, op: int, node: Node, function: Node, arguments: Node | None) -> Expr:
        token: Node | None = function
        if function.type == "member_expression":
            callee, token = self.member(function)
        elif function.type == "identifier":
            callee = self.lookup(self.text(function))
        else:
            callee, token = self.visit(function), function if function.type == "super" else None
        if types := node.child_by_field_name("type_arguments"):
            callee = (x.APPLY, callee, self.type_arguments(types))
        naming, self.naming = self.naming, self.naming and self.body is None
        call = self._with_arguments(op, callee, arguments)
        self.naming = naming
        if token is not None:
            self.refer(token, call, f.CALL, self.text(token))
        return call

    def _with_arguments(self, op: int, callee: Expr, node: Node | None) -> Expr:
        if node is not None and node.type == "template_string":
            return (op, callee, (self.visit(node), (x.SPREAD, None)), ())
        args: list[Expr] = []
        late: list[tuple[int, Node]] = []
        for argument in children(node):
            kind = argument.type
            if kind in FUNCTIONS or (kind == "object" and self.holds_functions(argument)):
                late.append((len(args), argument))
                args.append((x.FUNCTION, (), None) if kind in FUNCTIONS else (x.RECORD, ()))
            elif kind == "spread_element":
                args.append((x.SPREAD, self.visit_children(argument)))
            else:
                args.append(self.visit(argument))
        # A callback's parameters get their types from the call, as the earlier arguments leave it.
        for position, argument in late:
            so_far = (op, callee, tuple(args), ())
            args[position] = self.given(argument, (x.ARGUMENT, so_far, position))
        return (op, callee, tuple(args), ())

    def holds_functions(self, node: Node) -> bool:
        text = self.source[node.start_byte : node.end_byte]
        return b"=>" in text or b") {" in text or b"){" in text or b"):" in text

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit_children(node)

    on_non_null_expression = on_sequence_expression = on_parenthesized_expression

    def on_await_expression(self, node: Node) -> Expr:
        return awaited(self.visit_children(node))

    def on_yield_expression(self, node: Node) -> Expr:
        value = self.visit_children(node)
        if self.body:
            self.body.yields.append(
                item_of(value) if node.children[1:] and node.children[1].type == "*" else value
            )
        return None

    def on_as_expression(self, node: Node) -> Expr:
        parts = children(node)
        if node.type == "type_assertion":
            parts = [parts[-1], *children(parts[0])]
        type_ = self.visit(parts[1]) if len(parts) > 1 else None
        value = self.given(parts[0], type_)
        return (
            value
            if type_ is None or node.type == "satisfies_expression"
            else (x.CAST, type_, value)
        )

    on_satisfies_expression = on_type_assertion = on_as_expression

    def on_instantiation_expression(self, node: Node) -> Expr:
        self.visit(node.child_by_field_name("type_arguments"))
        return self.visit(node.children[0])

    def on_ternary_expression(self, node: Node, expected: Expr = None) -> Expr:
        _, yes, no = self.test(node.child_by_field_name("condition"))
        then, other = (
            node.child_by_field_name("consequence"),
            node.child_by_field_name("alternative"),
        )
        arms = (yes, lambda: self.given(then, expected)), (no, lambda: self.given(other, expected))
        return self.branches(arms)

    def on_binary_expression(self, node: Node) -> Expr:
        return self.test(node).value

    def on_unary_expression(self, node: Node) -> Expr:
        argument = node.child_by_field_name("argument")
        self.visit(argument)
        if node.children[0].type == "delete" and argument:
            holder = self.text(argument.child_by_field_name("object"))
            if (held := self.locals.values.get(holder)) and held[0] in (x.RECORD, x.ASSIGNED):
                self.locals.assign(holder, None)
        return None

    def test(self, node: Node | None) -> Test:
        if node is None:
            return Test(None, {}, {})
        node = unwrapped(node)
        if node.type == "unary_expression" and node.children[0].type == "!":
            return self.test(node.child_by_field_name("argument")).negated()
        if node.type == "binary_expression":
            return self._binary(node)
        value = self.visit(node)
        if node.type == "call_expression" and value and value[0] == x.CALL and value[2]:
            subject = children(node.child_by_field_name("arguments"))[:1]
            if subject and (name := self.text(subject[0])) in self.locals.values:
                return Test(value, {name: (x.GUARDED, value[2][0], value)}, {})
        return Test(value, {}, {})

    def _binary(self, node: Node) -> Test:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator = self.text(node.child_by_field_name("operator"))
        if operator in ("&&", "||", "??"):
            return self.logical(left, right, operator == "&&")
        first, second = self.visit(left), self.visit(right)
        if operator == "instanceof" and left and left.type in ("identifier", "member_expression"):
            return self.type_test(left, first, (x.TYPE, second, ()))
        if operator == "+":
            is_text = any(
                side is STRING or (side and side[0] == x.STRING) for side in (first, second)
            )
            return Test(STRING if is_text else None, {}, {})
        return Test(None, {}, {})

    # Literals

    def on_string(self, node: Node) -> Expr:
        start, end = node.start_byte + 1, node.end_byte - 1
        text = self.masked[start:end] if end - start <= _LONGEST_STRING else b"\1"
        return STRING if b"\1" in text else (x.STRING, text.decode(errors="ignore"))

    def on_template_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return STRING

    def on_number(self, node: Node) -> Expr:
        return NUMBER

    def on_true(self, node: Node) -> Expr:
        return BOOLEAN

    on_false = on_true

    def on_regex(self, node: Node) -> Expr:
        return _REGEXP

    def on_null(self, node: Node) -> Expr:
        return x.NOTHING

    on_undefined = on_null

    def on_spread_element(self, node: Node) -> Expr:
        return item_of(self.visit_children(node))

    def on_array(self, node: Node, expected: Expr = None) -> Expr:
        items = [self.given(item, expected) for item in children(node)]
        return (x.LIST, tuple(items), "Array") if items else array_of(None)

    def on_jsx_opening_element(self, node: Node) -> Expr:
        name = node.child_by_field_name("name")
        component = None
        if name is not None and name.type == "member_expression":
            component, token = self.member(name)
            self.refer(token, component, f.RENDER, component[2])
        elif name is not None and name.type == "identifier" and not self.text(name)[0].islower():
            component = self.mention(name, f.RENDER)
        props = component and (x.ARGUMENT, x.call(component, None), 0)
        for attribute in children(node)[1:]:
            key, *value = (
                children(attribute) if attribute.type == "jsx_attribute" else [None, attribute]
            )
            for part in value:
                for inner in children(part) if part.type == "jsx_expression" else [part]:
                    self.given(inner, props and key and (x.MEMBER, props, self.text(key)))
        return None

    on_jsx_self_closing_element = on_jsx_opening_element

    def on_jsx_closing_element(self, node: Node) -> Expr:
        return None
