"""Python's expressions."""

from abc import ABC, abstractmethod

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Parameter
from codemoor.core.languages.flow import Test
from codemoor.core.languages.python.annotations import AnnotationWalker
from codemoor.core.languages.walker import children, has_token

_STR, _INT, _FLOAT, _BOOL = map(x.builtin, ("str", "int", "float", "bool"))
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv", "%": "mod", "|": "or", "&": "and"}
_SAMPLE = 8  # of a literal's items tell its type
_CHAINS = ("identifier", "attribute")


def element(iterable: Expr, asynchronous: bool = False) -> Expr:
    if iterable is None:
        return None
    if asynchronous:
        return awaited((x.ITEM, (x.ITEM, iterable, None, "__aiter__"), None, "__anext__"))
    return (x.ITEM, (x.ITEM, iterable, None, "__iter__"), None, "__next__")


def awaited(value: Expr) -> Expr:
    return value and (x.UNWRAP, value, "__awaited__")


def _sample(items: list[Expr]) -> Expr:
    return x.either(items[:_SAMPLE] + [None] * (len(set(map(id, items))) > _SAMPLE) or [None])


class ExpressionWalker(AnnotationWalker, ABC):
    @abstractmethod
    def bind(self, target: Node | None, value: Expr, statement: Node) -> None:
        """Assign to a name, a member or a pattern."""

    @abstractmethod
    def parameters(self, node: Node | None) -> list[Parameter]: ...

    def on_identifier(self, node: Node) -> Expr:
        return self.name(node, f.READ) if self.class_names else self.mention(node)

    def on_attribute(self, node: Node) -> Expr:
        parts = node.children
        owner, token = self.visit(parts[0]), parts[-1]
        name = self.source[token.start_byte : token.end_byte].decode()
        if name == "__class__":
            return (x.STATIC, owner)
        member = (x.MEMBER, owner, name)
        self.refer(token, member, f.READ, name)
        return self.narrowed(node, member) if self.locals.has_paths else member

    def on_call(self, node: Node) -> Expr:
        parts = node.children
        function, token, name = parts[0], None, ""
        callee: Expr
        if function.type == "attribute":
            inner = function.children
            owner, token = self.visit(inner[0]), inner[-1]
            name = self.source[token.start_byte : token.end_byte].decode()
            callee = (x.STATIC, owner) if name == "__class__" else (x.MEMBER, owner, name)
        elif function.type == "identifier":
            token, name = function, self.text(function)
            callee = (self.class_names and self.class_names.get(name)) or self.lookup(name)
        else:
            callee = self.visit(function)
        if name == "cast" and self.typing_name(function) and len(given := children(parts[-1])) == 2:
            self.refer(function if token is None else token, x.call(callee), f.CALL, name)
            return (x.CAST, self.annotation(given[0]), self.visit(given[1]))
        call = self._with_arguments(callee, parts[-1])
        if token is not None:
            self.refer(token, call, f.CALL, name)
        if token is function and name in ("super", "type") and name not in self.locals.values:
            return self._reflected(name, call[2])
        return call

    def _reflected(self, name: str, args: tuple[Expr, ...]) -> Expr:
        if name == "type":
            return (x.STATIC, args[0]) if len(args) == 1 else None
        receiver = (x.SELF, args[0]) if args else self.locals.values.get("<super")
        return receiver and (x.SUPER, receiver)

    def _with_arguments(self, callee: Expr, node: Node) -> tuple[int, Expr, tuple, tuple]:  # type: ignore[type-arg]
        if node.type != "argument_list":
            return (x.CALL, callee, (self.visit(node),), ())
        args: list[Expr] = []
        keywords: list[tuple[str, Expr]] = []
        lambdas: list[tuple[int | str, Node]] = []
        for argument in node.named_children:
            kind = argument.type
            if kind == "keyword_argument":
                parts = argument.children
                keyword, value = self.text(parts[0]), parts[-1]
                if value.type == "lambda":
                    lambdas.append((keyword, value))
                    keywords.append((keyword, None))
                else:
                    keywords.append((keyword, self.visit(value)))
            elif kind == "lambda":
                lambdas.append((len(args), argument))
                args.append(None)
            elif kind == "list_splat" or kind == "dictionary_splat":
                args.append((x.SPREAD, self.visit_children(argument)))
            elif not argument.is_extra:
                args.append(self.visit(argument))
        call = (x.CALL, callee, tuple(args), tuple(keywords))
        if not lambdas:
            return call
        # A lambda's parameters get their types from the call, as its other arguments leave it.
        for place, function in lambdas:
            made = self._lambda(function, (x.ARGUMENT, call, place))
            if isinstance(place, int):
                args[place] = made
        return (x.CALL, callee, tuple(args), tuple(keywords))

    def on_lambda(self, node: Node) -> Expr:
        return self._lambda(node, None)

    def _lambda(self, node: Node, expected: Expr) -> Expr:
        parameters = self.parameters(node.child_by_field_name("parameters"))
        with self.function_body(None):
            for position, (name, _, _) in enumerate(parameters):
                self.locals.declare(name, expected and (x.PARAMETER, expected, position))
            result = self.visit(node.child_by_field_name("body"))
        return (x.FUNCTION, (None,) * len(parameters), result)

    def on_subscript(self, node: Node) -> Expr:
        holder, *indices = node.named_children
        value = self.visit(holder)
        for index in indices:
            self.visit(index)
        if value is None or not indices or indices[0].type == "slice":
            return value
        text = self.text(indices[0]) if indices[0].type in ("integer", "unary_operator") else ""
        position = int(text) if len(text) < 4 and text.removeprefix("-").isdecimal() else None
        return (x.ITEM, value, position, "__getitem__")

    def on_await(self, node: Node) -> Expr:
        return awaited(self.visit_children(node))

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit_children(node)

    def on_named_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("value"))
        self.bind(node.child_by_field_name("name"), value, node)
        return value

    def on_binary_operator(self, node: Node) -> Expr:
        left = self.visit(node.child_by_field_name("left"))
        right = self.visit(node.child_by_field_name("right"))
        if left is _STR or left is None:
            return left
        method = _OPERATORS.get(self.text(node.child_by_field_name("operator")))
        return x.call((x.MEMBER, left, f"__{method}__"), right) if method else None

    def on_conditional_expression(self, node: Node) -> Expr:
        parts = children(node)
        return self.conditional(parts[1], parts[0], parts[2]) if len(parts) == 3 else None

    def on_boolean_operator(self, node: Node) -> Expr:
        return self.test(node).value

    def on_yield(self, node: Node) -> Expr:
        value = self.visit_children(node)
        if self.body:
            self.body.yields.append(element(value) if has_token(node, "from") else value)
        return None

    def test(self, node: Node | None) -> Test:
        if node is None:
            return Test(None, {}, {})
        kind = node.type
        if kind == "boolean_operator":
            both = self.text(node.child_by_field_name("operator")) == "and"
            left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
            return self.logical(left, right, both)
        if kind == "not_operator":
            return self.test(node.child_by_field_name("argument")).negated()
        if kind == "parenthesized_expression" and len(inner := children(node)) == 1:
            return self.test(inner[0])
        value = self.visit(node)
        if kind == "call" and value and value[0] == x.CALL and value[2]:
            subject = (children(node.children[-1]) or [node])[0]
            name = self.text(node.children[0])
            if subject.type in _CHAINS and name in ("isinstance", "issubclass") and value[2][1:]:
                tested = _instances(value[2][1])
                tested = tested if name == "isinstance" else (x.STATIC, tested)
                return self.type_test(subject, value[2][0], tested)
            if subject.type == "identifier" and (text := self.text(subject)) in self.locals.values:
                return Test(value, {text: (x.GUARDED, value[2][0], value)}, {})
        return Test(value, {}, {})

    # Literals

    def on_string(self, node: Node) -> Expr:
        start = node.start_byte
        if self.source[start] not in b"\"'" and self.source.find(b"{", start, node.end_byte) > 0:
            for part in node.named_children:
                if part.type == "interpolation":
                    self.visit(part)
        return _STR

    def on_concatenated_string(self, node: Node) -> Expr:
        return self.visit_children(node)

    def on_integer(self, node: Node) -> Expr:
        return _INT

    def on_float(self, node: Node) -> Expr:
        return _FLOAT

    def on_true(self, node: Node) -> Expr:
        return _BOOL

    on_false = on_true

    def on_none(self, node: Node) -> Expr:
        return x.NOTHING

    def on_list_splat(self, node: Node) -> Expr:
        return element(self.visit_children(node))

    def _items(self, node: Node) -> list[Expr]:
        return [self.visit(item) for item in node.named_children if not item.is_extra]

    def on_list(self, node: Node) -> Expr:
        return (x.BUILTIN, "list", (_sample(self._items(node)),))

    def on_set(self, node: Node) -> Expr:
        return (x.BUILTIN, "set", (_sample(self._items(node)),))

    def on_tuple(self, node: Node) -> Expr:
        items = self._items(node)
        spreads = self.source.find(b"*", node.start_byte, node.end_byte) > 0
        if len(items) > _SAMPLE or (spreads and has_token(node, "list_splat")):
            return x.builtin("tuple", _sample(items))
        return (x.TUPLE, tuple(items))

    on_expression_list = on_tuple

    def on_pair(self, node: Node) -> Expr:
        parts = node.children
        return (x.TUPLE, (self.visit(parts[0]), self.visit(parts[-1])))

    def on_dictionary(self, node: Node) -> Expr:
        return _dictionary(self._items(node))

    def on_list_comprehension(self, node: Node) -> Expr:
        return x.builtin("list", self._comprehended(node))

    def on_set_comprehension(self, node: Node) -> Expr:
        return x.builtin("set", self._comprehended(node))

    def on_generator_expression(self, node: Node) -> Expr:
        return x.builtin("Generator", self._comprehended(node))

    def on_dictionary_comprehension(self, node: Node) -> Expr:
        return _dictionary([self._comprehended(node)])

    def _comprehended(self, node: Node) -> Expr:
        first, *clauses = children(node)
        with self.function_body(None):
            for clause in clauses:
                if clause.type == "for_in_clause":
                    items = self.visit(clause.child_by_field_name("right"))
                    item = element(items, has_token(clause, "async"))
                    # The variable's name may stand for another one in what was walked so far.
                    self.locals.open()
                    self.bind(clause.child_by_field_name("left"), item, clause)
                else:
                    self.locals.apply(self.test((children(clause) or [None])[0]).yes)
            value = self.visit(first)
            for clause in clauses:
                if clause.type == "for_in_clause":
                    self.locals.close()
        return value


def _dictionary(items: list[Expr]) -> Expr:
    pairs = [item[1] if item and item[0] == x.TUPLE else (None, None) for item in items]
    return x.builtin("dict", _sample([p[0] for p in pairs]), _sample([p[-1] for p in pairs]))


def _instances(classes: Expr) -> Expr:
    if classes and classes[0] == x.TUPLE:
        return x.either(map(_instances, classes[1]))
    if classes and classes[0] == x.CALL and classes[1] and classes[1][-1] == "__or__":
        return x.either((_instances(classes[1][1]), _instances(classes[2][0])))
    return (x.TYPE, classes, ())
