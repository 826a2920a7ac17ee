"""Today's text of each file: an editor's unsaved text where there is some, else what is on disk."""

from collections import OrderedDict
from pathlib import Path
from typing import TYPE_CHECKING

from codemoor.core.errors import Skipped
from codemoor.core.source.files import UNSURE, read_file, stamp

if TYPE_CHECKING:
    from codemoor.core.notes.code import Code

_KEPT = 48  # files, with their syntax trees
_MAX_KB = 32 * 1024


class Sources:
    def __init__(self, root: Path, local: Path) -> None:
        self.local = local
        self.root = root
        self.open: dict[str, Code] = {}
        self._saved: OrderedDict[str, tuple[int, Code]] = OrderedDict()

    def code(self, path: str) -> "Code | None":
        return self.open.get(path) or self.saved(path)

    def saved(self, path: str) -> "Code | None":
        """None if there is no such text file."""
        from codemoor.core.notes.code import Code

        stamped = stamp(f"{self.root}/{path}")
        before, code = self._saved.pop(path, (None, None))
        if stamped is None:
            return None
        if code is None or stamped != before or stamped == UNSURE:
            try:
                read = Code.from_bytes(path, read_file(self.root, path, _MAX_KB))
            except Skipped:
                return None
            known = (code, self.open.get(path))
            code = next((one for one in known if one and one.text == read.text), read)
            code.digest = read.digest
        self._saved[path] = (stamped, code)
        if len(self._saved) > _KEPT:
            self._saved.popitem(last=False)
        return code
