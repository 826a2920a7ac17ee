"""Members that a class has without declaring them: a record's, an enum's, and Lombok's."""

from typing import NamedTuple

from tree_sitter import Node

from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.facts import Definition
from codemoor.core.languages.java import slots
from codemoor.core.languages.walker import Walker

_GETTERS = frozenset({"Getter", "Data", "Value"})
_SETTERS = frozenset({"Setter", "Data"})
_LOGGING = {
    "Slf4j": "lombok.extern.slf4j",
    "Log4j2": "lombok.extern.log4j",
    "Log": "lombok.extern.java",
}


class Field(NamedTuple):
    definition: Definition
    name: Node
    node: Node
    annotations: frozenset[str]
    is_final: bool
    is_component: bool = False


def add_members(
    walker: Walker,
    this: Expr,
    fields: list[Field],
    annotations: frozenset[str],
    declared: set[tuple[str, int]],
) -> None:
    """To the walker's owner. `declared` has each member's slot and number of parameters."""

    def nameless(slot: str, type_: Expr) -> None:
        if all(slot != taken for taken, _ in declared):
            walker.bind_import(slot, type_, walker.owner.key).kind = "nameless"

    def accessor(name: str, field: Field, is_setter: bool) -> None:
        held, slot = field.definition, name + slots.METHOD
        if (slot, int(is_setter)) in declared:
            return
        flags = f.TYPED | held.flags & f.STATIC
        made = walker.define(name, "method", field.node, flags=flags, slot=slot)
        made.line, made.col, made.body_start = held.line, held.col, held.body_start
        made.signature, made.doc = f"{name}({held.name * is_setter})", held.doc
        # A setter gives the instance if it is set up to chain, and else nothing to go on with.
        made.type = this if is_setter else held.type
        made.parameters = ((held.name, held.type, 0),) * is_setter
        with walker.crediting(made):
            kind = f.WRITE if is_setter else f.READ
            walker.refer(field.name, (x.DEFINED, held.key), kind, held.name)

    if walker.owner.kind == "enum":
        nameless("values" + slots.METHOD, (x.FUNCTION, (), x.builtin(slots.ARRAY, this)))
        nameless("valueOf" + slots.METHOD, (x.FUNCTION, (None,), this))
    if any(f"{_LOGGING.get(name)}.{name}" in walker.facts.imported for name in annotations):
        nameless("log" + slots.VARIABLE, (x.OUTSIDE, "Logger"))
    for position, field in enumerate(fields):
        if field.is_component:
            nameless(slots.component(position), field.definition.type)
            accessor(field.definition.name, field, False)
    for field in fields if annotations or any(field.annotations for field in fields) else ():
        inherited = frozenset() if field.definition.flags & f.STATIC else annotations
        asked = _of_lombok(field.annotations - {"Value"} | inherited, walker.facts.imported)
        getter, setter = _bean_names(field.definition)
        if asked & _GETTERS:
            accessor(getter, field, False)
        if asked & _SETTERS and not field.is_final:
            accessor(setter, field, True)


def _of_lombok(annotations: frozenset[str], imported: set[str]) -> set[str]:
    return {name for name in annotations if imported & {f"lombok.{name}", "lombok.*"}}


def _bean_names(field: Definition) -> tuple[str, str]:
    name, is_flag = field.name, field.type is slots.PRIMITIVES["boolean"]
    if is_flag and name.startswith("is") and name[2:3].isupper():
        name = name[2:]
    name = name[:1].upper() + name[1:]
    return ("is" if is_flag else "get") + name, "set" + name
