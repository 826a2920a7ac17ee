"""Ruby's literals, variables, constants and assignments."""

from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from typing import Final, NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.bindings import UNBOUND
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.flow import FlowWalker
from codemoor.core.languages.parsing import Parsed
from codemoor.core.languages.ruby.constants import Nesting, Path, instance_of, path_of
from codemoor.core.languages.ruby.inflow import Containers, PrivateCalls
from codemoor.core.languages.ruby.yard import Tag, tags_in, type_of
from codemoor.core.languages.walker import children

ITEM: Final = "@@item"  # what the prelude's containers give when they are taken apart
ARRAY: Final = x.builtin("Array", None)
HASH: Final = x.builtin("Hash", None, None)
_OBJECT: Final = x.builtin("Object")
_NUMBER: Final = x.builtin("Numeric")
_TEXT: Final = (x.STRING, None)
_LONGEST_TUPLE: Final = 8
_LISTS: Final = ("left_assignment_list", "destructured_left_assignment", "destructured_parameter")


class Place(NamedTuple):
    """What `self` is, and where a `def` goes."""

    holder: Definition | None = None  # the class, module or extension that takes methods
    instance: Expr = None  # one of its instances
    me: Expr = None  # `self`
    side: int = 0  # the flags of the instance variables here
    defines: int = 0  # the flags of the methods that are defined here
    in_body: bool = False  # directly in the class, where calls such as `include` shape it
    private: bool = False  # whether the methods that are defined here are
    method: Definition | None = None

    def of_instance(self) -> "Place":
        """Inside a method that is defined here."""
        me = self.instance
        if self.defines & f.STATIC:
            me = (x.STATIC, me)
        elif self.defines:
            me = (x.ALL, (me, (x.STATIC, me)))
        return Place(self.holder, self.instance, me, self.defines)


