"""What an anchor records so that, once it is lost, nothing that was already there is taken for it.

Each look-alike is a mark of four hex digits. Where there are too many, a word says so instead,
and then only git can tell that a candidate is new.
"""

from collections.abc import Collection, Iterable
from typing import Final
from zlib import crc32

from codemoor.core.answers.codemap import CodeMap
from codemoor.core.languages import facts as f
from codemoor.core.notes.code import Code
from codemoor.core.notes.fingerprint import similarity
from codemoor.core.notes.keys import name_of, unnumbered
from codemoor.core.notes.sheets import Sheet, Sheets
from codemoor.core.search.terms import terms
from codemoor.core.store.reader import Symbol

MANY_TWINS: Final = "many-twins"  # the same code, in its file
MANY_NEAR: Final = "many-near"  # its name or similar code, in its file
MANY_NAMED: Final = "many-named"  # its name, in other files
MANY_ALIKE: Final = "many-alike"  # the words of its code, in other files
SHARED_HEADER: Final = "shared-header"  # with another definition of its name
TWIN: Final = "="  # starts the mark of a twin
NEAR: Final = "~"  # and of something in its file with its name or similar code
COPIED: Final = "copied"  # another file may have its qualified name with its code
_COPIES = "x"  # starts the number of definitions in its file that have its code, itself too
MOST_LISTED: Final = 8
MOST_TWINS: Final = 24
_VERIFIED = 100_000  # bytes that are parsed to tell copies from code with the same words
_MOST_HITS = 60
_SEARCHED_WORDS = 16
_NEAR = 0.5
_TRIVIAL = 11  # bins of the sketch, and so about as many tokens


def mark(*parts: str) -> str:
    return f"{crc32(' '.join(parts).encode(errors='replace')) & 0xFFFF:04x}"


def label(own: str, other: str) -> str:
    """What tells `other` from `own`, and is the least likely to change when it moves."""
    return name_of(other) if name_of(other) != name_of(own) else unnumbered(other)


def is_trivial(sketch: str) -> bool:
    """Whether it says so little that having the same code proves nothing."""
    return len(sketch) - sketch.count("0") <= _TRIVIAL


def family(kind: str) -> str:
    return "type" if kind in f.TYPE_KINDS else "code" if kind in _CODE else "value"


_CODE = f.FUNCTION_KINDS | {"property"}


def between(sheet: Sheet, key: str) -> str:
    return " ".join(mark(name) if name else "-" for name in sheet.neighbours(key))


def copies_in_file(marks: Iterable[str]) -> int:
    counts = [one[1:9] for one in marks if one.startswith(_COPIES)]
    return max([int(count) for count in counts if count.isdecimal()], default=1)


def listed(marks: Iterable[Collection[str]], otherwise: str, most: int = MOST_LISTED) -> list[str]:
    """The marks of each look-alike, or one word if there are too many."""
    marks = list(marks)
    return [otherwise] if len(marks) > most else sorted({one for each in marks for one in each})


def namesakes(codemap: CodeMap, key: str) -> list[Symbol]:
    name = name_of(key)
    return codemap.kept(
        ("namesakes", name), lambda: [s for s in codemap.named(name) if s.key and s.name == name]
    )


def files_named(codemap: CodeMap, key: str) -> set[str]:
    """Those that define its name, in any class."""
    asked = ("files named", name_of(key))
    return codemap.kept(asked, lambda: {s.path for s in namesakes(codemap, key)})


def files_with(codemap: CodeMap, key: str) -> set[str]:
    """Those that define its qualified name."""
    key = unnumbered(key)
    return codemap.kept(
        ("files with", key),
        lambda: {s.path for s in namesakes(codemap, key) if unnumbered(s.key) == key},
    )


def lookalikes(sheets: Sheets, sheet: Sheet, code: Code, key: str) -> str:
    marks = [*_overloads(sheet, key), *_in_file(sheet, key), *_elsewhere(sheets, code, key)]
    return " ".join(dict.fromkeys(marks))


def _overloads(sheet: Sheet, key: str) -> list[str]:
    own = sheet.fingerprint(key)
    others = [sheet.fingerprint(other) for other in sheet.namesakes(key) if other != key]
    # A header does not change with its body. Where it is shared, only the code tells them apart.
    marks = [mark(*(one[:2] if one.header == own.header else [one.header])) for one in others]
    return marks + [SHARED_HEADER] * any(one.header == own.header for one in others)


