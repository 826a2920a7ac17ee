"""What a call gives back, and what it expects of its arguments."""

from typing import TYPE_CHECKING

from codemoor.core.graph.arguments import Arguments, Parameter, parameter_at
from codemoor.core.graph.generics import Generics
from codemoor.core.graph.values import (
    HOLDS,
    PLAIN,
    YIELDS,
    Function,
    Instance,
    Intersection,
    Module,
    Named,
    Outside,
    Static,
    Symbol,
    Union,
    Value,
    Variable,
    functions_of,
    is_plain,
    options_of,
    parts_of,
    receiver_bindings,
    substitute,
    union,
    variables_in,
)
from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Context, Evaluator


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.generics = Generics(evaluator)

    def result(self, callee: Value, arguments: Arguments) -> Value:
        match callee:
            case Named():
                if arguments.call[0] == x.NEW and not callee.receiver:
                    return Instance(callee.symbols[0])
                return self._returned(callee, arguments.for_callee(callee))
            case Static():
                return self._constructed(callee.of, arguments)
            case Outside():
                return self._from_outside(callee, arguments)
            case Function():
                return callee.result
            case Union():
                return union([self.result(option, arguments) for option in options_of(callee)])
            case Variable():
                return self.result(callee.bound, arguments)
            case Intersection() if any(isinstance(part, Function) for part in callee.parts):
                signature = self.signature(callee)
                return signature and signature.result
            case Instance() | Module() | Intersection():
                runs = self.evaluator.force(self.runs(callee, arguments.context))
                return None if isinstance(runs, Instance) else self.result(runs, arguments)
        return None

    def runs(self, value: Value, context: "Context") -> Value:
        """The member that runs when something that is no function is called."""
        slot = f.WHOLE if isinstance(value, Module) else context.file.language.call_slot
        return self.evaluator.member(value, slot, context.file) if slot else None

    def _returned(self, callee: Named, arguments: Arguments) -> Value:
        if callee.gives:
            return callee.gives(map(arguments.value, arguments.positional))
        choice = self.evaluator.choose(functions_of(callee), arguments)
        results = [self._result_of(symbol, callee, arguments) for symbol in choice.symbols]
        if len(results) == 1 and callee.proven:
            return results[0]
        agree = all(_same_class(result, results[0]) for result in results)
        if agree and callee.proven:
            return results[0]
        return union([*results, None])

    def _result_of(self, function: Symbol, callee: Named, arguments: Arguments) -> Value:
        result, variables = self.evaluator.generic_type_of(function)
        if not variables:
            return result
        return substitute(result, self.generics.solved(variables, function, callee, arguments))

    def _constructed(self, made: Value, arguments: Arguments) -> Value:
        if not isinstance(made, Instance) or made.args:
            return made
        variables = self.evaluator.classes.variables(made.cls)
        if not variables:
            return made
        if explicit := arguments.type_arguments():
            return Instance(made.cls, explicit)
        bindings: dict[str, Value] = {}
        if constructor := self.constructor(self.evaluator.classes.receiver(made.cls)):
            chosen = self.evaluator.choose(functions_of(constructor), arguments).symbols
            for (_, expected, _), given in (
                arguments.paired(self._seen(chosen[0], constructor)) or ()
            ):
                self.generics.unify(expected, arguments.value(given), bindings)
        return Instance(made.cls, tuple([bindings.get(name) for name in variables]))

    def _seen(self, function: Symbol, through: Named) -> list[Parameter]:
        bindings = through.bindings or {}
        parameters = self.evaluator.parameters_of(function)
        return [(name, substitute(type_, bindings), flags) for name, type_, flags in parameters]

    def constructor(self, made: Instance) -> Named | None:
        """The project's own, if there is one."""
        built_in = None
        for slot in made.cls.file.language.constructor_slots:
            found = self.evaluator.classes.member(made, slot, False)
            if isinstance(found, Named) and functions_of(found):
                if found.symbols[0].file.path:
                    return found
                built_in = built_in or found
        return built_in

    def _from_outside(self, callee: Outside, arguments: Arguments) -> Value:
        name = callee.name + "()"
        if callee.doubt != PLAIN:
            return Outside(name, YIELDS)
        if arguments.call[0] == x.CALL and arguments.context.file.language.hands_back(callee.name):
            return Outside(name, YIELDS)
        given = [*arguments.positional, *[value for _, value in arguments.keywords]]
        plain = all(map(is_plain, arguments.type_arguments())) and (
            arguments.context.file.language.closed_outside
            or all(is_plain(arguments.value(value)) for value in given)
        )
        if plain and arguments.context.file.language.may_be_generic(callee.name):
            parts = [part for value in given for part in parts_of(arguments.value(value))]
            plain = all(part is None or is_plain(part) for part in parts)
        if plain:
            return Outside(name)
        return Outside(name, HOLDS if arguments.call[0] == x.NEW else YIELDS)

    def expected(self, callee: Value, arguments: Arguments, place: int | str) -> Value:
        """The type that the callee declares for one argument, with its generics filled in."""
        if isinstance(callee, Static) and isinstance(callee.of, Instance):
            given = callee.of.args or arguments.type_arguments()
            callee = self.constructor(Instance(callee.of.cls, given))
        elif isinstance(callee, (Instance, Module, Intersection)):
            callee = self.evaluator.force(self.runs(callee, arguments.context))
        if isinstance(callee, Union):
            return union([self.expected(option, arguments, place) for option in options_of(callee)])
        if isinstance(callee, Function) and isinstance(place, int):
            return callee.parameters[place] if place < len(callee.parameters) else None
        if not isinstance(callee, Named) or not functions_of(callee) or not callee.proven:
            return None
        arguments = arguments.for_callee(callee)
        if arguments.receiver is not None and isinstance(place, int):
            place -= 1
        found = []
        for function in self.evaluator.choose(functions_of(callee), arguments).symbols:
            parameter = parameter_at(self.evaluator.parameters_of(function), place)
            wanted = parameter and parameter[1]
            if variables := set(variables_in(wanted)):
                bindings = self.generics.solved(variables, function, callee, arguments)
                if isinstance(wanted, Variable):
                    wanted = wanted.bound
                wanted = substitute(wanted, bindings)
            found.append(wanted)
        return union(found)

    def signature(self, value: Value) -> Function | None:
        """How a value is called, if it can be."""
        match value:
            case Function():
                return value
            case Variable():
                return self.signature(value.bound)
            case Static():
                return Function((), value.of)
            case Union() | Intersection():
                options = value.options if isinstance(value, Union) else value.parts
                return _common(list(filter(None, map(self.signature, options))))
            case Instance():
                return self.signature(self.evaluator.force(self._callable_member(value)))
            case Named() if functions := functions_of(value):
                bindings = receiver_bindings(value)
                parameters = tuple([type_ for _, type_, _ in self._seen(functions[0], value)])
                result = substitute(self.evaluator.type_of(functions[0]), bindings)
                return Function(parameters, result if len(functions) == 1 else None)
        return None

    def _callable_member(self, instance: Instance) -> Named | None:
        language = instance.cls.file.language
        slot = language.call_slot
        if language.single_method_interfaces and instance.cls.kind == "interface":
            ancestors = self.evaluator.classes.lineage(instance.cls).order
            members = [
                self.evaluator.project.all_members(a) for a in ancestors if isinstance(a, Symbol)
            ]
            method = next((s for own in members for s in own if s.flags & f.ABSTRACT), None)
            named = method and self.evaluator.classes.member(instance, method.slot, False)
            if method and isinstance(named, Named):
                return Named((method,), named.bindings, instance)
        found = self.evaluator.classes.member(instance, slot, False) if slot else None
        return found if isinstance(found, Named) else None


def _common(signatures: list[Function]) -> Function | None:
    """What several ways to call a value agree on."""
    if len(signatures) <= 1:
        return signatures[0] if signatures else None
    columns = zip(*[signature.parameters for signature in signatures], strict=False)
    agreed = [c[0] if all(_same_class(v, c[0]) for v in c) else None for c in columns]
    return Function(tuple(agreed), union([signature.result for signature in signatures]))


def _same_class(one: Value, other: Value) -> bool:
    if isinstance(one, Instance) and isinstance(other, Instance):
        return one.cls is other.cls
    return one == other
