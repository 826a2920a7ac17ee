"""The SQL that answers need."""

import json
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import apsw

from codemoor.core.languages.facts import IMPLIED, TEST
from codemoor.core.store.records import PLACE_BITS


class Symbol(NamedTuple):
    path: str
    language: str
    id: int
    key: str
    name: str
    own_slot: str | None
    kind: str
    flags: int
    owner: str
    line: int
    col: int
    first_line: int
    last_line: int
    signature: str
    doc: str
    fewest: int
    most: int

    @property
    def slot(self) -> str:
        return self.own_slot or self.name

    @property
    def address(self) -> str:
        return f"{self.path}:{self.key}" if self.key else self.path


_SYMBOLS = f"""
    SELECT path, language, symbols.id, key, name, slot, kind, flags, owner, line, col, first_line,
        last_line, signature, doc, fewest, most
    FROM symbols CROSS JOIN files ON files.id = place >> {PLACE_BITS}
"""


class Reader:
    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def _rows(self, sql: str, *values: Any) -> Iterator[Any]:
        return self._db.execute(sql, values)

    def _symbols(self, rest: str, *values: Any) -> list[Symbol]:
        return list(map(Symbol._make, self._rows(_SYMBOLS + rest, *values)))

    def symbols(self, ids: Collection[int]) -> list[Symbol]:
        return self._symbols("WHERE symbols.id IN (SELECT value FROM json_each(?))", _listed(ids))

    def symbols_in(self, file: int) -> list[Symbol]:
        places = (file << PLACE_BITS, file + 1 << PLACE_BITS)
        return self._symbols("WHERE place >= ? AND place < ? ORDER BY place", *places)

    def named(self, name: str) -> list[Symbol]:
        """In any case."""
        return self._symbols("WHERE name = ? ORDER BY path, place", name)

    def production_namesakes(self, name: str) -> int:
        sql = f"SELECT count(*) FROM symbols WHERE name = ? AND NOT flags & {TEST | IMPLIED}"
        return int(next(self._rows(sql, name))[0])

    def names(self) -> list[str]:
        return [name for (name,) in self._rows("SELECT DISTINCT name FROM symbols")]

    def symbol_count(self) -> int:
        """Without the one that stands for each file."""
        sql = "SELECT (SELECT count(*) FROM symbols) - (SELECT count(*) FROM outlines)"
        return int(next(self._rows(sql))[0])

    def uses(self, targets: Collection[int]) -> Iterator[tuple[int, int, bytes]]:
        sql = "SELECT * FROM uses WHERE target IN (SELECT value FROM json_each(?))"
        return self._rows(sql, _listed(targets))

    def sites(self, file: int) -> bytes | None:
        return next(self._rows("SELECT data FROM sites WHERE file = ?", file), (None,))[0]

    def findings(self) -> Iterator[tuple[int, str, str]]:
        return self._rows("SELECT * FROM findings ORDER BY file, rowid")

    def links(self, files: Collection[int]) -> Iterator[tuple[int, int, int]]:
        """For each symbol that one of the files uses in another: that file, its id and its file."""
        sql = f"""
            SELECT file, target, place >> {PLACE_BITS} AS home
            FROM uses CROSS JOIN symbols ON id = target
            WHERE +file IN (SELECT value FROM json_each(?)) AND home != file
        """
        return self._rows(sql, _listed(files))

    def using_files(self, targets: Collection[int]) -> dict[int, int]:
        sql = "SELECT target, count(*) FROM uses WHERE target IN (SELECT value FROM json_each(?))"
        return dict(self._rows(sql + " GROUP BY target", _listed(targets)))

    def matching(self, query: str, most: int) -> list[tuple[Symbol, float]]:
        """The best for an FTS5 query, with scores that are higher for better ones."""
        sql = (
            "SELECT rowid, -bm25(terms, 6, 2, 3, 1) AS score FROM terms(?) ORDER BY 2 DESC LIMIT ?"
        )
        scores = dict(self._rows(sql, query, most))
        places = sorted(scores)
        rest = "WHERE place IN (SELECT value FROM json_each(?)) ORDER BY place"
        symbols = self._symbols(rest, _listed(places))
        return [(symbol, scores[place]) for symbol, place in zip(symbols, places, strict=True)]


def _listed(numbers: Collection[int]) -> str:
    return json.dumps(list(numbers))
