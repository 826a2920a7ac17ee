"""Members that a mixin or an abstract class leaves to the classes that inherit from it."""

from typing import TYPE_CHECKING

from codemoor.core.graph.values import (
    Instance,
    Named,
    Static,
    Symbol,
    Tuple,
    Value,
    options_of,
    union,
)
from codemoor.core.languages import facts as f
from codemoor.core.source.paths import is_test

if TYPE_CHECKING:
    from codemoor.core.graph.evaluator import Evaluator


def member(evaluator: "Evaluator", owner: Value, slot: str, own: Value) -> Value:
    """`own` is what the class itself gave: nothing, or perhaps a member of an outside base."""
    instance = owner.of if isinstance(owner, Static) else owner
    if not (isinstance(instance, Instance) and instance.is_self and instance.cls.file.path):
        return own
    question = (instance.cls, slot, instance is not owner)
    found = evaluator.project.cached(("heirs", *question), _members, evaluator, *question) or []
    named = [one for one in found if isinstance(one, Named)]
    if not found and instance is owner and instance.cls.kind == "module":
        return own and union([own, None])  # nothing is known of what it is mixed into
    if not named:
        return own or next(iter(found), None)
    # It is proven only where all that have such a member have the same one.
    agreed = own is None and all(
        isinstance(one, Named) and one.proven and one.symbols == named[0].symbols for one in found
    )
    distinct = dict.fromkeys(one.symbols for one in named)
    return union(Named(symbols, None, owner, agreed) for symbols in distinct)


def _members(evaluator: "Evaluator", cls: Symbol, slot: str, static: bool) -> list[Value]:
    found: list[Value] = []
    for heir in evaluator.project.cached(("heirs", cls), _heirs, evaluator, cls) or ():
        if not static or isinstance(heir, Instance):
            found += options_of(evaluator.member(Static(heir) if static else heir, slot, cls.file))
    return [one for one in found if one is not None]


def _heirs(evaluator: "Evaluator", cls: Symbol) -> list[Value]:
    """The direct ones. A test's classes say nothing about what production code runs on."""
    found: list[Value] = []
    for link in evaluator.names.publishers(cls.file.language, f.HEIR + cls.slot):
        if is_test(cls.file.path) or not is_test(link.file.path):
            match evaluator.type_of(link):
                case Tuple(items=(Instance() as base, heir)) if base.cls is cls:
                    found.append(heir)
    return found
