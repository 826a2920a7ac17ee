"""PHP's expressions, but for calls: variables, members, literals, operators and tests."""

import re
from typing import Final

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.flow import Test
from codemoor.core.languages.php.doc_types import SCALAR, array_of, key_slot, shaped
from codemoor.core.languages.php.names import CLASS, CONSTANT, FUNCTION, NAMES, slot_of
from codemoor.core.languages.php.types import TypeWalker
from codemoor.core.languages.walker import children, has_token

STRINGS: Final = frozenset({"string", "encapsed_string"})
_WORD: Final = re.compile(r"[\w\\]+")
_LOGICAL: Final = {"&&": True, "and": True, "||": False, "or": False}
_SAMPLE: Final = 8  # of a literal's items tell its type


def element(iterable: Expr, part: str = "current()") -> Expr:
    """What `foreach` gives: the values, or with "key()" the keys."""
    return iterable and (x.ITEM, (x.UNWRAP, iterable, "getiterator()"), None, part)


class ExpressionWalker(TypeWalker):
    def path_of(self, node: Node) -> str:
        """An expression's text in the dotted form under which tests on it are remembered."""
        return self.text(node).replace("?->", ".").replace("->", ".").replace("[", ".[")

    def narrowed(self, node: Node, value: Expr) -> Expr:
        if self.locals.has_paths and node.end_byte - node.start_byte < 200:
            return self.locals.values.get("." + self.path_of(node), value)
        return value

    def word_in(self, node: Node) -> str:
        """The text of a string that could be a name, else ""."""
        if node.type not in STRINGS or node.end_byte - node.start_byte > 200:
            return ""
        text = self.text(node)[1:-1]
        return text.replace("\\\\", "\\") if _WORD.fullmatch(text) else ""

    def on_variable_name(self, node: Node) -> Expr:
        return self.locals.values.get(self.source[node.start_byte : node.end_byte].decode())

    def on_name(self, node: Node) -> Expr:
        return self.mentioned(node, CONSTANT, f.READ)

    on_qualified_name = on_relative_name = on_name

    # Members

    def class_in(self, scope: Node) -> Expr:
        """What stands before `::`."""
        if scope.type == "relative_scope":
            cls, is_parent = self.cls, self.text(scope).lower() == "parent"
            return (x.STATIC, cls.parent if is_parent else cls.this) if cls else None
        return self.mentioned(scope, CLASS, f.TYPE) if scope.type in NAMES else self.visit(scope)

    def property_in(self, node: Node, kind: int) -> Expr:
        """`a->b`, `a?->b` or `A::$b`."""
        parts = node.children
        token = parts[-1]
        if node.type == "scoped_property_access_expression":
            owner = self.class_in(parts[0])
            token = token.children[-1] if token.type == "variable_name" else token
        else:
            owner = self.visit(parts[0])
        if token.type != "name":
            return self.computed(node)
        name = self.source[token.start_byte : token.end_byte].decode()
        member = (x.MEMBER, owner, "$" + name)
        self.refer(token, member, kind, name)
        return member

    def computed(self, node: Node) -> Expr:
        """A member whose name is an expression: only that can be visited."""
        for part in node.named_children[1:]:
            self.visit(part)
        return None

    def on_member_access_expression(self, node: Node) -> Expr:
        return self.narrowed(node, self.property_in(node, f.READ))

    on_nullsafe_member_access_expression = on_member_access_expression
    on_scoped_property_access_expression = on_member_access_expression

    def on_class_constant_access_expression(self, node: Node) -> Expr:
        parts = node.children
        owner, token = self.class_in(parts[0]), parts[-1]
        name = self.text(token)
        if name.lower() == "class":
            names_class = parts[0].type in NAMES or (owner and owner[0] == x.STATIC)
            return owner if names_class else (x.STATIC, owner)
        if token.type != "name":
            return None
        member = (x.MEMBER, owner, slot_of(CONSTANT, name))
        self.refer(token, member, f.READ, name)
        return member

    def item(self, holder: Expr, index: Node | None, position: int | None = None) -> Expr:
        key = ""
        if index is not None and index.type == "integer":
            digits = self.text(index)
            position = int(digits) if digits.isdecimal() and len(digits) < 4 else None
        elif index is not None and not (key := self.word_in(index)):
            self.visit(index)
        if holder is None:
            return None
        any_item = (x.ITEM, holder, position, "offsetget()")
        return (x.FIRST, ((x.ITEM, holder, None, key_slot(key)), any_item)) if key else any_item

    def on_subscript_expression(self, node: Node) -> Expr:
        holder, *index = children(node)
        return self.narrowed(node, self.item(self.visit(holder), index[0] if index else None))

    # Literals

    def on_string(self, node: Node) -> Expr:
        return SCALAR

    on_integer = on_float = on_boolean = on_nowdoc = on_string

    def on_null(self, node: Node) -> Expr:
        return x.NOTHING

    def on_text(self, node: Node) -> Expr:
        return None

    on_declare_directive = on_goto_statement = on_named_label_statement = on_text

    def on_encapsed_string(self, node: Node) -> Expr:
        if self.source.find(b"$", node.start_byte, node.end_byte) > 0:
            self.visit_children(node)
        return SCALAR

    on_heredoc = on_encapsed_string

    def on_array_creation_expression(self, node: Node) -> Expr:
        items = children(node) if node.named_child_count else []
        values: list[Expr] = []
        fields: dict[str, Expr] = {}
        is_list = True
        for item in items:
            *key, last = children(item) or [item]
            value = self.visit(last)
            spreads = last.type == "variadic_unpacking"
            values.append(element(value) if spreads else value)
            is_list &= not (key or spreads)
            if key and (word := self.word_in(key[0])):
                fields[word] = value
            elif key:
                self.visit(key[0])
        if is_list and len(items) == 2:
            self._callback(items, values[0])
        if not values:
            return array_of(x.NOTHING)
        distinct = list({id(value): value for value in values}.values())
        if len(distinct) == 1 or len(distinct) > _SAMPLE:
            return array_of(x.either(distinct[:_SAMPLE] + [None] * (len(distinct) > 1)))
        if is_list and len(values) <= _SAMPLE:
            return (x.TUPLE, tuple(values))
        any_value = x.either(distinct)
        return shaped(fields, any_value) if len(fields) == len(values) else array_of(any_value)

    def _callback(self, items: list[Node], owner: Expr) -> None:
        """`[$object, 'method']`, with the class's name in place of the object if it is static."""
        first, second = (
            item.named_children[-1] if item.named_child_count else item for item in items
        )
        name = self.word_in(second)
        if not name.isidentifier():
            return
        if self.text(first) == "__CLASS__":
            owner = self.cls.this if self.cls else None
        elif "\\" in (class_name := self.word_in(first)):
            owner = self.absolute(CLASS, class_name)
        if owner is not None and owner is not SCALAR:
            member = (x.MEMBER, owner, slot_of(FUNCTION, name))
            self.refer(second.children[1], member, f.READ, name)

    # Operators

    def on_parenthesized_expression(self, node: Node) -> Expr:
        return self.visit_children(node)

    on_clone_expression = on_error_suppression_expression = on_parenthesized_expression
    on_by_ref = on_variadic_unpacking = on_array_element_initializer = on_parenthesized_expression

    def on_cast_expression(self, node: Node) -> Expr:
        value = self.visit(node.child_by_field_name("value"))
        word = self.text(node.child_by_field_name("type")).lower()
        if word == "array":
            return array_of(element(value))
        return None if word == "object" else SCALAR

    def on_binary_expression(self, node: Node) -> Expr:
        return self._binary(node).value

    def _binary(self, node: Node) -> Test:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        token = node.child_by_field_name("operator")
        operator = token.type if token else ""
        if operator in _LOGICAL:
            _, yes, no = self.logical(left, right, _LOGICAL[operator])
            return Test(SCALAR, yes, no)
        value = self.visit(left)
        if operator == "instanceof" and left and right:
            tested = self.instance_of(right) if right.type in NAMES else self.visit(right)
            if tested and right.type not in NAMES:
                tested = (x.TYPE, tested, ())
            return self._is_instance(left, value, tested)
        if operator == "??":
            return Test(self.fallback(value, right), {}, {})
        other = self.visit(right)
        joins_arrays = operator == "+" and value is not other
        return Test(x.either((value, other)) if joins_arrays else SCALAR, {}, {})

    def fallback(self, value: Expr, other: Node | None) -> Expr:
        """`value ?? other`, where the other may be a `throw`."""
        ended = self.ended
        found = self.branches((({}, lambda: value), ({}, lambda: self.visit(other))))
        self.ended = ended
        return found

    def _is_instance(self, subject: Node, value: Expr, tested: Expr) -> Test:
        while subject.type == "parenthesized_expression" and (inner := children(subject)):
            subject = inner[0]
        if subject.type == "assignment_expression":
            subject = subject.children[0]
        if tested is None:
            return Test(SCALAR, {}, {})
        path = self.path_of(subject)
        path = path if subject.type == "variable_name" else "." + path
        return Test(SCALAR, {path: (x.NARROW, value, tested)}, {path: (x.EXCLUDE, value, tested)})

    def test(self, node: Node | None) -> Test:
        if node is None:
            return Test(None, {}, {})
        kind = node.type
        if kind == "binary_expression":
            return self._binary(node)
        if kind == "parenthesized_expression" and len(inner := children(node)) == 1:
            return self.test(inner[0])
        if kind == "unary_op_expression" and node.children[0].type == "!":
            return self.test(node.children[-1]).negated()
        return Test(self.visit(node), {}, {})

    def on_conditional_expression(self, node: Node) -> Expr:
        condition, then = node.child_by_field_name("condition"), node.child_by_field_name("body")
        other = node.child_by_field_name("alternative")
        if then is None:
            return self.fallback(self.visit(condition), other)
        return self.conditional(condition, then, other)

    def on_yield_expression(self, node: Node) -> Expr:
        value = self.visit_children(node)
        if self.body:
            delegates = has_token(node, "from") or has_token(node, "yield from")
            self.body.yields.append(element(value) if delegates else value)
        return None

    on_throw_expression = TypeWalker.jump
