"""Keeps the index and the notes level with the disk, for one process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import RLock

import apsw

from codemoor.core.errors import Refusal
from codemoor.core.indexing.sync import Syncer, Work
from codemoor.core.indexing.update import Progress
from codemoor.core.languages.registry import language_name
from codemoor.core.notes.store import Stores
from codemoor.core.source.root import local_folder
from codemoor.core.store.database import BROKEN, Database

_NO_ROOM = (apsw.FullError, apsw.IOError, apsw.CantOpenError, apsw.ReadOnlyError, OSError)


class Freshness:
    def __init__(self, root: Path, local: Path, stores: Stores, watch: bool) -> None:
        self.lock = RLock()
        self._root = root
        self._path = local / "index.db"
        self._stores = stores
        self._syncer: Syncer | None = None
        self.watcher = None
        if watch:
            from codemoor.core.source.watcher import Watcher

            self.watcher = Watcher(root, local, stores.org.folder, language_name)

    @property
    def unnamed(self) -> list[str]:
        return self._syncer.unnamed if self._syncer else []

    @property
    def revision(self) -> object:
        """It differs after any sync that changed what the answers would be."""
        return self._syncer and (id(self._syncer), self._syncer.revision), self._stores.revision

    def sync(self, progress: Progress) -> Work:
        with self.lock, self._explained():
            try:
                return self._sync(progress)
            except BROKEN:
                self.discard()
                return self._sync(progress)

    def discard(self) -> None:
        """Give up an index that turned out corrupt."""
        with self.lock:
            if self._syncer:
                self._syncer.database.db.close()
                self._syncer.database.discard()
            self._syncer = None

    def _sync(self, progress: Progress) -> Work:
        if self._syncer and self._syncer.database.was_replaced:
            self._syncer.database.db.close()
            self._syncer = None
        is_new = self._syncer is None
        if self._syncer is None:
            local_folder(self._root)  # someone may have deleted it
            self._syncer = Syncer(self._root, Database(self._path), self.watcher is not None)
            self._syncer.database.configure()
        # The first answer does not wait for the watcher to start.
        watcher = None if is_new else self.watcher
        files, notes, org = (
            watcher.hints(self._syncer.known.paths) if watcher else (None, None, None)
        )
        try:
            self._stores.refresh(notes, org)
            return self._syncer.sync(files, progress)
        except BaseException:
            if self.watcher:
                self.watcher.forget()
            raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _NO_ROOM as error:
            raise Refusal(f"the index {self._path} cannot be written: {error}") from None

    def close(self) -> None:
        with self.lock:
            if self.watcher:
                self.watcher.close()
            if self._syncer:
                self._syncer.database.db.close()
            self._syncer = None
