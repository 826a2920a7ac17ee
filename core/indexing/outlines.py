"""The outlines that the resolver reads: the index's, under those of newer files."""

from collections.abc import Iterable, Mapping
from pathlib import Path

import apsw

from codemoor.core.config import Config
from codemoor.core.errors import Skipped
from codemoor.core.graph.outline import Outline
from codemoor.core.source.files import read_file
from codemoor.core.source.paths import PathSet
from codemoor.core.source.text import decode
from codemoor.core.store.records import unpack_outline
from codemoor.core.store.writer import stored_outline, stored_providers

Newer = Mapping[str, tuple[bytes, tuple[str, ...]]]  # path -> packed outline, names it provides


class LayeredOutlines:
    def __init__(
        self, root: Path, db: apsw.Connection | None, paths: PathSet, newer: Newer
    ) -> None:
        self.root = root
        self.root_name = root.name
        self.paths = paths
        self._db = db
        self._newer = newer
        self._provided: dict[str, list[str]] = {}
        for path, (_, names) in newer.items():
            for name in names:
                self._provided.setdefault(name, []).append(path)

    def outline(self, path: str) -> Outline:
        if path in self._newer or self._db is None:
            return unpack_outline(self._newer.get(path, (b"",))[0])
        return stored_outline(self._db, path)

    def providers(self, name: str) -> Iterable[str]:
        stored = stored_providers(self._db, name) if self._db else ()
        return [path for path in stored if path not in self._newer] + self._provided.get(name, [])

    def config_text(self, path: str) -> str | None:
        try:
            return decode(read_file(self.root, path, Config().max_file_kb))
        except Skipped:
            return None
