"""Who uses a symbol, and what a change to it would break."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Final, NamedTuple

from codemoor.core.answers.candidates import candidate, candidates, filed_under
from codemoor.core.answers.codemap import CodeMap
from codemoor.core.graph.sites import RESOLVED, bases_id, symbol_id
from codemoor.core.languages import facts as f
from codemoor.core.store.reader import Symbol
from codemoor.core.store.records import Use

# Indirect users are followed this many calls away, or until this many have been found.
MOST_HOPS: Final = 6
MOST_REACHED: Final = 300

PROVEN: Final = "proven"
THROUGH_BASE: Final = "through a base"
UNPROVEN: Final = "unproven"
NAME_ONLY: Final = "name only"
INDIRECT: Final = "indirect"
_FADE: Final = 0.6  # of confidence, for each hop


class Place(NamedTuple):
    use: Use
    via: int  # the symbol that it uses: the one asked about, a base of it, or a nearer user
    reason: str
    confidence: float


class Uses(NamedTuple):
    """One place for each line."""

    resolved: list[Place]
    possible: list[Place]
    imports: list[Use]


class Impact(NamedTuple):
    will_break: list[Place]
    might_break: list[Place]
    imports: list[Use]
    stopped_after: int  # hops, if there were more users to follow; else 0


def _describing(symbol: Symbol) -> int:
    """An overload's signature has the uses of the definition that it describes."""
    if symbol.flags & f.SIGNATURE:
        return symbol_id(symbol.path, symbol.key.partition("#")[0])
    return symbol.id


def uses_of(codemap: CodeMap, symbols: Sequence[Symbol]) -> Uses:
    if symbols[0].kind == "file":
        return _uses_of_file(codemap, symbols[0])
    found = Uses([], [], [])
    for target in dict.fromkeys(map(_describing, symbols)):
        _add_direct(found, target, codemap.uses(target))
        for base, sure in _bases(codemap, target).items():
            confidence = 0.7 if sure else 0.4
            through = [use for use in codemap.uses(base) if _may_dispatch(use, target)]
            found.possible.extend([Place(use, base, THROUGH_BASE, confidence) for use in through])
    for symbol in symbols:
        own = candidate(symbol)
        for filed in filed_under(symbol):
            if fitting := [use for use in codemap.uses(filed) if own.fits(use.path, use.arguments)]:
                rivals = sum(not c.only_tests for c in candidates(codemap, symbol.name, filed))
                confidence = round(max(0.05, min(0.5, 1 / (rivals + 1))), 2)
                found.possible.extend([Place(u, symbol.id, NAME_ONLY, confidence) for u in fitting])
    return _by_line(found)


def _may_dispatch(use: Use, target: int) -> bool:
    return use.kind not in (f.OVERRIDE, f.IMPORT, f.SUPER) and use.user != target


def _add_direct(found: Uses, target: int, uses: Iterable[Use]) -> None:
    for use in uses:
        if use.kind == f.IMPORT:
            found.imports.append(use)
        elif use.status == RESOLVED:
            found.resolved.append(Place(use, target, PROVEN, 1.0))
        else:
            found.possible.append(Place(use, target, UNPROVEN, 0.6))


def _uses_of_file(codemap: CodeMap, file: Symbol) -> Uses:
    found = Uses([], [], [])
    ids = [symbol.id for symbol in codemap.symbols_in(file.path)]
    loaded = codemap.load_uses(ids)
    for target in ids:
        _add_direct(found, target, [use for use in loaded[target] if use.path != file.path])
    return _by_line(found)


def _by_line(found: Uses) -> Uses:
    seen: set[tuple[str, int]] = set()
    resolved, possible = _unseen(found.resolved, seen), _unseen(found.possible, seen)
    return Uses(resolved, possible, list({use[:2]: use for use in found.imports}.values()))


def _unseen(places: Iterable[Place], seen: set[tuple[str, int]]) -> list[Place]:
    kept = []
    for place in places:
        line = place[0][:2]
        if line not in seen:
            seen.add(line)
            kept.append(place)
    return kept


def _bases(codemap: CodeMap, member: int) -> dict[int, bool]:
    """All that it overrides, each with whether that is proven."""
    found: dict[int, bool] = {}
    waiting = [(member, True)]
    while waiting:
        one, sure = waiting.pop()
        for link in codemap.uses(bases_id(one)):
            if link.user not in found and link.user != member:
                found[link.user] = sure and link.status == RESOLVED
                waiting.append((link.user, found[link.user]))
    return found


def impact_of(codemap: CodeMap, symbols: Sequence[Symbol]) -> Impact:
    direct = uses_of(codemap, symbols)
    own = {symbol.id for symbol in symbols}
    will = [place for place in direct.resolved if place.use.user not in own]
    overriders = {place.use.user for place in will if place.use.kind == f.OVERRIDE}
    for place in will:  # it grows, as overrides have their own
        if place.use.kind == f.OVERRIDE:
            for use in codemap.uses(place.use.user):
                if (use.kind, use.status) == (f.OVERRIDE, RESOLVED) and use.user not in overriders:
                    overriders.add(use.user)
                    will.append(Place(use, place.use.user, PROVEN, 1.0))
    possible = [place for place in direct.possible if place.use.user not in own]
    # A matching name is too weak to build on.
    starts = [p for p in (*will, *possible) if p.reason != NAME_ONLY and p.use.kind != f.OVERRIDE]
    indirect, stopped = _indirect(codemap, starts, own)
    seen = {place[0][:2] for place in will}
    return Impact(will, _unseen((*possible, *indirect), seen), direct.imports, stopped)


def _indirect(codemap: CodeMap, starts: list[Place], own: set[int]) -> tuple[list[Place], int]:
    """The users of users, one place for each, breadth first."""
    level = {place.use.user: place.confidence for place in reversed(starts)}
    reached = own | level.keys()
    found: list[Place] = []
    for hops in range(1, MOST_HOPS + 1):
        if not level:
            return found, 0
        if hops == MOST_HOPS or len(reached) > MOST_REACHED:
            return found, hops
        nearer, level = level, {}
        for via, uses in _callers(codemap, nearer).items():
            confidence = round(nearer[via] * _FADE, 2)
            for use in uses:
                if use.user not in reached:
                    reached.add(use.user)
                    level[use.user] = confidence
                    found.append(Place(use, via, INDIRECT, confidence))
    return found, 0


def _callers(codemap: CodeMap, symbols: Mapping[int, float]) -> dict[int, list[Use]]:
    """For each symbol, one use for each user that surely reaches it or one of its bases."""
    known: dict[int, list[Use]] = codemap.kept("callers", dict)
    if missing := [symbol for symbol in symbols if symbol not in known]:
        loaded = codemap.load_uses([*missing, *map(bases_id, missing)])
        for symbol in missing:
            uses = [use for use in loaded[symbol] if use.kind not in (f.OVERRIDE, f.IMPORT)]
            for base in _bases(codemap, symbol) if loaded[bases_id(symbol)] else ():
                uses += [use for use in codemap.uses(base) if _may_dispatch(use, symbol)]
            by_user = {use.user: use for use in reversed(uses) if use.status == RESOLVED}
            known[symbol] = sorted(by_user.values())
    return {symbol: known[symbol] for symbol in symbols}


def preload(codemap: CodeMap, symbols: Iterable[Symbol]) -> None:
    """Read in one query what the impacts of many symbols start from."""
    codemap.load_uses([one for s in symbols for one in (s.id, bases_id(s.id), *filed_under(s))])
