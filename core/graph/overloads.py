"""Picks among definitions of one name by the arguments of a call."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from codemoor.core.graph.values import (
    NULL,
    PLAIN,
    Function,
    Instance,
    Named,
    Outside,
    Record,
    Symbol,
    Union,
    Value,
    Variable,
    options_of,
)
from codemoor.core.languages import facts as f

if TYPE_CHECKING:
    from codemoor.core.graph.calls import Arguments
    from codemoor.core.graph.evaluator import Evaluator

NO: Final = 0
MAYBE: Final = 1
CONVERTS: Final = 2
YES: Final = 3


class Choice(NamedTuple):
    symbols: Sequence[Symbol]  # the best first
    proven: bool


class Overloads:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator

    def choose(self, functions: Sequence[Symbol], arguments: "Arguments") -> Choice:
        if len(functions) == 1:
            return Choice(functions, True)
        functions = [s for s in functions if s.flags & f.SIGNATURE] or functions
        fits = {symbol: self._fit(symbol, arguments) for symbol in functions}
        viable = [symbol for symbol in functions if fits[symbol]]
        if not viable:
            return Choice(functions, False)
        if not functions[0].file.language.distinct_overloads:
            # The first that fits is taken, so later ones matter only while earlier ones are unsure.
            sure = next((i for i, s in enumerate(viable) if fits[s] > MAYBE), len(viable))
            return Choice(viable[: sure + 1], sure == 0 or len(viable) == 1)
        viable = [s for i, s in enumerate(viable) if not self._repeats(s, viable[:i])]
        best = max(fits[symbol] for symbol in viable)
        if best > MAYBE:
            sure_ones = [symbol for symbol in viable if fits[symbol] == best]
            first = next(
                (s for s in sure_ones if all(self._as_specific(s, t) for t in sure_ones)), None
            )
            if first:
                rivals = [s for s in viable if fits[s] == MAYBE and not self._as_specific(first, s)]
                viable = [first, *rivals]
        return Choice(viable, len(viable) == 1)

    def overridden_by(self, method: Symbol, inherited: Sequence[Symbol]) -> list[Symbol]:
        if not method.file.language.inherits_overloads:
            return [s for s in inherited if "#" not in s.key or not s.flags & f.SIGNATURE]
        return [symbol for symbol in inherited if self._same_parameters(method, symbol)]

    def _repeats(self, inherited: Symbol, nearer: Sequence[Symbol]) -> bool:
        """Whether a nearer class overrides it."""
        return inherited.file.language.inherits_overloads and any(
            (s.file, s.owner) != (inherited.file, inherited.owner)
            and self._same_parameters(s, inherited)
            for s in nearer
        )

    def _same_parameters(self, method: Symbol, inherited: Symbol) -> bool:
        own, theirs = self._types(method), self._types(inherited)
        return len(own) == len(theirs) and all(
            isinstance(b, Variable) or _erased(a) == _erased(b)
            for a, b in zip(own, theirs, strict=True)
        )

    def _types(self, function: Symbol) -> list[Value]:
        return [type_ for _, type_, _ in self.evaluator.parameters_of(function)]

    def _as_specific(self, one: Symbol, other: Symbol) -> bool:
        pairs = zip(self._types(other), self._types(one), strict=False)
        return all(a == b or self.accepts(a, b) > MAYBE for a, b in pairs)

    def _fit(self, function: Symbol, arguments: "Arguments") -> int:
        parameters = self.evaluator.parameters_of(function)
        pairs = arguments.paired(parameters)
        if pairs is None:
            return NO
        fit = MAYBE if arguments.spreads else YES
        for (_, expected, flags), given in pairs:
            value = arguments.value(given)
            accepted = self.accepts(expected, value)
            if flags & f.REST and function.file.language.distinct_overloads:
                # An array may stand for the values, and an overload without them comes first.
                holds = isinstance(value, Instance) and bool(value.args)
                accepted = min(max(accepted, MAYBE if holds else NO), CONVERTS)
            fit = min(fit, accepted)
        return fit

    def accepts(self, expected: Value, given: Value) -> int:
        if isinstance(expected, Union):
            return max(self.accepts(option, given) for option in options_of(expected))
        if isinstance(given, Union):
            fits = {self.accepts(expected, option) for option in options_of(given)}
            return min(fits) if NO not in fits else min(max(fits), MAYBE)
        if isinstance(expected, Variable):
            return YES if expected.bound is None else self.accepts(expected.bound, given)
        if isinstance(given, Variable):
            return self.accepts(expected, given.bound)
        if isinstance(expected, Instance) and _is_root(expected.cls):
            return YES
        if expected is None or given is None:
            return MAYBE
        if given is NULL or expected is NULL:
            return YES if given is expected else MAYBE if given is NULL else NO
        if isinstance(given, (Function, Named)):
            if self.evaluator.calls.signature(expected):
                return YES
            return NO if isinstance(expected, Instance) else MAYBE
        if isinstance(given, Instance):
            return self._accepts_instance(expected, given)
        if isinstance(given, Outside) and given.doubt == PLAIN and "()" not in given.name:
            if isinstance(expected, Outside) and expected.name == given.name:
                return YES
            if isinstance(expected, Instance) and _is_nominal(expected.cls):
                return NO if expected.cls.file.path else MAYBE
        if isinstance(given, Record) and isinstance(expected, Function):
            return NO
        return MAYBE

    def _accepts_instance(self, expected: Value, given: Instance) -> int:
        classes = self.evaluator.classes
        known = classes.is_fully_known(given.cls)
        if isinstance(expected, Function):
            return MAYBE if not known or self.evaluator.calls.signature(given) else NO
        if not isinstance(expected, Instance):
            nominal = isinstance(expected, Outside) and given.cls.file.language.distinct_overloads
            return NO if nominal and known and given.cls.file.path else MAYBE
        if classes.viewed_as(given, expected.cls):
            return YES
        conversions = given.cls.file.language.conversions
        if not given.cls.file.path and expected.cls.slot in conversions.get(given.cls.slot, ()):
            return CONVERTS
        hidden_by_gap = not known and not expected.cls.file.path
        return MAYBE if hidden_by_gap or not _is_nominal(expected.cls) else NO


def _is_root(cls: Symbol) -> bool:
    return not cls.file.path and cls.slot == cls.file.language.root_class


def _is_nominal(cls: Symbol) -> bool:
    """Whether only what inherits from it is of its type."""
    return cls.kind != "interface" or cls.file.language.distinct_overloads


def _erased(value: Value) -> object:
    if isinstance(value, Outside):
        return value.name
    return value.cls if isinstance(value, Instance) else value
