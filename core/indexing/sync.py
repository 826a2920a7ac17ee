"""Finds out whether the index is behind the files, and catches it up."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import apsw

from codemoor.core.config import Config, read_config
from codemoor.core.errors import Skipped
from codemoor.core.indexing.update import Progress, Update
from codemoor.core.languages.registry import language_name
from codemoor.core.source.files import UNSURE, digest, read_file, stamp
from codemoor.core.source.listing import list_files
from codemoor.core.source.paths import PathSet
from codemoor.core.store import writer
from codemoor.core.store.database import Database
from codemoor.core.store.records import FileRow


class Work(NamedTuple):
    """What one sync did itself."""

    parsed: int = 0  # files that had changed
    resolved: int = 0  # those, and the files that depended on their changes


class _Differences(NamedTuple):
    changed: list[str]
    removed: list[str]
    restamped: list[FileRow]


class Syncer:
    def __init__(self, root: Path, database: Database) -> None:
        self.root = root
        self.database = database
        self.config = Config()
        self.files: dict[str, FileRow] = {}
        self.paths = PathSet(())
        self.unnamed: list[str] = []  # files whose names SQLite cannot hold
        self.revision = 0
        self._data_version: int | None = None

    def sync(self, hints: Collection[str] | None, progress: Progress) -> Work:
        """`hints` are the only indexed files that can have changed; None means look at all."""
        found = self._compare(self._with_others_changes(hints))
        if not found.changed and not found.removed and self.database.is_current:
            self._restamp(found.restamped)
            return Work()
        with self.database.writing():
            if self.database.data_version != self._data_version:
                # Whoever held the lock has probably done this work.
                waiting = [*found.changed, *found.removed]
                found = self._compare(self._with_others_changes(None if hints is None else waiting))
            if not self.database.is_current:
                self.database.create_tables()
            limit = self.config.max_file_kb
            update = Update(self.root, limit, self.database, self.files, self.paths, progress)
            update.apply(found.changed, found.removed)
        self.files, self.paths = update.files, update.paths
        self.revision += 1
        return Work(update.parsed, update.resolved)

    def _with_others_changes(self, hints: Collection[str] | None) -> Collection[str] | None:
        """Read what other processes wrote. They may have read a file before its last change."""
        version = self.database.data_version
        if version == self._data_version:
            return hints
        before = self.files
        self.files = writer.known_files(self.database.db) if self.database.is_current else {}
        self._data_version = version
        self.revision += 1
        if self.files.keys() != before.keys():
            self.paths = PathSet(self.files)
            return None
        if hints is None or not self.files or not self.files.keys() >= set(hints):
            return None
        return {
            *hints,
            *[path for path in before if before[path].digest != self.files[path].digest],
        }

    def _compare(self, hints: Collection[str] | None) -> _Differences:
        paths: Iterable[str] = hints or ()
        found = _Differences([], [], [])
        if hints is None:
            self.config = read_config(self.root)
            paths = list_files(self.root, self.config.exclude, language_name)
            self.unnamed = [path for path in paths if not path.isascii() and not _is_text(path)]
            paths = [path for path in paths if path not in self.unnamed]
            found.removed.extend(self.files.keys() - paths)
        root, files = str(self.root), self.files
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
        self.files |= {file.path: file for file in files}
        if settled := [file for file in files if file.stamp != UNSURE]:
            with suppress(apsw.BusyError, apsw.FullError), self.database.writing(wait=False):
                writer.restamp(self.database.db, settled)


def _is_text(path: str) -> bool:
    return path.encode(errors="replace").decode() == path
