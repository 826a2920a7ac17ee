"""Overloads as Java's: the most specific one wins, in the first round in which any fits.

All types are nominal there, and the prelude's ancestry is complete.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Final, NamedTuple

from codemoor.core.graph.arguments import Arguments
from codemoor.core.graph.overloads import CONVERTS, MAYBE, NO, YES, Choice
from codemoor.core.graph.values import (
    HOLDS,
    NULL,
    PLAIN,
    Bindings,
    Function,
    Instance,
    Intersection,
    Named,
    Outside,
    Static,
    Symbol,
    Tuple,
    Union,
    Value,
    Variable,
    is_root,
    substitute,
)
from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr
from codemoor.core.languages.language import Language

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Evaluator

_NO_RESULT: Final = Tuple(())
_SOME_FUNCTION: Final = Static(None)  # like a constructor, it may take any arguments


class _Match(NamedTuple):
    """One way in which a function may take a call's arguments."""

    function: Symbol
    types: Sequence[Value]  # what it expects of each
    fits: Sequence[int]
    round: int  # 0 as they are, 1 with conversions, 2 gathered by a rest parameter


class Specificity:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.project = evaluator.project

    def choose(self, functions: Sequence[Symbol], arguments: Arguments) -> Choice:
        if len(functions) == 1 and not self._may_have_rivals(functions[0]):
            only = functions[0]
            counted = arguments.paired(self.evaluator.parameters_of(only)) is not None
            return Choice(functions, counted or not only.file.path)
        file = arguments.context.file
        visible = [s for s in functions if s.file is file or not s.flags & f.PRIVATE] or functions
        callee = self.evaluator.denote(arguments.call[1], arguments.context)
        bindings = (isinstance(callee, Named) and callee.bindings) or {}
        given = [_argument(arguments, written) for written in arguments.positional]
        best = self._best(visible, given, bindings)
        proven = len(best) == 1 and not self._may_be_outdone(best[0])
        return Choice(_functions(best) or visible, proven)

    def _may_be_outdone(self, match: _Match) -> bool:
        """A rest parameter takes nearly anything, so an unsure fit of one proves little."""
        cls = (
            self.project.owner_of(match.function)
            if match.round == 2 and MAYBE in match.fits
            else None
        )
        if cls is None or match.function.flags & f.STATIC:
            return False
        is_constructor = match.function.slot in cls.file.language.constructor_slots
        return not is_constructor and not self.evaluator.classes.is_fully_known(cls)

    def _may_have_rivals(self, function: Symbol) -> bool:
        """Whether its class may inherit overloads of it that are not known."""
        cls = self.project.owner_of(function) if function.file.path else None
        if cls is None or function.slot in cls.file.language.constructor_slots:
            return False
        ancestors = self.evaluator.classes.lineage(cls).order[:-1]
        return not all(isinstance(a, Symbol) and a.file.path for a in ancestors)

    def referred(self, named: Named, expected: Value) -> Named:
        """The overloads that a reference to a method can mean where this function is expected."""
        wanted = self.evaluator.calls.signature(expected)
        if wanted is None:
            return named
        given, bindings = wanted.parameters, named.bindings or {}
        if not isinstance(named.receiver, Static):
            best = self._best(named.symbols, given, bindings)
        else:
            # Through its class, an instance method takes its receiver first.
            statics = [symbol for symbol in named.symbols if symbol.flags & f.STATIC]
            best = self._best(statics, given, bindings)
            language = named.symbols[0].file.language
            if given and self._assignable(named.receiver.of, given[0], language):
                others = [symbol for symbol in named.symbols if symbol not in statics]
                best += self._best(others, given[1:], bindings)
        symbols = _functions(best) or named.symbols
        return Named(symbols, named.bindings, named.receiver, named.proven)

    def _best(
        self, functions: Sequence[Symbol], given: Sequence[Value], bindings: Bindings
    ) -> list[_Match]:
        """Those that are picked for some value of the arguments that are not known."""
        matches = [m for symbol in functions for m in self._matches(symbol, given, bindings)]
        if len(matches) <= 1:
            return matches
        unbeaten = [
            match
            for match in matches
            if not any(other is not match and self._beats(other, match, given) for other in matches)
        ]
        return list({match.function: match for match in unbeaten or matches}.values())

    def _matches(
        self, function: Symbol, given: Sequence[Value], bindings: Bindings
    ) -> Iterator[_Match]:
        parameters, language = self.evaluator.parameters_of(function), function.file.language
        has_rest = bool(parameters and parameters[-1][2] & f.REST)
        extra = len(given) - len(parameters)
        if extra and not (has_rest and extra >= -1):
            return
        types = [substitute(type_, bindings) if bindings else type_ for _, type_, _ in parameters]
        forms = [] if has_rest else [(types, False)]
        if has_rest:
            forms.append((types + types[-1:] * extra, True))
            if not extra:
                array = self.evaluator.builtin(language, language.tuple_class, (types[-1],))
                forms.append(([*types[:-1], array], False))
        for form, gathers in forms:
            fits = [self._assignable(a, b, language) for a, b in zip(form, given, strict=False)]
            if NO not in fits:
                yield _Match(function, form, fits, 2 if gathers else int(CONVERTS in fits))

    def _beats(self, one: _Match, other: _Match, given: Sequence[Value]) -> bool:
        """Whether `one` is picked whenever `other` fits."""
        language = one.function.file.language
        if one.round > other.round:
            return False
        for own, theirs, fit in zip(one.types, other.types, one.fits, strict=False):
            if fit == MAYBE and not same_type(own, theirs, language):
                return False
        return one.round < other.round or all(
            self._narrower(own, theirs, value, language)
            for own, theirs, value in zip(one.types, other.types, [*given, None], strict=False)
        )

    def _narrower(self, own: Value, theirs: Value, given: Value, language: Language) -> bool:
        if same_type(own, theirs, language) or self._assignable(theirs, own, language) == YES:
            return True
        if isinstance(given, Function) and given.result not in (None, _NO_RESULT):
            # A lambda that has a result would rather not lose it.
            keeps, drops = map(self.evaluator.calls.signature, (own, theirs))
            return bool(keeps and drops and keeps.result != _NO_RESULT == drops.result)
        # Whatever else takes the argument is a supertype of the argument's own type.
        return isinstance(given, (Instance, Outside)) and same_type(own, given, language)

    def _assignable(self, expected: Value, given: Value, language: Language) -> int:
        if isinstance(given, Union):
            fits = [self._assignable(expected, option, language) for option in given.options]
            if given.partial:
                return self._assignable(expected, None, language)
            return min(fits)
        if isinstance(expected, Variable):
            if expected.bound is None and isinstance(given, (Function, Named, Static)):
                return MAYBE
            expected = expected.bound or self.evaluator.builtin(language, language.root_class)
        if isinstance(expected, Intersection):
            return min(self._assignable(part, given, language) for part in expected.parts)
        if isinstance(given, Variable):
            given = given.bound or self.evaluator.builtin(language, language.root_class)
            return self._assignable(expected, given, language)
        if isinstance(given, Intersection):
            return max(self._assignable(expected, part, language) for part in given.parts)
        if not isinstance(expected, (Instance, Outside)):
            return MAYBE
        if given is NULL:
            return NO if _is_primitive(expected) else YES
        if isinstance(given, (Function, Named, Static)):
            return self._stands_for(expected, given)
        if isinstance(given, Instance):
            return self._instance_assignable(expected, given, language)
        if isinstance(expected, Instance) and is_root(expected.cls):
            return YES
        if not isinstance(given, Outside):
            return MAYBE
        if not _names_a_type(given):
            # A generic method can give any type, but a library's field holds none of the project's.
            is_field = given.doubt == PLAIN and not given.name.endswith(")")
            is_own = isinstance(expected, Instance) and expected.cls.file.path
            return NO if is_field and is_own else MAYBE
        if isinstance(expected, Outside):
            return YES if same_type(expected, given, language) else MAYBE
        slot = expected.cls.slot
        is_final = slot in (language.string_class, language.tuple_class, *language.conversions)
        return NO if expected.cls.file.path or is_final else MAYBE

    def _instance_assignable(
        self, expected: Instance | Outside, given: Instance, language: Language
    ) -> int:
        ancestors = self.evaluator.classes.lineage(given.cls).order
        gaps = [gap for gap in ancestors if not isinstance(gap, Symbol)]
        if isinstance(expected, Outside):
            named = any(same_type(expected, Outside(gap.name), language) for gap in gaps)
            return YES if named else MAYBE if gaps else NO
        if _is_primitive(expected) != _is_primitive(given):
            names = () if given.cls.file.path else language.conversions.get(given.cls.slot, ())
            converted = [self.evaluator.builtin(language, name) for name in names]
            fits = any(self._assignable(expected, value, language) == YES for value in converted)
            return CONVERTS if fits else NO
        if _is_array(expected, language) and _is_array(given, language):
            wanted, held = expected.args[0], given.args[0]
            if _is_primitive(wanted) and _is_primitive(held):
                return YES if wanted == held else NO
            fit = self._assignable(wanted, held, language)
            return NO if fit == CONVERTS else fit
        if expected.cls in ancestors:
            return YES
        hiding = [gap for gap in gaps if gap.kind == "class" or expected.cls.kind == "interface"]
        return MAYBE if any(not (gap.name and expected.cls.file.path) for gap in hiding) else NO

    def _stands_for(self, expected: Instance | Outside, given: Function | Named | Static) -> int:
        """Whether a lambda, a method or a constructor can be that interface's one method."""
        if isinstance(expected, Outside):
            return MAYBE
        wanted = self.evaluator.calls.signature(expected)
        if wanted is None:
            is_open = not self.evaluator.classes.is_fully_known(expected.cls)
            return MAYBE if is_open and expected.cls.kind == "interface" else NO
        count = len(wanted.parameters)
        if isinstance(given, Function):
            lacks_result = given.result == _NO_RESULT != wanted.result
            return YES if len(given.parameters) == count and not lacks_result else NO
        if isinstance(given, Static):
            return MAYBE
        unbound = isinstance(given.receiver, Static)
        for symbol in given.symbols:
            parameters = self.evaluator.parameters_of(symbol)
            if not symbol.file.path or any(flags & f.REST for _, _, flags in parameters):
                return MAYBE
            if len(parameters) + (unbound and not symbol.flags & f.STATIC) == count:
                return YES
        return NO


