"""What a call gives back, and what it expects: generics and the parameters of callbacks."""

from collections.abc import Sequence, Set
from typing import TYPE_CHECKING, Any, TypeAlias

from codemoor.core.graph import outline as o
from codemoor.core.graph.classes import receiver_bindings
from codemoor.core.graph.values import (
    HOLDS,
    NULL,
    PLAIN,
    SELF,
    YIELDS,
    Bindings,
    Function,
    Instance,
    Intersection,
    Module,
    Named,
    Outside,
    Record,
    Static,
    Symbol,
    Tuple,
    Union,
    Value,
    Variable,
    is_plain,
    options_of,
    parts_of,
    substitute,
    union,
    variables_in,
)
from codemoor.core.languages import expr as x
from codemoor.core.languages import facts as f
from codemoor.core.languages.expr import Expr

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Context, Evaluator

Parameter: TypeAlias = tuple[str, Value, int]
_PROJECTION = "::"  # a type variable named `T::Item` stands for the type `Item` of whatever T is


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


def functions_of(named: Named) -> list[Symbol]:
    return [symbol for symbol in named.symbols if symbol.kind in f.FUNCTION_KINDS]


class Calls:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.project = evaluator.project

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
        choice = self.evaluator.overloads.choose(functions_of(callee), arguments)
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
        return substitute(result, self._solved(variables, function, callee, arguments))

    def _solved(
        self, variables: Set[str], function: Symbol, callee: Named, arguments: Arguments
    ) -> dict[str, Value]:
        """What these type variables are in one call; None where that is not known."""
        bindings = self._known(function, callee, arguments)
        if not variables <= bindings.keys():
            self._infer(function, arguments, bindings)
        for name in variables - bindings.keys():
            owner, is_projection, slot = name.partition(_PROJECTION)
            found = None
            if is_projection:
                holder = bindings.get(SELF if owner == "Self" else owner)
                found = self.evaluator.member(holder, slot, function.file)
            bindings[name] = self.evaluator.as_type(found, ())
        return bindings

    def _known(self, function: Symbol, callee: Named, arguments: Arguments) -> dict[str, Value]:
        """The type variables that the receiver and explicit type arguments give."""
        if arguments.receiver is not None:
            receiver = arguments.value(arguments.receiver)
            through = self.evaluator.member(receiver, function.slot, function.file)
            if isinstance(through, Named) and function in through.symbols:
                callee = through
        bindings = dict(receiver_bindings(callee))
        own = self.project.note(function, o.BASES_ASPECT)[o.TYPE_PARAMETERS]
        if isinstance(callee.receiver, Static):
            bindings = {name: value for name, value in bindings.items() if value is not None}
        for name in own:
            bindings.pop(name, None)
        return bindings | dict(zip(own, arguments.type_arguments(), strict=False))

    def _infer(self, function: Symbol, arguments: Arguments, bindings: dict[str, Value]) -> None:
        parameters = self.evaluator.parameters_of(function)
        language = function.file.language
        for (_, expected, flags), given in arguments.paired(parameters) or ():
            if any(name not in bindings for name in variables_in(expected)):
                value = arguments.value(given)
                if flags & f.REST and language.inherits_overloads and isinstance(value, Instance):
                    # An array stands for the values themselves.
                    value = value.args[0] if value.cls.slot == language.tuple_class else value
                self.unify(expected, value, bindings)
        result, variables = self.evaluator.generic_type_of(function)
        if arguments.target and not variables <= bindings.keys():
            self.unify(result, arguments.value(arguments.target), bindings)

    def unify(self, pattern: Value, given: Value, bindings: dict[str, Value]) -> None:
        """Bind the pattern's unbound variables to the matching parts of the given value."""
        if given is None or given is NULL:
            return
        pairs: Any = ()
        if isinstance(pattern, Variable):
            if pattern.name not in bindings:
                bindings[pattern.name] = given
                self.unify(pattern.bound, given, bindings)
        elif isinstance(pattern, Union):
            # In `T | list[T]`, a list must not be taken for T.
            bare_last = sorted(pattern.options, key=lambda option: isinstance(option, Variable))
            pairs = [(option, given) for option in bare_last]
        elif isinstance(pattern, Intersection):
            pairs = [(part, given) for part in pattern.parts]
        elif isinstance(given, Union):
            found: list[dict[str, Value]] = [{} for _ in given.options]
            for option, own in zip(given.options, found, strict=True):
                self.unify(pattern, option, own)
            for name in {name: None for own in found for name in own if name not in bindings}:
                seen = [own[name] for own in found if name in own]
                bindings[name] = union([*seen, None] if given.partial else seen)
        elif isinstance(given, Intersection):
            pairs = [(pattern, part) for part in given.parts]
        elif isinstance(given, Variable) and isinstance(given.bound, Intersection):
            pairs = [(pattern, given.bound)]
        elif isinstance(pattern, Static) and isinstance(given, Static):
            pairs = [(pattern.of, given.of)]
        elif isinstance(pattern, Tuple) and isinstance(given, Tuple):
            pairs = zip(pattern.items, given.items, strict=False)
        elif isinstance(pattern, Record) and isinstance(given, Record):
            pairs = [(value, given.fields.get(name)) for name, value in pattern.fields.items()]
        elif isinstance(given, (Function, Named, Static)) or isinstance(pattern, Function):
            wanted, offered = self.signature(pattern), self.signature(given)
            if wanted and offered:
                pairs = [(wanted.result, self._result_for(offered, wanted, bindings))]
        elif isinstance(pattern, Instance):
            instance = self.evaluator.as_instance(given, pattern.cls.file.language)
            view = instance and self.evaluator.classes.viewed_as(instance, pattern.cls)
            pairs = zip(pattern.args, view.args, strict=False) if view else ()
            if instance and not view and pattern.cls.kind == "interface":
                pairs = self._methods_alike(pattern, instance)
        for inner_pattern, inner_given in pairs:
            self.unify(inner_pattern, inner_given, bindings)

    def _methods_alike(self, interface: Instance, given: Instance) -> list[tuple[Value, Value]]:
        """The results of the methods through which a class fits an interface of the prelude."""
        file = interface.cls.file
        if file.path or not file.language.structural_interfaces:
            return []
        held = self.evaluator.held
        members = self.project.all_members(interface.cls)
        return [(held(interface, m.slot, file), held(given, m.slot, file)) for m in members]

    def _result_for(self, offered: Function, wanted: Function, bindings: Bindings) -> Value:
        """What a callback gives back. A generic one takes its types from what it is passed."""
        own: dict[str, Value] = {}
        if len(offered.parameters) == len(wanted.parameters):
            for parameter, passed in zip(offered.parameters, wanted.parameters, strict=True):
                if parameter is not None:
                    self.unify(parameter, substitute(passed, bindings), own)
        return substitute(offered.result, own) if own else offered.result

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
            chosen = self.evaluator.overloads.choose(functions_of(constructor), arguments).symbols
            for (_, expected, _), given in (
                arguments.paired(self._seen(chosen[0], constructor)) or ()
            ):
                self.unify(expected, arguments.value(given), bindings)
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
        for function in self.evaluator.overloads.choose(functions_of(callee), arguments).symbols:
            parameter = parameter_at(self.evaluator.parameters_of(function), place)
            wanted = parameter and parameter[1]
            if variables := set(variables_in(wanted)):
                bindings = self._solved(variables, function, callee, arguments)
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
            members = [self.project.all_members(a) for a in ancestors if isinstance(a, Symbol)]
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
