"""The vectors of notes' texts: in memory, over `vectors.db`, which all processes share."""

import contextlib
import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import RLock
from typing import Any

import apsw
import numpy as np
from numpy.typing import NDArray

from codemoor.core.search.embedder import Embedder, Floats
from codemoor.core.source.files import digest

_SCHEMA = """
    PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS vectors (key TEXT PRIMARY KEY, vector BLOB NOT NULL)
"""
_BATCH = 32  # texts between two writes, so that an interrupted run keeps its work
# Some models put all texts close together. How alike these come out is taken as zero.
_UNRELATED = (
    "The compiler inlines small functions.",
    "Each customer gets a welcome email.",
    "Disk usage is checked before an upgrade.",
    "Buttons have rounded corners.",
)


class Vectors:
    """Any thread may call it. The file is only a cache: trouble with it fails no answer."""

    def __init__(self, path: Path, embedder: Embedder) -> None:
        self._path = path
        self._embedder = embedder
        self._lock = RLock()
        self._rows: dict[str, int] = {}
        self._matrix: Floats = np.zeros((0, 0), np.float32)
        self._zero: float | None = None

    def missing(self, texts: Sequence[str]) -> list[str]:
        """Those that are neither in memory nor on the disk."""
        wanted = [text for text in (*_UNRELATED, *texts) if text not in self._rows]
        if not wanted:
            return []
        keys = {self._key(text): text for text in wanted}
        sql = "SELECT key, vector FROM vectors WHERE key IN (SELECT value FROM json_each(?))"
        with contextlib.suppress(apsw.Error, OSError, ValueError), self._opened() as db:
            found: list[Any] = db.execute(sql, (json.dumps(list(keys)),)).fetchall()
            if found:
                stored = np.frombuffer(b"".join([row[1] for row in found]), np.int8)
                self._keep([keys[row[0]] for row in found], stored.reshape(len(found), -1))
        return [text for text in keys.values() if text not in self._rows]

    def embed(self, texts: Sequence[str], while_: Callable[[], bool] = lambda: True) -> None:
        """Those that are missing. It stops early if there is no model."""
        texts = self.missing(texts)
        for start in range(0, len(texts), _BATCH):
            # Another process may be at the same work.
            if batch := self.missing(texts[start : start + _BATCH]):
                vectors = self._embedder.embed(batch) if while_() else None
                if vectors is None:
                    return
                scale = 127 / np.abs(vectors).max(axis=1, keepdims=True)
                stored = (vectors * scale).round().astype(np.int8)
                self._keep(batch, stored)
                rows = zip(map(self._key, batch), map(np.ndarray.tobytes, stored), strict=True)
                with contextlib.suppress(apsw.Error, OSError), self._opened() as db, db:
                    db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?)", rows)

    def _rows_of(self, texts: Sequence[str]) -> NDArray[np.intp]:
        """-1 for a text without a vector."""
        row = self._rows.get
        return np.array([row(text, -1) for text in texts], np.intp)

    def likeness(self, one: str, other: str) -> float | None:
        """0 for unrelated texts and 1 for equal ones. None unless both have vectors."""
        if one not in self._rows or other not in self._rows:
            return None
        cosine = float(self._matrix[self._rows[one]] @ self._matrix[self._rows[other]])
        return (cosine - self._unrelated()) / (1 - self._unrelated())

    def likeness_to(self, vector: Floats, texts: Sequence[str]) -> Floats:
        """NaN for a text without a vector."""
        with self._lock:
            if not self._rows:
                return np.full(len(texts), np.nan, np.float32)
            rows = self._rows_of(texts)
            # Not `@`, whose threads would keep spinning after so small a job.
            cosines = np.einsum("ij,j->i", self._matrix[: len(self._rows)], vector)
        scaled = (cosines[rows] - self._unrelated()) / (1 - self._unrelated())
        return np.where(rows < 0, np.nan, scaled)

    def _unrelated(self) -> float:
        if self._zero is None:
            probes = self._matrix[self._rows_of(_UNRELATED)]
            self._zero = float(np.clip((probes @ probes.T)[np.triu_indices(4, 1)].mean(), 0, 0.99))
        return self._zero

    def _key(self, text: str) -> str:
        return digest(f"{self._embedder.identity}\0{text}".encode(errors="replace")).hex()

    def _keep(self, texts: Sequence[str], stored: NDArray[np.int8]) -> None:
        with self._lock:
            new = [place for place, text in enumerate(texts) if text not in self._rows]
            start, end = len(self._rows), len(self._rows) + len(new)
            if end > len(self._matrix):
                grown = np.empty((2 * end, stored.shape[1]), np.float32)
                grown[:start] = self._matrix[:start] if start else 0
                self._matrix = grown
            added = self._matrix[start:end]
            added[:] = stored[new]
            added /= np.sqrt(np.einsum("ij,ij->i", added, added))[:, None]
            self._rows.update(zip([texts[place] for place in new], range(start, end), strict=True))

    @contextlib.contextmanager
    def _opened(self) -> Iterator[apsw.Connection]:
        """For one use, so that deleting the file at any time is safe."""
        try:
            with contextlib.closing(apsw.Connection(str(self._path))) as db:
                db.set_busy_timeout(1000)
                db.execute(_SCHEMA).fetchall()
                yield db
        except (apsw.CorruptError, apsw.NotADBError):
            self._path.unlink(missing_ok=True)
            raise
