"""A large sync in a process of its own, at low priority.

In a server's process it would hold the interpreter's lock against every request, and leave its
memory behind.
"""

import os
import subprocess
import sys
from pathlib import Path

from codemoor.core.indexing.update import Progress

_NICENESS = 10


def sync_elsewhere(root: Path, index: Path, progress: Progress) -> None:
    """If it fails, the caller finds the work still to do, and meets the cause itself."""
    command = [sys.executable, "-P", "-m", __name__, str(root), str(index)]
    # Windows takes the priority here; other systems have it lowered below.
    priority = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, creationflags=priority, **pipes) as child:  # type: ignore[call-overload]
        for line in child.stdout:
            progress(*map(int, line.split()))


def _run(root: Path, index: Path) -> None:
    import gc
    from threading import Thread

    from codemoor.core.indexing.sync import Syncer
    from codemoor.core.store.database import Database

    def end_with_parent() -> None:
        os.read(0, 1)
        os._exit(1)

    Thread(target=end_with_parent, daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    gc.disable()
    database = Database(index)
    database.configure()
    Syncer(root, database).sync(None, lambda done, steps: print(done, steps, flush=True))
    database.db.close()


if __name__ == "__main__":
    _run(Path(sys.argv[1]), Path(sys.argv[2]))
