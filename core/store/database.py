"""Opens the index, and replaces it when it is corrupt, deleted or of another version."""

import os
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path

import apsw

# Errors after which the file is of no use. Being busy is not among them.
BROKEN = (apsw.CorruptError, apsw.NotADBError, zlib.error)
_WAIT_MS = 60 * 60 * 1000
_MAKERS = ("frameworks", "graph", "indexing", "languages", "search", "source", "store")


@cache
def index_version() -> int:
    """Made from the code that fills the index, so that no change to it can be forgotten."""
    core = Path(__file__).parent.parent
    number = zlib.crc32((core / "redaction.py").read_bytes(), sys.hexversion >> 16)
    for maker in _MAKERS:
        for folder, inner, names in os.walk(core / maker):
            inner[:] = sorted(name for name in inner if name != "__pycache__")
            for name in sorted(names):
                with open(os.path.join(folder, name), "rb") as file:
                    number = zlib.crc32(file.read(), number)
    return number


def _identity(path: Path) -> int | None:
    try:
        return path.stat().st_ino
    except OSError:
        return None


class Database:
    """One connection. It belongs to one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._identity = _identity(path)
        if self._identity is None:
            self.discard()
            self._identity = _identity(path)
        self.db = apsw.Connection(str(path))
        self.db.set_busy_timeout(_WAIT_MS)

    def configure(self) -> None:
        """The first read of the file, and so the first place where it can turn out broken."""
        self.db.execute(
            "PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4000000;"
            "PRAGMA cache_size = -6000; PRAGMA trusted_schema = OFF"
        ).fetchall()

    @property
    def was_replaced(self) -> bool:
        return _identity(self.path) != self._identity

    def discard(self) -> None:
        """Start an empty index, unless another process has just done so."""
        from filelock import FileLock

        with FileLock(self.path.with_suffix(".lock")):
            if not self.was_replaced or not self.path.exists():
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{self.path}{suffix}").unlink(missing_ok=True)
                # It appears whole, so that nobody opens it before it is in WAL mode.
                fresh = self.path.with_suffix(".new")
                fresh.unlink(missing_ok=True)
                db = apsw.Connection(str(fresh))
                db.execute("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL").fetchall()
                db.close()
                fresh.replace(self.path)

    @cached_property
    def _version(self) -> int:
        # Imports can name the repository's folder, so an index that was made under another is void.
        return zlib.crc32(os.fsencode(self.path.parents[2].name), index_version()) >> 1 or 1

    @property
    def is_current(self) -> bool:
        return bool(self.db.pragma("user_version") == self._version)

    @property
    def data_version(self) -> int:
        """It changes when another connection commits."""
        return int(self.db.pragma("data_version"))

    @contextmanager
    def writing(self, wait: bool = True) -> Iterator[None]:
        """Holds the one write lock, which the system frees if this process dies."""
        while True:
            # Short waits, so that the process can be interrupted.
            self.db.set_busy_timeout(200 * wait)
            try:
                self.db.execute("BEGIN IMMEDIATE")
                break
            except apsw.BusyError:
                if not wait:
                    raise
                time.sleep(0.005)
            finally:
                self.db.set_busy_timeout(_WAIT_MS)
        try:
            yield
            self.db.execute("COMMIT")
        finally:
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")

    def create_tables(self) -> None:
        """Drop all, inside the caller's transaction."""
        listed = "SELECT name FROM pragma_table_list WHERE schema = 'main' AND type != 'shadow'"
        for (name,) in self.db.execute(listed).fetchall():
            if not str(name).startswith("sqlite_"):
                quoted = str(name).replace('"', '""')
                self.db.execute(f'DROP TABLE "{quoted}"')
        self.db.execute(_schema())
        self.db.pragma("user_version", self._version)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Holds one snapshot, whatever is written meanwhile."""
        self.db.execute("BEGIN")
        try:
            yield
        finally:
            if self.db.in_transaction:
                self.db.execute("ROLLBACK")


def _schema() -> str:
    return Path(__file__).with_name("schema.sql").read_text("utf-8")


def empty_index() -> apsw.Connection:
    """What readers see until the first sync has finished."""
    db = apsw.Connection(":memory:")
    db.execute(_schema())
    return db
