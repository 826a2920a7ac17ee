"""Java keeps types, variables and methods apart. A type's slot is its plain name."""

from typing import Final

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr

VARIABLE: Final = "="  # ends the slot of a field or a local variable
METHOD: Final = "()"
CONSTRUCTOR: Final = "<init>"
ITEM: Final = "$item" + VARIABLE  # what indexing and for-each give
ARRAY: Final = "$Array"
UNNAMED_PACKAGE: Final = "_"  # a keyword, so no real package has this name

BOXES: Final = {
    "boolean": "Boolean",
    "byte": "Byte",
    "short": "Short",
    "char": "Character",
    "int": "Integer",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
# The prelude cannot name a class by a keyword.
PRIMITIVES: Final = {name: x.builtin("$" + name) for name in BOXES} | {"void": (x.TUPLE, ())}
OBJECT: Final = x.builtin("Object")


def is_type_slot(slot: str) -> bool:
    return not slot.endswith((VARIABLE, METHOD))


def qualified(segments: list[str]) -> Expr:
    """A package or a type by its full name. Capitals only say where to try first."""
    first_type = next((i for i, name in enumerate(segments) if name[:1].isupper()), 0)
    return x.dotted((x.GLOBAL, ".".join(segments[: first_type + 1])), segments[first_type + 1 :])


def component(position: int) -> str:
    """The slot by which a pattern finds a record's component."""
    return f"${position}{VARIABLE}"
