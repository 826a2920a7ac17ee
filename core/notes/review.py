"""What needs a person's or an agent's decision."""

from typing import NamedTuple

from codemoor.core.notes import state as s
from codemoor.core.notes.meaning import Pair
from codemoor.core.notes.memory import Checked
from codemoor.core.view import View

_NEED_CARE = (s.STALE, s.ORPHANED, s.SUSPECT, s.UNVERIFIED)


class Item(NamedTuple):
    kind: str  # duplicate, conflict, fork, or a note's state
    notes: tuple[Checked, ...]
    reason: str = ""


def clashes(view: View) -> list[Item]:
    """Duplicates, then conflicts, then notes that two branches changed."""
    memory = view.memory

    def item(pair: Pair) -> Item:
        return Item(pair.kind, tuple(map(memory.get, pair.notes)), pair.reason)

    pairs = sorted(view.meaning.conflicts(view), key=lambda pair: (pair.kind != "duplicate", pair))
    forked = sorted(note for note in memory.shelf.notes.values() if len(note.heads) > 1)
    why = "it was changed on two branches"
    return [*map(item, pairs), *[Item("fork", (memory.check(note),), why) for note in forked]]


def queue(view: View) -> list[Item]:
    flagged = [
        one for one in view.memory.check_all(view.memory.shelf.active) if one.state in _NEED_CARE
    ]
    flagged.sort(key=lambda one: _NEED_CARE.index(one.state))
    return [*clashes(view), *[Item(one.state, (one,)) for one in flagged]]
