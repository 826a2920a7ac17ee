"""The SQL that a sync needs. Its writes run inside one transaction."""

from array import array
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import apsw

from codemoor.core.graph.outline import Outline
from codemoor.core.store.records import (
    PLACE_BITS,
    Extracted,
    FileRow,
    Resolved,
    pack_uses,
    unpack_outline,
    unpack_sites,
)

_FEW_KEYS = 8


def last_file_id(db: apsw.Connection) -> int:
    return int(db.execute("SELECT max(id) FROM files").get or 0)


def stored_outline(db: apsw.Connection, path: str) -> Outline:
    sql = "SELECT data FROM outlines JOIN files ON id = file WHERE path = ?"
    return unpack_outline(db.execute(sql, (path,)).get)


def stored_providers(db: apsw.Connection, name: str) -> list[str]:
    sql = "SELECT path FROM provides JOIN files ON id = file WHERE name = ?"
    return [str(path) for (path,) in db.execute(sql, (name,))]


def dependents(db: apsw.Connection, keys: Collection[int]) -> list[str]:
    """The files that asked any of these questions."""
    sql = "SELECT path, data FROM dependencies JOIN files ON id = file"
    rows: Iterable[Any] = db.execute(sql) if keys else ()
    if len(keys) <= _FEW_KEYS:
        needles = [array("I", [key]).tobytes() for key in keys]
        rows = [row for row in rows if any(needle in row[1] for needle in needles)]
    wanted = set(keys)
    return [path for path, data in rows if not wanted.isdisjoint(memoryview(data).cast("I"))]


def restamp(db: apsw.Connection, files: Iterable[FileRow]) -> None:
    sql = "UPDATE files SET stamp = ? WHERE id = ? AND digest = ?"
    db.executemany(sql, [(file.stamp, file.id, file.digest) for file in files])


def update_file(db: apsw.Connection, file: FileRow) -> None:
    sql = "UPDATE files SET stamp = ?, problem = ? WHERE id = ?"
    db.execute(sql, (file.stamp, file.problem, file.id))


def remove_extracted(db: apsw.Connection, file: int, provides: Iterable[str]) -> None:
    places = {"first": file << PLACE_BITS, "last": (file + 1 << PLACE_BITS) - 1, "file": file}
    db.execute(
        "DELETE FROM terms WHERE rowid BETWEEN :first AND :last;"
        "DELETE FROM symbols WHERE place BETWEEN :first AND :last;"
        "DELETE FROM outlines WHERE file = :file; DELETE FROM files WHERE id = :file",
        places,
    )
    db.executemany(
        "DELETE FROM provides WHERE name = ? AND file = ?", [(n, file) for n in provides]
    )


def remove_resolved(db: apsw.Connection, file: int) -> None:
    sites = unpack_sites(db.execute("SELECT data FROM sites WHERE file = ?", (file,)).get)
    targets = [(target, file) for target in pack_uses(sites)]
    db.executemany("DELETE FROM uses WHERE target = ? AND file = ?", targets)
    for table in ("sites", "dependencies", "findings"):
        db.execute(f"DELETE FROM {table} WHERE file = ?", (file,))


def add_extracted(db: apsw.Connection, files: Sequence[Extracted]) -> None:
    _insert(db, "files", [one.file for one in files])
    _insert(db, "outlines", [(one.file.id, one.outline) for one in files if one.outline])
    _insert(db, "provides", [(name, one.file.id) for one in files for name in one.provides])
    _insert(db, "symbols", [row for one in files for row in one.symbols])
    terms = [row for one in files for row in one.terms]
    _insert(db, "terms (rowid, name, context, doc, body)", terms)


def add_resolved(db: apsw.Connection, files: Sequence[Resolved]) -> None:
    _insert(db, "sites", [(one.file, one.sites) for one in files])
    _insert(db, "dependencies", [(one.file, one.dependencies) for one in files])
    _insert(db, "uses", [row for one in files for row in one.uses])
    _insert(db, "findings", [row for one in files for row in one.findings])


def index_symbols(db: apsw.Connection) -> None:
    """Last in a first build, as sorting once is cheaper than inserting in order."""
    db.execute(
        "CREATE INDEX IF NOT EXISTS symbols_by_id ON symbols (id);"
        "CREATE INDEX IF NOT EXISTS symbols_by_name ON symbols (name)"
    )


def _insert(db: apsw.Connection, table: str, rows: Sequence[tuple[Any, ...]]) -> None:
    if rows:
        db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
