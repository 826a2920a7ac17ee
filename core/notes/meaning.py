"""What notes say: finding them by words and meaning, and pairing those that clash."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from codemoor.core.notes.memory import Checked
    from codemoor.core.notes.store import Note
    from codemoor.core.view import View


class Pair(NamedTuple):
    notes: tuple[str, str]  # ids, the older first
    kind: str  # "conflict" or "duplicate"
    reason: str


class Meaning:
    """One for each workspace. It follows the shelves that it is shown."""

    def __init__(self, local: Path) -> None:
        from codemoor.core.notes.recall import Keywords

        self.keywords = Keywords()
        self.remark = ""

    def conflicts_of(self, view: "View", checked: "Checked") -> list[Pair]:
        return []

    def conflicts(self, view: "View") -> list[Pair]:
        return []
