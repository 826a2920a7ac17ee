"""Rust keeps types, values, fields and macros apart, so each kind of name has slots of its own."""

from typing import Final

# Members of the prelude that `for`, `?`, `.await` and patterns are lowered to.
ITEM: Final = "fn _item"
SUCCESS: Final = "fn _success"
FAILURE: Final = "fn _failure"
AWAITED: Final = "fn _awaited"


def value_slot(name: str) -> str:
    """A capitalised name shares its slot with types, as a tuple struct or a variant is both."""
    return name if name.lstrip("_")[:1].isupper() else "fn " + name


def field_slot(name: str, variant: str = "") -> str:
    """A variant's fields are members of its enum."""
    return f"{variant}.{name}"


def macro_slot(name: str) -> str:
    return name + "!"


def trait_slot(trait: str, method: str) -> str:
    """A second slot for a method, which tells `Display::fmt` from `Debug::fmt`."""
    return f"{trait}::{method}"


def exported_macro(path: str, slot: str) -> str:
    """Macros are not scoped by modules. They are published for the package that the file is in."""
    return f"macro {f'/{path}'.rpartition('/src/')[0]} {slot}"
