"""Rust's patterns: they bind variables to parts of a value, and use variants and constants."""

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.rust.slots import FAILURE, ITEM, SUCCESS, field_slot, value_slot
from codemoor.core.languages.rust.types import SCOPED, TypeWalker
from codemoor.core.languages.walker import children

WRAPPERS = {"Some": SUCCESS, "Ok": SUCCESS, "Err": FAILURE}
# A pattern leaves type arguments out, so an outside type in one may still hold the project's.
_SOME_ARGUMENTS = (None,)
_PUNCTUATION = frozenset("(),|[]")


def held(value: Expr, slot: str) -> Expr:
    return value and (x.ITEM, value, None, slot)


def built_by(path: Expr, args: tuple[Expr, ...] = ()) -> Expr:
    """What a path with or without braces makes: an instance of a struct, or a variant's enum."""
    return path and (x.CAST, (x.TYPE, path, args), path)


def field_of(holder: Expr, variant: str, name: str) -> Expr:
    """A field in braces after a path, which may be that of a struct or of a variant."""
    slots = (field_slot(name), field_slot(name, variant))
    return (x.FIRST, tuple([(x.MEMBER, holder, slot) for slot in slots]))


def entries(node: Node | None) -> list[Node]:
    """The patterns in a list of them. `_` is no named node, but it takes a position."""
    parts = node.children if node is not None else ()
    return [part for part in parts if part.type not in _PUNCTUATION and not part.is_extra]


class PatternWalker(TypeWalker):
    def constructor(self, node: Node | None) -> Expr:
        """The path of a struct or a variant."""
        if node is not None and node.type in SCOPED:
            return self.scoped_name(node, f.READ)
        return self.prefix(node)

    def bind(self, node: Node | None, value: Expr) -> None:
        if node is None:
            return
        kind = node.type
        if kind == "identifier":
            name = self.name_of(node)
            if name[:1].isupper():
                self.mention(node)
            else:
                self.locals.declare(value_slot(name), value)
        elif kind == "tuple_struct_pattern":
            self._bind_tuple_struct(node, value)
        elif kind == "struct_pattern":
            self._bind_struct(node, value)
        elif kind == "tuple_pattern" and node.child_count > 3:
            parts, shift = entries(node), 0
            for position, part in enumerate(parts):
                shift = len(parts) if part.type == "remaining_field_pattern" else shift
                self.bind(part, value and (x.ITEM, value, position - shift, ITEM))
        elif kind == "slice_pattern":
            for part in children(node):
                is_rest = self.text(part).endswith("..")
                self.bind(part, value if is_rest else held(value, ITEM))
        elif kind in (*SCOPED, "macro_invocation"):
            self.visit(node)
        else:
            for part in node.named_children:
                self.bind(part, value)

    def _bind_tuple_struct(self, node: Node, value: Expr) -> None:
        written = node.child_by_field_name("type")
        name = self.name_of(self.last_segment(written))
        path = self.constructor(written)
        # The value knows its type arguments; the path is enough where the value is unknown.
        variant, made = (x.MEMBER, value, name), (x.TYPE, path, _SOME_ARGUMENTS)
        after_rest = False
        for position, part in enumerate(entries(node)[1:]):
            after_rest |= part.type == "remaining_field_pattern"
            slot = field_slot(str(position))
            options: tuple[Expr, ...]
            if name in WRAPPERS:
                options = (held(value, WRAPPERS[name]), (x.PARAMETER, variant, position))
            else:
                options = (
                    (x.PARAMETER, variant, position),
                    (x.PARAMETER, path, position),
                    (x.MEMBER, (x.NARROW, value, made), slot),
                )
            self.bind(part, None if after_rest else (x.FIRST, options))

    def _bind_struct(self, node: Node, value: Expr) -> None:
        written = node.child_by_field_name("type")
        variant = self.name_of(self.last_segment(written))
        holder = (x.NARROW, value, built_by(self.constructor(written), _SOME_ARGUMENTS))
        for part in node.named_children:
            token = part.child_by_field_name("name") if part.type == "field_pattern" else None
            if token is not None:
                name = self.name_of(token)
                field = field_of(holder, variant, name)
                self.refer(token, field, f.READ, name)
                if (inner := part.child_by_field_name("pattern")) is not None:
                    self.bind(inner, field)
                else:
                    self.locals.declare(value_slot(name), field)
