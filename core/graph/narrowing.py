"""What a value is after a type test or an assignment."""

from codemoor.core.graph.classes import Classes
from codemoor.core.graph.values import (
    NULL,
    Instance,
    Intersection,
    Named,
    Outside,
    Union,
    Value,
    options_of,
    union,
)


def _is_a(classes: Classes, value: Value, tested: Value) -> bool:
    if isinstance(value, Instance) and isinstance(tested, Instance):
        return classes.viewed_as(value, tested.cls) is not None
    if isinstance(value, Outside) and isinstance(tested, Outside):
        return value.name == tested.name
    return False


def narrow(classes: Classes, value: Value, tested: Value) -> Value:
    """The value's own options that pass the test keep their type arguments."""
    kept: list[Value] = []
    for wanted in options_of(tested):
        passing = [option for option in options_of(value) if _is_a(classes, option, wanted)]
        kept += passing or [_also(classes, value, wanted)]
    return union(kept)


def _also(classes: Classes, value: Value, wanted: Value) -> Value:
    """A value that turns out to have an unrelated interface keeps its own members too."""
    if isinstance(value, Instance) and isinstance(wanted, Instance) and value.cls.file.path:
        if "interface" in (value.cls.kind, wanted.cls.kind) and not _is_a(classes, wanted, value):
            return Intersection((wanted, value))
    return wanted


def without_overrides(classes: Classes, members: list[Value]) -> list[Value]:
    """A value that is a `Base` or a `Sub` is a `Base`: its members are those that `Base` has."""
    receivers = [member.receiver if isinstance(member, Named) else None for member in members]
    return [
        member
        for member, own in zip(members, receivers, strict=True)
        if not any(_is_a(classes, own, r) and not _is_a(classes, r, own) for r in receivers)
    ]


def exclude(classes: Classes, value: Value, tested: Value) -> Value:
    if not isinstance(value, Union):
        return value
    failed = options_of(tested)
    kept = [v for v in options_of(value) if not any(_is_a(classes, v, t) for t in failed)]
    return union(kept) if kept else value


def assigned(classes: Classes, declared: Value, value: Value, to_subclass: bool) -> Value:
    if value is NULL:
        return declared
    kept: list[Value] = []
    for given in options_of(value):
        fitting = [option for option in options_of(declared) if _is_a(classes, given, option)]
        if not isinstance(given, Instance):
            return declared
        same = [o for o in fitting if isinstance(o, Instance) and o.cls is given.cls]
        if to_subclass and given.cls.file.path and declared is not None:
            kept += same or [given]
        else:
            kept += same or fitting or [declared]
    return union(kept)
