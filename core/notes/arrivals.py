"""Which notes may have followed their code to a place. Following them all would take too long."""

from collections.abc import Iterator
from posixpath import splitext
from typing import TYPE_CHECKING

from codemoor.core.graph.sites import symbol_id
from codemoor.core.notes import lookalikes as look
from codemoor.core.notes.keys import name_of
from codemoor.core.notes.kinship import Wanted, goes_with_its_file
from codemoor.core.notes.sheets import Sheet, Sheets
from codemoor.core.notes.state import recorded
from codemoor.core.notes.store import Note

if TYPE_CHECKING:
    from codemoor.core.notes.memory import Filed, Shelf


def arrivals(shelf: "Shelf", sheets: Sheets, path: str, key: str) -> Iterator[Note]:
    """At least those that were written elsewhere and are here today."""
    if not key:
        yield from _at_path(shelf, sheets, path)
        return
    sheet = sheets.get(path) if shelf.index.by_name else None
    if sheet is None or key not in sheet.kinds:
        return
    for one in _candidates(shelf, sheets, sheet, key):
        was = recorded(one.anchor)
        if was and Wanted(sheets, one.anchor, was, "").kinship(sheet, key):
            yield one.note


def _at_path(shelf: "Shelf", sheets: Sheets, path: str) -> Iterator[Note]:
    sort = path.endswith("/"), splitext(path)[1]
    for one in shelf.index.whole:
        is_same_sort = (one.path.endswith("/"), splitext(one.path)[1]) == sort
        if is_same_sort and one.path not in sheets.codemap.files:
            yield one.note


def _candidates(shelf: "Shelf", sheets: Sheets, sheet: Sheet, key: str) -> Iterator["Filed"]:
    codemap, index, name = sheets.codemap, shelf.index, name_of(key)
    now = sheet.fingerprint(key)

    def loose(what: str, filed: list["Filed"]) -> list["Filed"]:
        """Those whose address the map lacks, or shares out among overloads."""

        def find() -> list["Filed"]:
            ids = [symbol_id(one.path, one.key) for one in filed]
            there = codemap.symbols(ids)
            return [
                o for o, i in zip(filed, ids, strict=True) if i not in there or o.anchor.overloads
            ]

        return codemap.kept(("loose", shelf, what), find) if filed else []

    twins = index.by_code.get(now.code, [])
    yield from loose(f"code {now.code}", twins)
    yield from loose(f"name {name}", index.by_name.get(name, []))
    yield from loose(f"path {sheet.path}", index.by_file.get(sheet.path, []))
    if not look.is_trivial(now.sketch):  # other code may have taken its old name
        is_rare = twins and len(look.files_named(codemap, key)) <= look.MOST_LISTED
        for one in twins:
            if one.path == sheet.path or (is_rare and name_of(one.key) == name):
                yield one
    if goes_with_its_file(key, sheet.kinds[key]):
        gone = codemap.kept(("gone", shelf), lambda: index.by_file.keys() - codemap.files.keys())
        for path in sorted(gone):
            yield from (one for one in index.by_file[path] if one.anchor.kind == sheet.kinds[key])
