"""Ancestry, and the look-up of members along it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from codemoor.core.graph import outline as o
from codemoor.core.graph.values import (
    PLAIN,
    SELF,
    YIELDS,
    Bindings,
    Instance,
    Intersection,
    Named,
    Outside,
    Static,
    Symbol,
    Value,
    Variable,
    is_plain,
    options_of,
    substitute,
    variables_in,
)
from codemoor.core.languages import facts as f
from codemoor.core.languages.language import Language

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Evaluator


class Gap(NamedTuple):
    """An ancestor whose members are not known."""

    name: str  # "" if it is not even known to be outside the project
    kind: str  # "class" if it may hide the members of later ancestors
    doubt: int = YIELDS  # of its members


class Part(NamedTuple):
    """A definition that holds members of a class: itself, a reopening or an extension."""

    holder: Symbol
    variables: tuple[str, ...]  # its names for the class's type arguments


class Lineage(NamedTuple):
    order: list[Symbol | Gap]  # starting with the class itself
    args: dict[Symbol, tuple[Value, ...]]  # each ancestor's, in the class's own type variables
    static_bases: list[Symbol]
    mixins: Sequence[tuple[int, Symbol | Gap]] = ()  # its own MIXES_STATIC and PREPENDS bases
    depths: Mapping[Symbol | Gap, int] = {}  # steps from the class, where the language embeds


class Classes:
    def __init__(self, evaluator: "Evaluator") -> None:
        self.evaluator = evaluator
        self.project = evaluator.project

    def main_part(self, cls: Symbol) -> Symbol:
        """The one symbol that stands for a class that is declared in several places."""
        if cls.published and cls.file.path:
            return self.project.cached(("main", cls), lambda: self._reopenings(cls)[0]) or cls
        return cls

    def _reopenings(self, cls: Symbol) -> list[Symbol]:
        if cls.published and cls.file.path and not cls.file.language.rival_publishers:
            same = self.evaluator.names.publishers(cls.file.language, cls.published)
        elif cls.file.language.merges_declarations and cls.kind in f.CLASS_KINDS:
            same = [cls, *self.project.members(cls.file, cls.owner, cls.slot)]
        else:
            return [cls]
        return [part for part in dict.fromkeys(same) if part.kind in f.CLASS_KINDS] or [cls]

    def receiver(self, cls: Symbol) -> Instance:
        """The instance that the class's own methods run on."""
        cls = self.main_part(cls)
        return Instance(cls, tuple([Variable(name, None) for name in self.variables(cls)]), True)

    def variables(self, cls: Symbol) -> tuple[str, ...]:
        return self.project.cached(("variables", cls), self._variables, cls) or ()

    def _variables(self, cls: Symbol) -> tuple[str, ...]:
        declaration = self.project.note(cls, o.BASES_ASPECT)
        if declaration[o.TYPE_PARAMETERS] or not cls.file.language.implicit_type_parameters:
            return tuple(declaration[o.TYPE_PARAMETERS])
        bases = [self.evaluator.value_in(cls.file, base) for _, base in declaration[o.BASES]]
        return tuple({name: None for base in bases for name in variables_in(base)})

    def parts(self, cls: Symbol) -> list[Part]:
        return self.project.cached(("parts", cls), self._parts, cls) or [Part(cls, ())]

    def _parts(self, cls: Symbol) -> list[Part]:
        parts = [Part(part, self.variables(part)) for part in self._reopenings(cls)]
        language = cls.file.language
        if language.has_extensions:
            name = o.extension_name(language.name, cls.slot)
            prelude = self.project.prelude(language)
            built_in = [prelude.symbol(key) for key in prelude.outline.provides.get(name, ())]
            for extension in (*built_in, *self.project.provided(name)):
                for target in options_of(self.evaluator.type_of(extension)):
                    if isinstance(target, Instance) and _are_twins(target.cls, cls):
                        names = [a.name if isinstance(a, Variable) else "" for a in target.args]
                        parts.append(Part(extension, tuple(names)))
                        break
        return parts

    def lineage(self, cls: Symbol) -> Lineage:
        found = self.project.cached(("lineage", cls), self._lineage, cls)
        return found or Lineage([cls, Gap("", "class")], {cls: ()}, [])

    def _lineage(self, cls: Symbol) -> Lineage:
        own = self.receiver(cls).args
        args = {cls: own}
        orders: list[list[Symbol | Gap]] = []
        static_bases: list[Symbol] = []
        mixins: list[tuple[int, Symbol | Gap]] = []
        for relation, base in self._bases(cls, own):
            if not isinstance(base, Instance):
                sure = isinstance(base, Outside) and base.doubt < YIELDS
                name = base.name if isinstance(base, Outside) and sure else ""
                gap = Gap(name, "class" if relation == f.EXTENDS else "interface")
                if cls.file.language.closed_outside and is_plain(base):
                    gap = gap._replace(doubt=PLAIN)
                if relation == f.MIXES_STATIC:
                    mixins.append((relation, gap))
                else:
                    orders.append([gap])
            elif relation in (f.MIXES_STATIC, f.PREPENDS):
                mixins.append((relation, base.cls))
            elif relation == f.EXTENDS_STATIC:
                static_bases.append(base.cls)
            elif base.cls is not cls:
                inherited = self.lineage(base.cls)
                orders.append(inherited.order)
                static_bases += inherited.static_bases
                bindings = self.bindings(base)
                for ancestor, given in inherited.args.items():
                    if ancestor not in args:
                        args[ancestor] = tuple([substitute(arg, bindings) for arg in given])
        language = cls.file.language
        root = self.evaluator.builtin(language, language.root_class)
        order = language.method_order(orders) if orders else []
        if isinstance(root, Instance) and root.cls is not cls:
            order = [*[ancestor for ancestor in order if ancestor is not root.cls], root.cls]
        depths = self._depths(cls, orders) if language.embeds else {}
        if depths:
            # Two members at one depth would be an error, so a gap there hides nothing.
            order.sort(key=lambda ancestor: (depths[ancestor], isinstance(ancestor, Gap)))
        return Lineage([cls, *order], args, static_bases, mixins, depths)

    def _depths(self, cls: Symbol, orders: list[list[Symbol | Gap]]) -> dict[Symbol | Gap, int]:
        """What an interface embeds is as near as its own members."""
        depths: dict[Symbol | Gap, int] = {}
        for order in orders:
            inner = self.lineage(order[0]).depths if isinstance(order[0], Symbol) else {}
            for ancestor in order:
                depth = inner.get(ancestor, 0) + (cls.kind != "interface")
                depths[ancestor] = min(depth, depths.get(ancestor, depth))
        return depths

    def _searched(
        self, cls: Symbol, static: bool, skip: int
    ) -> Iterator[tuple[Symbol | Gap, bool]]:
        """Where a member is looked for, in order, and whether among the static ones there."""
        for position, ancestor in enumerate(self.lineage(cls).order):
            mixins = self.lineage(ancestor).mixins if isinstance(ancestor, Symbol) else ()
            if position >= skip:
                if mixins and not static:
                    yield from self._mixed_in(mixins, f.PREPENDS)
                yield ancestor, static
            if mixins and static:
                yield from self._mixed_in(mixins, f.MIXES_STATIC)

    def _mixed_in(
        self, mixins: Sequence[tuple[int, Symbol | Gap]], wanted: int
    ) -> Iterator[tuple[Symbol | Gap, bool]]:
        for relation, mixin in mixins:
            if relation == wanted:
                # The last in an order is the root class, whose turn has not come.
                order = [mixin] if isinstance(mixin, Gap) else self.lineage(mixin).order[:-1]
                yield from ((ancestor, False) for ancestor in order)

    def _bases(self, cls: Symbol, own: tuple[Value, ...]) -> list[tuple[int, Value]]:
        bases: list[tuple[int, Value]] = []
        for holder, variables in self.parts(cls):
            renamed = dict(zip(variables, own, strict=False))
            for relation, written in self.project.note(holder, o.BASES_ASPECT)[o.BASES]:
                base = substitute(self.evaluator.value_in(holder.file, written), renamed)
                each = base.parts if isinstance(base, Intersection) else (base,)
                bases += [(relation, part) for part in each]
        return bases

    def bindings(self, instance: Instance) -> dict[str, Value]:
        return _bind(self.variables(instance.cls), instance.args)

    def viewed_as(self, instance: Instance, ancestor: Symbol) -> Instance | None:
        """The instance as one of an ancestor, with that ancestor's type arguments."""
        if instance.cls is ancestor:
            return instance
        lineage = self.lineage(instance.cls)
        if ancestor not in lineage.order:
            return None
        bindings = self.bindings(instance)
        given = lineage.args.get(ancestor, ())
        return Instance(ancestor, tuple([substitute(arg, bindings) for arg in given]))

    def is_fully_known(self, cls: Symbol) -> bool:
        return not any(isinstance(ancestor, Gap) for ancestor in self.lineage(cls).order)

    def member(self, instance: Instance, slot: str, static: bool, skip: int = 0) -> Value:
        """`skip` is 1 for `super`."""
        cls = instance.cls
        key = (cls, slot, static, skip)
        found = self.project.cached(key, self._member, cls, slot, static, skip)
        if isinstance(found, Named):
            inherited = found.bindings
            if inherited:
                given = self.bindings(instance)
                inherited = {name: substitute(value, given) for name, value in inherited.items()}
            receiver = Static(instance) if static else instance
            named = Named(found.symbols, inherited, receiver, found.proven)
            if cls.file.language.has_impls and not skip:
                return self.evaluator.impls.applicable(named, instance, static)
            return named
        if isinstance(found, Outside) and found.doubt == PLAIN and instance.args:
            return Outside(found.name, YIELDS)
        return found

    def _member(self, cls: Symbol, slot: str, static: bool, skip: int) -> Value:
        language = cls.file.language
        lineage = self.lineage(cls)
        symbols: list[Symbol] = []
        bindings: dict[str, Value] = {}
        gaps: list[Gap] = []
        proven = True
        for ancestor, side in self._searched(cls, static, skip):
            if isinstance(ancestor, Gap):
                gaps.append(ancestor)
                continue
            found = self.declared(ancestor, slot, side, lineage.args.get(ancestor, ()), bindings)
            if not found:
                continue
            if found[0].kind == "import":
                return self.evaluator.names.denoted(found)
            if not symbols:
                proven = not any(g.kind == "class" and language.may_have(g.name, slot) for g in gaps)
            if found[0].kind in f.FUNCTION_KINDS and _inherits_overloads(language, slot):
                hides = self.evaluator.overloads.hides
                symbols += [s for s in found if not any(hides(cls, own, s) for own in symbols)]
                continue
            symbols[:0] = found
            if not found[0].flags & f.IMPLIED:
                break
        if symbols:
            return Named(tuple(symbols), bindings or None, None, proven)
        if static:
            for base in lineage.static_bases:
                if isinstance(mixed_in := self.member(Instance(base), slot, False), Named):
                    return mixed_in
        if any(not gap.name for gap in gaps):
            return None
        if gaps:
            return Outside(f"{gaps[0].name}().{slot}", max(gap.doubt for gap in gaps))
        # A prelude lists only the members whose types matter.
        return self._unlisted(cls, lineage, slot)

    def _unlisted(self, cls: Symbol, lineage: Lineage, slot: str) -> Value:
        language = cls.file.language
        for ancestor in lineage.order:
            if isinstance(ancestor, Symbol) and not ancestor.file.path:
                if ancestor.slot != language.root_class and not ancestor.flags & f.COMPLETE:
                    return Outside(
                        f"{ancestor.slot}().{slot}", PLAIN if ancestor is cls else YIELDS
                    )
        return None

    def declared(
        self,
        cls: Symbol,
        slot: str,
        static: bool,
        args: Sequence[Value] = (),
        bindings: dict[str, Value] | None = None,
    ) -> list[Symbol]:
        """The class's own members of that name. Their type variables are added to `bindings`."""
        separate = cls.file.language.separate_statics
        inherent: list[Symbol] = []
        conforming: list[Symbol] = []
        for holder, variables in self.parts(cls):
            found = self.project.members(holder.file, holder.key, slot)
            if found and separate:
                found = [s for s in found if s.flags & f.BOTH_SIDES or s.flags & f.STATIC == static]
            if found:
                extends = holder.kind == "extension"
                for_base = extends and self.project.note(holder, o.BASES_ASPECT)[o.BASES]
                (conforming if for_base else inherent).extend(found)
                if bindings is not None and variables:
                    bindings.update(_bind(variables, args) | bindings)
        return inherent or conforming

    def in_heirs(self, owner: Value, slot: str, language: Language) -> list[Named]:
        """The project's members that may run in place of one that outside code declares."""
        base = owner.cls.published if isinstance(owner, Instance) else ""
        base = owner.name if isinstance(owner, Outside) and "()" not in owner.name else base
        heirs = base and self.project.cached(("heirs", language, base), self._heirs, language, base)
        members = [self.member(Instance(heir), slot, False) for heir in heirs or ()]
        own = [m.symbols for m in members if isinstance(m, Named) and m.symbols[0].file.path]
        return [Named(symbols, proven=False) for symbols in dict.fromkeys(own)]

    def _heirs(self, language: Language, base: str) -> list[Symbol]:
        heirs = dict.fromkeys(self.project.provided(o.heir_name(language.name, base)))
        queue = list(heirs)
        for heir in queue:
            for further in self.project.provided(o.heir_name(language.name, heir.published)):
                queue += [further] * (further not in heirs)
                heirs[further] = None
        return queue

    def inherited_result(self, method: Symbol) -> Value:
        """The nearest declared result among the methods that this one overrides."""
        cls = self.project.defined(method.file, method.owner) if method.kind == "method" else None
        if cls is None or cls.kind not in f.CLASS_KINDS:
            return None
        lineage = self.lineage(cls)
        for ancestor in lineage.order[1:]:
            if isinstance(ancestor, Gap):
                continue
            bindings: dict[str, Value] = {}
            args = lineage.args.get(ancestor, ())
            same = self.declared(ancestor, method.slot, False, args, bindings)
            if same and same[0].flags & (f.TYPED | f.PRIVATE) == f.TYPED:
                result = substitute(self.evaluator.type_of(same[0]), bindings)
                # Type arguments that nobody gave say less than the method's own body does.
                is_empty = isinstance(result, Instance) and result.args and not any(result.args)
                return None if is_empty else result
        return None

    def overridden(self, cls: Symbol, method: Symbol) -> list[Symbol]:
        """The nearest members of the project's ancestors that have this one's name."""
        found: list[Symbol] = []
        passed: set[Symbol | Gap] = set()
        for ancestor in self.lineage(cls).order[1:]:
            if isinstance(ancestor, Symbol) and ancestor.file.path and ancestor not in passed:
                if cls.file.language.embeds and ancestor.kind != "interface":
                    continue
                same = self.declared(ancestor, method.slot, bool(method.flags & f.STATIC))
                same = [s for s in same if not s.flags & (f.PRIVATE | f.IMPLIED)]
                if same := self.evaluator.overloads.overridden_by(method, same):
                    found += same
                    passed.update(self.lineage(ancestor).order)
        return found


def receiver_bindings(named: Named) -> Bindings:
    receiver = named.receiver.of if isinstance(named.receiver, Static) else named.receiver
    return {**(named.bindings or {}), SELF: receiver}


def _are_twins(one: Symbol, other: Symbol) -> bool:
    """Whether they are the same, or declared side by side for different build conditions."""
    beside = one.file is other.file and (one.owner, one.slot) == (other.owner, other.slot)
    return one is other or (beside and one.file.language.has_impls)


def _bind(variables: Sequence[str], args: Sequence[Value]) -> dict[str, Value]:
    return dict.fromkeys(variables) | dict(zip(variables, args, strict=False))


def _inherits_overloads(language: Language, slot: str) -> bool:
    return language.inherits_overloads and slot not in language.constructor_slots
