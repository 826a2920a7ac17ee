"""The one entrance: open a repository, sync it, and ask."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from codemoor.core.answers.codemap import CodeMap
from codemoor.core.indexing.sync import Syncer, Work
from codemoor.core.reports import export
from codemoor.core.source.root import checked_root, local_folder
from codemoor.core.store.database import Database
from codemoor.core.store.reader import Reader


class Workspace:
    def __init__(self, root: Path) -> None:
        self.root = checked_root(root)
        self._database = Database(local_folder(self.root) / "index.db")
        self._database.configure()
        self._syncer = Syncer(self.root, self._database)

    def sync(self) -> Work:
        return self._syncer.sync(None, lambda done, steps: None)

    def codemap(self) -> CodeMap:
        self.sync()
        return CodeMap(Reader(self._database.db), self._syncer.files)

    def export_calls(self) -> Iterator[dict[str, Any]]:
        return export.calls(self.codemap())

    def export_map(self) -> Iterator[dict[str, Any]]:
        return export.whole_map(self.codemap())

    def close(self) -> None:
        self._database.db.close()
