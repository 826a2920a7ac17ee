"""What an editor shows: hovers, lenses, warnings. Lines count from 1, columns in code points."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from codemoor.core.answers.drift import check_drift
from codemoor.core.answers.impact import impact_counts, impact_of, preload
from codemoor.core.answers.lookup import find
from codemoor.core.graph.sites import RESOLVED
from codemoor.core.languages import facts as f
from codemoor.core.languages.registry import language_named
from codemoor.core.notes import state as s
from codemoor.core.notes.memory import Checked
from codemoor.core.notes.trust import trust_of
from codemoor.core.reports.cards import notes_on
from codemoor.core.reports.notes import labels_of, rivals_of
from codemoor.core.reports.page import count, inert, shortened
from codemoor.core.reports.places import name_of, ordered, reason_of
from codemoor.core.store.reader import Symbol
from codemoor.core.view import View

_CODES = {s.STALE: "stale-note", s.SUSPECT: "suspect-note", s.ORPHANED: "orphaned-note"}
_LENSED = f.FUNCTION_KINDS | f.CLASS_KINDS | {"property"}
_NOTES_IN_A_HOVER = 8
# Whatever can start markup, an entity or an automatic link. An underscore inside a word cannot.
_MARKUP = re.compile(
    r"[\\`*\[\]<>&~|$@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.|^[#+=-]|(?<=\d)[.)](?= )",
    re.M | re.I,
)


class Spot(NamedTuple):
    path: str
    line: int
    col: int
    length: int


class Hover(NamedTuple):
    spot: Spot
    markdown: str
    plain: str


class Lens(NamedTuple):
    spot: Spot
    title: str
    symbol: str


class Labelled(NamedTuple):
    spot: Spot
    label: str


class Warning(NamedTuple):
    spot: Spot
    code: str
    message: str
    note: str = ""
    related: Labelled | None = None
    rival: str = ""  # the note that it conflicts with


def as_markdown(text: str) -> str:
    """Users' text, so that it stays text."""
    lines = "\n".join(line.strip() for line in inert(text).split("\n") if line.strip())
    return _MARKUP.sub(lambda found: "\\" + found[0], lines).replace("\n", "  \n")


def _spot(symbol: Symbol) -> Spot:
    return Spot(symbol.path, symbol.line, symbol.col, len(symbol.name) if symbol.key else 0)


def _impact_line(view: View, symbol: Symbol, notes: Sequence[Checked]) -> str:
    codemap = view.codemap
    numbers = codemap.kept(("counts", symbol.id), lambda: impact_counts(codemap, symbol))
    parts = [f"{n:,} {verb} break" for n, verb in zip(numbers, ("will", "might"), strict=True) if n]
    if not language_named(symbol.language).resolves_calls:
        parts = ["uses not resolved"]
    stale = sum(one.state == s.STALE for one in notes)
    noted = [count(len(notes), "note") + f" ({stale} stale)" * (stale > 0)] * bool(notes)
    return " · ".join([*(parts or ["no uses found"]), *noted])


def _at(view: View, path: str, line: int, col: int) -> tuple[Spot, list[Symbol]] | None:
    """What is defined, or surely used, under the cursor."""
    codemap = view.codemap
    for symbol in codemap.symbols_in(path)[1:]:
        if symbol.line == line and symbol.col <= col <= symbol.col + len(symbol.name):
            return _spot(symbol), [symbol]
    here = [
        site
        for site in codemap.sites_in(path)
        if site.line == line
        and site.col <= col <= site.col + len(site.name)
        and site.status == RESOLVED
    ]
    if targets := codemap.symbols([one for site in here for one in site.targets]):
        return Spot(path, line, here[0].col, len(here[0].name)), list(targets.values())
    return None


