"""One repository in the editor: its workspace, kept level with the disk in the background."""

import asyncio
import contextlib
import logging
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from codemoor.core.errors import Refusal
from codemoor.core.reports.page import inert
from codemoor.core.workspace import Workspace

log = logging.getLogger(__name__)
_POLL = 0.2  # seconds between looks at the watcher
_POLLS_WITHOUT_WATCHER = 4
_LONG_SYNC = 60  # steps from which requests stop waiting for a sync
_PATIENCE = 2.0  # seconds, for a sync that is not known to be long


def supports(server: LanguageServer, capability: str) -> bool:
    """By its dotted path in the client's capabilities."""
    found: object = server.client_capabilities
    for name in capability.split("."):
        found = getattr(found, name, None)
    return bool(found)


class Folder:
    def __init__(self, server: LanguageServer, root: Path, changed: Callable[[], None]) -> None:
        self.root = root
        self._server = server
        self._changed = changed
        self._loop = asyncio.get_running_loop()
        self.workspace = Workspace(
            root, watch=True, progress=self._progress_from_thread, tell=self._tell
        )
        self._running: asyncio.Task[None] | None = None
        self._next: asyncio.Task[None] | None = None
        self._is_long = asyncio.Event()
        self._has_synced = False
        self._revision: object = None
        self._complaint = ""
        self._token: str | None = None
        self._reported = 0.0
        self._watching = asyncio.create_task(self._watch())

    def close(self) -> None:
        self._watching.cancel()
        self._loop.run_in_executor(None, self.workspace.close)

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    async def settle(self) -> None:
        """Wait for the writes so far to be indexed, unless an older index can serve meanwhile."""
        if self._is_long.is_set() and self._has_synced:
            return
        syncing = self._sync_soon()
        if not self._has_synced:
            await asyncio.shield(syncing)
            return
        long = asyncio.create_task(self._is_long.wait())
        await asyncio.wait((syncing, long), timeout=_PATIENCE, return_when=asyncio.FIRST_COMPLETED)
        long.cancel()

    def _sync_soon(self) -> "asyncio.Task[None]":
        """A sync that starts after this moment. Callers share it."""
        if self._next is None:
            self._next = asyncio.create_task(self._sync(self._running))
        return self._next

    async def _sync(self, before: "asyncio.Task[None] | None") -> None:
        if before:
            await before
        self._running, self._next = self._next, None
        complaint = ""
        try:
            await asyncio.to_thread(self.workspace.sync)
        except Refusal as refusal:
            complaint = f"Codemoor: {inert(str(refusal))}"
        except Exception:
            log.exception("the sync failed")
        if complaint and complaint != self._complaint:
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Error, complaint)
            )
        self._complaint, self._has_synced = complaint, True
        self._is_long.clear()
        self._end_progress()
        if self._revision != self.workspace.revision:
            self._revision = self.workspace.revision
            self._changed()

    async def _watch(self) -> None:
        polls = 0
        while True:
            if self.workspace.is_watching:
                is_due = await asyncio.to_thread(self.workspace.has_news)
            else:
                is_due = polls < 2 or polls % _POLLS_WITHOUT_WATCHER == 0
            started = time.monotonic()
            if is_due:
                await asyncio.shield(self._sync_soon())
            polls += 1
            # Without a watcher, looking at every file must stay a small share of the time.
            rest = (
                0 if self.workspace.is_watching or polls < 3 else 10 * (time.monotonic() - started)
            )
            await asyncio.sleep(_POLL + min(rest, 10))

    def _tell(self, message: str) -> None:
        params = types.ShowMessageParams(types.MessageType.Info, f"Codemoor: {message}")
        self._loop.call_soon_threadsafe(self._server.window_show_message, params)

    def _progress_from_thread(self, done: int, steps: int) -> None:
        if steps >= _LONG_SYNC and time.monotonic() - self._reported > 0.1:
            self._reported = time.monotonic()
            self._loop.call_soon_threadsafe(self._report, 100 * done // steps)
        elif not self._has_synced and not self._reported:
            self._reported = time.monotonic()
            self._loop.call_soon_threadsafe(self._report, 100 * done // max(steps, 1), False)

    def _report(self, percentage: int, is_long: bool = True) -> None:
        if is_long:
            self._is_long.set()
        if not supports(self._server, "window.work_done_progress"):
            return
        progress = self._server.work_done_progress
        if self._token is None:
            self._token = str(uuid.uuid4())
            progress.create(self._token)
            title = f"Codemoor: mapping {self.root.name}"
            progress.begin(self._token, types.WorkDoneProgressBegin(title, percentage=percentage))
        else:
            progress.report(self._token, types.WorkDoneProgressReport(percentage=percentage))

    def _end_progress(self) -> None:
        if self._token:
            with contextlib.suppress(KeyError):
                self._server.work_done_progress.end(self._token, types.WorkDoneProgressEnd())
        self._token = None
