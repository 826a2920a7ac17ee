"""Finds notes by keywords, and by where they are."""

from collections.abc import Sequence

import apsw

from codemoor.core.answers.lookup import NotFound, find, relative_path
from codemoor.core.notes.memory import Checked, Shelf
from codemoor.core.notes.store import Note
from codemoor.core.notes.trust import trust_of
from codemoor.core.search.ranking import any_of
from codemoor.core.search.terms import name_terms, query_terms, split
from codemoor.core.source.paths import is_within, upward
from codemoor.core.view import View


class Keywords:
    """The active notes' words, in memory. It follows the shelf by the notes that differ."""

    def __init__(self) -> None:
        self._db = apsw.Connection(":memory:")
        self._db.execute(
            "CREATE VIRTUAL TABLE words USING fts5 (text, at, tokenize = 'porter unicode61')"
        )
        self._rows: dict[int, Note] = {}
        self._shelf: Shelf | None = None

    def scores(self, shelf: Shelf, query: str) -> dict[str, float]:
        if shelf is not self._shelf:
            self._follow(shelf)
        words = query_terms(query) + [
            word for word in query.split()[:64] if word.isalnum() and not word.isalpha()
        ]
        sql = "SELECT rowid, -bm25(words, 1, 0.7) FROM words(?)"
        found = self._db.execute(sql, (any_of(words),)) if words else ()
        return {self._rows[row].id: score for row, score in found}  # type: ignore[index, misc]

    def _follow(self, shelf: Shelf) -> None:
        rows = {id(note): note for note in shelf.active}
        with self._db:
            gone = [(row,) for row in self._rows.keys() - rows.keys()]
            self._db.executemany("DELETE FROM words WHERE rowid = ?", gone)
            new = [(row, *_words(rows[row])) for row in sorted(rows.keys() - self._rows.keys())]
            self._db.executemany("INSERT INTO words (rowid, text, at) VALUES (?, ?, ?)", new)
        self._rows, self._shelf = rows, shelf


def _words(note: Note) -> tuple[str, str]:
    text = note.current.text
    compounds = [word for word in text.split() if not (word.isalpha() and word[1:].islower())]
    names = [
        part for anchor in note.current.anchors for part in anchor.at.replace(":", ".").split(".")
    ]
    return " ".join((text, *split(" ".join(compounds)))), " ".join(map(name_terms, names))


def recall(view: View, query: str, at: Sequence[str], most: int) -> tuple[list[Checked], int]:
    """The best notes, and how many matched."""
    shelf = view.memory.shelf
    scores = view.meaning.keywords.scores(shelf, query) if query.strip() else {}
    best = max(scores.values(), default=0) or 1
    scores = {note: score / best for note, score in scores.items()}
    for written in at:
        for note, nearness in _near(view, written).items():
            scores[note] = scores.get(note, 0) + nearness
    if not query.strip() and not at:
        scores = {note.id: 1 / (1 + order / 1000) for order, note in enumerate(shelf.active)}
    leading = sorted(scores, key=lambda note: (-scores[note], note))[: 2 * most]
    checked = view.memory.check_all(shelf.notes[note] for note in leading)
    checked.sort(key=lambda one: -scores[one.id] * (0.8 + 0.2 * trust_of(view, one).score))
    return checked[:most], len(scores)


def _near(view: View, written: str) -> dict[str, float]:
    """Notes on the place itself, then on what lies in it, then on what it lies in."""
    memory = view.memory
    path, keys = relative_path(view.root, written), [""]
    by_path = memory.shelf.by_path
    if not (path in by_path or path in view.paths.folders or view.sources.code(path)):
        try:
            symbols = find(view.root, view.codemap, written)
            path, keys = symbols[0].path, [symbol.key for symbol in symbols]
        except NotFound:
            # The notes on code that is gone are found by the address that it had.
            lost = {
                n.id: 2.0 for n in memory.shelf.active for a in n.current.anchors if a.at == path
            }
            if not lost and not (view.root / path).is_dir():
                raise
            if lost:
                return lost
    found = {
        note.id: 0.5
        for above in upward(path)
        for note in by_path.get(f"{above or '.'}/", {}).get("", ())
    }
    for inner, named in by_path.items():
        if inner != path and is_within(inner, path):
            found |= {note.id: 1.0 for notes in named.values() for note in notes}
    for checked, mooring in memory.in_file(path):
        for key in keys:
            if mooring.key == key:
                found[checked.id] = 2.0
            elif not key or mooring.key.startswith(key + "."):
                found.setdefault(checked.id, 1.0)
            elif not mooring.key or key.startswith(mooring.key + "."):
                found.setdefault(checked.id, 0.7)
    return found