class ExpressionWalker(FlowWalker):
    def __init__(self, parsed: Parsed) -> None:
        super().__init__(parsed)
        self.place = Place()
        self.nesting = Nesting()
        self.containers = Containers()
        self.private_calls = PrivateCalls()
        self.generics: tuple[str, ...] = ()
        # Methods that only the code in one block can see, such as a test group's.
        self.nearby: dict[str, Expr] = {}
        self._functions = {
            self.text(node.child_by_field_name("name"))
            for node in self.root.named_children
            if node.type == "method"
        }
        # By owner, slot and side: the fields, and the methods that a later `def` may replace.
        self._fields: dict[tuple[str, str, int], Definition] = {}
        self._replaceable: dict[tuple[str, str, int], Definition] = {}

    @contextmanager
    def at(self, place: Place) -> Iterator[None]:
        before, self.place = self.place, place
        yield
        self.place = before

    # Types in comments

    def tags(self, node: Node) -> list[Tag]:
        start, end, row = self._comment
        if row != node.start_point[0] - 1 or self.masked.find(b"@", start, end) < 0:
            return []
        return tags_in(self.masked[start:end].decode(errors="ignore"))

    def tagged(self, tags: list[Tag], name: str, subject: str | None = None) -> Expr:
        texts = [t.types for t in tags if t.name == name and subject in (None, t.subject)]
        return self.yard_type(",".join(texts)) if texts else None

    def yard_type(self, text: str) -> Expr:
        return type_of(text, self._type_named)

    def _type_named(self, name: str) -> Expr:
        if name in self.generics:
            return (x.TYPEVAR, name, None)
        if name in ("self", "instance"):
            return self.place.me if name == "self" else self.place.instance
        return self.nesting.constant(path_of(name)) if name.lstrip(":")[:1].isupper() else None

    # Literals

    def on_nil(self, node: Node) -> Expr:
        return x.NOTHING

    on_true = on_false = on_nil

    def on_integer(self, node: Node) -> Expr:
        return _NUMBER

    on_float = on_rational = on_complex = on_integer

    def on_simple_symbol(self, node: Node) -> Expr:
        return (x.STRING, self.source[node.start_byte + 1 : node.end_byte].decode())

    def on_string(self, node: Node) -> Expr:
        text = self.masked[node.start_byte : node.end_byte]
        if b"#{" in self.source[node.start_byte : node.end_byte]:
            self.visit_children(node)
        elif len(text) < 100 and text[:1] in (b"'", b'"'):
            return (x.STRING, text[1:-1].decode(errors="ignore"))
        return _TEXT

    on_delimited_symbol = on_subshell = on_heredoc_body = on_string

    def on_chained_string(self, node: Node) -> Expr:
        self.visit_children(node)
        return _TEXT

    on_heredoc_beginning = on_character = on_chained_string

    def on_regex(self, node: Node) -> Expr:
        self.on_string(node)
        return (x.OUTSIDE, "Regexp()")

    def on_string_array(self, node: Node) -> Expr:
        self.on_string(node)
        return x.builtin("Array", _TEXT)

    on_symbol_array = on_string_array

    def on_range(self, node: Node) -> Expr:
        return x.builtin("Range", self.visit_children(node))

    def on_array(self, node: Node) -> Expr:
        items = [self.visit(item) for item in children(node)]
        spread = any(item and item[0] == x.SPREAD for item in items)
        if items and not spread and len(items) <= _LONGEST_TUPLE:
            return (x.TUPLE, tuple(items))
        items = [element(item[1]) if item and item[0] == x.SPREAD else item for item in items]
        return (x.LIST, tuple(items), "Array") if items else self.containers.empty("Array")

    on_right_assignment_list = on_array

    def on_splat_argument(self, node: Node) -> Expr:
        return (x.SPREAD, self.visit_children(node))

    on_forward_argument = on_splat_argument

    def on_hash(self, node: Node) -> Expr:
        values = [self.visit(pair) for pair in children(node)]
        if not values:
            return self.containers.empty("Hash")
        # One that is written out is often given other kinds of value elsewhere.
        return x.builtin("Hash", None, x.either([*values, None]))

    def on_pair(self, node: Node) -> Expr:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if key and key.type != "hash_key_symbol":
            self.visit(key)
        elif key and value is None:
            is_constant = self.text(key)[:1].isupper()
            return self.on_constant(key) if is_constant else self.on_identifier(key)
        return self.visit(value)

    # Names

    def on_self(self, node: Node) -> Expr:
        return self.narrowed(node, self.place.me)

    def on_identifier(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode()
        value = self.locals.values.get(name, UNBOUND)
        if value is not UNBOUND:
            return value
        if not name or self.locals.declared_here(name):
            return None  # it was assigned in a branch that does not lead here
        if name + "=" in self.nearby:
            return self.nearby[name + "="]
        return self.narrowed(node, self.bare_call(node, name))

    def bare_call(self, node: Node, name: str) -> Expr:
        raise NotImplementedError

    def own_method(self, slot: str) -> Expr:
        """What a call without a receiver reaches."""
        if slot in self.nearby:
            return self.nearby[slot]
        place = self.place
        member = (x.MEMBER, place.me, slot)
        if place.holder is None or place.me is None:
            return (x.FIRST, ((x.NAME, slot, ""), member, (x.MEMBER, _OBJECT, slot)))
        return (x.FIRST, (member, (x.NAME, slot, ""))) if slot in self._functions else member

    def on_constant(self, node: Node, kind: int = f.READ) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode()
        value = self.nesting.constant((name,))
        self.refer(node, value, kind, name)
        return value

    def on_scope_resolution(self, node: Node, kind: int = f.READ) -> Expr:
        owner = self.visit(node.child_by_field_name("scope"))
        token = node.child_by_field_name("name") or node
        name, path = self.text(token), self.constant_path(node)
        value = self.nesting.constant(path) if path else (x.MEMBER, owner, name)
        self.refer(token, value, kind, name)
        return value

    def constant_path(self, node: Node | None) -> Path:
        """Empty for anything but a chain of constants."""
        if node is None or node.type not in ("constant", "scope_resolution"):
            return ()
        path = path_of("".join(self.text(node).split()))
        named = all(part.isidentifier() and part[0].isupper() for part in path[not path[0] :])
        return path if named and path[-1] else ()

    def base(self, node: Node) -> Expr:
        """An instance of the class or module that is inherited from."""
        if node.type == "constant":
            return instance_of(self.on_constant(node, f.INHERIT))
        if node.type == "scope_resolution":
            return instance_of(self.on_scope_resolution(node, f.INHERIT))
        return instance_of(self.visit(node))

    def field(self, name: str) -> Expr:
        place = self.place
        if name.startswith("@@"):
            return (x.MEMBER, place.instance, name)
        me = place.me
        while me and me[0] == x.CAST:
            me = me[2]
        return (x.MEMBER, me, name) if me else self.nearby.get(name)

    def field_key(self, node: Node | None) -> Hashable:
        """What tells an instance variable from all others; None for any other node."""
        holder = self.place.holder
        if node is None or holder is None or node.type != "instance_variable":
            return None
        return (holder.key, self.text(node), self.place.side)

    def _assigned(self, left: Node | None, right: Node | None) -> Expr:
        empty = right and not right.named_child_count and right.type in ("array", "hash")
        if right and empty and (field := self.field_key(left)):
            return self.containers.empty(right.type.capitalize(), field)
        return self.visit(right)

    def on_instance_variable(self, node: Node) -> Expr:
        name = self.source[node.start_byte : node.end_byte].decode()
        value = self.field(name)
        if self.place.me:
            self.refer(node, value, f.READ, name)
        return self.narrowed(node, value)

    on_class_variable = on_instance_variable

    # Assignments

    def on_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        if left and right and self.constant_path(left):
            return self.assign_constant(node, left, right)
        declared, value = self.tagged(self.tags(node), "type"), self._assigned(left, right)
        value = declared or value
        if value and value[0] == x.SPREAD:
            value = x.builtin("Array", element(value[1]))
        self.bind(left, value, node)
        return value

    def assign_constant(self, node: Node, left: Node, right: Node) -> Expr:
        raise NotImplementedError

    def on_operator_assignment(self, node: Node) -> Expr:
        left, right = node.child_by_field_name("left"), node.child_by_field_name("right")
        operator = self.text(node.child_by_field_name("operator"))[:-1]
        if left is None or right is None:
            return self.visit_children(node)
        if self.constant_path(left):
            return self.assign_constant(node, left, right)
        kind = left.type
        new = kind == "identifier" and self.text(left) not in self.locals.values
        old: Expr = x.NOTHING if new else self.visit(left)
        with self.optional():
            given = self._assigned(left, right)
        lazy = operator in ("||", "&&")
        value = x.either((old, given)) if lazy else x.call((x.MEMBER, old, operator), given)
        if kind == "identifier":
            self.bind(left, value, node)
        elif kind.endswith("_variable"):
            self.containers.put(None, None if lazy else self.field_key(left), None)
            # A field's type must not rest on itself, and `+=` and its kin keep the type.
            self.bind(left, given if lazy else x.NOTHING, node)
        elif old and old[0] == x.CALL and old[1] and old[1][0] == x.MEMBER:
            self._write(left, old[1][1], given if lazy else x.NOTHING)
        return value

    def bind(self, target: Node | None, value: Expr, statement: Node) -> None:
        if target is None:
            return
        kind = target.type
        if kind == "identifier":
            self.bind_name(self.text(target), value, statement.type.endswith("parameters"))
        elif kind in ("instance_variable", "class_variable"):
            self._bind_field(target, value, statement)
        elif kind in _LISTS:
            self.bind_each(children(target), value, statement)
        elif kind in ("call", "element_reference"):
            owner, *rest = children(target)
            self._write(target, self.visit(owner), value)
            if owner.type == "self" and kind == "call" and rest:
                self._through_accessor(rest[-1], value, statement)
            for index in rest if kind == "element_reference" else ():
                self.visit(index)
        elif self.constant_path(target):
            self.define_constant(statement, target, None).type = value
        else:
            self.visit(target)

    def bind_name(self, name: str, value: Expr, shadows: bool = False) -> None:
        if not name:
            return  # broken code
        if name in self.locals.values and not shadows:
            self.locals.assign(name, value)
        else:
            self.locals.declare(name, value)
            self.locals.forget(name)

    def bind_each(self, targets: list[Node], value: Expr, statement: Node) -> None:
        shift = 0
        for position, target in enumerate(targets):
            if target.type == "rest_assignment":
                shift = len(targets)
                self.bind(next(iter(children(target)), None), ARRAY, statement)
            else:
                self.bind(target, value and (x.ITEM, value, position - shift, ITEM), statement)

    def _write(self, target: Node, owner: Expr, value: Expr) -> None:
        indexed = target.type == "element_reference"
        if indexed:
            self.containers.put(owner, self.field_key(target.child(0)), value)
        token = target.child(1) if indexed else target.child_by_field_name("method")
        name = "[]=" if indexed else self.text(token) + "="
        self.refer(token or target, (x.MEMBER, owner, slot_of(name)), f.WRITE, name)
        self.locals.forget(self.text(target))

    def _bind_field(self, target: Node, value: Expr, statement: Node) -> None:
        name, place = self.text(target), self.place
        self.locals.forget(name)
        if place.me is None or place.holder is None:
            held = self.nearby.get(name)
            self.nearby[name] = x.either((held, value)) if name in self.nearby else value
            return
        self.refer(target, self.field(name), f.WRITE, name)
        side = f.BOTH_SIDES if name.startswith("@@") else place.side
        self._hold(place.holder, name, side, target, value, statement)

    def _through_accessor(self, token: Node, value: Expr, statement: Node) -> None:
        name, holder, side = self.text(token), self.place.holder, self.place.side
        if holder and (holder.key, name + "=", side & f.STATIC) in self._replaceable:
            self._hold(holder, "@" + name, side, token, value, statement)

    def _hold(
        self, holder: Definition, name: str, side: int, token: Node, value: Expr, statement: Node
    ) -> None:
        field = self._fields.get((holder.key, name, side))
        if field is None:
            field = self.define(name, "field", statement, flags=side | f.IMPLIED, owner=holder)
            field.line, field.col = token.start_point[0] + 1, token.start_point[1]
            field.type, field.signature = x.NOTHING, name
            self._fields[holder.key, name, side] = field
        field.type = x.either((field.type, value))

    def define_constant(self, node: Node, left: Node, right: Node | None) -> Definition:
        raise NotImplementedError


def element(container: Expr) -> Expr:
    return container and (x.ITEM, container, None, ITEM)


def slot_of(method: str) -> str:
    """A method may have the name of a constant."""
    return method + "()" if method[:1].isupper() else method
