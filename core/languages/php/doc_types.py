"""The type syntax of docblocks, as phpDocumentor, PHPStan and Psalm write it."""

import re
from collections.abc import Callable
from typing import Final
from zlib import crc32

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr

# Strings, numbers and the like. Nothing can be called on them, so they need not be told apart.
SCALAR: Final = x.builtin("__scalar")
CALLABLE: Final = (x.FUNCTION, (), None)
ARRAY: Final = "__array"

KEYWORDS: Final[dict[str, Expr]] = {
    **dict.fromkeys(("int", "integer", "float", "double", "bool", "boolean", "true"), SCALAR),
    **dict.fromkeys(("string", "scalar", "numeric", "resource", "array-key"), SCALAR),
    **dict.fromkeys(("null", "void", "never", "false"), x.NOTHING),
    **dict.fromkeys(("mixed", "object")),
    **dict.fromkeys(("array", "list", "iterable"), x.builtin(ARRAY, None, None)),
    "callable": CALLABLE,
}
# With one type argument, these mean the values, although their first parameter is the keys.
_KEYED: Final = re.compile(r"(?:.*\\)?(?:Traversable|\w*Iterator(?:Aggregate)?|Generator)")
_TOKEN: Final = re.compile(
    r"""\s*(?:(?<=\s)\*(?!/)\s*)*(\$?[^\W\d][\w\\-]*|\\[\w\\]+|-?\d[\w.]*|'[^'\n]*'|"[^"\n]*"|::|\.\.\.|\S)"""
)


def array_of(value: Expr, key: Expr = SCALAR) -> Expr:
    return (x.BUILTIN, ARRAY, (value, key))


def key_slot(key: str) -> str:
    """The slot for a constant key of an array. It is hashed, as no string's text may be stored."""
    return f"[{crc32(key.encode())}"


def shaped(fields: dict[str, Expr], values: Expr) -> Expr:
    """An array that is also known key by key."""
    record = tuple([(key_slot(key), value, 0, 0) for key, value in fields.items()])
    return (x.ALL, ((x.RECORD, record), array_of(values)))


class TypeReader:
    """Reads types from `text`, starting at `at`. It never fails: what it cannot read is unknown."""

    def __init__(self, text: str, at: int, named: Callable[[str, int], Expr]) -> None:
        self.text = text
        self.at = at
        self._named = named  # (a name, its offset) -> an instance of it

    def peek(self) -> str:
        match = _TOKEN.match(self.text, self.at)
        return match[1] if match else ""

    def take(self) -> str:
        match = _TOKEN.match(self.text, self.at)
        self.at = match.end() if match else len(self.text)
        return match[1] if match else ""

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def touches(self, token: str) -> bool:
        """Accept it only where no space comes first, as a description may start with anything."""
        return self.text.startswith(token, self.at) and bool(self.take())

    def type(self) -> Expr:
        options = [self._intersection()]
        while self.accept("|"):
            options.append(self._intersection())
        return x.either(options)

    def _intersection(self) -> Expr:
        parts = [self._postfixed()]
        while self.peek() == "&":
            before = self.at
            self.take()
            if self.peek().startswith(("$", "...")):  # a parameter that is passed by reference
                self.at = before
                break
            parts.append(self._postfixed())
        return parts[0] if len(parts) == 1 else (x.ALL, tuple(parts))

    def _postfixed(self) -> Expr:
        self.accept("?")
        value = self._atom()
        while self.touches("["):
            value = array_of(value) if self.peek() == "]" else None
            self._skip_to("]")
        return value

    def _atom(self) -> Expr:
        token = self.take()
        if token == "(":
            return self._parenthesised()
        if not token or token[0] in "'\"-0123456789":
            return SCALAR if token else None
        if not (token[0].isalpha() or token[0] in "_\\" or token.lower() == "$this"):
            return None
        word, start = token.lower(), self.at - len(token)
        if self.touches("::"):
            self.take()
            self.touches("*")
            return None
        if word.lstrip("\\").removeprefix("pure-") in ("callable", "closure"):
            return self._callable() if self.touches("(") else CALLABLE
        if word in ("array", "list", "object") and self.touches("{"):
            shape = self._shape()
            return None if word == "object" else shape
        args = self._arguments() if self.touches("<") else []
        return self._applied(token, start, args)

    def _applied(self, name: str, start: int, args: list[Expr]) -> Expr:
        word = name.lower().removeprefix("non-empty-")
        if args and word in ("array", "list", "iterable"):
            return array_of(*reversed(args[:2]))
        if word in ("class-string", "interface-string"):
            return (x.STATIC, args[0]) if args else SCALAR
        if word in KEYWORDS:
            return KEYWORDS[word]
        if "-" in word:
            return SCALAR if word.endswith(("-string", "-int")) else None
        value = self._named(name, start)
        if not (args and value and value[0] == x.TYPE):
            return value
        if len(args) == 1 and _KEYED.fullmatch(name) and _is_global(value[1]):
            args.insert(0, None)
        return (x.TYPE, value[1], tuple(args))

    def _parenthesised(self) -> Expr:
        """A group, or a conditional type, which is taken as either of its outcomes."""
        value = self.type()
        if self.accept("is"):
            self.accept("not")
            self.type()
            self.accept("?")
            then = self.type()
            self.accept(":")
            value = x.either((then, self.type()))
        self._skip_to(")")
        return value

    def _arguments(self) -> list[Expr]:
        args: list[Expr] = []
        while not args or self.accept(","):
            if self.peek() == ">":
                break
            if self.peek() in ("covariant", "contravariant"):
                self.take()
            args.append(self.type())
        self._skip_to(">")
        return args

    def _callable(self) -> Expr:
        parameters: list[Expr] = []
        while self.peek() not in (")", ""):
            parameters.append(self.type())
            while self.peek() not in (")", "") and self.take() != ",":
                pass
        self.take()
        return (x.FUNCTION, tuple(parameters), self._postfixed() if self.accept(":") else None)

    def _shape(self) -> Expr:
        fields: dict[str, Expr] = {}
        while self.peek() not in ("}", ""):
            before, key = self.at, self.take().strip("'\"")
            self.accept("?")
            if not self.accept(":"):
                self.at, key = before, str(len(fields))
            fields[key] = self.type()
            if not self.accept(","):
                break
        self._skip_to("}")
        if list(fields) == [str(position) for position in range(len(fields))]:
            return (x.TUPLE, tuple(fields.values()))
        return shaped(fields, x.either(fields.values()))

    def _skip_to(self, closer: str) -> None:
        while self.take() not in (closer, ""):
            pass


def _is_global(name: Expr) -> bool:
    return name is not None and name[0] == x.GLOBAL and "\\" not in name[1]
