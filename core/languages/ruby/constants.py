"""Ruby's look-up of constants. Each is published under its full name."""

from collections.abc import Sequence

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr

Path = tuple[str, ...]  # `A::B` is ("A", "B"), and `::A` is ("", "A")


class Nesting:
    """The classes and modules that are written around some code."""

    def __init__(self, names: Sequence[str] = (), innermost: Expr = None) -> None:
        self.names = names  # their full names, from the inside out
        self.innermost = innermost  # the class whose ancestors are searched after them
        self._known: dict[Path, Expr] = {}

    def within(self, name: str, cls: Expr) -> "Nesting":
        return Nesting((name, *self.names), cls)

    def constant(self, path: Path) -> Expr:
        found = self._known.get(path)
        if found is None:
            found = self._known[path] = self._look_up(path)
        return found

    def _look_up(self, path: Path) -> Expr:
        # Whole paths are tried, because an autoloader makes up the modules that no file opens.
        name = ".".join(path).lstrip(".")
        options: list[Expr] = [(x.GLOBAL, f"{outer}.{name}") for outer in self.names if path[0]]
        if len(path) == 1 and self.innermost:
            options.append((x.MEMBER, self.innermost, name))
        options.append((x.GLOBAL, name))
        if len(path) > 1 and path[-2]:
            options.append((x.MEMBER, self.constant(path[:-1]), path[-1]))
        if len(options) == 1:
            return options[0]
        # The first option only gives a constant of outside code its proper name.
        return (x.FIRST, ((x.OUTSIDE, name), *options))

    def full_name(self, path: Path) -> str:
        """Of what is defined here under that path."""
        name = ".".join(path)
        if not path[0] or not self.names:
            return name.lstrip(".")
        if len(path) > 1:
            # One file cannot tell where `A` of `class A::B` lives, unless it is around that class.
            for outer in self.names:
                before, found, _ = f".{outer}.".rpartition(f".{path[0]}.")
                if found:
                    return f"{before}.{name}".lstrip(".")
        return f"{self.names[0]}.{name}"


def name_of(constant: Expr) -> str:
    """As it is written, with dots. Empty for any other expression."""
    named = constant[1][0] if constant and constant[0] == x.FIRST else constant
    return str(named[1]) if named and named[0] in (x.OUTSIDE, x.GLOBAL) else ""


def path_of(text: str) -> Path:
    return tuple(text.split("::"))


def instance_of(cls: Expr) -> Expr:
    return cls and (x.TYPE, cls, ())