def _functions(matches: Sequence[_Match]) -> tuple[Symbol, ...]:
    return tuple([match.function for match in matches])


def _argument(arguments: Arguments, written: Expr) -> Value:
    value = arguments.value(written)
    is_method = written is not None and written[0] == x.REFERRED
    return _SOME_FUNCTION if is_method and not isinstance(value, Named) else value


def _is_primitive(value: Value) -> bool:
    return isinstance(value, Instance) and value.cls.kind == "struct"


def _is_array(value: Instance, language: Language) -> bool:
    return value.cls.slot == language.tuple_class and bool(value.args)


def _names_a_type(value: Outside) -> bool:
    """Else it came out of outside code, and may be of any type."""
    return value.doubt <= HOLDS and value.name.replace(".", "_").isidentifier()


def same_type(one: Value, other: Value, language: Language) -> bool:
    """Whether two types are one, without their type arguments."""
    one, other = _erased(one), _erased(other)
    if isinstance(one, Instance) and isinstance(other, Instance):
        if _is_array(one, language) and _is_array(other, language):
            return same_type(one.args[0], other.args[0], language)
        return one.cls is other.cls
    if isinstance(one, Outside) and isinstance(other, Outside):
        # A name that came in through a star has no package.
        shorter, longer = sorted((one.name, other.name), key=len)
        return f".{longer}".endswith(f".{shorter}")
    return one is None and other is None


def _erased(value: Value) -> Value:
    """None stands for the root class."""
    while isinstance(value, (Variable, Intersection)):
        value = value.bound if isinstance(value, Variable) else value.parts[0]
    return None if isinstance(value, Instance) and is_root(value.cls) else value
