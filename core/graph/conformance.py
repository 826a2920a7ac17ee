"""Interfaces that a type implements without saying so, by having their methods."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from codemoor.core.graph import outline as o
from codemoor.core.graph.values import Instance, Named, Outside, Symbol, Value
from codemoor.core.languages import facts as f

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Evaluator


def implemented_by(
    evaluator: "Evaluator", cls: Symbol, method: Symbol
) -> Iterator[tuple[Symbol, bool]]:
    """The interface methods that this one stands in for, each with whether that is proven."""
    if cls.kind == "interface" or method.flags & f.STATIC:
        return
    project, language = evaluator.project, method.file.language
    name = o.required_name(language.name, method.slot)
    for required in project.cached(name, project.provided, name):
        if required.flags & f.SIGNATURE and "#" in required.key:
            continue
        interface = project.owner_of(required)
        fits = project.cached(("conforms", cls, interface), _conforms, evaluator, cls, interface)
        if fits is not None:
            # Where an interface can also be named as a base, having its methods may be chance.
            yield required, fits and language.embeds


def _conforms(evaluator: "Evaluator", cls: Symbol, interface: Symbol) -> bool | None:
    """None if it does not, or says so itself; else whether every type could be compared."""
    classes = evaluator.classes
    if interface in classes.lineage(cls).order:
        return None
    sure = classes.is_fully_known(interface)
    pairs: list[tuple[Symbol, Symbol]] = []
    for part in classes.lineage(interface).order:
        for required in evaluator.project.all_members(part) if isinstance(part, Symbol) else ():
            if required.kind == "method" and required.file.path:
                own = classes.member(Instance(cls), required.slot, False)
                if isinstance(own, Named):
                    pairs.append((required, own.symbols[0]))
                elif isinstance(own, Outside) and cls.file.language.embeds:
                    sure = False
                else:
                    return None
    for required, found in pairs if cls.file.language.embeds else ():
        wanted, offered = (_types(evaluator, symbol) for symbol in (required, found))
        if len(wanted) != len(offered):
            return None
        for one, other in zip(wanted, offered, strict=True):
            if (
                isinstance(one, Instance)
                and isinstance(other, Instance)
                and one.cls is not other.cls
            ):
                return None
            sure = sure and one == other
    return sure


def _types(evaluator: "Evaluator", method: Symbol) -> list[Value]:
    return [evaluator.type_of(method), *evaluator.parameter_types(method)]
