"""A call's arguments, and the parameters that they go to."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

from codemoor.core.graph.values import (
    Named,
    Static,
    Value,
)
from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Context, Evaluator

Parameter: TypeAlias = tuple[str, Value, int]


class Arguments:
    """A call's arguments. They are evaluated only when overloads or generics ask for them."""

    def __init__(self, evaluator: "Evaluator", call: Sequence[Any], context: "Context") -> None:
        self.evaluator = evaluator
        self.context = context
        self.call = call
        self.positional: Sequence[Expr] = call[2]
        self.keywords: Sequence[tuple[str, Expr]] = call[3]
        self.receiver: Expr = None
        self.target: Expr = call[4] if len(call) > 4 else None

    @property
    def spreads(self) -> bool:
        return any(arg and arg[0] == x.SPREAD for arg in self.positional)

    def value(self, given: Expr) -> Value:
        return self.evaluator.value(given, self.context)

    def type_arguments(self) -> tuple[Value, ...]:
        callee = self.call[1]
        return tuple(map(self.value, callee[2])) if callee and callee[0] == x.APPLY else ()

    def for_callee(self, callee: Named) -> "Arguments":
        """Without the first, where that is the receiver: `Class.method(instance, ...)`."""
        first = callee.symbols[0]
        if not (isinstance(callee.receiver, Static) and first.file.language.explicit_receiver):
            return self
        if first.kind != "method" or first.flags & f.STATIC or not self.positional:
            return self
        shifted = Arguments(self.evaluator, self.call, self.context)
        shifted.receiver, *shifted.positional = self.positional
        return shifted

    def paired(self, parameters: Sequence[Parameter]) -> list[tuple[Parameter, Expr]] | None:
        """Each argument with its parameter, or None if they cannot match."""
        pairs: list[tuple[Parameter, Expr]] = []
        for position, given in enumerate(self.positional):
            if given and given[0] == x.SPREAD:
                return pairs
            if (parameter := parameter_at(parameters, position)) is None:
                return None
            pairs.append((parameter, given))
        for keyword, given in self.keywords:
            if (parameter := parameter_at(parameters, keyword)) is None:
                return None
            pairs.append((parameter, given))
        filled = {id(parameter) for parameter, _ in pairs}
        complete = all(id(p) in filled or p[2] & (f.OPTIONAL | f.REST) for p in parameters)
        return pairs if complete else None


def parameter_at(parameters: Sequence[Parameter], place: int | str) -> Parameter | None:
    if isinstance(place, str):
        rest = f.REST | f.KEYWORD_ONLY
        named = (p for p in parameters if p[0] == place or p[2] & rest == rest)
        return next(named, None)
    for position, parameter in enumerate(parameters):
        if not parameter[2] & f.KEYWORD_ONLY and (position == place or parameter[2] & f.REST):
            return parameter
    return None
