"""The one entrance: open a repository, sync it, and ask. Any thread may call it."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from threading import RLock
from typing import Any, TypeVar

from codemoor.core.indexing.freshness import Freshness
from codemoor.core.indexing.sync import Work
from codemoor.core.indexing.update import Progress
from codemoor.core.notes import transfer
from codemoor.core.notes.meaning import Meaning
from codemoor.core.notes.reuse import Reuse
from codemoor.core.notes.store import NoteStore, Stores
from codemoor.core.notes.upkeep import Upkeep, Written
from codemoor.core.reports import (
    activity,
    cards,
    drift,
    editor,
    export,
    impact,
    notes,
    overview,
    review,
)
from codemoor.core.reports.page import TEXT, Answer, Form
from codemoor.core.settings import org_folder, read_settings
from codemoor.core.source.root import checked_root, local_folder, own_folder
from codemoor.core.store.database import BROKEN, Database
from codemoor.core.view import View
from codemoor.core.viewer import Viewer

T = TypeVar("T")
Row = dict[str, Any]


def _silent(*news: object) -> None:
    pass


class Workspace:
    """Every question syncs first, but for the editor's, whose server decides how long to wait."""

    def __init__(
        self,
        root: Path,
        *,
        watch: bool = False,
        progress: Progress = _silent,
        tell: Callable[[str], None] = _silent,
    ) -> None:
        """`watch` suits a server: it makes the sync before each answer nearly free.

        `tell` is given what a person should know at once, such as that a model is being downloaded.
        """
        self.root = checked_root(root)
        self._local = local_folder(self.root)
        self._progress = progress
        self._stores = Stores(
            NoteStore(own_folder(self.root, "notes"), self._local / "notes.cache"),
            NoteStore(org_folder(read_settings()), self._local / "org-notes.cache", is_org=True),
        )
        self._freshness = Freshness(self.root, self._local, self._stores, watch)
        self._meaning = Meaning(self._local, tell=tell, wait=not watch)
        self._reuse = Reuse(self._local / "state.db")
        self._open: dict[str, str] = {}
        self._lock = RLock()
        self._viewer: Viewer | None = None

    def close(self) -> None:
        with self._lock:
            self._close_viewer()
            self._reuse.close()
        self._freshness.close()

    def _close_viewer(self) -> None:
        if self._viewer:
            self._viewer.database.db.close()
        self._viewer = None

    def sync(self) -> Work:
        return self._freshness.sync(self._progress)

    def _look(self, question: Callable[..., T], *arguments: Any) -> T:
        with self._lock:
            if self._viewer and self._viewer.database.was_replaced:
                self._close_viewer()
            if self._viewer is None:
                database = Database(self._local / "index.db")
                self._viewer = Viewer(self.root, database, self._stores, self._meaning, self._reuse)
                self._viewer.database.configure()
            with self._viewer.view(self._open) as view:
                return question(view, *arguments)

    def _read(self, question: Callable[..., T], *arguments: Any) -> T:
        try:
            return self._look(question, *arguments)
        except BROKEN:
            with self._lock:
                self._close_viewer()
            self._freshness.discard()
            self.sync()
            return self._look(question, *arguments)

    def _ask(self, question: Callable[..., T], *arguments: Any) -> T:
        self.sync()
        return self._read(question, *arguments)

    # The code

    def sync_report(self, form: Form = TEXT) -> Answer:
        return self._read(overview.synced, form, self.sync().parsed, self._freshness.unnamed)

    def overview(self, path: str = "", form: Form = TEXT) -> Answer:
        return self._ask(overview.overview, form, path)

    def search(self, query: str, form: Form = TEXT) -> Answer:
        return self._ask(cards.searched, form, query)

    def describe(self, symbol: str, form: Form = TEXT) -> Answer:
        return self._ask(cards.described, form, symbol)

    def who_uses(self, symbol: str, form: Form = TEXT, within: str = "") -> Answer:
        return self._ask(impact.who_uses, form, symbol, within)

    def impact(self, symbol: str, form: Form = TEXT, within: str = "") -> Answer:
        return self._ask(impact.of_symbol, form, symbol, within)

    def impact_of_diff(self, ref: str = "HEAD", form: Form = TEXT, within: str = "") -> Answer:
        return self._ask(impact.of_diff, form, ref, within)

    def activity(self, since: str = "", form: Form = TEXT) -> Answer:
        return self._ask(activity.activity, form, since)

    def drift(self, form: Form = TEXT) -> Answer:
        return self._ask(drift.drift, form)

    def export_calls(self, emit: Callable[[Iterator[Row]], T] = list) -> T:  # type: ignore[assignment]
        return self._ask(lambda view: emit(export.calls(view.codemap)))

    def export_map(self, emit: Callable[[Iterator[Row]], T] = list) -> T:  # type: ignore[assignment]
        return self._ask(lambda view: emit(export.whole_map(view.codemap)))

    # Notes

    def recall(
        self, query: str = "", at: Sequence[str] = (), form: Form = TEXT, as_of: str = ""
    ) -> Answer:
        return self._ask(notes.recalled, form, query, at, as_of)

    def notes(
        self, states: Sequence[str] = (), retired_too: bool = False, form: Form = TEXT
    ) -> Answer:
        return self._ask(notes.listed, form, states, retired_too)

    def note(self, note: str, form: Form = TEXT) -> Answer:
        return self._ask(review.shown, form, note)

    def history(self, note: str, form: Form = TEXT) -> Answer:
        return self._ask(review.history, form, note)

    def diff(self, note: str, versions: Sequence[str] = (), form: Form = TEXT) -> Answer:
        return self._ask(review.diff, form, note, versions)

    def conflicts(self, form: Form = TEXT) -> Answer:
        return self._ask(review.conflicts, form)

    def review_queue(self, form: Form = TEXT) -> Answer:
        return self._ask(review.queue, form)

    def remember(
        self, text: str, at: Sequence[str] = (), form: Form = TEXT, org: bool = False
    ) -> Answer:
        return self._write(form, Upkeep.remember, text, at, org)

    def confirm(self, note: str, form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.confirm, note)

    def revise(self, note: str, text: str, form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.revise, note, text)

    def move(self, note: str, at: Sequence[str], form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.move, note, at)

    def retire(self, note: str, form: Form = TEXT, valid_through: str = "") -> Answer:
        return self._write(form, Upkeep.retire, note, valid_through)

    def restore(self, note: str, version: str, form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.restore, note, version)

    def supersede(self, note: str, by: str, form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.supersede, note, by)

    def keep_both(self, note: str, other: str, form: Form = TEXT) -> Answer:
        return self._write(form, Upkeep.keep_both, note, other)

    def import_notes(self, data: bytes, form: Form = TEXT) -> Answer:
        done = self._ask(lambda view: transfer.import_rows(Upkeep(view, self._stores), data))
        self._stores.refresh(done.ids, ())
        self.warm_up()
        return self._read(notes.imported, form, done)

    def export_notes(self) -> list[Row]:
        return self._ask(lambda view: list(transfer.export_rows(view.memory.shelf)))

    def _write(self, form: Form, action: Callable[..., Written], *arguments: Any) -> Answer:
        done = self._ask(lambda view: action(Upkeep(view, self._stores), *arguments))
        self._stores.refresh([done.note], [done.note])
        return self._read(notes.written, form, done)

    def warm_up(self) -> None:
        """For a server to call in the background: load what the notes will need."""
        self._ask(lambda view: view.memory.shelf.notes and view.meaning.warm_up(view))

    # Editors

    def set_open_text(self, path: str, text: str | None) -> None:
        """An editor's text for a file, with "\\n" line ends; None when the file is closed."""
        others = {key: value for key, value in self._open.items() if key != path}
        self._open = others if text is None else others | {path: text}

    @property
    def revision(self) -> object:
        return self._freshness.revision

    @property
    def is_watching(self) -> bool:
        return bool(self._freshness.watcher and self._freshness.watcher.is_working)

    def has_news(self) -> bool:
        """Whether the watcher has seen something that a sync should look at."""
        return bool(self._freshness.watcher and self._freshness.watcher.has_news())

    def hover(self, path: str, line: int, col: int) -> editor.Hover | None:
        return self._read(editor.hover, path, line, col)

    def lenses(self, path: str) -> list[editor.Lens]:
        return self._read(editor.lenses, path)

    def warnings(self, path: str) -> list[editor.Warning]:
        return self._read(editor.warnings, path)

    def impact_places(self, symbol: str) -> list[editor.Labelled]:
        return self._read(editor.impact_places, symbol)

    def text_of(self, path: str) -> str:
        def text(view: View) -> str:
            code = view.sources.code(path)
            return code.text if code else ""

        return self._read(text)
