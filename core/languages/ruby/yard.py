"""Types in YARD comments. `@generic T` declares a type variable, as it does for Solargraph."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from codemoor.core.languages import expr as x
from codemoor.core.languages.expr import Expr

_TAG = re.compile(
    r"^[ \t]*# ?@(param|return|type|yieldparam|yieldreturn|generic)\b[ \t]*"
    r"([*&]*\w+)?:?[ \t]*(?:\[([^\]\n]*)\])?[ \t]*([*&]*\w+)?",
    re.M,
)
_TOKEN = re.compile(r"(?:::)?\w+(?:::\w+)*|=>|[#:.]\S[^\s,<>(){}]*|\S")
_CLOSERS = {"<": ">", "(": ")", "{": "}"}
_EMPTY = {"nil", "void", "true", "false", "Boolean", "NilClass", "TrueClass", "FalseClass"}
_ANYTHING = {"Object", "BasicObject", "Class", "Module"}


class Tag(NamedTuple):
    name: str
    subject: str  # the parameter or type variable that it is about
    types: str


def tags_in(comment: str) -> list[Tag]:
    return [
        Tag(name, (before or after).lstrip("*&"), types)
        for name, before, types, after in _TAG.findall(comment)
    ]


def type_of(text: str, named: Callable[[str], Expr]) -> Expr:
    """`named` gives a constant, or the finished type that a word such as `self` stands for."""
    listed = _listed(_TOKEN.findall(text)[::-1], named)
    return x.either(listed) if listed else None


def _listed(tokens: list[str], named: Callable[[str], Expr]) -> list[Expr]:
    """Takes types off the end of `tokens`, up to a closing bracket or an arrow."""
    found: list[Expr] = []
    while tokens and (token := tokens.pop()) not in (">", ")", "}", "=>"):
        if token in (",", "|"):
            continue
        if token in _CLOSERS:
            tokens.append(token)
            token = "Hash" if token == "{" else "Array"
        opener = tokens.pop() if tokens and tokens[-1] in _CLOSERS else ""
        args = _listed(tokens, named) if opener else []
        if opener == "{":
            args = [x.either(args), x.either(_listed(tokens, named))]
        found.append((x.TUPLE, tuple(args)) if opener == "(" else _applied(token, args, named))
    return found


def _applied(name: str, args: Sequence[Expr], named: Callable[[str], Expr]) -> Expr:
    if name == "Class" and args:
        return (x.STATIC, x.either(args))
    if name in _EMPTY:
        return x.NOTHING
    meant = None if name in _ANYTHING else named(name)
    if meant is None or meant[0] in (x.SELF, x.STATIC, x.TYPEVAR):
        return meant
    if name != "Hash" or len(args) != 2:
        # Without an argument, a container would be taken to hold nothing of the project's.
        args = [x.either(args)] if args else [None] * (name in ("Array", "Hash", "Set"))
    return (x.TYPE, meant, tuple(args))