def _in_file(sheet: Sheet, key: str) -> list[str]:
    own, kind, name = sheet.fingerprint(key), family(sheet.kinds[key]), name_of(key)
    itself = sheet.namesakes(key)
    others = [k for k, its in sheet.kinds.items() if family(its) == kind and k not in itself]
    copies = [k for k in others if sheet.fingerprint(k).code == own.code]
    twins = {label(key, k) for k in copies}
    trivial = is_trivial(own.sketch)
    near = {
        label(key, k)
        for k in others
        if name_of(k) == name
        or (not trivial and similarity(sheet.fingerprint(k).sketch, own.sketch) >= _NEAR)
    }
    return [
        *[f"{_COPIES}{len(copies) + 1}"] * bool(copies),
        *listed(([TWIN + mark(one)] for one in twins), MANY_TWINS, MOST_TWINS),
        *listed(([NEAR + mark(one)] for one in near - twins), MANY_NEAR),
    ]


def _elsewhere(sheets: Sheets, code: Code, key: str) -> list[str]:
    codemap, kind = sheets.codemap, family(code.definitions[key].kind)
    own = unnumbered(key)

    def marks(places: Iterable[tuple[str, str]]) -> set[tuple[str, ...]]:
        return {
            (mark(path),) if unnumbered(its) == own else (mark(path), mark(label(key, its)))
            for path, its in places
            if path != code.path
        }

    same = marks((path, key) for path in files_with(codemap, key))
    named = [s for s in namesakes(codemap, key) if family(s.kind) == kind]
    hits = _sharing_words(codemap, code, key)
    if hits and len(marks(hits)) > MOST_LISTED:
        hits = _copies_among(sheets, hits, code.fingerprint(key).code)
    return [
        *listed(same, MANY_NAMED, MOST_TWINS),
        *[COPIED for path, its in hits or () if path != code.path and unnumbered(its) == own],
        *(
            listed(marks((s.path, s.key) for s in named), MANY_NAMED)
            if len(named) <= _MOST_HITS
            else [MANY_NAMED]
        ),
        *([MANY_ALIKE] if hits is None else listed(marks(hits), MANY_ALIKE)),
    ]


def _copies_among(
    sheets: Sheets, places: list[tuple[str, str]], code: str
) -> list[tuple[str, str]]:
    """Those in files that it would take too long to parse stay among them."""
    files, left = sheets.codemap.files, _VERIFIED
    for path in sorted({path for path, _ in places}, key=lambda path: (files[path].size, path)):
        left -= files[path].size
        if left >= 0 and (sheet := sheets.get(path)):
            places = [
                (p, key)
                for p, key in places
                if p != path or (key in sheet.kinds and sheet.fingerprint(key).code == code)
            ]
    return places


def _sharing_words(codemap: CodeMap, code: Code, key: str) -> list[tuple[str, str]] | None:
    """Every copy of it has all of its words, so the search index finds them without parsing."""
    own = searched = code.definitions[key]
    if own.kind in f.CLASS_KINDS:  # the index has the words of a class by its members
        members = [d for d in code.definitions.values() if d.owner == key]
        members = [d for d in members if d.kind not in f.CLASS_KINDS and not d.flags & f.IMPLIED]
        searched = max(members, key=lambda d: d.span[1] - d.span[0], default=own)
    words = code.words(searched.key, without=(own.name, name_of(own.owner)))
    by_name = searched is not own or is_trivial(code.fingerprint(key).sketch)
    words |= set(terms(searched.name.encode()).split()) if by_name else set()
    if not words or searched.kind in f.CLASS_KINDS or searched.flags & f.IMPLIED:
        return None
    rarest = sorted(words, key=lambda word: (-len(word), word))[:_SEARCHED_WORDS]
    query = "body: (" + " ".join(f'"{word}"' for word in rarest) + ")"
    hits = [symbol for symbol, _ in codemap.reader.matching(query, _MOST_HITS)]
    if len(hits) == _MOST_HITS:
        return None
    itself = next((s for s in codemap.symbols_in(code.path) if s.key == searched.key), None)
    return [
        (hit.path, hit.key if searched is own else hit.owner)
        for hit in hits
        if family(hit.kind) == family(searched.kind)
        and (itself is None or (hit.fewest, hit.most) == (itself.fewest, itself.most))
    ]