def hover(view: View, path: str, line: int, col: int) -> Hover | None:
    spot, symbols = _at(view, path, line, col) or (Spot(path, line, 0, 0), [])
    notes = notes_on(view, symbols)
    notes += [one for one, _ in view.memory.on(path, "") if line == 1 and not symbols]
    if not notes and not any(symbol.kind in _LENSED for symbol in symbols):
        return None
    marked, plain = [], []
    for one in notes[:_NOTES_IN_A_HOVER]:
        reasons = "; ".join(mooring.reason for mooring in one.moorings if mooring.reason)
        state, *others = labels_of(view, one)
        facts = (
            reasons and f": {reasons}",
            *others,
            f"trust {trust_of(view, one).score}",
            f"note {one.id}",
        )
        about, text = " · ".join(facts), one.current.text
        marked.append(
            f"**{state}**{' ' * (not reasons)}{as_markdown(about)}  \n{as_markdown(text)}"
        )
        plain.append(inert(f"{state}{about}\n{text}"))
    rest = [f"… {len(notes) - _NOTES_IN_A_HOVER} more notes"] * (len(notes) > _NOTES_IN_A_HOVER)
    rest += [_impact_line(view, symbol, notes) for symbol in symbols[:1]]
    return Hover(spot, "\n\n".join(marked + rest), "\n\n".join(plain + rest))


def lenses(view: View, path: str) -> list[Lens]:
    noted: dict[str, list[Checked]] = {}
    for one, mooring in view.memory.in_file(path):
        noted.setdefault(mooring.key, []).append(one)
    symbols = [
        symbol
        for symbol in view.codemap.symbols_in(path)
        if symbol.key in noted
        or (
            (symbol.kind in _LENSED and not (symbol.flags & f.SIGNATURE and "#" in symbol.key))
            and language_named(symbol.language).resolves_calls
        )
    ]
    preload(view.codemap, symbols)
    return [
        Lens(_spot(one), _impact_line(view, one, noted.get(one.key, ())), _own_address(one))
        for one in symbols
    ]


def _own_address(symbol: Symbol) -> str:
    """One that does not take in its overloads."""
    return symbol.address + "#1" * bool(symbol.key and not re.search(r"#\d+$", symbol.key))


def impact_places(view: View, written: str) -> list[Labelled]:
    symbols = find(view.root, view.codemap, written)
    impact = impact_of(view.codemap, symbols)
    found = []
    for verb, places in (("will", impact.will_break), ("might", impact.might_break)):
        named = view.codemap.symbols(
            {one for place in places for one in (place.use.user, place.via)}
        )
        for place in ordered(places):
            use, via = place.use, named.get(place.via)
            reason = reason_of(place, via)
            label = f"{verb} break: {name_of(named.get(use.user))}{reason and f' ({reason})'}"
            found.append(
                Labelled(Spot(use.path, use.line, use.col, len(via.name) if via else 0), label)
            )
    for one in notes_on(view, symbols):
        found.append(Labelled(_spot(symbols[0]), f"{one.state} note: {_brief(one)}"))
    return found


def _brief(checked: Checked) -> str:
    return " ".join(inert(shortened(checked.current.text, 200)).split())


def warnings(view: View, path: str) -> list[Warning]:
    found = []
    paired: set[tuple[str, str]] = set()
    code = view.sources.code(path)
    for one, mooring in view.memory.in_file(path):
        if code is None:
            continue
        places = (mooring.key, mooring.key.rpartition(".")[0])
        near = next(filter(None, map(code.definitions.get, places)), None)
        spot = Spot(path, near.line, near.col, len(near.name)) if near else Spot(path, 1, 0, 0)
        if mooring.state in _CODES:
            message = f"{mooring.state.capitalize()} note, as {mooring.reason}: {_brief(one)}"
            found.append(Warning(spot, _CODES[mooring.state], inert(message), one.id))
        if len(one.note.heads) > 1:
            message = f"Note changed on two branches: {_brief(one)}"
            found.append(Warning(spot, "note-conflict", inert(message), one.id))
        for other, kind, why in rivals_of(view, one):
            # Both notes are here, and one warning serves for the pair.
            if kind == "conflict" and (other, one.id) not in paired:
                paired.add((one.id, other))
                texts = f'"{_brief(one)}" and "{_brief(view.memory.get(other))}"'
                message = f"Notes may conflict ({why}): {texts}"
                found.append(Warning(spot, "note-conflict", inert(message), one.id, rival=other))
    for drift in check_drift(view.codemap).findings:
        if drift.path == path:
            schema = Spot(drift.schema_path, drift.schema_line, drift.schema_col, 0)
            related = Labelled(schema, inert(f"Table {drift.table} is defined here."))
            spot = Spot(path, drift.line, drift.col, len(drift.column))
            found.append(Warning(spot, "schema-drift", inert(drift.message), related=related))
    return found
