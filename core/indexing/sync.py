"""Finds out whether the index is behind the files, and catches it up."""

from collections.abc import Collection, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from codemoor.core.config import Config, read_config
from codemoor.core.errors import Skipped
from codemoor.core.indexing.background import sync_elsewhere
from codemoor.core.indexing.update import Here, Progress, Update
from codemoor.core.languages.registry import language_name
from codemoor.core.source.files import UNSURE, digest, read_file, stamp
from codemoor.core.source.listing import list_files
from codemoor.core.store import writer
from codemoor.core.store.database import Database, empty_index
from codemoor.core.store.known import KnownFiles, log_changes
from codemoor.core.store.records import FileRow

_LARGE = 100  # files
_LARGE_CACHE = -64_000  # SQLite's way to say 64 MB


class Work(NamedTuple):
    """What one sync did itself."""

    parsed: int = 0  # files that had changed
    resolved: int = 0  # those, and the files that depended on their changes


class _Differences(NamedTuple):
    changed: list[str]
    removed: list[str]
    restamped: list[FileRow]


class Syncer:
    def __init__(self, root: Path, database: Database, in_background: bool = False) -> None:
        """`in_background` leaves large syncs to another process, so that this one stays quick."""
        self.root = root
        self.database = database
        self.config = Config()
        self.known = KnownFiles()
        self.unnamed: list[str] = []  # files whose names SQLite cannot hold
        self.revision = 0
        self._in_background = in_background
        self._data_version: int | None = None
        self._warm: Here | None = None

    def sync(self, hints: Collection[str] | None, progress: Progress) -> Work:
        """`hints` are the only indexed files that can have changed; None means look at all."""
        found = self._compare(self._with_others_changes(hints))
        if not found.changed and not found.removed and self.database.is_current:
            self._restamp(found.restamped)
            return Work()
        if self._in_background and len(found.changed) + len(found.removed) >= _LARGE:
            sync_elsewhere(self.root, self.database.path, progress)
            found = self._compare(self._with_others_changes(None))
        with self.database.writing():
            if self.database.data_version != self._data_version:
                # Whoever held the lock has probably done this work.
                waiting = [*found.changed, *found.removed]
                found = self._compare(self._with_others_changes(None if hints is None else waiting))
            if len(found.changed) >= _LARGE:
                self.database.db.pragma("cache_size", _LARGE_CACHE)
            if not self.database.is_current:
                self.database.create_tables()
            limit = self.config.max_file_kb
            warm, self._warm = self._warm, None
            update = Update(self.root, limit, self.database, self.known, progress, warm)
            logged = log_changes(self.database.db, update.apply(found.changed, found.removed))
        self.known.files, self.known.paths, self.known.seen = update.files, update.paths, logged
        self._warm = update.warm
        self.revision += 1
        return Work(update.parsed, update.resolved)

    def _with_others_changes(self, hints: Collection[str] | None) -> Collection[str] | None:
        """Read what other processes wrote. They may have read a file before its last change."""
        version = self.database.data_version
        if version == self._data_version:
            return hints
        self._data_version, self._warm = version, None
        self.revision += 1
        with nullcontext() if self.database.db.in_transaction else self.database.reading():
            changed = self.known.follow(
                self.database.db if self.database.is_current else empty_index()
            )
        return None if hints is None or changed is None else {*hints, *changed}

    def _compare(self, hints: Collection[str] | None) -> _Differences:
        paths: Iterable[str] = hints or ()
        found = _Differences([], [], [])
        if hints is None:
            self.config, self._warm = read_config(self.root), None
            paths = list_files(self.root, self.config.exclude, language_name)
            self.unnamed = [path for path in paths if not path.isascii() and not _is_text(path)]
            paths = [path for path in paths if path not in self.unnamed]
            found.removed.extend(self.known.files.keys() - paths)
        root, files = str(self.root), self.known.files
        for path in paths:
            stamped, known = stamp(f"{root}/{path}"), files.get(path)
            if stamped is None:
                found.removed.extend([path] if known else [])
            elif known is None:
                found.changed.append(path)
            elif stamped != known.stamp or stamped == UNSURE or not self._within_limit(known):
                if not self._has_same_content(known):
                    found.changed.append(path)
                elif stamped != known.stamp:
                    found.restamped.append(known._replace(stamp=stamped))
        return found

    def _within_limit(self, file: FileRow) -> bool:
        """Whether the limit on size, which may have changed, surely lets it in as before."""
        return bool(file.digest) and file.size <= self.config.max_file_kb * 1024

    def _has_same_content(self, file: FileRow) -> bool:
        try:
            return digest(read_file(self.root, file.path, self.config.max_file_kb)) == file.digest
        except Skipped as reason:
            return str(reason) == file.skipped

    def _restamp(self, files: list[FileRow]) -> None:
        """It only saves reading them again, so it never waits or fails."""
        if files:
            self.known.files = self.known.files | {file.path: file for file in files}
        if settled := [file for file in files if file.stamp != UNSURE]:
            with suppress(apsw.BusyError, apsw.FullError), self.database.writing(wait=False):
                writer.restamp(self.database.db, settled)


def _is_text(path: str) -> bool:
    return path.encode(errors="replace").decode() == path
