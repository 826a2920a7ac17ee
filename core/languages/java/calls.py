"""Java's calls, and the lambdas that take their parameters' types from where they stand."""

import re
from collections.abc import Sequence
from typing import Any

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.java import slots
from codemoor.core.languages.java.expressions import ExpressionWalker
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.walker import children

_LAMBDA = re.compile(rb"->|::")
# With their numbers of parameters. On a receiver of unknown type they count as Object's, as a list
# of all that override them would tell nothing.
_OF_ANY_OBJECT = {"toString()": 0, "hashCode()": 0, "getClass()": 0, "equals()": 1}


class CallWalker(ExpressionWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.result: Expr = None  # what the method or lambda being walked must return
        self.returns: list[Expr] = []

    def has_lambda(self, node: Node) -> bool:
        """Or a method reference. An arrow in a string or a switch only costs a little time."""
        return _LAMBDA.search(self.source, node.start_byte, node.end_byte) is not None

    def given(self, node: Node | None, expected: Expr) -> Expr:
        """Visit an expression that stands where this type is expected."""
        if node is None or expected is None or not self.has_lambda(node):
            return self.visit(node)
        return self._aimed(node, expected)

    def _aimed(self, node: Node, expected: Expr) -> Expr:
        match node.type:
            case "lambda_expression":
                return self.on_lambda_expression(node, expected)
            case "method_reference":
                return self.on_method_reference(node, expected)
            case "method_invocation":
                return self.on_method_invocation(node, expected)
            case "object_creation_expression":
                return self.on_object_creation_expression(node, expected)
            case "ternary_expression":
                return self.on_ternary_expression(node, expected)
            case "parenthesized_expression":
                return x.either([self.given(part, expected) for part in children(node)])
            case "array_initializer":
                for part in children(node):
                    self.given(part, (x.MEMBER, expected, slots.ITEM))
                return expected
        return self.visit(node)

    def on_ternary_expression(self, node: Node, expected: Expr = None) -> Expr:
        field = node.child_by_field_name
        self.visit(field("condition"))
        return x.either(
            [self.given(field(arm), expected) for arm in ("consequence", "alternative")]
        )

    def on_cast_expression(self, node: Node) -> Expr:
        type_ = self.all_of(node.children_by_field_name("type"))
        self.given(node.child_by_field_name("value"), type_)
        return type_

    def on_assignment_expression(self, node: Node) -> Expr:
        target = self.written(node.child_by_field_name("left"))
        self.given(node.child_by_field_name("right"), target)
        return target

    def on_array_creation_expression(self, node: Node) -> Expr:
        array = self.dimensioned(self.visit(node.child_by_field_name("type")), node)
        self.given(node.child_by_field_name("value"), array)
        return array

    # Calls

    def call(
        self, operator: int, callee: Expr, node: Node, token: Node, expected: Expr = None
    ) -> Expr:
        listed = node.child_by_field_name("arguments")
        arguments = children(listed)
        rest = ((), expected) if expected else ((),)
        # A collector takes its type from its stream, as a lambda does from its call.
        collects = callee is not None and callee[-1] == "collect" + slots.METHOD
        if listed is None or not (collects or self.has_lambda(listed)):
            values = [self.visit(argument) for argument in arguments]
        else:
            waiting = [i for i, part in enumerate(arguments) if collects or self.has_lambda(part)]
            values = [_shape(a) if i in waiting else self.visit(a) for i, a in enumerate(arguments)]
            for position in waiting:
                # Each is typed by the call as far as it is known without that argument.
                wanted = (x.ARGUMENT, (operator, callee, tuple(values), *rest), position)
                values[position] = self._aimed(arguments[position], wanted)
        value = (operator, callee, tuple(values), *rest)
        self.refer(token, value, f.CALL, self.text(token))
        return value

    def on_method_invocation(self, node: Node, expected: Expr = None) -> Expr:
        field = node.child_by_field_name
        holder, token = field("object"), field("name")
        if token is None:
            return self.visit_children(node)
        slot = self.source[token.start_byte : token.end_byte].decode() + slots.METHOD
        if holder is None:
            callee = self.unqualified(slot)
        elif node.child_count > 5 and any(part.type == "super" for part in node.children[1:]):
            callee = (x.MEMBER, self._qualified_super(holder), slot)
        else:
            callee = (x.MEMBER, self.qualifier(holder), slot)
        count = _OF_ANY_OBJECT.get(slot)
        if count is not None and count == len(children(field("arguments"))):
            callee = (x.FIRST, (callee, (x.MEMBER, slots.OBJECT, slot)))
        if explicit := field("type_arguments"):
            callee = (x.APPLY, callee, self.type_arguments(explicit))
        return self.call(x.CALL, callee, node, token, expected)

    def _qualified_super(self, holder: Node) -> Expr:
        """`Outer.super` is an enclosing class's superclass; `Face.super` is that interface."""
        named = self.qualifier(holder)
        enclosing = [part.partition("#")[0] for part in self.scope.split(".")]
        if self.text(holder) in enclosing:
            return (x.SUPER, (x.SELF, named))
        return (x.TYPE, named, ())

    def on_explicit_constructor_invocation(self, node: Node) -> Expr:
        token = node.child_by_field_name("constructor")
        if token is None:
            return self.visit_children(node)
        self.visit(node.child_by_field_name("object"))
        return self.call(x.NEW, (x.STATIC, self.visit(token)), node, token)

    def on_object_creation_expression(self, node: Node, expected: Expr = None) -> Expr:
        written, parts = node.child_by_field_name("type"), children(node)
        if written is None:
            return self.visit_children(node)
        name, listed = self.type_parts(written)
        if node.children[0].type == "new":
            named = self.type_name(name, f.TYPE)
        else:
            named = (x.MEMBER, self.visit(parts[0]), self.text(name))
            self.refer(name, named, f.TYPE, self.text(name))
        self.facts.references.pop()  # the call is the use of the last name
        arguments = self.type_arguments(listed)
        callee = (x.APPLY, named, arguments) if arguments else named
        token = children(name)[-1] if name.named_child_count else name
        made = self.call(x.NEW, callee, node, token, expected)
        type_ = made if listed is not None and not arguments else (x.TYPE, named, arguments)
        if parts[-1].type == "class_body":
            return self.anonymous_class(node, parts[-1], token, (x.TYPE, named, arguments))
        return type_

    def anonymous_class(self, node: Node, body: Node, token: Node, base: Expr) -> Expr:
        """Define it, and give its type."""
        raise NotImplementedError

    # Functions

    def on_method_reference(self, node: Node, expected: Expr = None) -> Expr:
        parts = children(node)
        owner, token = self.qualifier(parts[0]), node.children[-1]
        if token.type == "new":
            made = owner if parts[0].type.endswith("_type") else (x.TYPE, owner, ())
            return (
                (x.FUNCTION, (None,), made) if parts[0].type == "array_type" else (x.STATIC, made)
            )
        name = self.text(token)
        value = (x.REFERRED, expected, (x.MEMBER, owner, name + slots.METHOD))
        self.refer(token, value, f.READ, name)
        return value

    def on_lambda_expression(self, node: Node, expected: Expr = None) -> Expr:
        listed, body = node.child_by_field_name("parameters"), node.child_by_field_name("body")
        before = self.result, self.returns
        self.result, self.returns = expected and (x.PARAMETER, expected, -1), []
        self.locals.open()
        parameters = self.parameters(listed, expected)
        if body is not None and body.type == "block":
            self.visit(body)
            ends_in_throw = any(last.type == "throw_statement" for last in children(body)[-1:])
            nothing = None if ends_in_throw else slots.PRIMITIVES["void"]
            result = x.either(self.returns) if self.returns else nothing
        else:
            result = self.given(body, self.result)
        self.locals.close()
        self.result, self.returns = before
        return (x.FUNCTION, (None,) * len(parameters), result)

    def parameters(self, listed: Node | None, expected: Expr = None) -> list[Parameter]:
        """Declare them in the open block. Those without a type take it from `expected`."""
        found: list[Parameter] = []
        for node in _parameter_nodes(listed):
            name, type_, flags = self.parameter(node)
            type_ = type_ or (expected and (x.PARAMETER, expected, len(found)))
            self.declare(name, x.builtin(slots.ARRAY, type_) if flags else type_)
            found.append((self.text(name), type_, flags))
        return found

    def parameter(self, node: Node) -> tuple[Node | None, Expr, int]:
        kind = node.type
        if kind == "formal_parameter":
            return node.child_by_field_name("name"), self.variable_type(node), 0
        if kind != "spread_parameter":
            return node, None, 0
        *written, declarator = children(node)
        types = [self.visit(part) for part in written]
        return declarator.child_by_field_name("name"), next(filter(None, types), None), f.REST

    def variable_type(self, node: Node) -> Expr:
        """Of a declaration with modifiers, a type, and perhaps brackets after its name."""
        first = node.named_child(0)
        if first is not None and first.type == "modifiers":
            self.visit(first)
        return self.dimensioned(self.visit(node.child_by_field_name("type")), node)


def _parameter_nodes(listed: Node | None) -> list[Node]:
    if listed is not None and listed.type == "identifier":
        return [listed]
    return [n for n in children(listed) if n.type != "receiver_parameter" and not n.is_error]


def _shape(argument: Node) -> Sequence[Any] | None:
    """What is known of an argument before its lambdas are walked."""
    if argument.type != "lambda_expression":
        return None
    count = len(_parameter_nodes(argument.child_by_field_name("parameters")))
    return (x.FUNCTION, (None,) * count, None)
