"""The `files` table in memory, kept level with the index by its log of changes."""

import time
from collections.abc import Collection, Iterable
from typing import Any

import apsw

from codemoor.core.source.paths import PathSet
from codemoor.core.store.records import FileRow

_LOGGED = 500


def log_changes(db: apsw.Connection, paths: Collection[str]) -> int:
    """Gives the last number. A new index starts from the clock, so that no reader has seen it."""
    last = int(db.execute("SELECT max(number) FROM changes").get or time.time_ns())
    rows = list(enumerate(paths if 0 < len(paths) < _LOGGED else [None], last + 1))
    db.executemany("INSERT INTO changes VALUES (?, ?)", rows)
    db.execute("DELETE FROM changes WHERE number < ?", (last - _LOGGED,))
    return rows[-1][0]


class KnownFiles:
    """`files` is replaced, never changed, so that whoever holds it keeps one state."""

    def __init__(self) -> None:
        self.files: dict[str, FileRow] = {}
        self.paths = PathSet(())
        self.seen = 0  # the number of the last change that it has

    def follow(self, db: apsw.Connection) -> Collection[str] | None:
        """Call it inside a transaction. Gives the paths that changed, or None for "any"."""
        sql = "SELECT * FROM changes WHERE number >= ? ORDER BY number"
        log: list[Any] = db.execute(sql, (self.seen,)).fetchall()
        changed = {path for _, path in log[1:]}
        is_whole = bool(log) and log[0][0] == self.seen and None not in changed
        if is_whole:
            files = dict(self.files)
            for path in changed:
                files.pop(path, None)
                files |= _by_path(db.execute("SELECT * FROM files WHERE path = ?", (path,)))
            same_paths = all((path in files) == (path in self.files) for path in changed)
        else:
            files, same_paths = _by_path(db.execute("SELECT * FROM files")), False
        self.files, self.seen = files, log[-1][0] if log else 0
        self.paths = self.paths if same_paths else PathSet(files)
        return changed if is_whole and same_paths else None


def _by_path(rows: Iterable[Any]) -> dict[str, FileRow]:
    return {row[1]: tuple.__new__(FileRow, row) for row in rows}
